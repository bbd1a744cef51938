#include "datasets/partial_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "core/error.hpp"

namespace centerburst {
namespace {

namespace fs = std::filesystem;

bool still_names(const fs::path& path, const File& file) {
  struct stat named {};
  struct stat opened {};
  return stat(path.c_str(), &named) == 0 && fstat(file.descriptor(), &opened) == 0 &&
         named.st_ino == opened.st_ino;
}

File open_locked(const fs::path& path) {
  std::error_code error;
  fs::create_directories(path.parent_path(), error);
  if (error) {
    fail(ErrorKind::output, "cannot make the folder {}: {}. Choose another place.",
         path.parent_path().string(), error.message());
  }
  File file(path, O_RDWR | O_CREAT | O_NOFOLLOW, ErrorKind::output);

  // This kind of lock survives HDF5's closing its own descriptor of the file.
  // It lies far beyond the data, as on SMB it keeps all other descriptors from what it covers.
  struct flock lock {};
  lock.l_type = F_WRLCK;
  lock.l_start = Index{1} << 62;
  lock.l_len = 1;
  const bool held_elsewhere =
      fcntl(file.descriptor(), F_OFD_SETLK, &lock) != 0 && (errno == EAGAIN || errno == EACCES);
  // Another run may have renamed the file to its result between the open and the lock.
  if (held_elsewhere || !still_names(path, file)) {
    fail(ErrorKind::output, "another run is writing {}. Wait for it, or choose another output.",
         path.string());
  }
  return file;
}

}  // namespace

PartialFile::PartialFile(const fs::path& target, Contents contents)
    : path_(path_for(target)), file_(open_locked(path_)) {
  if (contents == Contents::emptied) file_.resize(0);
}

PartialFile::~PartialFile() {
  if (!committed_ && !is_kept_) unlink(path_.c_str());
}

fs::path PartialFile::path_for(const fs::path& target) {
  std::error_code error;
  const fs::path real = fs::weakly_canonical(fs::absolute(target), error);
  if (error)
    fail(ErrorKind::output, "cannot reach {}: {}. Check the path.", target.string(),
         error.message());
  if (!real.has_filename() || (fs::exists(real) && !fs::is_regular_file(real))) {
    fail(ErrorKind::output, "{} is a folder or a device. Name a file.", target.string());
  }
  return fs::path(real) += ".partial";
}

void PartialFile::commit() {
  file_.sync();
  if (rename(path_.c_str(), fs::path(path_).replace_extension().c_str()) != 0)
    file_.fail_to("rename");
  committed_ = true;
  // A folder that may only be written cannot be opened to be synced.
  if (access(path_.parent_path().c_str(), R_OK) == 0)
    File(path_.parent_path(), O_RDONLY, ErrorKind::output).sync();
}

void write_text_file(const fs::path& target, const std::string& text) {
  PartialFile partial(target);
  partial.file().write(0, text.data(), std::ssize(text));
  partial.commit();
}

}  // namespace centerburst
