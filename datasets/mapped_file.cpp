#include "datasets/mapped_file.hpp"

#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "core/random.hpp"
#include "datasets/bus_errors.hpp"

namespace centerburst {
namespace {

Index page_bytes() { return sysconf(_SC_PAGESIZE); }

/// As by `ulimit -v`. A mapping could then take what the run needs later.
bool is_address_space_limited() {
  rlimit limit{};
  return getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur != RLIM_INFINITY;
}

bool is_on_tmpfs(const File& file) {
  struct statfs system {};
  return fstatfs(file.descriptor(), &system) == 0 && system.f_type == TMPFS_MAGIC;
}

/// Judges by a few places. mincore() would say yes to all of a file that we may not write.
bool is_in_page_cache(const File& file, Index offset, Index bytes) {
  if (is_on_tmpfs(file)) return true;
  constexpr Index probes = 16;
  std::byte value{};
  const iovec target{&value, 1};
  for (Index probe = 1; probe <= probes; ++probe) {
    if (preadv2(file.descriptor(), &target, 1, offset + (bytes - 1) / probes * probe, RWF_NOWAIT) !=
        1)
      return false;
  }
  return true;
}

/// Linux maps the cached pages around a fault with it. Where the cache has larger pieces than
/// pages, those may fill a whole page table. A tmpfs shows by its block size whether it has.
Index most_bytes_per_fault(const File& file) {
  constexpr Index fault_around_bytes = 64 * kibibyte;
  struct stat status {};
  const bool has_only_pages = is_on_tmpfs(file) && fstat(file.descriptor(), &status) == 0 &&
                              status.st_blksize == page_bytes();
  return has_only_pages ? std::max(fault_around_bytes, page_bytes())
                        : page_bytes() / size_of<void*> * page_bytes();
}

/// Copies `run`, and meanwhile fetches as many bytes at `later`. The processor's own prefetching
/// starts anew on each page, which is too late for a short run.
void copy_and_prefetch(const std::byte* source, const FileRun& run, const std::byte* later) {
  Index done = 0;
  for (; done + cache_line_bytes <= run.bytes; done += cache_line_bytes) {
    __builtin_prefetch(later + done);
    std::memcpy(run.target + done, source + done, cache_line_bytes);
  }
  __builtin_prefetch(later + run.bytes - 1);
  std::memcpy(run.target + done, source + done, run.bytes - done);
}

}  // namespace

std::unique_ptr<MappedFile> MappedFile::if_cached(const File& file, Index offset, Index bytes) {
  const bool is_within_file = offset >= 0 && bytes > 0 && bytes <= file.size() - offset;
  if (!is_within_file || is_address_space_limited() || !is_in_page_cache(file, offset, bytes))
    return nullptr;
  const Index start = offset / page_bytes() * page_bytes();
  const auto length = static_cast<std::size_t>(offset + bytes - start);
  void* memory = mmap(nullptr, length, PROT_READ, MAP_SHARED, file.descriptor(), start);
  if (memory == MAP_FAILED) return nullptr;
  return std::unique_ptr<MappedFile>(
      new MappedFile(file, start, {static_cast<std::byte*>(memory), length}));
}

MappedFile::MappedFile(const File& file, Index offset, std::span<std::byte> memory)
    : file_(file),
      offset_(offset),
      memory_(memory),
      granule_bytes_(most_bytes_per_fault(file)),
      lead_bytes_(std::bit_cast<std::intptr_t>(memory.data()) % granule_bytes_),
      is_resident_(ceil_div(lead_bytes_ + std::ssize(memory), granule_bytes_)) {}

MappedFile::~MappedFile() { munmap(memory_.data(), memory_.size()); }

void MappedFile::read(std::span<const FileRun> runs, Index allowance_bytes) const {
  if (runs.empty()) return;
  // Neighbouring tiles need the same pages. In step, their threads would all wait for each fault.
  const std::size_t start = random_bits(0, runs.front().offset) % runs.size();
  const bool was_copied = runs_without_bus_error([&] {
    copy(runs.subspan(start), allowance_bytes);
    copy(runs.first(start), allowance_bytes);
  });
  // What is cut off within the file's last page reads as zeros.
  if (was_copied && file_.size() >= offset_ + std::ssize(memory_)) return;
  for (const FileRun& run : runs) file_.read(run.offset, run.target, run.bytes);
}

void MappedFile::copy(std::span<const FileRun> runs, Index allowance_bytes) const {
  for (std::size_t i = 0; i < runs.size(); ++i) {
    const auto ahead = [&](std::size_t count) {
      return runs[std::min(i + count, runs.size() - 1)];
    };
    // Looking up a page takes longer than fetching its bytes, and so begins earlier.
    const FileRun distant = ahead(16);
    __builtin_prefetch(address(distant.offset));
    __builtin_prefetch(address(distant.offset + distant.bytes - 1));
    count_as_resident(runs[i], allowance_bytes);
    copy_and_prefetch(address(runs[i].offset), runs[i], address(ahead(2).offset));
  }
}

void MappedFile::count_as_resident(const FileRun& run, Index allowance_bytes) const {
  const Index start = lead_bytes_ + run.offset - offset_;
  // A shift, as a division is slow beside so short a copy.
  const int granule_bits = std::countr_zero(static_cast<std::uint64_t>(granule_bytes_));
  for (Index granule = start >> granule_bits; granule * granule_bytes_ < start + run.bytes;
       ++granule) {
    if (is_resident_[granule]) continue;
    // Slices go in turn, so that each has held its pages the longest, and threads share the work.
    constexpr Index slices = 64;
    while (resident_granules_ >= std::max<Index>(allowance_bytes / granule_bytes_, 1)) {
      const Index slice = released_slices_++ % slices;
      release(granules() * slice / slices, granules() * (slice + 1) / slices);
    }
    if (!is_resident_[granule].exchange(true)) ++resident_granules_;
  }
}

void MappedFile::release() const { release(0, granules()); }

void MappedFile::release(Index first_granule, Index end_granule) const {
  Index count = 0;
  for (Index granule = first_granule; granule < end_granule; ++granule)
    count += is_resident_[granule].exchange(false) ? 1 : 0;
  if (count == 0) return;
  const Index start = std::max<Index>(first_granule * granule_bytes_ - lead_bytes_, 0);
  const Index end = std::min(end_granule * granule_bytes_ - lead_bytes_, std::ssize(memory_));
  madvise(memory_.data() + start, end - start, MADV_DONTNEED);
  resident_granules_ -= count;
}

}  // namespace centerburst
