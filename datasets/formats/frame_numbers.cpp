#include "datasets/formats/frame_numbers.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <limits>

#include "core/error.hpp"
#include "datasets/formats/text.hpp"

namespace centerburst::formats {
namespace {

constexpr std::string_view decimal_digits = "0123456789";
/// Of a longer number, these last ones count.
constexpr std::size_t most_counted_digits = 18;
/// A number with so many digits before the frames' own may be a time of day.
constexpr std::size_t digits_of_a_time = 6;

bool starts_with_digit(std::string_view text) {
  return !text.empty() && text[0] >= '0' && text[0] <= '9';
}

/// Takes the digits off the start of `text`, or else what comes before its first digit.
std::string_view take_run(std::string_view& text) {
  std::size_t length = 0;
  while (length < text.size() && starts_with_digit(text.substr(length)) == starts_with_digit(text))
    ++length;
  const std::string_view run = text.substr(0, length);
  text.remove_prefix(length);
  return run;
}

/// Negative if `a` comes first, and 0 if only padding and endings differ.
int compare_naturally(std::string_view a, std::string_view b) {
  a = without_ending(a);
  b = without_ending(b);
  // Most of a path is the same for all. The last letter of that stays, to keep the runs in step.
  const std::string_view common(a.begin(), std::ranges::mismatch(a, b).in1);
  if (const std::size_t letter = common.find_last_not_of(decimal_digits); letter < common.size()) {
    a.remove_prefix(letter);
    b.remove_prefix(letter);
  }
  while (!a.empty() && !b.empty()) {
    std::string_view of_a = take_run(a);
    std::string_view of_b = take_run(b);
    if (starts_with_digit(of_a) && starts_with_digit(of_b)) {
      of_a.remove_prefix(std::min(of_a.find_first_not_of('0'), of_a.size()));
      of_b.remove_prefix(std::min(of_b.find_first_not_of('0'), of_b.size()));
      if (of_a.size() != of_b.size()) return of_a.size() < of_b.size() ? -1 : 1;
    }
    if (const int order = of_a.compare(of_b); order != 0) return order;
  }
  return a.compare(b);
}

/// The runs of digits in a name.
std::vector<std::string_view> numbers_in_name(std::string_view file) {
  std::vector<std::string_view> numbers;
  for (file = without_ending(file); !file.empty();) {
    if (const std::string_view run = take_run(file); starts_with_digit(run)) numbers.push_back(run);
  }
  return numbers;
}

Index value_of_digits(std::string_view digits) {
  digits.remove_prefix(digits.size() - std::min(digits.size(), most_counted_digits));
  return parse_number<Index>(digits).value_or(0);
}

bool differ_only_in_numbers(std::string_view a, std::string_view b) {
  a = without_ending(a);
  b = without_ending(b);
  while (!a.empty() && !b.empty()) {
    const std::string_view of_a = take_run(a);
    const std::string_view of_b = take_run(b);
    if (of_a != of_b && !(starts_with_digit(of_a) && starts_with_digit(of_b))) return false;
  }
  return a.empty() && b.empty();
}

/// One of the numbers that each name has.
struct NameField {
  /// Among a name's numbers.
  std::size_t place;
  std::vector<Index> values;
  /// The least rise from one file to the next, and how often that is the rise.
  Index step = std::numeric_limits<Index>::max();
  Index single_steps = 0;
  bool has_whole_steps = true;
  bool ever_falls = false;

  NameField(std::size_t place_in_name, std::vector<Index> all)
      : place(place_in_name), values(std::move(all)) {
    for (std::size_t i = 1; i < values.size(); ++i) {
      if (rise(i) > 0) step = std::min(step, rise(i));
    }
    for (std::size_t i = 1; i < values.size(); ++i) {
      single_steps += rise(i) == step ? 1 : 0;
      has_whole_steps = has_whole_steps && rise(i) % step == 0;
      ever_falls = ever_falls || rise(i) < 0;
    }
  }

  [[nodiscard]] Index rise(std::size_t file) const { return values[file] - values[file - 1]; }
  [[nodiscard]] Index rises() const { return std::ssize(values) - 1; }
  [[nodiscard]] bool is_even() const { return single_steps == rises(); }
  /// Unlike a time or a position, whose steps vary.
  [[nodiscard]] bool counts() const { return has_whole_steps && 2 * single_steps >= rises(); }
};

class Numbering {
 public:
  Numbering(std::span<const std::string> files, std::string_view key) : files_(files), key_(key) {}

