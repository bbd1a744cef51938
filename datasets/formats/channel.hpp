#pragma once

// One channel of a recording that keeps several side by side, as an oscilloscope's does.

#include "datasets/cube.hpp"

namespace centerburst::formats {

/// A table with more is taken to be something else, or to lie on its side.
inline constexpr Index most_channels = 64;

/// The dataset that stands for a channel, whether or not that has a name too.
std::string channel_dataset(Index number);

/// A cube of one axis that holds the samples. Of `info`, it takes the dataset, the files and the
/// saturation.
std::unique_ptr<CubeReader> hold_channel(std::vector<double> samples, CubeInfo info,
                                         std::string format);

/// From a real cube of two axes, of which the shorter counts the channels. Null if it is no such
/// cube, or `dataset` is none of them.
std::unique_ptr<CubeReader> find_channel(const CubeReader& table, const std::string& dataset);

}  // namespace centerburst::formats
