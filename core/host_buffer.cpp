#include "core/host_buffer.hpp"

#include <sys/mman.h>

#include <cstdlib>
#include <new>

namespace centerburst {

HostBuffer allocate_pageable(Index bytes) {
  // A huge page costs one fault and one TLB entry in place of 512.
  constexpr Index huge_page = 2 * mebibyte;
  constexpr Index cache_line = 64;
  const Index alignment = bytes >= huge_page ? huge_page : cache_line;
  void* memory = nullptr;
  if (posix_memalign(&memory, alignment, bytes) != 0) throw std::bad_alloc();
  if (alignment == huge_page) madvise(memory, bytes / huge_page * huge_page, MADV_HUGEPAGE);
  return {static_cast<std::byte*>(memory), [](std::byte* block) { std::free(block); }};
}

}  // namespace centerburst
