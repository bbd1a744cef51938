#include "datasets/formats/input_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <mutex>

#include "datasets/formats/text.hpp"

namespace centerburst::formats {

namespace fs = std::filesystem;

namespace {

/// The last one serves while its folder is unchanged. Otherwise, opening all files of a folder
/// would take time as the square of their number.
std::shared_ptr<const Siblings::Listing> listing_of(const fs::path& folder) {
  static std::mutex mutex;
  static std::pair<fs::path, fs::file_time_type> listed;
  static std::shared_ptr<const Siblings::Listing> listing;

  const fs::path place = folder.empty() ? "." : folder;
  std::error_code unreadable;
  const std::pair state(folder, fs::last_write_time(place, unreadable));
  const std::scoped_lock lock(mutex);
  if (listing && state == listed) return listing;
  Siblings::Listing files;
  for (const auto& entry : fs::directory_iterator(place, unreadable)) {
    const fs::path name = entry.path().filename();
    if (entry.is_regular_file(unreadable)) files.emplace(lower_case(name.string()), folder / name);
  }
  listing = std::make_shared<const Siblings::Listing>(std::move(files));
  listed = state;
  return listing;
}

}  // namespace

InputFile::InputFile(fs::path path)
    : path_(std::move(path)),
      file_(path_, O_RDONLY, ErrorKind::input),
      size_(lseek(file_.descriptor(), 0, SEEK_END)) {
  if (size_ < 0) file_.fail_to("read");
}

std::string InputFile::read(Index offset, Index bytes) const {
  if (offset < 0 || bytes < 0) reject_as_damaged("it gives a negative position or length");
  if (bytes > size_ - offset) {
    reject(
        "is truncated or damaged: it ends after {} bytes, and should have {} or more. Copy it "
        "again.",
        size_, offset + bytes);
  }
  std::string part(bytes, '\0');
  file_.read(offset, part.data(), bytes);
  return part;
}

Index choose_dataset(const InputFile& file, const std::vector<std::string>& names,
                     const std::optional<std::string>& wanted, std::string_view key) {
  const std::string name = std::filesystem::path("/") / lower_case(wanted.value_or(names.front()));
  const auto found = std::ranges::find(names, name);
  if (found == names.end())
    file.reject("has no dataset {}. Set {} to one of these: {}.", name, key,
                fmt::join(names, ", "));
  return found - names.begin();
}

Siblings::Siblings(const fs::path& file)
    : folder_(file.parent_path()), files_(listing_of(folder_)) {}

std::optional<fs::path> Siblings::find(const std::string& name) const {
  std::error_code absent;
  if (fs::is_regular_file(folder_ / name, absent)) return folder_ / name;
  const auto found = files_->find(lower_case(name));
  return found != files_->end() ? std::optional(found->second) : std::nullopt;
}

}  // namespace centerburst::formats
