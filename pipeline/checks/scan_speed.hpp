#pragma once

// Whether the ground crosses a push-broom's columns as the config says.

#include <optional>
#include <span>

#include "kernels/backend.hpp"
#include "pipeline/chain.hpp"
#include "pipeline/checks/check_list.hpp"
#include "pipeline/checks/notes.hpp"

namespace centerburst {

/// Null unless the chain assembles whole frames.
const Flight* flight_to_check(const Chain& chain);

/// From the frames that one pixel of a tile is made of. Empty if the ground has too few features.
std::optional<TravelNote> note_travel(const Chain& chain, const Tile& tile, Index pixel);

void check_scan_speed(std::span<const TravelNote> notes, const Flight& flight, CheckList& checks);

}  // namespace centerburst
