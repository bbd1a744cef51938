#pragma once

// Between the types and the errors of the C interface and those of the C++ one.

#include "centerburst/centerburst.h"
#include "centerburst/centerburst.hpp"
#include "core/error.hpp"
#include "core/function_ref.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): C's name
struct centerburst_recipe : centerburst::Recipe {};

namespace centerburst::c {

/// Keeps warnings and checks for as long as a C caller may read them.
class KeptFindings {
 public:
  centerburst_warnings keep(std::vector<std::string> warnings);
  centerburst_checks keep(std::vector<Check> checks);

 private:
  std::vector<std::string> texts_;
  std::vector<const char*> pointers_;
  std::vector<Check> checks_;
  std::vector<centerburst_check> entries_;
};

/// The one place where exceptions become statuses.
centerburst_status guarded(FunctionRef<void()> action) noexcept;
/// The text of the last one that failed on this thread.
const char* last_error();

template <class T>
T& given(T* pointer, const char* name) {
  if (pointer == nullptr) fail(ErrorKind::input, "{} is a null pointer.", name);
  return *pointer;
}

/// The handle is null if that fails.
template <class Handle, class Make>
centerburst_status create(Handle** handle, const Make& make) {
  return guarded([&] {
    given(handle, "the place for the handle") = nullptr;
    *handle = new Handle{make()};
  });
}

/// Ends the work unless a callback has answered 0.
void obey(std::int32_t answer);

Array from_c(const centerburst_array* pointer, const char* name);
Execution from_c(const centerburst_execution* execution);

centerburst_array to_c(const std::optional<ConstArray>& array);
centerburst_array layout_to_c(const std::optional<Layout>& of);
centerburst_validation to_c(const Validation& validation);
centerburst_products to_c(const Products& products);

}  // namespace centerburst::c
