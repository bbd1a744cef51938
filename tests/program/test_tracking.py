"""The motion is measured over sharp edges, gaps and turns, on a ground apart from the simulator."""

from functools import cache

import h5py
import numpy as np
import pytest
from ground_model import FINE, SIZE, Ground, interferograms, spectral_error
from test_measured import MEASURED

GAP = 4096
ROWS, COLUMNS = 40, 96
OPD = np.broadcast_to(np.arange(COLUMNS) - COLUMNS // 2, (ROWS, COLUMNS))
AUTO = "instrument.scan={frame_axis: 0, columns_per_frame: auto}"
GIVEN = "instrument.scan={frame_axis: 0, offsets: {dataset: path}}"


@cache
def ground_of(layout):
    if layout == "cells":
        return Ground.of_fields()
    if layout == "real":
        if not MEASURED.is_dir():
            pytest.skip("no measured data")
        with h5py.File(MEASURED / "indian_pines.h5") as file:
            return Ground.of_scene(file["scene"][...])
    random = np.random.default_rng(3)
    row, column = np.indices((SIZE * FINE, SIZE * FINE)) * 16 // (SIZE * FINE)
    materials = (
        (row + column) % 2 if layout == "chess" else random.integers(0, 4, (16, 16))[row, column]
    )
    for _ in range(300 if layout == "rectangles" else 0):
        (top, left), (high, wide) = random.integers(row.shape), random.integers(20, 100, 2)
        materials[top : top + high, left : left + wide] = random.integers(4)
    return Ground((materials == np.arange(4)[:, None, None]).astype(float))


def flight(speed, count, degrees=0):
    """The speed wanders, and the platform drifts, rolls and turns by so much in a crossing."""
    t = np.arange(count)
    along, across = speed * t + 0.3 * np.sin(t / 17), 0.006 * t + 0.8 * np.sin(t / 23)
    return np.column_stack([along, across, np.radians(degrees) * np.sin(t * speed / COLUMNS)])


def film(ground, path):
    frames = ground.frames(path[:, 0] + 1j * path[:, 1], OPD, path[:, 2])
    return np.random.default_rng(0).normal(frames, 2).astype("f4")


def measure(shop, frames, *settings):
    shop.write_cube(frames)
    return shop.result("assemble", AUTO, "run.validate=sample", *settings)


def rms(miss):
    return np.sqrt(np.mean(miss**2, axis=0)).max()


@pytest.mark.parametrize(
    ("layout", "speed"),
    [
        ("cells", 0.5),
        ("cells", -1.3),
        ("rectangles", 1.3),
        ("squares", -0.7),
        ("chess", 1.3),
        ("real", 0.7),
    ],
)
def test_sharp_edges_are_tracked(shop, layout, speed):
    path = flight(speed, 220)
    assert rms(measure(shop, film(ground_of(layout), path)).offsets - path[:, :2]) < 0.05
    assert shop.summary["motion"]["bridged_frames"] == 0


def error_at_edges(ground, path, lines):
    speed = path[-1, 0] / (len(path) - 1)
    places = 1j * np.arange(ROWS) - speed * np.arange(len(lines))[:, None]
    truth = ground.shares(places) @ interferograms(OPD[0]).T
    return np.nanmedian(spectral_error(lines, truth)[ground.is_edge(places)])


def test_a_rotation_is_measured_and_can_be_given_again(shop):
    ground = ground_of("cells")
    straight, turning = flight(0.7, 220), flight(0.7, 220, degrees=1)
    plain = error_at_edges(ground, straight, measure(shop, film(ground, straight)).spectra)
    assert shop.summary["motion"]["rotation_range"] is None

    frames = film(ground, turning)
    found = measure(shop, frames)
    assert rms(found.offsets[:, 2] - turning[:, 2]) < np.radians(0.05)
    assert list(found.direction) == [b"along", b"across", b"rotation"]
    assert shop.summary["motion"]["rotation_range"] == np.ptp(found.offsets[:, 2])
    assert error_at_edges(ground, turning, found.spectra) < 2 * plain

    shop.write_arrays(cube=frames, path=found.offsets)
    again = shop.result("assemble", GIVEN, "run.validate=sample")
    np.testing.assert_array_equal(again.offsets, found.offsets)
    np.testing.assert_array_equal(again.spectra, found.spectra)


def test_a_slight_turn_is_followed(shop):
    path = flight(0.7, 220, degrees=0.3)
    found = measure(shop, film(ground_of("cells"), path)).offsets
    assert rms(found[:, 2] - path[:, 2]) < np.radians(0.03)


def test_ground_at_rest_is_not_taken_for_the_detectors_pattern(shop):
    speeds = np.repeat([0, 0.7, 0, 0.7], [300, 100, 100, 100])
    path = np.outer(np.cumsum(speeds), [1, 0, 0])
    assert abs(measure(shop, film(ground_of("cells"), path)).offsets - path[:, :2]).max() < 0.1


def test_a_vague_path_draws_a_warning(shop):
    frames = film(ground_of("cells"), flight(0.7, 220))
    for noise, warns in (0, False), (150, True):
        measure(shop, np.random.default_rng(1).normal(frames, noise))
        assert any("tenths of a pixel" in text for text in shop.summary["warnings"]) == warns


@pytest.fixture(scope="module")
def long_flight():
    path = flight(1, 400)
    return path, film(ground_of("cells"), path)


def water(shape):
    return np.random.default_rng(1).normal(0.5 * interferograms(OPD)[..., 0], 10, shape)


COVERS = {
    "water": water,
    "saturated": lambda shape: np.full(shape, 65535),
    "noise": lambda shape: np.random.default_rng(1).normal(2000, 500, shape),
    "lost": lambda shape: np.full(shape, np.nan),
}


@pytest.mark.parametrize(
    ("cover", "first", "end", "tolerance"),
    [
        # The ground is found again after a short gap.
        ("saturated", 128, 129, 0.1),
        ("water", 200, 215, 0.1),
        ("lost", 399, 400, 0.1),
        # Beyond a crossing, the roll within the gap is unknown.
        ("water", 140, 260, 4),
        ("noise", 140, 260, 4),
        ("saturated", 0, 140, 4),
        ("water", 0, 140, 4),
        ("water", 300, 400, 4),
    ],
)
def test_a_gap_is_bridged_and_flagged(shop, long_flight, cover, first, end, tolerance):
    path, frames = long_flight[0], long_flight[1].copy()
    frames[first:end] = COVERS[cover](frames[first:end].shape)
    # The detector's own pattern stands still, and must not be taken for the ground.
    found = measure(shop, frames + np.random.default_rng(2).uniform(0, 100, frames.shape[1:]))
    miss = found.offsets - path[:, :2]
    assert abs(miss).max() < tolerance
    for part in miss[:first], miss[end:]:
        assert len(part) == 0 or rms(part - part.mean(axis=0)) < 0.05
    assert 0 <= shop.summary["motion"]["bridged_frames"] - (end - first) <= 7
    assert any("4096" in warning for warning in shop.summary["warnings"])
    # At one column a frame, line g is made of the frames from g on, and the spline's taps.
    line = np.arange(len(found.flags))
    distance = np.maximum(first - (line + COLUMNS - 1), line - (end - 1))
    assert (found.flags[distance < 0, ROWS // 2] & GAP).all()
    assert not (found.flags[distance > 12] & GAP).any()


@pytest.mark.parametrize("part", [np.s_[:20], np.s_[:, :40]])
def test_partly_saturated_frames_are_tracked_on_the_rest(shop, long_flight, part):
    path, frames = long_flight[0], long_flight[1].copy()
    for frame in frames[150:200]:
        frame[part] = 65535
    assert rms(measure(shop, frames).offsets - path[:, :2]) < 0.1
    assert shop.summary["motion"]["bridged_frames"] == 0


def test_a_jump_beyond_reach_is_flagged(shop, long_flight):
    found = measure(shop, np.delete(long_flight[1], np.s_[150:220], axis=0))
    assert shop.summary["motion"]["bridged_frames"] == 1
    assert (found.flags[60:149, ROWS // 2] & GAP).all()


def test_water_alone_is_refused(shop):
    shop.write_cube(water((150, ROWS, COLUMNS)))
    assert "cannot be measured in any of the 150 frames" in shop.refusal(3, AUTO)


@pytest.mark.parametrize("layout", ["cells", "rectangles", "chess", "real"])
def test_a_staring_camera_is_tracked_where_fringes_turn_the_edges_over(shop, layout):
    jitter = np.random.default_rng(4).normal(0, 0.7, (COLUMNS, 2))
    pixels = np.arange(48) + 1j * np.arange(48)[:, None]
    cube = ground_of(layout).seen(pixels[..., None] - jitter @ [1j, 1], OPD[0])
    shop.write_cube(np.random.default_rng(0).normal(cube, 2))
    miss = shop.result("steady", "run.validate=sample").offsets - (jitter - jitter[0])
    assert rms(miss) < 0.05
    assert shop.summary["motion"]["bridged_frames"] == 0


@pytest.mark.parametrize(("sweep", "samples"), [(0, np.s_[:30]), (1, np.s_[50:51])])
def test_a_staring_camera_flags_the_sweep_with_the_gap(lab, sweep, samples):
    jitter = np.random.default_rng(4).normal(0, 0.7, (2, COLUMNS, 2))
    pixels = np.arange(32) + 1j * np.arange(32)[:, None]
    places = pixels[..., None] - (jitter @ [1j, 1])[:, None, None]
    cube = ground_of("rectangles").seen(places, OPD[0])
    cube[sweep, ..., samples] = 900
    cube = np.random.default_rng(0).normal(cube, 2)
    lab.write_cube(cube)
    found = lab.result("steady", "input.sweep_axis=0", "run.validate=sample")
    is_clear = np.ones((2, COLUMNS), bool)
    is_clear[sweep, samples] = False
    miss = (found.offsets - jitter)[is_clear]
    assert rms(miss - miss.mean(axis=0)) < 0.05
    assert lab.summary["motion"]["bridged_frames"] == np.count_nonzero(~is_clear)
    assert (found.flags[sweep, 8:-8, 8:-8] & GAP).all()
    assert not (found.flags[1 - sweep] & GAP).any()
