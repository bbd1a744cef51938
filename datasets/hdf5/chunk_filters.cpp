#include "datasets/hdf5/chunk_filters.hpp"

#ifdef CENTERBURST_HAVE_LIBDEFLATE
#include <libdeflate.h>
#else
#include <zlib.h>
#endif

#ifdef CENTERBURST_HAVE_LZF
#include <lzf.h>
#endif

#include <algorithm>
#include <array>
#include <map>
#include <memory>

#include "core/error.hpp"
#include "datasets/formats/text.hpp"

namespace centerburst::hdf5 {
namespace {

using Bytes = std::vector<std::byte>;

constexpr Index checksum_bytes = 4;
constexpr H5Z_filter_t lzf_filter = 32000;

#ifdef CENTERBURST_HAVE_LZF
constexpr bool has_lzf = true;

/// The size of the result, or 0 if the stream is damaged or does not fit.
std::size_t expand_lzf(const void* in, std::size_t bytes, void* out, std::size_t room) {
  if (bytes == 0) return 0;
  return lzf_decompress(in, static_cast<unsigned>(bytes), out, static_cast<unsigned>(room));
}
#else
constexpr bool has_lzf = false;

std::size_t expand_lzf(const void* /*in*/, std::size_t /*bytes*/, void* /*out*/,
                       std::size_t /*room*/) {
  return 0;
}
#endif

/// For the chunks that go through the library, such as those of a virtual dataset's sources.
void register_lzf() {
  const auto undo = [](unsigned /*flags*/, std::size_t count, const unsigned* parameters,
                       std::size_t bytes, std::size_t* capacity, void** chunk) -> std::size_t {
    // The third parameter is the size of a chunk, to which earlier filters may have added.
    if (count < 3) return 0;
    const std::size_t room = parameters[2] + kibibyte;
    void* expanded = H5allocate_memory(room, false);
    const std::size_t size = expanded != nullptr ? expand_lzf(*chunk, bytes, expanded, room) : 0;
    if (size > 0) {
      std::swap(*chunk, expanded);
      *capacity = room;
    }
    H5free_memory(expanded);
    return size;
  };
  const H5Z_class2_t filter{H5Z_CLASS_T_VERS, lzf_filter, 0, 1, "lzf", nullptr, nullptr, undo};
  H5Zregister(&filter);
}

std::string remedy_for_filter(H5Z_filter_t filter) {
  static const std::map<H5Z_filter_t, const char*> packages{
      {307, "hdf5-filter-plugin"},
      {lzf_filter, "hdf5-plugin-lzf"},
      {32001, "hdf5-filter-plugin-blosc-serial"},
      {32004, "hdf5-filter-plugin"},
      {32008, "bitshuffle"},
      {32013, "hdf5-filter-plugin-zfp-serial"}};
  std::string remedy =
      "Set HDF5_PLUGIN_PATH to a folder with its plugin (the Python package hdf5plugin has "
      "Blosc, LZ4, Zstandard and others)";
  if (const auto found = packages.find(filter); found != packages.end())
    remedy += fmt::format(", or install the Debian or Ubuntu package {}", found->second);
  return remedy;
}

/// Shrinks `out` to what the stream holds.
bool inflate(const Bytes& in, Bytes& out) {
#ifdef CENTERBURST_HAVE_LIBDEFLATE
  const std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> decompressor(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (!decompressor) throw std::bad_alloc();
  std::size_t size = 0;
  const bool whole =
      libdeflate_zlib_decompress(decompressor.get(), in.data(), in.size(), out.data(), out.size(),
                                 &size) == LIBDEFLATE_SUCCESS;
#else
  uLongf size = out.size();
  const bool whole = uncompress(reinterpret_cast<Bytef*>(out.data()), &size,
                                reinterpret_cast<const Bytef*>(in.data()), in.size()) == Z_OK;
#endif
  out.resize(size);
  return whole;
}

/// A shuffled chunk holds every element's first byte, then every second byte, and so on.
template <Index Width>
void unshuffle(const Bytes& in, Bytes& out) {
  const Index count = std::ssize(in) / Width;
  const std::byte* planes = in.data();
  std::byte* elements = out.data();
  for (Index i = 0; i < count; ++i) {
    for (Index plane = 0; plane < Width; ++plane)
      elements[i * Width + plane] = planes[plane * count + i];
  }
  std::copy(in.begin() + count * Width, in.end(), out.begin() + count * Width);
}

/// Checks and removes the last four bytes: two little-endian sums, modulo 65535, over the
/// big-endian 16-bit words before them.
bool strip_checksum(Bytes& chunk) {
  const Index size = std::ssize(chunk) - checksum_bytes;
  if (size < 0) return false;
  const auto byte = [&](Index i) { return std::to_integer<std::uint64_t>(chunk[i]); };
  constexpr std::uint64_t modulus = 65535;
  std::uint64_t sum = 0;
  std::uint64_t sum_of_sums = 0;
  for (Index i = 0; i < size; sum %= modulus, sum_of_sums %= modulus) {
    for (const Index end = std::min(size, i + mebibyte); i < end; i += 2) {
      sum += byte(i) << 8 | (i + 1 < size ? byte(i + 1) : 0);
      sum_of_sums += sum;
    }
  }
  const auto stored = [&](Index at) { return (byte(at) | byte(at + 1) << 8) % modulus; };
  const bool matches = stored(size) == sum && stored(size + 2) == sum_of_sums;
  chunk.resize(size);
  return matches;
}

}  // namespace

bool can_undo(H5Z_filter_t filter) {
  return filter == H5Z_FILTER_DEFLATE || filter == H5Z_FILTER_SHUFFLE ||
         filter == H5Z_FILTER_FLETCHER32 || (filter == lzf_filter && has_lzf);
}

std::vector<H5Z_filter_t> filters_of(hid_t properties) {
  std::vector<H5Z_filter_t> filters(std::max(H5Pget_nfilters(properties), 0));
  for (unsigned i = 0; i < filters.size(); ++i)
    filters[i] = H5Pget_filter2(properties, i, nullptr, nullptr, nullptr, 0, nullptr, nullptr);
  return filters;
}

void require_filters(hid_t properties, const std::string& title) {
  for (const H5Z_filter_t filter : filters_of(properties)) {
    if (filter == lzf_filter && has_lzf) register_lzf();
    if (can_undo(filter) || H5Zfilter_avail(filter) > 0) continue;
    std::array<char, 64> name{};
    H5Pget_filter_by_id2(properties, filter, nullptr, nullptr, nullptr, name.size() - 1,
                         name.data(), nullptr);
    fail(ErrorKind::input,
         "{} is compressed with the filter {} (number {}), which is not installed. {}, or save "
         "the cube with gzip.",
         title, formats::in_quotes(name.data()), filter, remedy_for_filter(filter));
  }
}

bool undo_filters(const ChunkFormat& format, std::uint32_t skipped, ReadScratch& scratch) {
  Bytes& current = scratch.current;
  Bytes& next = scratch.next;
  for (Index i = std::ssize(format.filters) - 1; i >= 0; --i) {
    if ((skipped >> i & 1) != 0) continue;
    if (format.filters[i] == H5Z_FILTER_FLETCHER32) {
      if (!strip_checksum(current)) return false;
    } else if (format.filters[i] == H5Z_FILTER_DEFLATE) {
      next.resize(format.chunk_bytes + checksum_bytes);
      if (!inflate(current, next)) return false;
      std::swap(current, next);
    } else if (format.filters[i] == lzf_filter) {
      next.resize(format.chunk_bytes + checksum_bytes);
      next.resize(expand_lzf(current.data(), current.size(), next.data(), next.size()));
      std::swap(current, next);
    } else if (format.element_bytes > 1) {
      next.resize(current.size());
      const Index width = format.element_bytes;
      (width == 2   ? unshuffle<2>
       : width == 4 ? unshuffle<4>
       : width == 8 ? unshuffle<8>
                    : unshuffle<16>)(current, next);
      std::swap(current, next);
    }
  }
  return std::ssize(current) == format.chunk_bytes;
}

}  // namespace centerburst::hdf5
