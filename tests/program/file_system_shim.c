/* Preloaded, it makes a local folder act as a share does. SHIM is "smb" or "nfs". */

#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

static int acts_as(const char* kind) { return getenv("SHIM") && strcmp(getenv("SHIM"), kind) == 0; }

/* SMB's locks are mandatory: only the descriptor that holds one may touch its bytes. */
static ssize_t transfer(long call, int descriptor, const void* bytes, size_t count, off_t offset) {
  struct flock wanted = {.l_type = F_RDLCK, .l_start = offset, .l_len = (off_t)count};
  if (acts_as("smb") && count > 0 && fcntl(descriptor, F_OFD_GETLK, &wanted) == 0 &&
      wanted.l_type != F_UNLCK) {
    errno = EACCES;
    return -1;
  }
  return syscall(call, descriptor, bytes, count, offset);
}

ssize_t pwrite(int descriptor, const void* bytes, size_t count, off_t offset) {
  return transfer(SYS_pwrite64, descriptor, bytes, count, offset);
}

ssize_t pwrite64(int descriptor, const void* bytes, size_t count, off_t offset) {
  return transfer(SYS_pwrite64, descriptor, bytes, count, offset);
}

ssize_t pread64(int descriptor, void* bytes, size_t count, off_t offset) {
  return transfer(SYS_pread64, descriptor, bytes, count, offset);
}

int statfs(const char* path, struct statfs* system) {
  const int status = (int)syscall(SYS_statfs, path, system);
  if (acts_as("nfs") && strstr(path, "share") != NULL) system->f_type = NFS_SUPER_MAGIC;
  return status;
}
