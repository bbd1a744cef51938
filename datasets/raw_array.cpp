#include "datasets/raw_array.hpp"

#include <algorithm>
#include <cstring>
#include <utility>
#include <vector>

namespace centerburst {
namespace {

/// Shorter runs cost more in system calls than in bytes, and are served from a window read ahead.
constexpr Index short_run = 256;
constexpr Index window_bytes = 8 * kibibyte;
/// Writing less than this back at once would scatter small writes over the disk.
constexpr Index writeback_run = 256 * kibibyte;

}  // namespace

RawArray::RawArray(const File& file, Index offset, Box elements, Index element_bytes,
                   Lifetime lifetime)
    : file_(&file),
      offset_(offset),
      elements_(elements),
      element_bytes_(element_bytes),
      lifetime_(lifetime) {}

void RawArray::read(const Box& box, void* target) const {
  const Index total_bytes = volume(elements_.extent) * element_bytes_;
  std::vector<std::byte> window;
  Index window_start = 0;
  for_each_run(elements_, box, [&](const ContiguousRun& run) {
    const Index start = run.source * element_bytes_;
    const Index bytes = run.length * element_bytes_;
    std::byte* place = static_cast<std::byte*>(target) + run.target * element_bytes_;
    if (bytes >= short_run) return file_->read(offset_ + start, place, bytes);
    if (start + bytes > window_start + std::ssize(window)) {
      window_start = start;
      window.resize(std::min(window_bytes, total_bytes - start));
      file_->read(offset_ + start, window.data(), std::ssize(window));
    }
    std::memcpy(place, &window[start - window_start], bytes);
  });
}

void RawArray::read(const Box& box, void* target, MappedRuns& runs) const {
  for_each_run(elements_, box, [&](const ContiguousRun& run) {
    runs.add({offset_ + run.source * element_bytes_, run.length * element_bytes_,
              static_cast<std::byte*>(target) + run.target * element_bytes_});
  });
  runs.read();
}

void RawArray::write(const Box& box, const void* source) const {
  for_each_run(box, elements_, [&](const ContiguousRun& run) {
    const Index start = offset_ + run.target * element_bytes_;
    const Index bytes = run.length * element_bytes_;
    file_->write(start, static_cast<const std::byte*>(source) + run.source * element_bytes_, bytes);
    if (bytes >= writeback_run && lifetime_ == Lifetime::lasting)
      file_->start_writeback(start, bytes);
  });
}

}  // namespace centerburst
