"""Turns the interferograms of Fourier-transform spectrometers into spectra, on the CPU or a GPU."""

from . import _core
from ._backends import is_available
from ._cube import Cube
from ._cube import open as open
from ._flags import Flag
from ._live import Counts, Delivery, Live
from ._matched_filter import MatchedFilter
from ._plan import Plan, restore
from ._result import Result
from ._run import run
from ._stage import StageView

# Without `open`, so that `import *` does not hide Python's own.
__all__ = [
    "Counts",
    "Cube",
    "Delivery",
    "Flag",
    "Live",
    "MatchedFilter",
    "Plan",
    "Result",
    "StageView",
    "is_available",
    "restore",
    "run",
]
__version__ = _core.version
