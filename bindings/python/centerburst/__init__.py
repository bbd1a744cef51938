"""Turns the interferograms of Fourier-transform spectrometers into spectra, on the CPU or a GPU."""

from . import _core
from ._backends import is_available
from ._matched_filter import MatchedFilter
from ._plan import Plan, Result, restore

__all__ = ["MatchedFilter", "Plan", "Result", "is_available", "restore"]
__version__ = _core.version
