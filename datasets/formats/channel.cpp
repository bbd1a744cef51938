#include "datasets/formats/channel.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace centerburst::formats {
namespace {

class Channel final : public CubeReader {
 public:
  Channel(std::vector<double> samples, CubeInfo info, std::string format)
      : samples_(std::move(samples)), info_(std::move(info)) {
    info_.shape = {std::ssize(samples_)};
    info_.format = {SampleType::float64};
    info_.block = {1};
    measurement_.format = std::move(format);
  }

  [[nodiscard]] const CubeInfo& info() const override { return info_; }
  [[nodiscard]] Axis describe_axis(Index /*axis*/) const override { return {}; }
  [[nodiscard]] Measurement measurement() const override { return measurement_; }
  [[nodiscard]] Index scratch_bytes() const override { return 0; }

  void read(const Box& box, std::byte* target, ReadScratch& /*scratch*/) const override {
    copy_overlap(Box::whole(info_.shape), samples_.data(), box, target, size_of<double>);
  }

 private:
  std::vector<double> samples_;
  CubeInfo info_;
  Measurement measurement_;
};

}  // namespace

std::string channel_dataset(Index number) { return fmt::format("/channel_{}", number); }

std::unique_ptr<CubeReader> hold_channel(std::vector<double> samples, CubeInfo info,
                                         std::string format) {
  return std::make_unique<Channel>(std::move(samples), std::move(info), std::move(format));
}

std::unique_ptr<CubeReader> find_channel(const CubeReader& table, const std::string& dataset) {
  CubeInfo info = table.info();
  if (info.shape.size() != 2 || info.format.is_complex) return nullptr;
  const Index axis = info.shape[0] < info.shape[1] ? 0 : 1;
  if (info.shape[axis] > most_channels) return nullptr;
  for (Index number = 0; number < info.shape[axis]; ++number) {
    if (dataset != channel_dataset(number)) continue;
    Box channel = Box::whole(info.shape);
    channel.start[axis] = number;
    channel.extent[axis] = 1;
    info.dataset = dataset;
    info.saturation = info.saturation.within(saturation_of(info.format.type));
    return hold_channel(read_as_doubles(table, channel), info, table.measurement().format);
  }
  return nullptr;
}

}  // namespace centerburst::formats
