"""Push-broom assembly and steadying along a known path, against the formulas in NumPy."""

import functools

import h5py
import numpy as np
import pytest
import xarray
from formulas import assert_close, bursts
from scipy.interpolate import CubicSpline

CHAIN = "dc_removal, apodization, phase_correction, fft: {zero_fill: 2}"
# Leaves the assembled interferograms in the output.
ASSEMBLE = "assemble"


def scan(speed, frame_axis=0):
    return f"instrument.scan={{frame_axis: {frame_axis}, columns_per_frame: {speed}}}"


def shear(cube, speed):
    """The frames in which a cube passes the detector at one column a frame."""
    lines, _, samples = cube.shape
    frames = np.full((lines + samples - 1, *cube.shape[1:]), 5000, cube.dtype)
    for column in range(samples):
        wait = column if speed > 0 else samples - 1 - column
        frames[wait : wait + lines, :, column] = cube[..., column]
    return frames


@functools.cache
def curvature(knots, own):
    """The natural spline's at one of its knots, as weights of their values."""
    return CubicSpline(knots, np.eye(len(knots)), bc_type="natural")(knots[own], 2)


def sample_at(value_of, position, kind, knots=None):
    """`knots` has the place of each index near this one. Without it the steps are even."""
    index = int(np.floor(position + 1e-9))
    share = position - index
    if share < 1e-9:
        return value_of(index)
    knots = knots or {index + i: i for i in range(-5, 7)}
    if kind == "sinc":
        distances = np.arange(-5, 7) - share
        weights = np.sinc(distances) * (1 - (distances / 6) ** 2) ** 3
        return np.average([value_of(i) for i in knots], axis=0, weights=weights)
    value = (1 - share) * value_of(index) + share * value_of(index + 1)
    if kind == "linear":
        return value
    for own, part in ((index, 1 - share), (index + 1, share)):
        near = [i for i in range(own - 5, own + 6) if i in knots]
        weights = curvature(tuple(knots[i] for i in near), near.index(own))
        bend = (part**3 - part) * (knots[index + 1] - knots[index]) ** 2 / 6
        value = value + bend * np.tensordot(weights, [value_of(i) for i in near], 1)
    return value


def in_time(frames):
    """The first and the last frame stand for those beyond."""
    return lambda frame: frames[min(max(frame, 0), len(frames) - 1)]


def on_detector(values, position, kind):
    if not -0.5 <= position <= len(values) - 0.5:
        return np.nan * values[0]
    knots = {i: i for i in range(len(values))}
    return sample_at(values.__getitem__, np.clip(position, 0, len(values) - 1), kind, knots)


def unshear(frames, speed, kind="cubic"):
    frames = frames.astype(np.result_type(frames, float))
    count, samples = len(frames), frames.shape[-1]
    lines = int(np.floor(count - 1 - (samples - 1) / abs(speed) + 1e-9)) + 1
    cube = np.empty((lines, *frames.shape[1:]), frames.dtype)
    for line, column in np.ndindex(lines, samples):
        wait = (column if speed > 0 else samples - 1 - column) / abs(speed)
        cube[line, ..., column] = sample_at(in_time(frames[..., column]), line + wait, kind)
    return cube


def lose_whole_pixels(cube):
    return np.where(np.isnan(cube).any(axis=-1, keepdims=True), np.nan, cube)


def noise(*shape):
    return np.random.default_rng(5).integers(100, 4000, shape).astype(np.uint16)


@pytest.mark.parametrize("speed", [1, -1])
@pytest.mark.parametrize("dtype", ["u2", "i4", "f4", "f8"])
def test_one_column_a_frame_gives_the_unsheared_cubes_spectra(lab, speed, dtype):
    cube = bursts((9, 5)).astype(dtype)
    lab.write_cube(cube)
    expected = lab.result(CHAIN)
    lab.write_cube(shear(cube, speed))
    found = lab.result(CHAIN, scan(speed))
    assert_close(found.spectra, expected.spectra, 1e-5)
    np.testing.assert_array_equal(found.zpd, expected.zpd)
    assert "assemble" in h5py.File(lab.output).attrs["config"]


@pytest.mark.parametrize("speed", [0.5, -0.25, 0.7, -1.3, 2, 1 / 3, 0.1])
@pytest.mark.parametrize("kind", ["cubic", "linear", "sinc"])
def test_any_speed_follows_the_formula(lab, speed, kind):
    frames = noise(int(20 / abs(speed)) + 30, 3, 20)
    lab.write_cube(frames)
    found = lab.result(f"assemble: {{interpolation: {kind}}}", scan(speed))
    assert_close(found.spectra, unshear(frames, speed, kind), 1e-6)


