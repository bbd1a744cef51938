"""The recipes that `recipes.py` times, and their cubes."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

STEP_CM = 1.25e-4
CURVE = 1e-6
HOT_KELVIN, COLD_KELVIN = 330, 280
COLUMNS_PER_FRAME = 0.8


@dataclass(frozen=True)
class Scan:
    """The interferograms of a cube, and the length of their transform."""

    pixels: tuple[int, ...]
    samples: int
    zpd: int
    length: int
    opd_axis: int = -1
    dtype: str = "uint16"
    # The bursts at the end of the first axis come so many samples late.
    slip: int = 0

    def cube(self, height: int = 12000) -> Any:
        """A centre burst on a pedestal, with noise that repeats only after thousands of pixels."""
        t = np.arange(self.samples) - self.zpd - 0.15
        burst = 20000 + height * np.exp(-((t / 3) ** 2)) * np.cos(1.3 * t)
        distinct = min(max(2**23 // self.samples, 1), math.prod(self.pixels)) | 1
        noise = np.random.default_rng(height).integers(0, 64, (distinct, self.samples))
        rows = (burst + noise) / (256 if self.dtype == "uint8" else 1)
        cube = np.resize(rows.astype(self.dtype), (*self.pixels, self.samples))
        cube[-1] = np.roll(cube[-1], self.slip, axis=-1)
        return np.ascontiguousarray(np.moveaxis(cube, -1, self.opd_axis))

    def shrunk(self, factor: int) -> "Scan":
        return replace(self, pixels=(*self.pixels[:-1], max(self.pixels[-1] // factor, 2)))


def usual(scan: Scan, fit: str = "mean", phase: str = "mertz") -> list[Any]:
    return [
        {"dc_removal": {"method": fit}},
        "apodization",
        {"phase_correction": {"method": phase}},
        {"fft": {"length": scan.length}},
    ]


@dataclass(frozen=True)
class Recipe:
    scan: Scan
    stages: Callable[[Scan], list[Any]] = usual
    # The keywords of a Plan, beside the stages and the OPD axis.
    options: Callable[[Scan], dict[str, Any]] = field(default=lambda _: {"opd_step_cm": STEP_CM})
    # The row that it is compared with.
    base: str | None = None
    # Its function in recipe_peers.py.
    peer: str | None = None

    def plan_keywords(self) -> dict[str, Any]:
        scan = self.scan
        return {"stages": self.stages(scan), "opd_axis": scan.opd_axis, **self.options(scan)}


def after(*corrections: Any, fit: str = "mean") -> Callable[[Scan], list[Any]]:
    return lambda scan: [*corrections, *usual(scan, fit)]


def crop(band: tuple[int, int]) -> dict[str, Any]:
    return {"crop": {"min": band[0], "max": band[1]}}


ABSORBANCE_BAND, RADIANCE_BAND = (900, 2700), (1200, 2400)
NONLINEARITY = {"nonlinearity": {"coefficients": [1, CURVE]}}


def background(scan: Scan) -> Any:
    """One tile of a mosaic of four."""
    return replace(scan, pixels=tuple(side // 2 for side in scan.pixels)).cube(15000)


def absorbance(scan: Scan) -> list[Any]:
    ratio = {"ratio": {"background": background(scan)}}
    return [NONLINEARITY, *usual(scan), crop(ABSORBANCE_BAND), ratio]


def blackbodies(scan: Scan) -> tuple[Any, Any]:
    still = replace(scan, slip=0)
    return still.cube(15000), still.cube(4000)


def radiance(scan: Scan, align: str = "auto") -> list[Any]:
    hot, cold = blackbodies(scan)
    views = {
        "hot": {"array": hot, "kelvin": HOT_KELVIN},
        "cold": {"array": cold, "kelvin": COLD_KELVIN},
        "align": align,
    }
    transform = {"fft": {"length": scan.length}}
    return ["dc_removal", "apodization", transform, crop(RADIANCE_BAND), {"calibration": views}]


def coarse(scan: Scan) -> list[Any]:
    first, window, _, transform = usual(scan)
    return [first, window, {"phase_correction": {"length": 256}}, transform]


def rejecting(scan: Scan) -> list[Any]:
    return [*usual(scan, "linear"), {"average_sweeps": {"reject_outliers": True}}]


def detector_maps(scan: Scan) -> tuple[Any, Any]:
    """The dark frame and the gains."""
    spread = np.random.default_rng(1).uniform(-1, 1, (2, scan.pixels[-1], scan.samples))
    return (400 + 20 * spread[0]).astype("float32"), (1 + 1e-3 * spread[1]).astype("float32")


def assembly(interpolation: str) -> dict[str, Any]:
    return {"assemble": {"interpolation": interpolation}}


def flight(scan: Scan, interpolation: str = "cubic") -> list[Any]:
    dark, gain = detector_maps(scan)
    detector = {"dark": {"frame": dark}}, {"flat_field": {"gain": gain}}
    return [*detector, assembly(interpolation), *usual(scan)]


def with_sweeps(_: Scan) -> dict[str, Any]:
    return {"opd_step_cm": STEP_CM, "sweep_axis": 0}


def flying(speed: float) -> Callable[[Scan], dict[str, Any]]:
    return lambda _: {"opd_step_cm": STEP_CM, "scan": {"frame_axis": 0, "columns_per_frame": speed}}


def wavering(scan: Scan) -> dict[str, Any]:
    """A column a frame, with jitter along and across the track."""
    path = np.random.default_rng(0).uniform(-0.2, 0.2, (scan.pixels[0], 2))
    path[[0, -1]] = 0
    path[:, 0] += np.arange(len(path))
    return {"opd_step_cm": STEP_CM, "scan": {"frame_axis": 0, "offsets": path}}


def tilted(scan: Scan) -> dict[str, Any]:
    steps = np.arange(scan.samples) + 0.01 * np.arange(scan.pixels[-1])[:, None]
    positions = {"array": STEP_CM * steps, "unit": "cm"}
    return {"opd_positions": positions, "scan": wavering(scan)["scan"]}


def steadied(scan: Scan, interpolation: str = "cubic") -> list[Any]:
    offsets = np.random.default_rng(0).uniform(-0.4, 0.4, (scan.samples, 2))
    return [{"steady": {"offsets": offsets, "interpolation": interpolation}}, *usual(scan)]


def off_axis(scan: Scan) -> list[Any]:
    optics = {"optical_axis": [side // 2 for side in scan.pixels], "focal_length": 5000}
    return [*usual(scan), {"off_axis": optics}, crop(ABSORBANCE_BAND)]


def wobbling(scan: Scan) -> dict[str, Any]:
    steps = np.arange(scan.samples)
    return {"opd_positions": {"array": STEP_CM * (steps + 3 * np.sin(steps / 90)), "unit": "cm"}}


PUSHBROOM = Scan((1024, 1024), 256, 32, 512)
CAMERA = Scan((512, 640), 2000, 1000, 2048)
MICROSCOPE = Scan((256, 256), 4096, 512, 8192)
FLIGHT = replace(PUSHBROOM, pixels=(1344, 1024))
SHORTER_FLIGHT = replace(PUSHBROOM, pixels=(1279, 1024))
SHAKEN = replace(CAMERA, pixels=(256, 320), opd_axis=0)
THERMAL = replace(CAMERA, pixels=(2, 256, 320), opd_axis=1)
SWEEPS = replace(MICROSCOPE, pixels=(16, 64, 64))
SCAN_3000 = Scan((256, 640), 3000, 1500, 4096)
LONG_16K = Scan((128, 256), 14000, 7000, 16384)
LONG_32K = Scan((128, 128), 28000, 14000, 32768)
CORRECTIONS = (NONLINEARITY, "despike", "brightness_correction")

RECIPES = {
    "pushbroom": Recipe(PUSHBROOM, peer="plain"),
    "camera": Recipe(CAMERA, peer="plain"),
    "microscope": Recipe(MICROSCOPE, peer="plain"),
    "camera_frames": Recipe(replace(CAMERA, opd_axis=0), base="camera", peer="plain"),
    "microscope_frames": Recipe(replace(MICROSCOPE, opd_axis=0), base="microscope", peer="plain"),
    "absorbance": Recipe(MICROSCOPE, absorbance, base="microscope", peer="absorbance"),
    "unaligned": Recipe(THERMAL, lambda s: radiance(s, "none"), with_sweeps),
    "radiance": Recipe(THERMAL, radiance, with_sweeps, "unaligned", "radiance"),
    "slipped": Recipe(replace(THERMAL, slip=3), radiance, with_sweeps, "unaligned"),
    "frames": Recipe(
        FLIGHT, lambda s: flight(s, "linear"), flying(COLUMNS_PER_FRAME), "pushbroom", "frames"
    ),
    "sweeps": Recipe(SWEEPS, after(fit="linear"), with_sweeps, "microscope", "sweeps"),
    "co_add": Recipe(SWEEPS, after("co_add", fit="linear"), with_sweeps, "sweeps"),
    "rejecting": Recipe(SWEEPS, rejecting, with_sweeps, "sweeps"),
    "short_64": Recipe(Scan((2048, 2048), 60, 30, 64), peer="plain"),
    "length_2000": Recipe(replace(CAMERA, length=2000), base="camera", peer="plain"),
    "long_16k": Recipe(LONG_16K, peer="plain"),
    "long_32k": Recipe(LONG_32K, peer="plain"),
    "long_128k": Recipe(Scan((48, 128), 78000, 39000, 131072), peer="plain"),
    "signed": Recipe(MICROSCOPE, lambda s: usual(s, phase="mertz_signed"), base="microscope"),
    "coarse": Recipe(MICROSCOPE, coarse, base="microscope"),
    "coarse_16k": Recipe(LONG_16K, coarse, base="long_16k"),
    "coarse_32k": Recipe(LONG_32K, coarse, base="long_32k"),
    "nonlinearity": Recipe(MICROSCOPE, after(NONLINEARITY), base="microscope"),
    "linear": Recipe(MICROSCOPE, after(fit="linear"), base="microscope"),
    "despike": Recipe(MICROSCOPE, after("despike"), base="microscope"),
    "brightness": Recipe(MICROSCOPE, after("brightness_correction"), base="microscope"),
    "uneven": Recipe(MICROSCOPE, options=wobbling, base="microscope"),
    "all_five": Recipe(MICROSCOPE, after(*CORRECTIONS, fit="linear"), wobbling, "microscope"),
    "whole_frames": Recipe(SHORTER_FLIGHT, usual, flying(1), "pushbroom"),
    "wavering_frames": Recipe(SHORTER_FLIGHT, after(assembly("linear")), wavering, "pushbroom"),
    "cubic_frames": Recipe(FLIGHT, flight, flying(COLUMNS_PER_FRAME), "frames"),
    "cubic_wavering": Recipe(SHORTER_FLIGHT, usual, wavering, "wavering_frames"),
    "tilted_fringes": Recipe(SHORTER_FLIGHT, usual, tilted, "cubic_wavering"),
    "shaken": Recipe(SHAKEN, lambda s: steadied(s, "linear")),
    "cubic_shaken": Recipe(SHAKEN, steadied, base="shaken"),
    "off_axis": Recipe(MICROSCOPE, off_axis, base="microscope"),
    "camera_float32": Recipe(replace(CAMERA, dtype="float32"), base="camera"),
    "camera_int32": Recipe(replace(CAMERA, dtype="int32"), base="camera"),
    "camera_corrected": Recipe(CAMERA, after(*CORRECTIONS), base="camera"),
    "pushbroom_corrected": Recipe(PUSHBROOM, after(*CORRECTIONS), base="pushbroom"),
    "length_4096": Recipe(SCAN_3000),
    "length_3000": Recipe(replace(SCAN_3000, length=3000), base="length_4096"),
}
