#include "core/host_buffer.hpp"

#include <sys/mman.h>

#include <cstdlib>
#include <new>

namespace centerburst {
namespace {

constexpr Index huge_page = 2 * mebibyte;

}  // namespace

HostBuffer allocate_pageable(Index bytes) {
  void* memory = nullptr;
  if (posix_memalign(&memory, bytes >= huge_page ? huge_page : cache_line_bytes, bytes) != 0)
    throw std::bad_alloc();
  prefer_huge_pages(memory, bytes);
  return {static_cast<std::byte*>(memory), [](std::byte* block) { std::free(block); }};
}

void prefer_huge_pages(void* memory, Index bytes) {
  std::size_t room = bytes;
  if (std::align(huge_page, huge_page, memory, room) != nullptr)
    madvise(memory, room / huge_page * huge_page, MADV_HUGEPAGE);
}

}  // namespace centerburst
