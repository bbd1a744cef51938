"""Seeded measurements, sound or with one defect, from a model apart from the simulator.

It builds each spectrum bin by bin and transforms it, where the simulator sums closed forms.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
STEP_CM = 1.25e-4
PIXELS = (6, 7)
MERTZ: list[Any] = ["dc_removal", "apodization", "phase_correction", {"fft": {"zero_fill": 2}}]


@dataclass
class Case:
    """The arguments of `centerburst.restore`."""

    samples: Array
    stages: list[Any] = field(default_factory=lambda: list(MERTZ))
    keys: dict[str, Any] = field(default_factory=dict)


def planck(wavenumber: Array, kelvin: Any) -> Array:
    sigma = np.maximum(wavenumber, 1e-3)
    return np.asarray(1.191042972e-8 * sigma**3 / np.expm1(1.438776877 * sigma / kelvin))


class Instrument:
    """Its length, band, phase, ZPD, gains and noise are drawn at random."""

    def __init__(self, seed: int) -> None:
        self.random = random = np.random.default_rng(seed)
        self.length = int(random.choice([256, 311, 500, 1024, 2000, 4096]))
        self.zpd = int(self.length * random.choice([0.15, 0.25, 0.5]))
        self.cycles = np.fft.rfftfreq(4 * self.length)
        low = random.uniform(0.04, 0.15)
        high = random.uniform(1.7 * low + 0.03, 0.47)
        position = np.clip((self.cycles - low) / (high - low), 0, 1)
        self.response = np.sin(np.pi * position ** random.uniform(0.5, 1.5)) ** 0.7
        self.phase = random.uniform(-3, 3) + random.uniform(-40, 40) * (self.cycles - low) ** 2
        self.gains = random.uniform(0.7, 1, (*PIXELS, 1))
        self.tilt = random.uniform(-2, 2) * np.linspace(-1, 1, PIXELS[1])[:, None]
        self.height = 8000.0
        self.noise = self.height / 10 ** random.uniform(1.8, 3.6)

    def fringes(self, spectrum: Array, backward: bool = False) -> Array:
        delay = 2 * np.pi * self.cycles * (self.zpd + self.tilt + 1.3 * backward)
        phase = (-self.phase if backward else self.phase) - delay
        scan = np.fft.irfft(spectrum * self.response * np.exp(1j * phase))[..., : self.length]
        return np.asarray(self.gains * scan / np.fft.irfft(self.response)[0])

    def absorbing_scene(self) -> Array:
        centres = self.random.uniform(0.05, 0.45, (6, 1))
        lines = np.exp(-(((self.cycles - centres) * self.length / 4) ** 2))
        return np.asarray(np.exp(-self.random.uniform(0, 1, (*PIXELS, 6)) @ lines))

    def read(self, fringes: Array, pedestal: float = 20000) -> Array:
        """With white noise, a wander of the baseline, and whole counts."""
        wander = self.random.normal(0, 0.05 * self.noise, fringes.shape).cumsum(axis=-1)
        noise = self.random.normal(0, self.noise, fringes.shape)
        return np.asarray(np.round(pedestal + fringes + wander + noise))

    def signal(self, sweeps: int = 0) -> Array:
        scene = self.height * self.absorbing_scene()
        if sweeps == 0:
            return self.fringes(scene)
        jitter = self.random.uniform(0.995, 1.005, sweeps)
        return np.stack([jitter[s] * self.fringes(scene, s % 2 == 1) for s in range(sweeps)])

    def counts(self, sweeps: int = 0) -> Array:
        return self.read(self.signal(sweeps))

    def in_wing(self) -> int:
        return int(self.random.integers(self.zpd + self.length // 8, self.length))

    def with_zpd(self, zpd: int | None = None) -> list[Any]:
        return ["dc_removal", {"zpd": {"index": self.zpd if zpd is None else zpd}}, *MERTZ[1:]]


def plain(it: Instrument) -> Case:
    kind = it.random.choice(["u2", "i2", "f4"])
    return Case(it.read(it.signal(), 0 if kind == "i2" else 20000).astype(kind))


def with_dark_pixels(it: Instrument) -> Case:
    signal = it.signal()
    signal[it.random.random(PIXELS) < 0.1] = 0
    return Case(it.read(signal))


def with_sweeps(it: Instrument) -> Case:
    return Case(it.counts(int(it.random.choice([2, 3, 4, 8, 16]))), keys={"sweep_axis": 0})


def narrow_band(it: Instrument) -> Case:
    cycles = it.random.uniform(0.05, 0.45) * (np.arange(it.length) - it.zpd)
    return Case(it.read(it.height * it.gains * np.cos(2 * np.pi * cycles)), it.with_zpd())


def absorbance(it: Instrument) -> Case:
    background = it.read(it.fringes(it.height * np.ones((*PIXELS, 1))))
    return Case(it.counts(), [*MERTZ, {"ratio": {"background": background}}])


def thermal(
    it: Instrument, cold: float = 280, change: Callable[[Array, Array], Any] | None = None
) -> Case:
    """The instrument is at 285 to 305 K, and its own emission is out of phase."""
    sigma = it.cycles / STEP_CM
    it.response = np.clip(1 - ((sigma - 1050) / 350) ** 2, 0, 1)
    own = planck(sigma, it.random.uniform(285, 305)) * it.random.uniform(0.2, 1)
    own = own * np.exp(1j * it.random.uniform(2.2, np.pi))

    def view(kelvin: Any) -> Array:
        spectrum = it.height / 0.15 * (planck(sigma, kelvin) + own)
        return it.read(np.stack([it.fringes(spectrum, backward) for backward in (False, True)]))

    views = view(330), view(cold)
    hot_view, cold_view = change(*views) if change else views
    calibration = {
        "hot": {"array": hot_view, "kelvin": 330},
        "cold": {"array": cold_view, "kelvin": cold},
    }
    stages = [
        "dc_removal",
        "apodization",
        MERTZ[3],
        {"crop": {"min": 800, "max": 1300}},
        {"calibration": calibration},
    ]
    return Case(view(it.random.uniform(230, 320, (*PIXELS, 1))), stages, {"sweep_axis": 0})


def pushbroom(it: Instrument, error: float = 1) -> Case:
    """The ground is random waves. The config's speed is `error` times the true one."""
    columns, speed = 256, it.random.choice([-1, 1]) * it.random.uniform(0.5, 1.2)
    ground = np.arange(columns) - speed * np.arange(int(columns / abs(speed) * 2.2))[:, None, None]
    waves = it.random.uniform(0.05, 0.9, (12, 1, 4, 1))
    phases = it.random.uniform(0, 2 * np.pi, waves.shape)
    brightness = 1 + 0.04 * np.cos(waves * ground + phases).sum(axis=0)
    t = np.arange(columns) - 64.3
    fringes = 0.6 * np.exp(-((t / 5) ** 2)) * np.cos(1.5 * t)
    scan = {"columns_per_frame": speed * error}
    return Case(it.read(15000 * brightness * (1 + fringes), 0), keys={"scan": scan})