  /// False if no two names are alike, so that they have no numbers to follow.
  [[nodiscard]] bool require_one_series() const {
    std::span<const std::string> longest;
    for (auto first = files_.begin(), end = first; first != files_.end(); first = end) {
      end = std::find_if(first, files_.end(), [&](const std::string& file) {
        return !differ_only_in_numbers(*first, file);
      });
      if (end - first > std::ssize(longest)) longest = {first, end};
    }
    if (longest.size() == files_.size()) return true;
    if (longest.size() == 1) return false;
    const std::string& stranger =
        longest.data() == files_.data() ? files_[longest.size()] : files_[0];
    fail(ErrorKind::input,
         "{} is not named as {} and the other frames are. Move it away, or narrow {} to {}.",
         stranger, longest.front(), key_, pattern_for(longest));
  }

  void require_distinct_numbers() const {
    for (std::size_t i = 1; i < files_.size(); ++i) {
      if (compare_naturally(files_[i - 1], files_[i]) == 0) refuse_repeat(i);
    }
  }

  /// Those that are not the same in all names.
  [[nodiscard]] std::vector<NameField> changing_fields() const {
    const std::vector<std::string_view> firsts = numbers_in_name(files_[0]);
    std::vector<std::vector<Index>> values(firsts.size());
    for (std::size_t i = 1; i < files_.size(); ++i) {
      const std::vector<std::string_view> numbers = numbers_in_name(files_[i]);
      for (std::size_t place = 0; place < firsts.size(); ++place) {
        if (values[place].empty() && numbers[place] == firsts[place]) continue;

        values[place].resize(i, value_of_digits(firsts[place]));
        values[place].push_back(value_of_digits(numbers[place]));
      }
    }
    std::vector<NameField> fields;
    for (std::size_t place = 0; place < firsts.size(); ++place) {
      if (!values[place].empty()) fields.emplace_back(place, std::move(values[place]));
    }
    return fields;
  }

  /// A hyphen is a sign only where something else already parts the words.
  void refuse_negative_numbers() const {
    for (std::size_t i = 0; i < files_.size(); ++i) {
      const std::string& file = files_[i];
      const std::string& other = files_[i == 0 ? 1 : i - 1];
      const std::string_view common(file.begin(), std::ranges::mismatch(file, other).in1);
      std::size_t place = common.find_last_not_of(decimal_digits) + 1;
      if (place < file.size() && file[place] == '-') ++place;
      if (place < 2 || file[place - 1] != '-' ||
          std::string_view("_=/").find(file[place - 2]) == std::string_view::npos ||
          !starts_with_digit(std::string_view(file).substr(place)))
        continue;
      fail(ErrorKind::input,
           "{} seems to have a negative number, which natural order cannot sort. Rename the files "
           "with a count.",
           file);
    }
  }

  /// A number that falls, and yet has each value of a run once, is the count.
  void require_order_of(const NameField& field) const {
    std::vector<Index> sorted = field.values;
    std::ranges::sort(sorted);
    if (!field.ever_falls || !field.counts() || !NameField(0, sorted).is_even()) return;
    const auto fall = std::ranges::is_sorted_until(field.values) - field.values.begin();
    fail(ErrorKind::input,
         "{} sorts before {}, against their count, as times do at midnight. Rename the files with "
         "the count first.",
         files_[fall - 1], files_[fall]);
  }

  /// Whether it follows a decimal point.
  [[nodiscard]] bool is_fraction(const NameField& field) const {
    const std::string_view before(files_[0].data(), numbers_in_name(files_[0])[field.place].data());
    return before.size() >= 2 && before.ends_with('.') &&
           starts_with_digit(before.substr(before.size() - 2));
  }

  /// Natural order puts 0.5 before 0.25.
  void require_equal_decimals(const NameField& field) const {
    if (!is_fraction(field)) return;
    const std::string_view first = numbers_in_name(files_[0])[field.place];
    for (const std::string& file : files_) {
      if (numbers_in_name(file)[field.place].size() == first.size()) continue;
      fail(ErrorKind::input,
           "{} and {} have unequal numbers of decimals, so their order is unclear. Rename the "
           "files with a count, or with equally many decimals.",
           files_[0], file);
    }
  }

  /// For a field that counts the files and is not even.
  [[noreturn]] void refuse_count(const NameField& field) const {
    std::size_t i = 1;
    while (field.rise(i) == field.step) ++i;
    if (field.rise(i) > 0) refuse_gap(i, i - 1, field, field.values[i - 1] + field.step);
    refuse_repeat(i);
  }

  /// For a field that counts by 1, and starts again whenever the one before it moves on.
  void require_whole_rounds(const NameField& outer, const NameField& inner) const {
    const auto [least, most] = std::ranges::minmax(inner.values);
    const bool outer_counts = numbers_in_name(files_[0])[outer.place].size() < digits_of_a_time;
    for (std::size_t i = 1; i < files_.size(); ++i) {
      const Index before = inner.values[i - 1];
      if (before < most && inner.rise(i) != 1) refuse_gap(i, i - 1, inner, before + 1);
      if (before == most && inner.values[i] != least) refuse_gap(i, i, inner, least);
      if (outer_counts && outer.rise(i) > outer.step)
        refuse_gap(i, i, outer, outer.values[i - 1] + outer.step);
    }
  }

