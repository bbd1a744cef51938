#include "bindings/c/conversions.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <new>

namespace centerburst::c {
namespace {

/// Not a string, since running out of memory must be reported too.
thread_local std::array<char, 2048> error_text;

}  // namespace

centerburst_warnings KeptFindings::keep(std::vector<std::string> warnings) {
  texts_ = std::move(warnings);
  pointers_.clear();
  for (const std::string& text : texts_) pointers_.push_back(text.c_str());
  return {static_cast<std::int32_t>(pointers_.size()), pointers_.data()};
}

centerburst_checks KeptFindings::keep(std::vector<Check> checks) {
  checks_ = std::move(checks);
  entries_.clear();
  for (const Check& check : checks_)
    entries_.push_back({check.name.c_str(), static_cast<std::int32_t>(check.status),
                        check.value.value_or(NAN), check.limit.value_or(NAN)});
  return {static_cast<std::int32_t>(entries_.size()), entries_.data()};
}

centerburst_status guarded(FunctionRef<void()> action) noexcept {
  const auto report = [](const char* text, centerburst_status status) {
    std::snprintf(error_text.data(), error_text.size(), "%s", text);
    return status;
  };
  try {
    action();
    return CENTERBURST_OK;
  } catch (const Error& error) {
    return report(error.what(), error.kind() == ErrorKind::check
                                    ? CENTERBURST_ERROR_CHECK
                                    : static_cast<centerburst_status>(error.kind()));
  } catch (const std::bad_alloc&) {
    return report("the machine is out of memory.", CENTERBURST_ERROR_MEMORY);
  } catch (const std::exception& error) {
    return report(error.what(), CENTERBURST_ERROR_OTHER);
  } catch (...) {
    return report("a callback threw an exception.", CENTERBURST_ERROR_OTHER);
  }
}

const char* last_error() { return error_text.data(); }

void obey(std::int32_t answer) {
  if (answer != 0) fail(ErrorKind::cancelled, "a callback returned {}.", answer);
}

Array from_c(const centerburst_array* pointer, const char* name) {
  const centerburst_array& array = given(pointer, name);
  if (array.rank < 0 || array.rank > std::ssize(array.shape))
    fail(ErrorKind::input, "{} has the rank {}, and 0 to 8 are possible.", name, array.rank);
  if (array.memory != CENTERBURST_HOST && array.memory != CENTERBURST_DEVICE)
    fail(ErrorKind::input, "{} has the unknown memory {}.", name, array.memory);
  return {array.data,
          {static_cast<SampleType>(array.type), array.is_complex != 0},
          std::span(array.shape).first(array.rank),
          static_cast<Memory>(array.memory)};
}

Execution from_c(const centerburst_execution* execution) {
  if (execution == nullptr) return {};
  return {static_cast<BackendKind>(execution->backend), execution->threads};
}

centerburst_array to_c(const std::optional<ConstArray>& array) {
  if (!array) return {nullptr, 0, 0, 0, -1, {}};
  centerburst_array result{const_cast<void*>(array->data()),
                           static_cast<std::int32_t>(array->format().type),
                           array->format().is_complex ? 1 : 0,
                           static_cast<std::int32_t>(array->memory()),
                           static_cast<std::int32_t>(array->shape().size()),
                           {}};
  std::ranges::copy(array->shape(), result.shape);
  return result;
}

centerburst_validation to_c(const Validation& validation) {
  return {static_cast<std::int32_t>(validation.mode),
          validation.pixels,
          validation.noise_pixels,
          validation.other_pixels,
          validation.undetermined_bins,
          validation.largest_error,
          validation.tolerance};
}

centerburst_array layout_to_c(const std::optional<Layout>& of) {
  return to_c(of ? std::optional(ConstArray(nullptr, of->format, of->shape)) : std::nullopt);
}

centerburst_products to_c(const Products& products) {
  return {{layout_to_c(products.spectra), layout_to_c(products.zpd), layout_to_c(products.flags),
           layout_to_c(products.noise), layout_to_c(products.phase)},
          products.axis.data(),
          products.phase_axis.data(),
          products.axis_name.c_str(),
          products.axis_unit.c_str(),
          products.quantity.c_str(),
          products.units.c_str()};
}

}  // namespace centerburst::c
