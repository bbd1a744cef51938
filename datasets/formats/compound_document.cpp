// A compound document is a small file system: a stream is a chain of sectors, and a table gives
// each sector's successor.

#include "datasets/formats/compound_document.hpp"

#include <unordered_set>
#include <vector>

namespace centerburst::formats {
namespace {

constexpr std::string_view document_signature = "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1";
constexpr Index document_header_bytes = 512;
constexpr Index entry_bytes = 128;
constexpr Index least_stream_bytes = 4096;
constexpr Index most_stream_bytes = 64 * mebibyte;

/// Negative numbers end a chain, or mark a sector that is in none.
using Sector = std::int32_t;

class Sectors {
 public:
  Sectors(const InputFile& file, std::string_view header) : file_(file) {
    const int shift = number_at<std::uint16_t>(header, 30);
    if (shift != 9 && shift != 12) file.reject_as_damaged("its sectors have an unknown size");
    bytes_ = Index{1} << shift;
    // The header lists the first sectors of the table, and a chain of lists the others.
    add_table_sectors(header.substr(76));
    for (auto next = number_at<Sector>(header, 68); next >= 0;) {
      const std::string list = take(next);
      add_table_sectors(std::string_view(list).substr(0, bytes_ - size_of<Sector>));
      next = number_at<Sector>(list, bytes_ - size_of<Sector>);
    }
  }

  /// To the chain's end, or until it has `bytes`.
  std::string read_chain(Sector first, Index bytes) {
    std::string chain;
    for (Sector next = first; next >= 0 && std::ssize(chain) < bytes; next = successor(next))
      chain += take(next);
    return chain;
  }

 private:
  [[nodiscard]] Index start_of(Sector sector) const { return (Index{sector} + 1) * bytes_; }

  void add_table_sectors(std::string_view list) {
    for (Index at = 0; at < std::ssize(list); at += size_of<Sector>) {
      if (const auto sector = number_at<Sector>(list, at); sector >= 0) table_.push_back(sector);
    }
  }

  [[nodiscard]] Sector successor(Sector sector) const {
    const Index at = sector * size_of<Sector>;
    if (at / bytes_ >= std::ssize(table_)) file_.reject_as_damaged("its table of sectors is short");
    return number_at<Sector>(
        file_.read(start_of(table_[at / bytes_]) + at % bytes_, size_of<Sector>), 0);
  }

  /// No sector serves twice, which also bounds the work by the size of the file.
  std::string take(Sector sector) {
    if (!taken_.insert(sector).second) file_.reject_as_damaged("its sectors form a loop");
    return file_.read(start_of(sector), bytes_);
  }

  const InputFile& file_;
  Index bytes_ = 0;
  std::vector<Sector> table_;
  std::unordered_set<Sector> taken_;
};

}  // namespace

std::optional<std::string> find_stream(const InputFile& document, std::string_view marker) {
  const std::string header = document.read(0, document_header_bytes);
  if (!header.starts_with(document_signature))
    document.reject_as_damaged("it does not begin as a compound document does");
  Sectors sectors(document, header);
  const std::string directory = sectors.read_chain(number_at<Sector>(header, 48), mebibyte);
  for (Index at = 0; at < std::ssize(directory); at += entry_bytes) {
    const bool is_stream = directory[at + 66] == 2;
    const Index bytes = number_at<std::uint32_t>(directory, at + 120);
    if (!is_stream || bytes < least_stream_bytes || bytes > most_stream_bytes) continue;
    std::string stream = sectors.read_chain(number_at<Sector>(directory, at + 116), bytes);
    if (std::ssize(stream) < bytes) document.reject_as_damaged("a stream ends early");
    stream.resize(bytes);
    if (stream.find(marker) != std::string::npos) return stream;
  }
  return std::nullopt;
}

}  // namespace centerburst::formats
