"""Push-broom assembly and steadying along a known path, against the formulas in NumPy."""

import h5py
import numpy as np
import pytest
import xarray
from formulas import assert_close, bursts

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


def sample_at(values, position):
    """Linear along the first axis."""
    index = int(np.floor(position + 1e-9))
    share = position - index
    return (
        values[index] if share < 1e-9 else (1 - share) * values[index] + share * values[index + 1]
    )


def on_detector(values, position):
    if not -0.5 <= position <= len(values) - 0.5:
        return np.nan * values[0]
    return sample_at(values, np.clip(position, 0, len(values) - 1))


def unshear(frames, speed):
    frames = frames.astype(np.result_type(frames, float))
    count, samples = len(frames), frames.shape[-1]
    lines = int(np.floor(count - 1 - (samples - 1) / abs(speed) + 1e-9)) + 1
    cube = np.empty((lines, *frames.shape[1:]), frames.dtype)
    for line, column in np.ndindex(lines, samples):
        wait = (column if speed > 0 else samples - 1 - column) / abs(speed)
        cube[line, ..., column] = sample_at(frames[..., column], line + wait)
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
def test_any_speed_follows_the_formula(lab, speed):
    frames = noise(210, 3, 20)
    lab.write_cube(frames)
    assert_close(lab.result(ASSEMBLE, scan(speed)).spectra, unshear(frames, speed), 1e-6)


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


def test_a_bad_reading_spoils_only_the_lines_that_use_it(lab):
    frames = noise(60, 3, 20).astype(float)
    frames[30, 1, 7], frames[25, 2, 3] = np.nan, 5000
    lab.write_cube(frames)
    found = lab.result(ASSEMBLE, scan(0.8), "instrument.saturation_level=5000")
    assert_close(found.spectra, lose_whole_pixels(unshear(frames, 0.8)), 1e-6)
    assert {tuple(pixel) for pixel in np.argwhere(found.flags == 1)} == {(21, 1), (22, 1)}
    assert {tuple(pixel) for pixel in np.argwhere(found.flags == 4)} == {(21, 2), (22, 2)}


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
def test_offsets_from_navigation_data(lab, speed, follow_swath):
    frames, path = noise(70, 12, 20), wandering_path(70, speed)
    lab.write_arrays(cube=frames, path=path + np.array([100, -7]))
    settings = "instrument.scan={offsets: {dataset: path}}", "run.tile_pixels=40"
    found = lab.result(f"assemble: {{follow_swath: {follow_swath}}}", *settings)
    np.testing.assert_allclose(found.offsets, path, atol=1e-12)

    travelled = np.abs(path[:, 0])
    spacing = travelled[-1] / 69
    expected = np.empty((int((travelled[-1] + 0.05 - 19) / spacing) + 1, 12, 20))
    for line, row, column in np.ndindex(expected.shape):
        due = line * spacing + (column if speed > 0 else 19 - column)
        base = path[np.searchsorted(travelled, line * spacing), 1] if follow_swath else 0
        moment = np.interp(due, travelled, np.arange(70))
        seen = {
            frame: on_detector(frames[frame, :, column], row + path[frame, 1] - base)
            for frame in (int(moment), min(int(moment) + 1, 69))
        }
        expected[line, row, column] = sample_at(seen, moment)
    assert_close(found.spectra, lose_whole_pixels(expected), 1e-6)


@pytest.mark.parametrize("axis", [0, 2])
def test_steady_takes_each_sample_from_where_the_scene_was(lab, axis):
    cube = noise(9, 8, 20)
    path = np.random.default_rng(3).uniform(-1.4, 0.9, (20, 2))
    lab.write_arrays(cube=np.moveaxis(cube, 2, axis), path=path)
    settings = f"input.opd_axis={axis}", "run.tile_pixels=12"
    found = lab.result("steady: {offsets: {dataset: path}}", *settings)
    expected = np.empty(cube.shape)
    for y, x, i in np.ndindex(cube.shape):
        expected[y, x, i] = on_detector(on_detector(cube[..., i], y + path[i, 0]), x + path[i, 1])
    assert_close(found.spectra, lose_whole_pixels(expected), 1e-6)


@pytest.mark.parametrize(
    "path", [scan(-1), scan(0.7), "instrument.scan={offsets: {dataset: path}}"]
)
def test_the_bits_do_not_depend_on_tiles_or_threads(lab, path):
    lab.write_arrays(cube=noise(90, 9, 24), path=wandering_path(90, 0.9))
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
    ],
)
def test_a_scan_that_cannot_work_is_refused(shop, code, settings, words):
    gap = np.where(np.arange(40) == 7, np.nan, np.arange(40))
    shop.write_arrays(cube=noise(40, 3, 20), dark=noise(3, 20), gap=gap, still=np.ones(40))
    assert words in shop.refusal(code, "input.dataset=cube", *settings)
