"""A Python function as a stage."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._flags import Flag

# These follow from the values.
UNUSABLE = int(Flag.not_finite | Flag.constant)


@dataclass(eq=False, slots=True)
class StageView:
    """Some pixels, as the stages before your function leave them.

    The function changes `values` in place, or returns new ones of the same shape. It must treat
    each pixel alone and the same way every time: it gets the pixels in pieces, on several threads,
    and those of backgrounds and blackbodies too. The arrays are NumPy's on every backend.
    """

    values: NDArray[Any]
    """float32 or complex64: the axes of the pixels, and then the samples or the bins."""
    flags: NDArray[np.uint32]
    """For each pixel. Add any but `not_finite` and `constant`: `flags[bad] |= Flag.masked`."""
    zpd: NDArray[np.int32] | None
    """For each pixel; None before it is found, and after sweeps or neighbours are joined."""
    origin: tuple[int, ...]
    """Where these pixels start along each of their axes."""
    axis: NDArray[np.float64]
    """The coordinates along the last axis."""
    axis_name: str
    """`opd`, `wavenumber` or `wavelength`."""
    axis_unit: str


StageFunction = Callable[[StageView], object]


def run_stage(
    function: StageFunction, values: NDArray[Any], flags: NDArray[Any], *rest: Any
) -> None:
    """Leaves the function's work in `values` and `flags`, which the engine takes back."""
    name = getattr(function, "__name__", type(function).__name__)
    view = StageView(values, flags.copy(), *rest)
    returned = function(view)
    changed = np.asarray(view.values if returned is None or returned is view else returned)
    if changed.shape != values.shape or not np.can_cast(changed.dtype, values.dtype, "same_kind"):
        raise ValueError(
            f"the stage {name} got {values.dtype} of the shape {values.shape}, and gave "
            f"{changed.dtype} of the shape {changed.shape}. It cannot change either."
        )
    added = np.asarray(view.flags, np.uint32) & ~flags
    if (added & UNUSABLE).any():
        raise ValueError(
            f"the stage {name} set not_finite or constant, which follow from the values. "
            "Make those NaN, or set masked."
        )
    values[...] = changed
    flags |= added
