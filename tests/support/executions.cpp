#include "tests/support/executions.hpp"

#include <cstdlib>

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

void expect_error(const std::function<void()>& action, const std::string& words) {
  try {
    action();
    ADD_FAILURE() << "no error with '" << words << "'";
  } catch (const Error& error) {
    EXPECT_PRED_FORMAT2(testing::IsSubstring, words, error.what());
  }
}

}  // namespace centerburst::test
