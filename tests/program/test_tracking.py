"""The motion is measured over sharp edges, gaps and turns, in scenes that are modelled here."""

from pathlib import Path

import h5py
import numpy as np
import pytest
from scipy import ndimage, spatial

GAP = 4096
ROWS, COLUMNS, MARGIN = 40, 96, 12
FINE = 4
MATERIALS = 6
AUTO = "instrument.scan={frame_axis: 0, columns_per_frame: auto}"
GIVEN = "instrument.scan={frame_axis: 0, offsets: {dataset: path}}"
INDIAN_PINES = Path("/nowhere")


def fringes(frequencies):
    """The interferogram of a line at each frequency, in cycles a column."""
    return 1 + np.cos(2 * np.pi * np.outer(frequencies, np.arange(COLUMNS) - COLUMNS // 4))


def interferograms(rng):
    """Each material has three bands and a brightness of its own."""
    frequencies = np.linspace(0.01, 0.49, 200)
    centres = rng.uniform(0.12, 0.38, (MATERIALS, 3, 1))
    spectra = np.exp(-(((frequencies - centres) / 0.06) ** 2)).sum(axis=1)
    spectra *= rng.uniform(4000, 10000, (MATERIALS, 1)) / spectra.sum(axis=1, keepdims=True)
    return spectra @ fringes(frequencies)


def cells(rng, y, x):
    seeds = rng.uniform(0, [y.max(), x.max()], (y.size // (10 * FINE) ** 2, 2))
    nearest = spatial.cKDTree(seeds).query(np.stack([y, x], axis=-1))[1]
    return rng.integers(MATERIALS, size=len(seeds))[nearest]


def rectangles(rng, y, x):
    labels = np.zeros(y.shape, int)
    for _ in range(y.size // (8 * FINE) ** 2):
        (top, left), (high, wide) = rng.integers(y.shape), rng.integers(4 * FINE, 16 * FINE, 2)
        labels[top : top + high, left : left + wide] = rng.integers(MATERIALS)
    return labels


def fields(rng, y, x):
    return rng.integers(MATERIALS, size=y.shape)[(y // 9).astype(int), (x // 9).astype(int)]


def chessboard(_, y, x):
    return (y // 9 + x // 9).astype(int) % 2


class Ground:
    """Patches of materials behind a blur of half a pixel, which can be read at any place."""

    def __init__(self, layout, length):
        rng = np.random.default_rng(3)
        shape = np.array([ROWS, COLUMNS + int(length)]) + 2 * MARGIN
        labels = layout(rng, *np.indices(FINE * shape) / FINE)
        patches = [(labels == material).astype("f4") for material in range(MATERIALS)]
        self.shares = [ndimage.gaussian_filter(patch, FINE / 2) for patch in patches]
        self.interferograms = interferograms(rng)

    def shares_at(self, y, x):
        place = FINE * (np.array(np.broadcast_arrays(y, x)) + MARGIN)
        return np.stack([ndimage.map_coordinates(s, place, order=1) for s in self.shares], axis=-1)

    def readings(self, y, x):
        """The last axis of the places runs along the detector's columns."""
        return np.einsum("...cm,mc->...c", self.shares_at(y, x), self.interferograms)


class RealGround:
    def __init__(self, path):
        with h5py.File(path) as file:
            wavelength = file["wavelength"][...]
            self.cube = file["scene"][...] @ fringes(0.42 * wavelength.min() / wavelength) / 30

    def readings(self, y, x):
        columns = [
            ndimage.map_coordinates(self.cube[..., c], [y[..., c], x[..., c]], mode="mirror")
            for c in range(COLUMNS)
        ]
        return np.stack(columns, axis=-1)


def flight(speed, count, degrees=0):
    """The speed wanders, and the platform drifts, rolls and turns by so much in a crossing."""
    t = np.arange(count)
    along, across = speed * t + 0.3 * np.sin(t / 17), 0.006 * t + 0.8 * np.sin(t / 23)
    return np.column_stack([along, across, np.radians(degrees) * np.sin(t * speed / COLUMNS)])


def film(ground, path):
    """What lay at P in the first frame is at M + R (P + d - M)."""
    middle = (COLUMNS - 1 + 1j * (ROWS - 1)) / 2
    pixels = np.arange(COLUMNS) + 1j * np.arange(ROWS)[:, None]
    along, across, angle = path.T[..., None, None]
    place = middle + np.exp(-1j * angle) * (pixels - middle) - along - 1j * across
    readings = ground.readings(place.imag, place.real + max(path[-1, 0], 0))
    return np.random.default_rng(0).normal(readings, 5).astype("f4")


def measure(shop, frames, *settings):
    shop.write_cube(frames)
    return shop.result("assemble", AUTO, "run.validate=sample", *settings)


def rms(miss):
    return np.sqrt(np.mean(miss**2, axis=0)).max()


@pytest.mark.parametrize(
    ("layout", "speed"),
    [
        (cells, 0.5),
        (cells, -1.3),
        (rectangles, 1.3),
        (rectangles, -0.7),
        (fields, 1),
        (chessboard, 1.3),
    ],
)
def test_sharp_edges_are_tracked(shop, layout, speed):
    path = flight(speed, 220)
    found = measure(shop, film(Ground(layout, abs(path[-1, 0])), path))
    assert rms(found.offsets - path[:, :2]) < 0.05
    assert shop.summary["motion"]["bridged_frames"] == 0


@pytest.mark.parametrize("speed", [0.5, -1.3])
def test_a_real_scene_is_tracked(shop, speed):
    if not INDIAN_PINES.exists():
        pytest.skip("no measured data")
    path = flight(speed, 220)
    assert rms(measure(shop, film(RealGround(INDIAN_PINES), path)).offsets - path[:, :2]) < 0.05


def error_at_edges(ground, path, lines):
    """The median error of the spectra, which is that of the interferograms without their means."""
    speed = path[-1, 0] / (len(path) - 1)
    x = path[-1, 0] - speed * np.arange(len(lines))
    shares = ground.shares_at(np.arange(ROWS), x[:, None])
    truth = shares @ ground.interferograms
    errors = (lines - truth).std(axis=-1) / truth.std(axis=-1)
    return np.nanmedian(errors[shares.max(axis=-1) < 0.9])


def test_a_rotation_is_measured_and_can_be_given_again(shop):
    ground = Ground(cells, 160)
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


@pytest.fixture(scope="module")
def long_flight():
    path = flight(1, 400)
    return path, film(Ground(cells, 400), path)


def water(shape):
    fringes = interferograms(np.random.default_rng(8))[0]
    return np.random.default_rng(1).normal(0.3 * fringes, 30, shape)


COVERS = {
    "water": water,
    "saturated": lambda shape: np.full(shape, 65535),
    "noise": lambda shape: np.random.default_rng(1).normal(7000, 2000, shape),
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
    found = measure(shop, frames + np.random.default_rng(2).uniform(0, 300, frames.shape[1:]))
    miss = found.offsets - path[:, :2]
    assert abs(miss).max() < tolerance
    for part in miss[:first], miss[end:]:
        assert len(part) == 0 or rms(part - part.mean(axis=0)) < 0.05
    assert 0 <= shop.summary["motion"]["bridged_frames"] - (end - first) <= 1
    assert any("4096" in warning for warning in shop.summary["warnings"])
    # At one column a frame, line g is made of the frames from g on, and the spline's taps.
    line = np.arange(len(found.flags))
    distance = np.maximum(first - (line + COLUMNS - 1), line - (end - 1))
    assert (found.flags[distance < 0] & GAP).all()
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
    assert (found.flags[60:149] & GAP).all()


def test_water_alone_is_refused(shop):
    shop.write_cube(water((150, ROWS, COLUMNS)))
    assert "cannot be measured in any of the 150 frames" in shop.refusal(3, AUTO)


@pytest.mark.parametrize(("sweep", "samples"), [(0, np.s_[:30]), (1, np.s_[50:51])])
def test_a_staring_camera_flags_the_sweep_with_the_gap(lab, sweep, samples):
    jitter = np.random.default_rng(4).normal(0, 0.7, (2, COLUMNS, 2))
    rows, columns = np.ogrid[:32, :32]
    y, x = rows[..., None] - jitter[:, None, None, :, 0], columns[..., None] - jitter[:, None, None, :, 1]
    cube = np.random.default_rng(0).normal(Ground(cells, 0).readings(y, x), 5)
    cube[sweep, ..., samples] = np.random.default_rng(1).normal(900, 30, cube[sweep, ..., samples].shape)
    lab.write_cube(cube)
    found = lab.result("steady", "input.sweep_axis=0", "run.validate=sample")
    is_clear = np.ones((2, COLUMNS), bool)
    is_clear[sweep, samples] = False
    miss = (found.offsets - jitter)[is_clear]
    assert rms(miss - miss.mean(axis=0)) < 0.05
    assert lab.summary["motion"]["bridged_frames"] == np.count_nonzero(~is_clear)
    assert (found.flags[sweep] & GAP).all()
    assert not (found.flags[1 - sweep] & GAP).any()
