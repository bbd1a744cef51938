#include "kernels/cpu/streaming_copy.hpp"

#include <algorithm>
#include <cstring>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace centerburst::cpu {

void streaming_copy(std::byte* target, const std::byte* source, Index bytes) {
  Index done = 0;
#ifdef __SSE2__
  constexpr Index vector = 16;
  // The processor's own prefetcher stops at the end of a page.
  constexpr Index page = 4096;
  done = std::min<Index>(
      static_cast<Index>(-reinterpret_cast<std::uintptr_t>(target) % cache_line_bytes), bytes);
  std::memcpy(target, source, done);
  for (; done + cache_line_bytes <= bytes; done += cache_line_bytes) {
    if (done + page < bytes) __builtin_prefetch(source + done + page, 0, 2);
    for (Index at = done; at < done + cache_line_bytes; at += vector) {
      _mm_stream_si128(reinterpret_cast<__m128i*>(target + at),
                       _mm_loadu_si128(reinterpret_cast<const __m128i*>(source + at)));
    }
  }
  _mm_sfence();
#endif
  std::memcpy(target + done, source + done, bytes - done);
}

}  // namespace centerburst::cpu
