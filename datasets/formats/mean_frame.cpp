#include "datasets/formats/mean_frame.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace centerburst::formats {
namespace {

/// So many samples are read at once.
constexpr Index averaged_samples = Index{1} << 17;

class MeanFrame final : public CubeReader {
 public:
  explicit MeanFrame(std::unique_ptr<CubeReader> frames)
      : frames_(std::move(frames)), info_(frames_->info()), count_(info_.shape.front()) {
    info_.dataset = mean_dataset;
    info_.shape = without_axis(info_.shape, 0);
    info_.block = without_axis(info_.block, 0);
    info_.saturation = info_.saturation.within(saturation_of(info_.format.type));
    info_.format.type = SampleType::float64;
  }

  [[nodiscard]] const CubeInfo& info() const override { return info_; }
  [[nodiscard]] Axis describe_axis(Index axis) const override {
    return frames_->describe_axis(axis + 1);
  }
  [[nodiscard]] Index scratch_bytes() const override {
    return frames_->scratch_bytes() + 3 * piece_samples() * info_.format.bytes();
  }
  [[nodiscard]] Measurement measurement() const override {
    const Measurement stored = frames_->measurement();
    Measurement mean;
    mean.format = stored.format;
    mean.notes = {fmt::format("This is the mean of {} frames.", count_)};
    mean.doubts = stored.doubts;
    return mean;
  }

  void read(const Box& box, std::byte* target, ReadScratch& /*scratch*/) const override {
    const Grid pieces(info_.shape, grow_cell(info_.shape, info_.block, piece_samples()));
    pieces.for_each_touched(box, [&](Index number) {
      const Box piece = intersect(pieces[number], box);
      copy_overlap(piece, mean_in(piece).data(), box, target, info_.format.bytes());
    });
  }

 private:
  [[nodiscard]] Index piece_samples() const {
    return std::max(averaged_samples, volume(info_.block));
  }

  [[nodiscard]] std::vector<double> mean_in(const Box& piece) const {
    std::vector<double> sums(volume(piece.extent) * info_.format.parts());
    const Index at_once = piece_samples() / volume(piece.extent);
    Box stack = piece.with_whole_axis(0, count_);
    for (Index first = 0; first < count_; first += at_once) {
      stack.start.front() = first;
      stack.extent.front() = std::min(at_once, count_ - first);
      const std::vector<double> values = read_as_doubles(*frames_, stack);
      for (auto frame = values.begin(); frame != values.end(); frame += std::ssize(sums))
        std::transform(sums.begin(), sums.end(), frame, sums.begin(), std::plus<>());
    }
    for (double& sum : sums) sum /= static_cast<double>(count_);
    return sums;
  }

  std::unique_ptr<CubeReader> frames_;
  CubeInfo info_;
  Index count_;
};

}  // namespace

std::unique_ptr<CubeReader> mean_of_frames(std::unique_ptr<CubeReader> frames) {
  return std::make_unique<MeanFrame>(std::move(frames));
}

}  // namespace centerburst::formats
