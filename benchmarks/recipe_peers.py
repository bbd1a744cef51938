"""The recipes in JAX. Each function takes a scan, and gives what restores its resident cube."""

from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import peers
import recipe_rows
from recipe_rows import STEP_CM, Scan

Peer = Callable[[Any], Any]


def compiled(function: Callable[..., Any], *tables: Any) -> Peer:
    """The tables are arguments, or JAX would try to fold them into the code."""
    return partial(jax.jit(function), *(jnp.asarray(table) for table in tables))


def as_rows(scan: Scan, cube: Any) -> Any:
    return jnp.moveaxis(cube, scan.opd_axis, -1).reshape(-1, scan.samples).astype(jnp.float32)


def mertz(scan: Scan, rows: Any) -> Any:
    index = jnp.arange(scan.samples, dtype=jnp.float32)
    return peers.mertz(jnp, jnp.fft.rfft, rows, index, scan.length, 2 * STEP_CM)


def bins_in(scan: Scan, band: tuple[int, int]) -> slice:
    first, last = (wavenumber * scan.length * STEP_CM for wavenumber in band)
    return slice(int(np.ceil(first)), int(last) + 1)


def plain(scan: Scan) -> Peer:
    return compiled(lambda cube: mertz(scan, as_rows(scan, cube)))


def absorbance(scan: Scan) -> Peer:
    def single_beams(cube: Any) -> Any:
        rows = as_rows(scan, cube)
        spectra = mertz(scan, rows * (1 + recipe_rows.CURVE * rows))
        return spectra[:, bins_in(scan, recipe_rows.ABSORBANCE_BAND)].reshape(*cube.shape[:2], -1)

    mosaic = jnp.tile(single_beams(jnp.asarray(recipe_rows.background(scan))), (2, 2, 1))
    return compiled(lambda empty, cube: -jnp.log10(single_beams(cube) / empty), mosaic)


def radiance(scan: Scan) -> Peer:
    kept = bins_in(scan, recipe_rows.RADIANCE_BAND)
    wavenumbers = np.arange(kept.start, kept.stop) / (scan.length * STEP_CM)

    def planck(kelvin: float) -> Any:
        return 1.191043e-8 * wavenumbers**3 / np.expm1(1.438777 * wavenumbers / kelvin)

    def transform(cube: Any) -> Any:
        """All views have one ZPD, which the peer is spared finding."""
        rows = as_rows(scan, cube)
        index = jnp.arange(scan.samples, dtype=jnp.float32)
        window, ramp, _ = peers.weights(jnp, index, jnp.full((1, 1), scan.zpd, jnp.float32))
        return jnp.fft.rfft((rows - rows.mean(-1)[:, None]) * window * ramp, scan.length)[:, kept]

    hot, cold = (transform(jnp.asarray(view)) for view in recipe_rows.blackbodies(scan))
    base = planck(recipe_rows.COLD_KELVIN).astype("float32")
    gains = (planck(recipe_rows.HOT_KELVIN) - base).astype("float32") / (hot - cold)

    def calibrate(zero: Any, gain: Any, cube: Any) -> Any:
        each = ((transform(cube) - zero) * gain).real + base
        return each.reshape(*scan.pixels, -1).mean(0)

    return compiled(calibrate, cold, gains)


def frames(scan: Scan) -> Peer:
    waits = np.arange(scan.samples) / recipe_rows.COLUMNS_PER_FRAME
    lines = scan.pixels[0] - int(np.ceil(waits[-1]))
    earlier = (np.arange(lines)[:, None, None] + np.floor(waits)).astype("int32")
    shares = (waits % 1).astype("float32")

    def assemble(dark: Any, gain: Any, cube: Any) -> Any:
        readings = (cube.astype(jnp.float32) - dark) / gain
        first, second = (
            jnp.take_along_axis(readings, frame, 0, mode="clip") for frame in (earlier, earlier + 1)
        )
        return mertz(scan, as_rows(scan, first + shares * (second - first)))

    return compiled(assemble, *recipe_rows.detector_maps(scan))


def sweeps(scan: Scan) -> Peer:
    line = np.linspace(-1, 1, scan.samples, dtype="float32")

    def average(cube: Any) -> Any:
        rows = as_rows(scan, cube) - 20000
        slopes = (rows * line).sum(-1)[:, None] / (line * line).sum()
        return mertz(scan, rows - slopes * line).reshape(*scan.pixels, -1).mean(0)

    return compiled(average)