@pytest.mark.parametrize("order", [(0, 2, 1), (1, 0, 2), (2, 1, 0), (1, 2, 0)])
@pytest.mark.parametrize("speed", [1, -0.6])
def test_the_axes_may_lie_in_any_order(lab, order, speed):
    frames = noise(60, 7, 20)
    lab.write_cube(frames.transpose(order), chunks=True, compression="gzip")
    settings = scan(speed, order.index(0)), f"input.opd_axis={order.index(2)}", "run.tile_pixels=11"
    expected = unshear(frames, speed).transpose([axis for axis in order if axis != 2] + [2])
    assert_close(lab.result(ASSEMBLE, *settings).spectra, expected, 1e-6)


@pytest.mark.parametrize("shape", [(40, 20), (40, 2, 3, 20)])
def test_one_row_and_further_axes(lab, shape):
    frames = noise(*shape) + 1j * noise(*shape)[::-1]
    lab.write_cube(frames)
    assert_close(lab.result(ASSEMBLE, scan(-0.8)).spectra, unshear(frames, -0.8), 1e-6)


def test_detector_stages_act_on_the_frames(lab):
    random = np.random.default_rng(2)
    frames = noise(50, 4, 20)
    dark, gain = random.uniform(0, 90, (4, 20)), random.uniform(0.8, 1.2, (4, 20))
    lab.write_arrays(cube=frames, dark=dark, gain=gain)
    stages = (
        "dark: {frame: {dataset: dark}}, nonlinearity: {coefficients: [1, 1e-4]}, "
        "flat_field: {gain: {dataset: gain}}, dc_removal"
    )
    x = frames - dark
    cube = unshear((x + 1e-4 * x**2) / gain, 0.7)
    expected = cube - cube.mean(axis=-1, keepdims=True)
    assert_close(lab.result(stages, scan(0.7)).spectra, expected, 1e-6)


@pytest.mark.parametrize(
    ("kind", "lines"), [("linear", [21, 22]), ("cubic", range(16, 28)), ("sinc", range(16, 28))]
)
def test_a_bad_reading_spoils_only_the_lines_that_use_it(lab, kind, lines):
    frames = noise(60, 3, 20).astype(float)
    # Column 8 falls on whole frames.
    frames[30, 1, 7], frames[25, 2, 3], frames[14, 0, 8] = np.nan, 5000, np.nan
    lab.write_cube(frames)
    stage = f"assemble: {{interpolation: {kind}}}"
    found = lab.result(stage, scan(0.8), "instrument.saturation_level=5000")
    assert_close(found.spectra, lose_whole_pixels(unshear(frames, 0.8, kind)), 1e-6)
    expected = np.zeros(found.flags.shape)
    expected[4, 0], expected[lines, 1], expected[lines, 2] = 1, 1, 4
    np.testing.assert_array_equal(found.flags, expected)


def test_a_saturated_reading_flags_as_far_as_the_taps_reach_along_both_axes(lab):
    frames = noise(60, 30, 20)
    frames[30, 15, 4] = 5000
    drift = np.minimum(np.arange(60), 0.25)
    lab.write_arrays(cube=frames, path=np.column_stack([0.7 * np.arange(60), drift]))
    settings = "instrument.scan={offsets: {dataset: path}}", "instrument.saturation_level=5000"
    flags = lab.result(ASSEMBLE, *settings, "run.tile_pixels=50").flags
    expected = np.zeros(flags.shape)
    expected[19:31, 9:21] = 4
    np.testing.assert_array_equal(flags, expected)


def test_later_stages_and_sources_see_lines(lab):
    cube, background = bursts((8, 4)), bursts((1, 4), seed=1)
    stages = f"binning: {{size: 2}}, {CHAIN}, ratio: {{background: {{dataset: flat}}}}"
    lab.write_arrays(cube=cube, flat=background)
    expected = lab.result(stages).spectra
    lab.write_arrays(cube=shear(cube, 1), flat=background[0])
    assert_close(lab.result(stages, scan(1), "run.tile_pixels=3").spectra, expected, 1e-5)


def wandering_path(count, speed):
    time = np.arange(count)
    return np.stack([speed * time + np.sin(time / 4), 1.2 * np.sin(time / 9)], axis=1)


@pytest.mark.parametrize("speed", [0.8, -1.2])
@pytest.mark.parametrize("follow_swath", [False, True])
@pytest.mark.parametrize("kind", ["cubic", "linear"])
def test_offsets_from_navigation_data(lab, speed, follow_swath, kind):
    frames, path = noise(50, 14, 20), wandering_path(50, speed)
    lab.write_arrays(cube=frames, path=path + np.array([100, -7]))
    settings = "instrument.scan={offsets: {dataset: path}}", "run.tile_pixels=40"
    stage = f"assemble: {{follow_swath: {follow_swath}, interpolation: {kind}}}"
    found = lab.result(stage, *settings)
    np.testing.assert_allclose(found.offsets, path, atol=1e-12)

    travelled = np.abs(path[:, 0])
    spacing = travelled[-1] / 49
    steps = np.pad(np.diff(travelled), 6, mode="edge")
    knots = dict(enumerate(np.cumsum(steps), -5))
    expected = np.empty((int((travelled[-1] + 0.05 - 19) / spacing) + 1, 14, 20))
    for line, column in np.ndindex(len(expected), 20):
        due = line * spacing + (column if speed > 0 else 19 - column)
        base = path[np.searchsorted(travelled, line * spacing), 1] if follow_swath else 0
        if column == 0 and (follow_swath or line == 0):
            seen = np.array(
                [
                    [on_detector(frame, row + drift - base, kind) for row in range(14)]
                    for frame, drift in zip(frames.astype(float), path[:, 1], strict=True)
                ]
            )
        moment = np.interp(due, travelled, np.arange(50))
        expected[line, :, column] = sample_at(in_time(seen[..., column]), moment, kind, knots)
    assert_close(found.spectra, lose_whole_pixels(expected), 1e-6)


