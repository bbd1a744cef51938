#include "datasets/file_state.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <array>
#include <bit>
#include <vector>

#include "core/error.hpp"
#include "datasets/file.hpp"

namespace centerburst {
namespace {

constexpr std::uint64_t fnv_start = 0xcbf2'9ce4'8422'2325;
constexpr std::uint64_t fnv_prime = 0x100'0000'01b3;
constexpr Index digested_piece_bytes = 32 * kibibyte;
/// A file with more is sampled, in few enough places for a slow disk.
constexpr Index most_digested_pieces = 64;

Index nanoseconds(const timespec& time) {
  return time.tv_sec * Index{1'000'000'000} + time.tv_nsec;
}

}  // namespace

FileState::FileState(std::filesystem::path path)
    : path_(std::move(path)), status_(status()), contents_(digest_contents()) {}

std::string FileState::size_and_time() const {
  return fmt::format("{} {}\n", status_.size, status_.written_ns);
}

void FileState::require_unchanged() const {
  const Status now = status();
  if (now == status_ || (now.size == status_.size && now.written_ns == status_.written_ns &&
                         digest_contents() == contents_))
    return;
  fail(ErrorKind::input,
       "{} has changed during the run, so the spectra could be a mix of two measurements. Nothing "
       "was written. Run again when it is at rest.",
       path_.string());
}

FileState::Status FileState::status() const {
  struct stat found {};
  if (stat(path_.c_str(), &found) != 0) return {};
  return {static_cast<Index>(found.st_ino), found.st_size, nanoseconds(found.st_mtim),
          nanoseconds(found.st_ctim)};
}

std::string FileState::digest_contents() const {
  const File file(path_, O_RDONLY, ErrorKind::input);
  const Index size = status_.size;
  const bool is_sampled = size > most_digested_pieces * digested_piece_bytes;
  const Index pieces = is_sampled ? most_digested_pieces : ceil_div(size, digested_piece_bytes);
  // Four words at a time, which is as fast as the reads.
  std::array<std::uint64_t, 4> hashes{};
  std::vector<std::uint64_t> words(digested_piece_bytes / sizeof(std::uint64_t));
  for (Index piece = 0; piece < pieces; ++piece) {
    const Index start = is_sampled ? (size - digested_piece_bytes) * piece / (pieces - 1)
                                   : piece * digested_piece_bytes;
    if (size - start < digested_piece_bytes) std::ranges::fill(words, 0);
    file.read(start, words.data(), std::min(digested_piece_bytes, size - start));
    for (auto word = words.begin(); word != words.end();) {
      for (std::uint64_t& hash : hashes) hash = std::rotl((hash ^ *word++) * fnv_prime, 29);
    }
  }
  return fmt::format("{:x} {:x} {:x} {:x} {}\n", hashes[0], hashes[1], hashes[2], hashes[3],
                     is_sampled ? path_.filename().string() : "");
}

std::string digest_of(std::string_view text) {
  std::uint64_t hash = fnv_start;
  for (const char letter : text) hash = (hash ^ static_cast<unsigned char>(letter)) * fnv_prime;
  return fmt::format("{:016x}", hash);
}

}  // namespace centerburst
