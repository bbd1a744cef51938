"""The bits of a pixel's flags."""

import enum
from typing import Any

import numpy as np


class Flag(enum.IntFlag):
    """What is known against a pixel, as in `result.flags & Flag.saturated`.

    Each has the name that the program gives it, and the same in capitals. `user` and the 14 bits
    above it are for a stage of your own.
    """

    not_finite = NOT_FINITE = 1
    constant = CONSTANT = 2
    saturated = SATURATED = 4
    zpd_at_edge = ZPD_AT_EDGE = 8
    spike_repaired = SPIKE_REPAIRED = 16
    undefined = UNDEFINED = 32
    replaced = REPLACED = 64
    partial_block = PARTIAL_BLOCK = 128
    no_burst = NO_BURST = 256
    sweep_rejected = SWEEP_REJECTED = 512
    not_real = NOT_REAL = 1024
    masked = MASKED = 2048
    gap = GAP = 4096
    user = USER = 65536

    @classmethod
    def _missing_(cls, value: object) -> Any:
        # An element of `result.flags` is no int.
        return cls(int(value)) if isinstance(value, np.integer) else super()._missing_(value)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        # NumPy takes any subclass of int for an int64, which `flags |= flag` could not hold.
        plain = [int(each) if isinstance(each, Flag) else each for each in inputs]
        return getattr(ufunc, method)(*plain, **options)