 private:
  [[noreturn]] void refuse_repeat(std::size_t file) const {
    fail(ErrorKind::input, "{} and {} have the same number. Move one away, or narrow {}.",
         files_[file - 1], files_[file], key_);
  }

  /// The file that is missing before `next` is named as `model` is, but for one number.
  [[noreturn]] void refuse_gap(std::size_t next, std::size_t model, const NameField& field,
                               Index number) const {
    std::string missing = files_[model];
    const std::string_view digits = numbers_in_name(missing)[field.place];
    missing.replace(digits.data() - missing.data(), digits.size(),
                    fmt::format("{:0{}}", number, digits.size()));
    // Other numbers, such as a time, cannot be guessed.
    const bool is_whole_name = changing_fields().size() == 1 || field.ever_falls;
    fail(ErrorKind::input,
         "{} is missing: {} is followed by {}. All later frames would be out of place. Put it "
         "back, or narrow {} to a stretch without a gap.",
         is_whole_name ? missing : fmt::format("number {}", number), files_[next - 1], files_[next],
         key_);
  }

  /// What the names start with, up to the number that changes, and their ending.
  static std::string pattern_for(std::span<const std::string> series) {
    const std::string& first = series.front();
    const std::string start(first.begin(), std::ranges::mismatch(first, series.back()).in1);
    return fmt::format("{}[0-9]*{}", start.substr(0, start.find_last_not_of(decimal_digits) + 1),
                       first.substr(without_ending(first).size()));
  }

  std::span<const std::string> files_;
  std::string_view key_;
};

}  // namespace

std::string_view without_ending(std::string_view file) {
  const std::size_t dot = file.find_last_of("./");
  const bool has_ending =
      dot != std::string_view::npos && file[dot] == '.' && !starts_with_digit(file.substr(dot + 1));
  return has_ending ? file.substr(0, dot) : file;
}

void sort_naturally(std::vector<std::string>& files) {
  std::ranges::stable_sort(files, [](const std::string& a, const std::string& b) {
    return compare_naturally(a, b) < 0;
  });
}

void check_numbering(std::span<const std::string> files, std::string_view key,
                     Measurement& measurement) {
  if (files.size() < 2) return;
  const Numbering numbering(files, key);
  numbering.refuse_negative_numbers();
  numbering.require_distinct_numbers();
  const std::vector<NameField> fields =
      numbering.require_one_series() ? numbering.changing_fields() : std::vector<NameField>();

  if (const auto even = std::ranges::find_if(fields, &NameField::is_even); even != fields.end()) {
    if (even->step > 1)
      measurement.notes.push_back(fmt::format("The files' numbers rise by {}.", even->step));
    for (const NameField& field : fields) {
      if (field.step == 1 && !field.is_even() && !field.ever_falls &&
          10 * field.single_steps >= 9 * field.rises()) {
        // A clock goes from 59 to 00.
        const auto skips = [](Index a, Index b) {
          return b > a + 1 && (a % 100 != 59 || b % 100 != 0);
        };
        const auto skip = std::ranges::adjacent_find(field.values, skips) - field.values.begin();
        if (skip + 1 < std::ssize(files))
          measurement.doubts.push_back(fmt::format(
              "A second count in the files' names skips after {}. If that is the camera's, it "
              "dropped a frame there, and all later ones are out of place.",
              files[skip]));
      }
    }
    return;
  }
  for (const NameField& field : fields) {
    numbering.require_equal_decimals(field);
    numbering.require_order_of(field);
  }
  const bool has_rounds = fields.size() > 1 && fields.back().ever_falls && fields.back().counts() &&
                          fields.back().step == 1;
  if (has_rounds) {
    numbering.require_whole_rounds(fields.end()[-2], fields.back());
    if (numbering.is_fraction(fields.back())) return;
    measurement.doubts.push_back(fmt::format(
        "The last number in the files' names starts again and again, and all rounds are joined "
        "into one series. If they are separate sweeps, channels or cameras, narrow {}.",
        key));
    return;
  }
  for (const NameField& field : fields) {
    const bool is_sole_count = fields.size() == 1 && field.step == 1;
    if (!field.ever_falls && (field.counts() || is_sole_count)) numbering.refuse_count(field);
  }
  measurement.doubts.emplace_back(
      "No number in the files' names rises evenly, so a missing frame would go unseen. Check that "
      "they are complete, and that natural order is the order in which they were taken.");
}

}  // namespace centerburst::formats
