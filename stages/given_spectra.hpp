#pragma once

#include "stages/stage.hpp"

namespace centerburst {

/// The first stage of a chain whose input holds spectra, on the axis `instrument.wavenumber`.
std::unique_ptr<Stage> make_given_spectra(SampleFormat format, Signal& signal,
                                          StageContext& context);

}  // namespace centerburst
