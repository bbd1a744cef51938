import os
import subprocess
import sys
import tempfile
from pathlib import Path

import h5py
import numpy as np
import pytest
from conftest import Workshop, interferograms

pytestmark = pytest.mark.skipif(
    "CENTERBURST_SANITIZED" in os.environ, reason="a sanitizer adds memory of its own"
)

# A child starts at its parent's peak, so a small process has to stand between pytest and restore.
MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def peak_mb(shop, *settings):
    command = [sys.executable, "-S", "-c", MEASURE, *shop.command("run.backend=cpu", *settings)]
    peak = int(subprocess.check_output(command, cwd=shop.folder)) / 1024
    shop.output.unlink()
    return peak


@pytest.mark.parametrize(("layout", "axis"), [([], -1), (["--frame-first"], 0)])
def test_a_gigabyte_fits_a_small_budget_as_a_tenth_of_it_does(shop, layout, axis):
    settings = ["run.memory_mb=128", f"input.opd_axis={axis}", "stages.fft.zero_fill=1"]
    peaks = []
    for pixels in ("54x500", "540x500"):
        shop.simulate("--pixels", pixels, *layout)
        peaks.append(peak_mb(shop, *settings, "run.threads=16"))
    shop.cube.unlink()
    assert peaks[1] < 228
    assert peaks[1] < peaks[0] + 30


def test_mapped_frames_larger_than_the_budget():
    settings = ["run.memory_mb=100", "input.opd_axis=0", "run.threads=4", "stages.fft.zero_fill=1"]
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        shop = Workshop(Path(folder))
        shop.simulate("--pixels=1000x640", "--samples=400", "--frame-first")
        assert shop.restore("run.backend=cpu", *settings)["tile_pixels"] < 2000
        assert peak_mb(shop, *settings) < 150


def test_compressed_frames_larger_than_the_budget(shop):
    frames = np.moveaxis(interferograms((16, 256), 1000), -1, 0)
    with h5py.File(shop.cube, "w") as file:
        shape = (1000, 512, 256)
        cube = file.create_dataset("cube", shape, "u2", chunks=(1, *shape[1:]), compression=1)
        for number, frame in enumerate(frames):
            if number < 260:
                cube[number] = np.tile(frame, (32, 1))
    assert peak_mb(shop, "run.memory_mb=32", "input.opd_axis=0", "stages.fft.zero_fill=1") < 132


@pytest.mark.parametrize("options", [{}, {"scaleoffset": 0}])
def test_very_many_small_chunks(shop, options):
    shop.write_cube(
        np.moveaxis(interferograms((64, 16), 1024), -1, 0), chunks=(1, 1, 16), **options
    )
    assert peak_mb(shop, "run.memory_mb=32", "input.opd_axis=0") < 132


@pytest.mark.parametrize("length", [2**22, 1000003])
def test_long_interferograms(shop, length):
    shop.simulate("--pixels", "6", "--samples", "1000000")
    stages = f"stages=[dc_removal, apodization, phase_correction, fft: {{length: {length}}}]"
    assert peak_mb(shop, "run.memory_mb=400", "run.threads=6", stages) < 500


def test_all_corrections_of_four_million_samples_fit_the_default_budget(shop):
    steps = np.arange(4_000_000)
    np.save(shop.folder / "positions.npy", 1.25e-4 * (steps + 3 * np.sin(steps / 90)))
    shop.write_cube(interferograms((1, 1), len(steps)))
    corrections = "nonlinearity: {coefficients: [1, 1e-6]}, despike, brightness_correction"
    stages = f"[{corrections}, dc_removal: {{method: linear}}, apodization, phase_correction, fft]"
    instrument = "instrument={opd_positions: {path: positions.npy, unit: cm}}"
    assert peak_mb(shop, instrument, f"stages={stages}") < 2048


def test_a_background_as_large_as_the_cube_streams_with_it(shop):
    shop.simulate("--pixels", "200x300")
    stages = "dc_removal, phase_correction, fft, ratio: {background: {}}, replace_flagged"
    assert peak_mb(shop, "run.memory_mb=24", "run.threads=8", f"stages=[{stages}]") < 124


@pytest.mark.parametrize("speed", [1, "auto"])
def test_a_long_flight_line_takes_no_more_than_a_short_one(shop, speed):
    peaks = []
    for lines in (2000, 20000):
        shop.simulate(f"--pixels={lines}x16", "--samples=256", "--scan=1")
        scan = f"instrument.scan.columns_per_frame={speed}"
        peaks.append(peak_mb(shop, "run.memory_mb=16", "run.threads=4", scan))
    assert peaks[1] < min(116, peaks[0] + 15)
