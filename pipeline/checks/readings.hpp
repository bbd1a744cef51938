#pragma once

// Clipping and lost frames, as the stored samples show them.

#include <span>

#include "core/sample_type.hpp"
#include "pipeline/checks/check_list.hpp"
#include "pipeline/checks/median.hpp"
#include "pipeline/checks/notes.hpp"

namespace centerburst {

/// `x` is finite and not constant. Unless it `is_in_order`, it has the readings that an
/// interferogram is assembled from.
ReadingNote note_readings(const NotePlace& place, const SampleColumn& x, bool is_in_order);

/// Samples at the `known` levels are flagged already.
void check_clipping(std::span<const ReadingNote> notes, const Saturation& known, CheckList& checks);
void check_frames(std::span<const ReadingNote> notes, bool has_sweeps, CheckList& checks);

}  // namespace centerburst
