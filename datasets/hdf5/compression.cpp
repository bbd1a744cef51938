#include "datasets/hdf5/compression.hpp"

#ifdef CENTERBURST_HAVE_LIBDEFLATE
#include <libdeflate.h>
#else
#include <zlib.h>
#endif

#include <memory>

namespace centerburst::hdf5 {

std::vector<std::byte> shuffle_and_deflate(std::span<const std::byte> chunk, Index element_bytes) {
  const Index count = std::ssize(chunk) / element_bytes;
  std::vector<std::byte> planes(chunk.size());
  for (Index plane = 0; plane < element_bytes; ++plane) {
    for (Index i = 0; i < count; ++i) planes[plane * count + i] = chunk[i * element_bytes + plane];
  }
#ifdef CENTERBURST_HAVE_LIBDEFLATE
  const std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> compressor(
      libdeflate_alloc_compressor(deflate_level), libdeflate_free_compressor);
  if (!compressor) throw std::bad_alloc();
  std::vector<std::byte> packed(libdeflate_zlib_compress_bound(compressor.get(), planes.size()));
  packed.resize(libdeflate_zlib_compress(compressor.get(), planes.data(), planes.size(),
                                         packed.data(), packed.size()));
#else
  uLongf size = compressBound(planes.size());
  std::vector<std::byte> packed(size);
  if (compress2(reinterpret_cast<Bytef*>(packed.data()), &size,
                reinterpret_cast<const Bytef*>(planes.data()), planes.size(),
                deflate_level) != Z_OK)
    throw std::bad_alloc();
  packed.resize(size);
#endif
  return packed;
}

}  // namespace centerburst::hdf5