SOUND: dict[str, Callable[[Instrument], Case]] = {
    "one sweep": plain,
    "a tenth of the pixels dark": with_dark_pixels,
    "2 to 16 sweeps": with_sweeps,
    "a given ZPD": lambda it: Case(it.counts(), it.with_zpd()),
    "narrow-band light with a given ZPD": narrow_band,
    "absorbance": absorbance,
    "blackbodies": thermal,
    "a view of liquid nitrogen": lambda it: thermal(it, cold=77),
    "push-broom frames": pushbroom,
}


def spike(it: Instrument) -> Case:
    counts = it.counts()
    counts[2, 3, it.in_wing()] += it.random.choice([-1, 1]) * it.height * it.random.uniform(1.2, 4)
    return Case(counts)


def drift(it: Instrument) -> Case:
    slope = it.height * it.random.uniform(1.2, 3) * np.linspace(-1, 1, it.length)
    return Case(it.read(it.signal() + slope, 30000))


def stray_zpd(it: Instrument) -> Case:
    counts = it.counts()
    counts[2, 3] = np.roll(counts[2, 3], it.length // 3)
    return Case(counts)


def wrong_axis(it: Instrument) -> Case:
    return Case(np.ascontiguousarray(np.moveaxis(it.counts(), -1, 0)))


def lost_frame(it: Instrument, pedestal: float) -> Case:
    counts = it.read(it.signal(), pedestal)
    burst = int(np.abs(counts - pedestal).mean(axis=(0, 1)).argmax())
    counts[..., it.random.integers(it.length) if pedestal else burst] = 0
    return Case(counts, it.with_zpd())


def aborted(it: Instrument) -> Case:
    counts, end = it.counts(), int(it.length * it.random.uniform(0.6, 0.9))
    counts[..., end:] = it.random.integers(2) * counts[..., end - 1 : end]
    return Case(counts, it.with_zpd())


def bad_sweep(it: Instrument, spoil: Callable[[Array], Array], counts: list[int]) -> Case:
    signal = it.signal(int(it.random.choice(counts)))
    sweep = it.random.integers(len(signal))
    signal[sweep] = spoil(signal[sweep])
    return Case(it.read(signal), keys={"sweep_axis": 0})


def disturbed_sweep(it: Instrument) -> Case:
    hum = 0.02 * it.height * np.sin(it.random.uniform(0.3, 2.8) * np.arange(it.length))
    return bad_sweep(it, lambda sweep: sweep + hum, [4, 8, 16])


def clipped(it: Instrument, level: float | None) -> Case:
    signal = it.signal()
    level = it.random.integers(9000, 30000) if level is None else level
    reach = it.random.uniform(0.6, 0.9) * (signal.max() if level else signal.min())
    counts = it.read(signal, level - reach)
    return Case(np.minimum(counts, level) if level else np.maximum(counts, 0))


def weak_sweeps(it: Instrument) -> Case:
    it.noise = it.height / it.random.uniform(1, 4)
    return Case(it.counts(16), it.with_zpd(), {"sweep_axis": 0})


def own_background(it: Instrument) -> Case:
    counts = it.counts()
    return Case(counts, [*MERTZ, {"ratio": {"background": counts}}])


def same_blackbody(it: Instrument) -> Case:
    return thermal(it, change=lambda hot, _: (hot, hot + it.random.normal(0, 2, hot.shape)))


def glitch(it: Instrument) -> Case:
    counts, at = it.counts(), it.in_wing()
    counts[..., at - 1 : at + 1] += it.height * it.random.uniform(1.2, 2) * np.array([1, -0.8])
    return Case(counts)


def slipped(it: Instrument) -> Case:
    case = thermal(it)
    case.samples[1] = np.roll(case.samples[1], it.random.integers(70, 100), axis=-1)
    return case


# Each with the checks that should notice it. A flag is named as in the summary.
DEFECTS: dict[str, tuple[Callable[[Instrument], Case], set[str]]] = {
    "a closed shutter": (lambda it: Case(it.read(0 * it.signal())), {"centre_burst"}),
    "the same with a given ZPD": (
        lambda it: Case(it.read(0 * it.signal()), it.with_zpd()),
        {"phase_noise"},
    ),
    "a spike above the burst, in one pixel": (spike, {"no_burst", "zpd_spread"}),
    "a glitch that swings both ways, in all": (glitch, {"second_burst"}),
    "a drift above the burst": (drift, {"centre_burst"}),
    "one pixel's burst elsewhere": (stray_zpd, {"zpd_spread"}),
    "no dc_removal": (lambda it: Case(it.counts(), MERTZ[1:]), {"centre_burst", "dc_level"}),
    "the wrong OPD axis": (wrong_axis, {"centre_burst"}),
    "a wrong zpd.index": (lambda it: Case(it.counts(), it.with_zpd(it.in_wing())), {"given_zpd"}),
    "a frame of zeros on a pedestal": (lambda it: lost_frame(it, 20000), {"lost_frames"}),
    "the same in the burst, without a pedestal": (lambda it: lost_frame(it, 0), {"lost_frames"}),
    "an aborted scan": (aborted, {"lost_frames"}),
    "a dead sweep": (lambda it: bad_sweep(it, lambda sweep: 0 * sweep, [2, 3, 4, 8]), {"sweeps"}),
    "a sweep at 80%": (
        lambda it: bad_sweep(it, lambda sweep: 0.8 * sweep, [2, 3, 4, 8]),
        {"sweeps"},
    ),
    "a sweep with a hum of 2% of the burst": (disturbed_sweep, {"sweeps"}),
    "clipping at 16383": (lambda it: clipped(it, 16383), {"clipping"}),
    "clipping at 0": (lambda it: clipped(it, 0), {"clipping"}),
    "clipping at any level": (lambda it: clipped(it, None), {"clipping"}),
    "sweeps with a burst of 1 to 4 times the noise": (weak_sweeps, {"phase_noise"}),
    "the input as its background": (own_background, {"background"}),
    "swapped blackbodies": (
        lambda it: thermal(it, change=lambda hot, cold: (cold, hot)),
        {"blackbodies"},
    ),
    "one blackbody as both": (same_blackbody, {"blackbodies"}),
    "views in the other direction": (
        lambda it: thermal(it, change=lambda hot, cold: (hot[::-1], cold[::-1])),
        {"imaginary_part", "slips"},
    ),
    "a sweep that slips by over 64 samples": (slipped, {"slips"}),
    "a scan's speed 2% off": (lambda it: pushbroom(it, 1.02), {"scan_speed"}),
    "a scan's speed doubled": (lambda it: pushbroom(it, 2), {"scan_speed"}),
    "a scan's sign wrong": (lambda it: pushbroom(it, -1), {"scan_speed"}),
}
