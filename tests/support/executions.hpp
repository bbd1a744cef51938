#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "centerburst/callback.hpp"
#include "centerburst/execution.hpp"
#include "core/shape.hpp"

namespace centerburst::test {

struct ExecutionCase {
  const char* name;
  BackendKind backend;
  Memory memory;
};

std::ostream& operator<<(std::ostream& out, const ExecutionCase& execution);

/// Runs a test of the public interface on each backend, and on the GPU with each kind of memory.
class OnEveryExecution : public testing::TestWithParam<ExecutionCase> {
 protected:
  void SetUp() override;

  static Execution execution() { return {GetParam().backend, 3}; }

  /// The values in the case's kind of memory.
  template <class T>
  ConstArray in(const std::vector<T>& values, const Shape& shape) {
    return out(const_cast<std::vector<T>&>(values), shape);
  }
  template <class T>
  Array out(std::vector<T>& values, const Shape& shape) {
    return {place(values.data(), values.size() * sizeof(T)), format_of<T>(), shape,
            GetParam().memory};
  }
  /// Waits for the work, and brings back what it wrote to `out(values)`.
  template <class T>
  std::vector<T>& finished(std::vector<T>& values) {
    fetch(values.data(), values.size() * sizeof(T));
    return values;
  }

 private:
  void* place(void* values, std::size_t bytes);
  void fetch(void* values, std::size_t bytes);

  std::map<void*, std::shared_ptr<void>> on_device_;
};

std::vector<ExecutionCase> execution_cases();

/// A callback for any memory. Adds 1 to the first value of every pixel, and doubles all of them.
void nudge(const StageView& view);

/// Expects an Error whose text has these words.
void expect_error(const std::function<void()>& action, const std::string& words);

#define ON_EVERY_EXECUTION(Suite)                                           \
  INSTANTIATE_TEST_SUITE_P(On, Suite, testing::ValuesIn(execution_cases()), \
                           testing::PrintToStringParamName())

}  // namespace centerburst::test
