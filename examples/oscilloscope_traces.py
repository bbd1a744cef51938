"""Writes the input of configs/time_sampled.yaml: what a two-channel oscilloscope might record.

    python3 examples/oscilloscope_traces.py data/time_sampled.h5

The sample has lines at 2400, 2700 and 3000 cm-1, where it transmits 0.7, 0.5 and 0.3.
"""

import sys
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

LASER = 15798.0  # cm-1
SAMPLES = 500_000
SAMPLES_PER_FRINGE = 13
SWEEPS = 2
DEPTHS = {2400: 0.3, 2700: 0.5, 3000: 0.7}

random = np.random.default_rng(1)
time = np.arange(SAMPLES)


def mirror_path() -> Any:
    """The OPD in cm at each instant, for a speed that wanders by 5%."""
    periods = np.array([[700], [9000], [130_000]])
    phases = random.uniform(0, 2 * np.pi, (3, 1))
    speed = 1 + 0.05 / 3 * np.sin(2 * np.pi * time / periods + phases).sum(axis=0)
    opd = np.cumsum(speed) / (SAMPLES_PER_FRINGE * LASER)
    return opd - opd[SAMPLES // 2 + random.integers(-2000, 2000)]


def band(opd: NDArray[Any], centre: float, width: float) -> Any:
    """The fringes of a Gaussian band with the height 1."""
    return width * np.exp(-2 * (np.pi * width * opd) ** 2) * np.cos(2 * np.pi * centre * opd)


def record(depths: dict[int, float]) -> NDArray[np.int16]:
    """The two channels of one sweep, in counts."""
    opd = mirror_path()
    light = band(opd, 2700, 400)
    for centre, depth in depths.items():
        light -= depth * np.exp(-(((centre - 2700) / 400) ** 2) / 2) * band(opd, centre, 8)
    detector = 50 * light + random.normal(0, 3, SAMPLES)
    laser = 1100 + 800 * np.cos(2 * np.pi * LASER * opd) + random.normal(0, 10, SAMPLES)
    return np.array(np.rint([detector, laser]), np.int16)


path = Path(sys.argv[1])
path.parent.mkdir(parents=True, exist_ok=True)
with h5py.File(path, "w") as file:
    file["detector"], file["laser"] = np.stack([record(DEPTHS) for _ in range(SWEEPS)], axis=1)
    file["background"], file["background_laser"] = np.stack(
        [record({}) for _ in range(SWEEPS)], axis=1
    )
