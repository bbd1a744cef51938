"""Restores a 5 GB Zarr cube into Zarr, with a lazy background of the same size, in under 1 GB.

Usage: zarr_to_zarr.py FOLDER, which needs room for 20 GB.
"""

import multiprocessing
import resource
import sys
import time
from pathlib import Path

import centerburst
import dask.array as da
import numpy as np
import xarray as xr

ROWS, COLUMNS, SAMPLES = 1280, 1024, 2048
CHUNK = 64
LIMIT_MB = 1000


def write_cubes(folder: Path) -> None:
    """Each row lets another share of the light through."""
    t = np.arange(SAMPLES) - SAMPLES / 2
    burst = (20000 * np.exp(-(t**2) / 8) * np.cos(1.5 * t)).astype(np.float32)
    shares = da.linspace(0.2, 1, ROWS, chunks=CHUNK, dtype=np.float32)[:, None, None]
    ones = da.ones((ROWS, COLUMNS, 1), chunks=CHUNK, dtype=np.float32)
    cubes = {"scene": 30000 + shares * ones * burst, "empty": 30000 + ones * burst}
    dims = ("y", "x", "opd")
    dataset = xr.Dataset({name: (dims, cube.round().astype("u2")) for name, cube in cubes.items()})
    dataset.to_zarr(folder / "in.zarr")


def main(folder: Path) -> None:
    # In a process of its own, whose memory does not count.
    writer = multiprocessing.get_context("spawn").Process(target=write_cubes, args=(folder,))
    writer.start()
    writer.join()

    start = time.perf_counter()
    cubes = xr.open_zarr(folder / "in.zarr")
    ratio = {"background": cubes.empty, "result": "transmittance"}
    stages = ["dc_removal", "apodization", "phase_correction", "fft", {"ratio": ratio}]
    result = centerburst.restore(cubes.scene, opd_step_cm=1.25e-4, stages=stages, lazy=True)
    result.to_xarray().to_zarr(folder / "out.zarr")
    seconds = time.perf_counter() - start
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6

    found = xr.open_zarr(folder / "out.zarr").spectra.sel(wavenumber=1900, method="nearest")[:, -1]
    np.testing.assert_allclose(found, np.linspace(0.2, 1, ROWS), atol=1e-3)
    print(f"{cubes.scene.nbytes / 1e9:.1f} GB in {seconds:.0f} s, with a peak of {peak_mb:.0f} MB")
    if peak_mb > LIMIT_MB:
        sys.exit(f"That is over {LIMIT_MB} MB.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
