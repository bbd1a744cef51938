#include "datasets/file.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <system_error>
#include <utility>

#include "core/error.hpp"

namespace centerburst {
namespace {

const char* remedy_for(int error) {
  switch (error) {
    case ENOSPC:
    case EDQUOT:
      return "The disk is full: free some space or write elsewhere.";
    case EFBIG:
      return "Raise the limit on file size, or write elsewhere.";
    case EACCES:
    case EPERM:
    case EROFS:
      return "Check the permissions, or choose another place.";
    default:
      return "Check the path.";
  }
}

}  // namespace

File::File(int descriptor, std::string name, ErrorKind kind)
    : descriptor_(descriptor), name_(std::move(name)), kind_(kind) {
  if (descriptor_ < 0) fail_to("open");
}

File::File(const std::filesystem::path& path, int flags, ErrorKind kind)
    : File(open(path.c_str(), flags | O_CLOEXEC, 0666), path.string(), kind) {}

File::File(File&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)),
      name_(std::move(other.name_)),
      kind_(other.kind_) {}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

File File::scratch_in(const std::filesystem::path& folder) {
  std::string path = folder / ".centerburst-XXXXXX";
  File file(mkostemp(path.data(), O_CLOEXEC), "a scratch file in " + folder.string(),
            ErrorKind::output);
  unlink(path.c_str());
  return file;
}

File File::scratch_in_memory() {
  return {memfd_create("centerburst", MFD_CLOEXEC), "a scratch file in memory", ErrorKind::output};
}

void File::read(Index offset, void* target, Index bytes) const {
  for (Index done = 0; done < bytes;) {
    const Index count =
        pread(descriptor_, static_cast<char*>(target) + done, bytes - done, offset + done);
    if (count == 0) fail(kind_, "{} is truncated at byte {}. Copy it again.", name_, offset + done);
    if (count < 0 && errno != EINTR) fail_to("read");
    done += std::max<Index>(count, 0);
  }
}

void File::write(Index offset, const void* source, Index bytes) const {
  for (Index done = 0; done < bytes;) {
    const Index count =
        pwrite(descriptor_, static_cast<const char*>(source) + done, bytes - done, offset + done);
    if (count < 0 && errno != EINTR) fail_to("write");
    done += std::max<Index>(count, 0);
  }
}

void File::start_writeback(Index offset, Index bytes) const {
  // A hint: any failure to write shows again in sync().
  sync_file_range(descriptor_, offset, bytes, SYNC_FILE_RANGE_WRITE);
}

void File::sync() const {
  // EINVAL: a file system that has nothing to sync, as some say of folders.
  if (fsync(descriptor_) != 0 && errno != EINVAL) fail_to("write");
}

Index File::size() const {
  struct stat status {};
  if (fstat(descriptor_, &status) != 0) fail_to("read");
  return status.st_size;
}

void File::resize(Index bytes) const {
  if (ftruncate(descriptor_, bytes) != 0) fail_to("write");
}

void File::fail_to(const char* action) const {
  const int error = errno;
  fail(kind_, "cannot {} {}: {}. {}", action, name_, std::generic_category().message(error),
       remedy_for(error));
}

std::string read_opening(const std::filesystem::path& path, Index bytes) {
  std::string text(bytes, '\0');
  text.resize(std::ifstream(path, std::ios::binary).read(text.data(), bytes).gcount());
  return text;
}

bool is_on_nfs(const std::filesystem::path& folder) {
  struct statfs system {};
  if (statfs(folder.c_str(), &system) == 0) return system.f_type == NFS_SUPER_MAGIC;
  // It may be still to be made.
  return folder.has_relative_path() && is_on_nfs(folder.parent_path());
}

void require_free_space(const std::filesystem::path& folder, Index bytes,
                        const std::string& purpose) {
  std::error_code unknown;
  const std::filesystem::space_info space = std::filesystem::space(folder, unknown);
  if (space.capacity > 0 && std::cmp_less(space.available, bytes)) {
    fail(ErrorKind::output, "{} needs {} MB, and the disk has {} MB free. {}", purpose,
         ceil_div(bytes, mebibyte), space.available / mebibyte, remedy_for(ENOSPC));
  }
}

}  // namespace centerburst
