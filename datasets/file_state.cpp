#include "datasets/file_state.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <bit>
#include <vector>

#include "core/error.hpp"
#include "datasets/file.hpp"
#include "datasets/frame_files.hpp"

namespace centerburst {
namespace {

constexpr std::uint64_t fnv_start = 0xcbf2'9ce4'8422'2325;
constexpr std::uint64_t fnv_prime = 0x100'0000'01b3;
constexpr Index digested_piece_bytes = 32 * kibibyte;
/// A file with more is sampled, in few enough places for a slow disk.
constexpr Index most_digested_pieces = 64;
/// Frames share these, though each has two at least.
constexpr Index most_pieces_of_frames = 4096;

Index nanoseconds(const timespec& time) {
  return time.tv_sec * Index{1'000'000'000} + time.tv_nsec;
}

std::uint64_t mix_word(std::uint64_t hash, std::uint64_t word) {
  return std::rotl((hash ^ word) * fnv_prime, 29);
}

std::string digest_file(const std::filesystem::path& path, Index size, Index most_pieces) {
  const File file(path, O_RDONLY, ErrorKind::input);
  const bool is_sampled = size > most_pieces * digested_piece_bytes;
  const Index pieces = is_sampled ? most_pieces : ceil_div(size, digested_piece_bytes);
  // Four words at a time, which is as fast as the reads.
  std::array<std::uint64_t, 4> hashes{};
  std::vector<std::uint64_t> words(digested_piece_bytes / sizeof(std::uint64_t));
  for (Index piece = 0; piece < pieces; ++piece) {
    const Index start = is_sampled ? (size - digested_piece_bytes) * piece / (pieces - 1)
                                   : piece * digested_piece_bytes;
    if (size - start < digested_piece_bytes) std::ranges::fill(words, 0);
    file.read(start, words.data(), std::min(digested_piece_bytes, size - start));
    for (auto word = words.begin(); word != words.end();) {
      for (std::uint64_t& hash : hashes) hash = mix_word(hash, *word++);
    }
  }
  return fmt::format("{:x} {:x} {:x} {:x} {}\n", hashes[0], hashes[1], hashes[2], hashes[3],
                     is_sampled ? path.filename().string() : "");
}

}  // namespace

FileState::FileState(std::filesystem::path path)
    : path_(std::move(path)),
      is_frames_(names_frames(path_)),
      status_(status()),
      contents_(digest_contents()) {}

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
  if (!is_frames_) return status_of_file(path_.c_str());
  // The times of all frames are folded into those of one file.
  const auto fold = [](Index& folded, auto value) {
    folded = static_cast<Index>(
        mix_word(static_cast<std::uint64_t>(folded), static_cast<std::uint64_t>(value)));
  };
  Status all{.size = 0};
  for (const std::string& frame : list_frame_files(path_)) {
    const Status one = status_of_file(frame.c_str());
    all.size += one.size;
    fold(all.inode, one.inode);
    fold(all.written_ns, one.written_ns);
    fold(all.touched_ns, one.touched_ns);
  }
  return all;
}

FileState::Status FileState::status_of_file(const char* path) {
  struct stat found {};
  if (stat(path, &found) != 0) return {};
  return {static_cast<Index>(found.st_ino), found.st_size, nanoseconds(found.st_mtim),
          nanoseconds(found.st_ctim)};
}

std::string FileState::digest_contents() const {
  if (!is_frames_) return digest_file(path_, status_.size, most_digested_pieces);
  const std::vector<std::string> frames = list_frame_files(path_);
  const Index pieces =
      std::clamp<Index>(most_pieces_of_frames / (std::ssize(frames) + 1), 2, most_digested_pieces);
  std::string digest;
  for (const std::string& frame : frames)
    digest =
        digest_of(digest.append(digest_file(frame, status_of_file(frame.c_str()).size, pieces)));
  return digest + "\n";
}

std::string digest_of(std::string_view text) {
  std::uint64_t hash = fnv_start;
  for (const char letter : text) hash = (hash ^ static_cast<unsigned char>(letter)) * fnv_prime;
  return fmt::format("{:016x}", hash);
}

}  // namespace centerburst
