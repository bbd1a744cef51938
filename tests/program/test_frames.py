"""Cubes that are stored frame by frame in the page cache, which are read through a mapping."""

import os
import subprocess
import tempfile
import time
from pathlib import Path

import h5py
import numpy as np
import pytest
from conftest import Workshop, interferograms

SETTINGS = ("run.backend=cpu", "run.threads=3", "stages.fft.zero_fill=1")
FRAMES_FIRST = "input.opd_axis=0"
# Without a mapping, a tile has this many 16-bit pixels of each frame, or nearly.
LONG_RUN = 4096


@pytest.fixture(params=["/dev/shm", None])
def shop(request):
    with tempfile.TemporaryDirectory(dir=request.param) as folder:
        yield Workshop(Path(folder))


@pytest.fixture(scope="module")
def cube():
    return interferograms((45, 301), 600)


@pytest.fixture(scope="module")
def frames(cube):
    return np.ascontiguousarray(np.moveaxis(cube, -1, 0))


@pytest.fixture(scope="module")
def expected(cube, tmp_path_factory):
    shop = Workshop(tmp_path_factory.mktemp("opd_last"))
    shop.write_cube(cube)
    return shop.spectra(*SETTINGS)


def expect_mapped_and_unmapped(shop, expected, *settings):
    for budget in (2048, 12):
        summary = shop.restore(*SETTINGS, *settings, f"run.memory_mb={budget}")
        assert summary["memory_bytes"] <= budget << 20
        if budget == 2048 and shop.folder.is_relative_to("/dev/shm"):
            assert summary["tile_pixels"] < LONG_RUN / 4
        with h5py.File(shop.output) as file:
            np.testing.assert_array_equal(file["spectra"][...], expected)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"dtype": ">u2"},
        {"chunks": (7, 45, 301), "dtype": ">u2"},
        {"chunks": (11, 32, 200)},
        {"chunks": (2, 50, 310), "maxshape": (None, 50, 310)},
    ],
)
def test_hdf5(shop, frames, expected, options):
    shop.write_cube(frames, **options)
    expect_mapped_and_unmapped(shop, expected, FRAMES_FIRST)


def test_npy(shop, frames, expected):
    np.save(shop.folder / "cube.npy", frames)
    expect_mapped_and_unmapped(shop, expected, "input.path=cube.npy", FRAMES_FIRST)


def test_envi(shop, frames, expected):
    frames.tofile(shop.folder / "cube.img")
    header = "bands = {}\nlines = {}\nsamples = {}\n".format(*frames.shape)
    header += "data type = 12\ninterleave = bsq\nbyte order = 0\n"
    (shop.folder / "cube.hdr").write_text("ENVI\n" + header)
    expect_mapped_and_unmapped(shop, expected, "input.path=cube.hdr")


def test_large_chunks_after_a_user_block_or_never_written(shop, frames, expected):
    with h5py.File(shop.cube, "w", userblock_size=512) as file:
        file.create_dataset("cube", data=frames, chunks=(7, 45, 301))
    np.testing.assert_array_equal(shop.spectra(*SETTINGS, FRAMES_FIRST), expected)

    with h5py.File(shop.cube, "w") as file:
        file.create_dataset("cube", frames.shape, "u2", chunks=(7, 30, 301))[:, :30] = frames[
            :, :30
        ]
    assert shop.restore(*SETTINGS, FRAMES_FIRST)["flagged"]["not_finite"] == 15 * 301


@pytest.mark.parametrize("options", [{}, {"chunks": (7, 45, 301)}])
def test_a_file_that_shrinks_during_the_run(shop, frames, options):
    shop.write_cube(frames, **options)
    command = shop.command(*SETTINGS, FRAMES_FIRST, "run.fft_passes=2000")
    partial = shop.folder / "spectra.h5.partial"
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None and not (
            partial.exists() and partial.stat().st_blocks * 512 > 1e6
        ):
            time.sleep(0.002)
        os.truncate(shop.cube, shop.cube.stat().st_size // 2)
        message = process.communicate()[1]
    assert process.returncode == 3
    assert "cube.h5 is truncated" in message
    assert not shop.output.exists()


@pytest.mark.parametrize("axis", range(3))
def test_a_dataset_that_can_grow(shop, cube, expected, axis):
    limits = [None if i == axis else side for i, side in enumerate(cube.shape)]
    with h5py.File(shop.cube, "w", libver="latest") as file:
        file.create_dataset("cube", data=cube, chunks=(16, 64, 64), maxshape=limits)
    np.testing.assert_array_equal(shop.spectra(*SETTINGS), expected)


def test_frames_with_a_scale_factor(shop, frames):
    shop.write_cube(frames)
    with h5py.File(shop.cube, "a") as file:
        file["cube"].attrs["scale_factor"] = 0.5
    mapped = shop.spectra(*SETTINGS, FRAMES_FIRST)
    np.testing.assert_array_equal(mapped, shop.spectra(*SETTINGS, FRAMES_FIRST, "run.memory_mb=12"))