@pytest.mark.parametrize("axis", [0, 2])
@pytest.mark.parametrize("kind", ["cubic", "linear"])
def test_steady_takes_each_sample_from_where_the_scene_was(lab, axis, kind):
    cube = noise(14, 8, 20).astype(float)
    path = np.random.default_rng(3).uniform(-1.4, 0.9, (20, 2))
    lab.write_arrays(cube=np.moveaxis(cube, 2, axis), path=path)
    settings = f"input.opd_axis={axis}", "run.tile_pixels=12"
    found = lab.result(f"steady: {{offsets: {{dataset: path}}, interpolation: {kind}}}", *settings)
    expected = np.empty(cube.shape)
    for y, x, i in np.ndindex(cube.shape):
        row = on_detector(cube[..., i], y + path[i, 0], kind)
        expected[y, x, i] = on_detector(row, x + path[i, 1], kind)
    assert_close(found.spectra, lose_whole_pixels(expected), 1e-6)


@pytest.mark.parametrize(
    "path",
    [
        scan(-1),
        scan(0.7),
        *(
            f"instrument.scan={{offsets: {name}}}"
            for name in ("{dataset: path}", "{dataset: turning}")
        ),
    ],
)
def test_the_bits_do_not_depend_on_tiles_or_threads(lab, path):
    offsets = wandering_path(90, 0.9)
    turning = np.column_stack([offsets, np.sin(np.arange(90) / 20) / 20])
    lab.write_arrays(cube=noise(90, 19, 24), path=offsets, turning=turning)
    whole = lab.result(CHAIN, path, "run.threads=1").spectra
    for setting in ("run.tile_pixels=1", "run.tile_pixels=50", "run.memory_mb=1.2"):
        found = lab.result(CHAIN, path, "run.threads=3", setting).spectra
        assert found.tobytes() == whole.tobytes()


def test_the_output_names_lines_and_offsets(shop):
    with h5py.File(shop.cube, "w") as file:
        file.update(cube=noise(40, 9, 20), path=wandering_path(40, 1), time=np.arange(40) / 100)
        file["time"].make_scale("time")
        file["cube"].dims[0].attach_scale(file["time"])
    np.testing.assert_array_equal(shop.result(CHAIN, scan(1)).line, np.arange(21) / 100)
    shop.result(CHAIN, "instrument.scan={offsets: {dataset: path}}")
    with xarray.open_dataset(shop.output, engine="netcdf4") as output:
        assert output.spectra.dims == ("line", "axis_1", "wavenumber")
        assert output.offsets.sel(direction="across", frame=9) == pytest.approx(1.2 * np.sin(1))


@pytest.mark.parametrize(
    ("code", "settings", "words"),
    [
        (2, [scan(0)], "is 0"),
        (3, [scan(0.2)], "needs 96 frames"),
        (2, [scan(1, 2)], "is the OPD's axis"),
        (2, ["stages=[assemble]"], "needs instrument.scan"),
        (2, [scan(1), "stages=[dc_removal, assemble]"], "assemble must come before dc_removal"),
        (2, [scan(1), "stages=[dc_removal, dark: {frame: {dataset: dark}}]"], "dark must come"),
        (2, [scan(1), "stages=[steady]"], "steady"),
        (3, ["instrument.scan={offsets: {dataset: dark}}"], "40 x 2"),
        (3, ["instrument.scan={offsets: {dataset: gap}}"], "Fill the gap"),
        (3, ["instrument.scan={offsets: {dataset: still}}"], "no ground crosses"),
        (3, ["stages=[steady]"], "too small"),
        (3, ["instrument.scan={offsets: {dataset: degrees}}"], "Give rotations in radians"),
    ],
)
def test_a_scan_that_cannot_work_is_refused(shop, code, settings, words):
    gap = np.where(np.arange(40) == 7, np.nan, np.arange(40))
    degrees = np.arange(40)[:, None] * [1, 0, 0.03]
    shop.write_arrays(
        cube=noise(40, 3, 20), dark=noise(3, 20), gap=gap, still=np.ones(40), degrees=degrees
    )
    assert words in shop.refusal(code, "input.dataset=cube", *settings)
