#include "tests/support/executions.hpp"

#include <cstdlib>
#include <cstring>

#include "core/box.hpp"

#ifdef CENTERBURST_HAVE_CUDA
#include <cuda_runtime_api.h>
#endif

namespace centerburst::test {

std::ostream& operator<<(std::ostream& out, const ExecutionCase& execution) {
  return out << execution.name;
}

std::vector<ExecutionCase> execution_cases() {
  return {{"reference", BackendKind::reference, Memory::host},
          {"cpu", BackendKind::cpu, Memory::host},
          {"cuda_host", BackendKind::cuda, Memory::host},
          {"cuda_device", BackendKind::cuda, Memory::device}};
}

void OnEveryExecution::SetUp() {
  if (is_available(GetParam().backend)) return;
  if (std::getenv("CENTERBURST_REQUIRE_GPU") != nullptr) FAIL() << "no GPU";
  GTEST_SKIP() << "no GPU";
}

void* OnEveryExecution::place(void* values, [[maybe_unused]] std::size_t bytes) {
  if (GetParam().memory == Memory::host) return values;
  void* memory = nullptr;
#ifdef CENTERBURST_HAVE_CUDA
  EXPECT_EQ(cudaMalloc(&memory, bytes), cudaSuccess);
  on_device_[values].reset(memory, cudaFree);
  EXPECT_EQ(cudaMemcpy(memory, values, bytes, cudaMemcpyDefault), cudaSuccess);
  EXPECT_EQ(cudaDeviceSynchronize(), cudaSuccess);
#endif
  return memory;
}

void OnEveryExecution::fetch([[maybe_unused]] void* values, [[maybe_unused]] std::size_t bytes) {
  if (GetParam().memory == Memory::host) return;
#ifdef CENTERBURST_HAVE_CUDA
  EXPECT_EQ(cudaDeviceSynchronize(), cudaSuccess);
  EXPECT_EQ(cudaMemcpy(values, on_device_.at(values).get(), bytes, cudaMemcpyDefault), cudaSuccess);
#endif
}

void nudge(const StageView& view) {
  const Shape shape(view.values.shape());
  std::vector<float> values(volume(shape) * view.values.format().parts());
  const auto copy = [&](void* to, const void* from) {
    if (view.values.memory() == Memory::host) std::memcpy(to, from, values.size() * sizeof(float));
#ifdef CENTERBURST_HAVE_CUDA
    if (view.values.memory() == Memory::host) return;
    cudaMemcpyAsync(to, from, values.size() * sizeof(float), cudaMemcpyDefault, view.stream);
    cudaStreamSynchronize(view.stream);
#endif
  };
  copy(values.data(), view.values.data());
  const Index width = shape.back() * view.values.format().parts();
  for (Index i = 0; i < std::ssize(values); ++i)
    values[i] = 2 * (values[i] + (i % width == 0 ? 1.0F : 0.0F));
  copy(view.values.data(), values.data());
}

void expect_error(const std::function<void()>& action, const std::string& words) {
  try {
    action();
    ADD_FAILURE() << "no error with '" << words << "'";
  } catch (const Error& error) {
    EXPECT_PRED_FORMAT2(testing::IsSubstring, words, error.what());
  }
}

}  // namespace centerburst::test
