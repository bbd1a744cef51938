// Many files as the frames of one cube.

#include <algorithm>

#include "datasets/formats/formats.hpp"
#include "datasets/formats/frame_numbers.hpp"
#include "datasets/formats/frame_stack.hpp"
#include "datasets/formats/text.hpp"

namespace centerburst::formats {
namespace {

FrameStack index_part(const std::string& name, const CubeKeys& keys) {
  const InputFile file(name);
  const std::string head = file.head(8);
  if (head.empty()) file.reject("is empty. Copy it again, or wait until it is written.");
  if (head.starts_with(npy_signature)) return index_npy_frame(file, keys);
  if (!is_tiff(head))
    file.reject(
        "is neither a TIFF nor a .npy file, as frames must be. Check {}. If the files are sweeps, "
        "give the input as input.sweeps.",
        keys.path);
  return index_tiff(file, FileShare::part);
}

void append_part(const FrameStack& part, std::size_t file, FrameStack& stack) {
  for (StoredFrame frame : part.frames) {
    frame.file = static_cast<std::uint32_t>(file);
    stack.frames.push_back(frame);
  }
  stack.band_rows = std::max(stack.band_rows, part.band_rows);
  stack.scratch_bytes = std::max(stack.scratch_bytes, part.scratch_bytes);
  for (const std::string& note : part.measurement.notes) remark(stack.measurement.notes, note);
  for (const std::string& doubt : part.measurement.doubts) remark(stack.measurement.doubts, doubt);
}

/// Where a recording is split into stacks, the first often has no number: run.tif, run_1.tif.
bool continues(const std::string& first, const std::string& second) {
  const std::size_t stem = first.find('.', first.rfind('/') + 1);
  if (!second.starts_with(first.substr(0, stem)) || stem >= second.size()) return false;
  const std::string added = second.substr(stem, second.find('.', stem) - stem);
  const std::size_t digits = added.find_first_of("0123456789");
  return digits > 0 && digits < added.size() && parse_number<Index>(added.substr(digits)) <= 1;
}

std::string name_without_folder(const std::string& file) {
  return printable(std::filesystem::path(file).filename().string());
}

}  // namespace

std::unique_ptr<CubeReader> open_frame_series(std::vector<std::string> files,
                                              const std::filesystem::path& named,
                                              const CubeKeys& keys) {
  FrameStack stack = index_part(files.front(), keys);
  const std::size_t first_frames = stack.frames.size();
  const bool skips_first = first_frames > 1 && files.size() > 1 && continues(files[0], files[1]);
  check_numbering(std::span(files).subspan(skips_first ? 1 : 0), keys.path, stack.measurement);

  for (std::size_t number = 1; number < files.size(); ++number) {
    const FrameStack part = index_part(files[number], keys);
    if (part.frame != stack.frame) {
      fail(ErrorKind::input,
           "{} is {}, and {} is {}. All frames need the same size and type: replace the odd one, "
           "or narrow {}.",
           files[number], part.frame.text(), files.front(), stack.frame.text(), keys.path);
    }
    const bool is_last = number + 1 == files.size();
    if (first_frames == 1 ? part.frames.size() > 1 : part.frames.size() == 1 && !is_last) {
      fail(ErrorKind::input,
           "{} holds {} frames, and {} holds {}. Stacks and single frames do not go together: "
           "narrow {}.",
           files[number], part.frames.size(), files.front(), first_frames, keys.path);
    }
    append_part(part, number, stack);
  }

  stack.counts = {std::ssize(stack.frames)};
  Measurement& measurement = stack.measurement;
  measurement.format += " frames";
  measurement.notes.insert(
      measurement.notes.begin(),
      fmt::format("Axis 0 runs through {} files, from {} to {}.", files.size(),
                  name_without_folder(files.front()), name_without_folder(files.back())));
  if (first_frames > 1 && files.size() > 1 && stack.frames.size() == files.size() * first_frames) {
    measurement.doubts.push_back(
        fmt::format("Each file is a stack of {} frames, and they are joined into one. If they are "
                    "separate measurements, give the pattern as input.path.",
                    first_frames));
  }
  return open_frame_stack(std::move(stack), std::move(files), named, keys);
}

}  // namespace centerburst::formats
