#pragma once

// What the corrected interferograms and their transforms show.

#include <span>

#include "pipeline/checks/check_list.hpp"
#include "pipeline/checks/notes.hpp"

namespace centerburst {

// There must be notes, and they must be sorted.

void check_dc_level(std::span<const SignalNote> notes, CheckList& checks);
void check_given_zpd(std::span<const SignalNote> notes, CheckList& checks);
void check_second_burst(std::span<const SignalNote> notes, CheckList& checks);
void check_sweeps(std::span<const SignalNote> notes, bool is_calibrated, CheckList& checks);
void check_phase_noise(std::span<const SignalNote> notes, CheckList& checks);
/// For a phase error that all pixels share, and that each one's noise hides. There may be no notes.
void check_shared_phase(std::span<const SignalNote> notes, CheckList& checks);
void check_background(std::span<const SignalNote> notes, bool is_calibrated, CheckList& checks);

std::string explain_own_background(bool is_calibrated);

}  // namespace centerburst
