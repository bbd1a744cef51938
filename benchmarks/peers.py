"""The usual chain in array libraries, as a capable user of each would write it."""

import math
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import scipy.fft
from harness import SAMPLE_STEP, SCALE, median_seconds, timed

PHASE_HALF_WIDTH = 128
THREADS = len(os.sched_getaffinity(0))
# NumPy's temporaries of this many points stay in a core's cache.
SCIPY_TILE_POINTS = 2**18


def weights(xp: Any, index: Any, before: Any) -> tuple[Any, Any, Any]:
    """The window, the ramp and the phase segment's window, for a column of ZPDs."""

    def window(distance: Any, half_width: Any) -> Any:
        # Blackman-Harris with three terms, from one cosine.
        cosine = xp.cos(distance * (math.pi / half_width))
        return xp.where(distance <= half_width, (0.15844 * cosine + 0.49755) * cosine + 0.34401, 0)

    after = len(index) - 1 - before
    short_wing, long_wing = xp.minimum(before, after), xp.maximum(before, after)
    distance = abs(index - before)
    width = xp.minimum(short_wing, long_wing - short_wing)
    q = xp.clip((distance - (short_wing - width)) / xp.clip(width, 1, None), 0, 1)
    rise = q * q * q * (2.5 - 1.5 * q * q)
    ramp = xp.where((index > before) == (before <= after), 1 + rise, 1 - rise)
    segment = window(distance, xp.clip(short_wing, 1, PHASE_HALF_WIDTH))
    return window(distance, long_wing), ramp, segment


def mertz(
    xp: Any, rfft: Callable[..., Any], rows: Any, index: Any, length: int, scale: float = SCALE
) -> Any:
    """`xp` is the array library, and `index` counts the samples in float32."""
    centred = rows - rows.mean(-1)[:, None]
    window, ramp, segment = weights(xp, index, index[abs(centred).argmax(-1)][:, None])
    apodized = scale * centred * window
    spectrum, phase = rfft(apodized * ramp, length), rfft(apodized * segment, length)
    return (spectrum.real * phase.real + spectrum.imag * phase.imag) / (abs(phase) + 1e-30)


def time_jax(rows: Any, length: int) -> tuple[float, Any]:
    """Returns the seconds for resident data, and a sample of the spectra."""
    import jax
    import jax.numpy as jnp

    index = jnp.arange(rows.shape[-1], dtype=jnp.float32)
    resident = jnp.asarray(rows)
    chain = jax.jit(lambda x: mertz(jnp, jnp.fft.rfft, x.astype(jnp.float32), index, length))
    seconds = median_seconds(lambda: chain(resident).block_until_ready())
    return seconds, jax.device_get(chain(resident)[::SAMPLE_STEP])


def time_torch(rows: Any, length: int) -> tuple[float, Any]:
    import torch

    index = torch.arange(rows.shape[-1], dtype=torch.float32, device="cuda")
    # The simulated counts fit into int16, which PyTorch supports better than uint16.
    resident = torch.from_numpy(rows.astype("int16")).cuda()
    torch.compiler.reset()
    chain = torch.compile(
        lambda x: mertz(torch, torch.fft.rfft, x.float(), index, length), dynamic=False
    )
    seconds = median_seconds(lambda: (chain(resident), torch.cuda.synchronize()))
    return seconds, chain(resident)[::SAMPLE_STEP].cpu().numpy()


def scipy_into(spectra: Any, rows: Any, length: int) -> None:
    index = np.arange(rows.shape[-1], dtype=np.float32)
    step = SCIPY_TILE_POINTS // length
    for first in range(0, len(rows), step):
        tile = rows[first : first + step].astype(np.float32)
        spectra[first : first + step] = mertz(np, scipy.fft.rfft, tile, index, length)


def time_scipy(rows: Any, length: int) -> tuple[float, Any]:
    spectra = np.ones((len(rows), length // 2 + 1), np.float32)
    shares = np.array_split(spectra, 4 * THREADS), np.array_split(rows, 4 * THREADS)
    with ThreadPoolExecutor(THREADS) as pool:
        # Seconds long, and so timed once.
        seconds = timed(lambda: list(pool.map(lambda out, x: scipy_into(out, x, length), *shares)))
    return seconds, spectra[::SAMPLE_STEP]


def h5py_script(source: Path, target: Path, length: int) -> Any:
    """From file to file on all cores, a line of the image at a time. Returns a sample."""
    with h5py.File(source) as cube_file, h5py.File(target, "w") as spectra_file:
        cube = cube_file["interferogram"]
        spectra = spectra_file.create_dataset("spectra", (*cube.shape[:2], length // 2 + 1), "f4")

        def restore_line(y: int) -> None:
            line = np.empty(spectra.shape[1:], np.float32)
            scipy_into(line, cube[y], length)
            spectra[y] = line

        with ThreadPoolExecutor(THREADS) as pool:
            list(pool.map(restore_line, range(len(cube))))
        return spectra[0, ::SAMPLE_STEP]
