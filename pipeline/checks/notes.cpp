#include "pipeline/checks/notes.hpp"

#include <algorithm>

namespace centerburst {
namespace {

template <class Note>
void share_notes(std::vector<Note>& notes, const Ranks& ranks) {
  static_assert(std::is_trivially_copyable_v<Note>);
  std::string all;
  for (const std::string& bytes :
       ranks.exchange({reinterpret_cast<const char*>(notes.data()), notes.size() * sizeof(Note)}))
    all += bytes;
  notes.resize(all.size() / sizeof(Note));
  std::ranges::copy(all, reinterpret_cast<char*>(notes.data()));
}

template <class Note>
void sort_notes(std::vector<Note>& notes) {
  const auto is_before = [](const Note& a, const Note& b) {
    return a.place.pixel == b.place.pixel
               ? a.place.sweep < b.place.sweep
               : std::ranges::lexicographical_compare(a.place.pixel, b.place.pixel);
  };
  std::ranges::sort(notes, is_before);
  notes.erase(std::unique(notes.begin(), notes.end(), std::not_fn(is_before)), notes.end());
}

}  // namespace

SampleNotes& SampleNotes::operator+=(const SampleNotes& other) {
  readings.insert(readings.end(), other.readings.begin(), other.readings.end());
  signals.insert(signals.end(), other.signals.begin(), other.signals.end());
  travels.insert(travels.end(), other.travels.begin(), other.travels.end());
  return *this;
}

void SampleNotes::share(const Ranks& ranks) {
  share_notes(readings, ranks);
  share_notes(signals, ranks);
  share_notes(travels, ranks);
}

void SampleNotes::sort() {
  sort_notes(readings);
  sort_notes(signals);
  sort_notes(travels);
}

}  // namespace centerburst
