#include "core/error.hpp"

#include <filesystem>

namespace centerburst {

Error as_error(const std::exception& thrown) {
  if (const auto* error = dynamic_cast<const Error*>(&thrown)) return *error;
  if (dynamic_cast<const std::bad_alloc*>(&thrown) != nullptr)
    return {ErrorKind::config, "the machine is out of memory. Lower run.memory_mb."};
  const bool is_of_a_file =
      dynamic_cast<const std::filesystem::filesystem_error*>(&thrown) != nullptr;
  return {is_of_a_file ? ErrorKind::output : ErrorKind::other, thrown.what()};
}

}  // namespace centerburst
