"""The stages on interferograms, against their formulas."""

import h5py
import numpy as np
import pytest
from formulas import STEP, Pixel, assert_close, bursts, each

USUAL = "dc_removal, apodization, phase_correction, fft"


def test_nonlinearity_keeps_weak_fringes_on_a_pedestal(lab):
    cube = np.round(bursts((3, 4), height=30, pedestal=40000)).astype("u2")
    lab.write_arrays(cube=cube)
    x = cube.astype(float)
    expected = each(lambda x: Pixel(x, 128).mertz(), 0.9 * x + 2e-6 * x**2 - 1e-11 * x**3)
    stages = f"nonlinearity: {{coefficients: [0.9, 2e-6, -1e-11]}}, {USUAL}"
    assert_close(lab.result(stages).spectra, expected)


@pytest.mark.parametrize("shape", [(4, 6), (2, 3), (4, 6, 1), (4, 1, 120), (120,)])
@pytest.mark.parametrize("frames", [False, True])
def test_dark_and_flat_maps_of_any_fitting_shape(lab, shape, frames):
    random = np.random.default_rng(2)
    cube, dark, gain = bursts((4, 6)), random.uniform(0, 900, shape), random.uniform(1, 2, shape)

    def stored(array):
        return np.moveaxis(array, -1, 0) if frames and array.ndim == 3 else array

    def spread(array):
        array = array[..., None] if array.ndim == 2 else array.reshape((1, 1, *shape)[-3:])
        return np.tile(array, np.floor_divide(cube.shape, array.shape))

    lab.write_arrays(
        cube=stored(cube), dark=stored(dark), gain=stored(gain), flat=stored(dark + gain)
    )
    settings = f"input.opd_axis={0 if frames else -1}", "run.tile_pixels=5"
    for option in ("gain: {dataset: gain}", "frame: {dataset: flat}"):
        result = lab.result(
            f"dark: {{frame: {{dataset: dark}}}}, flat_field: {{{option}}}", *settings
        )
        assert_close(result.spectra, (cube - spread(dark)) / spread(gain), 1e-6)


def test_a_pixel_without_gain_is_flagged(lab):
    lab.write_arrays(cube=bursts((4,)), gain=[1, 0, np.nan, 2])
    result = lab.result(f"flat_field: {{gain: {{dataset: gain}}}}, {USUAL}")
    assert list(result.flags) == [0, 1, 1, 0]
    assert list(np.isnan(result.spectra).all(axis=1)) == [False, True, True, False]


@pytest.mark.parametrize("dtype", ["i2", "f4", "f8", "i4"])
def test_a_saturation_level_holds_for_both_signs(lab, dtype):
    cube = bursts((5,), pedestal=0).astype(dtype)
    cube[:4, 50] = [2000, 1999, -2000, -1999]
    lab.write_arrays(cube=cube)
    for level in (2000, 1999.00001):
        flags = lab.result(USUAL, f"instrument.saturation_level={level}").flags
        assert list(flags & 255) == [4, 0, 4, 0, 0]


def test_despike_repairs_spikes_anywhere_but_in_the_centre_burst(lab):
    clean = np.round(bursts((8,), samples=400, zpd=100))
    cube = clean.copy()
    spikes = {0: [200], 1: [0, 399], 2: [1, 300, 350], 3: [60]}
    for pixel, places in spikes.items():
        cube[pixel, places] += [3000 * (-1) ** place for place in places]
    cube[4, 250] += 60
    lab.write_arrays(cube=cube.astype("u2"))
    result = lab.result("despike")
    assert list(result.flags) == [16] * 5 + [0] * 3
    np.testing.assert_array_equal(result.spectra[cube == clean], clean[cube == clean])
    assert np.abs(result.spectra - clean).max() < 20


def test_despike_continues_the_fringes_under_a_spike(lab):
    i = np.arange(500)
    clean = np.stack(
        [1000 + 90 * np.cos(f * i) + 40 * np.sin(0.7 * f * i) for f in (0.9, 1.3, 2.2)]
    )
    cube = clean.copy()
    cube[:, 222] += 2000
    lab.write_arrays(cube=cube)
    assert np.abs(lab.result("despike").spectra - clean).max() < 3


@pytest.mark.parametrize("zpd", ["index: 100", "search: [50, 150]"])
def test_despike_spares_a_burst_of_one_sample_where_the_zpd_is_said_to_be(lab, zpd):
    clean = np.random.default_rng(1).normal(0, 1, (2, 400))
    clean[:, 100] = 500
    cube = clean.copy()
    cube[1, 300] = 900
    lab.write_arrays(cube=cube)
    result = lab.result(f"despike, zpd: {{{zpd}}}")
    assert list(result.flags) == [0, 16]
    assert np.abs(result.spectra - clean).max() < 4


def test_despike_leaves_quiet_counts_alone(lab):
    cube = np.round(bursts((20,), samples=2000, height=50)).astype("u2")
    lab.write_arrays(cube=cube)
    assert not lab.result("despike").flags.any()


def test_brightness_correction_undoes_a_smooth_change_and_needs_a_dc_level(lab):
    i = np.arange(3000)
    steady = 1000 + 400 * np.exp(-(((i - 500) / 30) ** 2)) * np.cos(1.4 * (i - 500))
    changed = steady * (1 + 0.3 * np.sin(i / 170) + 1e-4 * i)
    lab.write_arrays(cube=[changed, -changed, steady - 1000 + np.sin(i / 300)])
    result = lab.result("brightness_correction")
    expected = steady * changed.mean() / 1000
    np.testing.assert_allclose(result.spectra[:2], [expected, -expected], rtol=2e-4)
    assert list(result.flags) == [0, 0, 1]


@pytest.mark.parametrize("frames", [False, True])
def test_binning_leaves_out_dead_pixels_and_keeps_the_edges(lab, frames):
    cube = bursts((5, 7))
    cube[0, 1], cube[2, 3, 9], cube[4, 6] = 7, np.nan, np.nan
    lab.write_arrays(cube=np.moveaxis(cube, -1, 0) if frames else cube, x=np.arange(7) * 10)
    with h5py.File(lab.cube, "a") as file:
        file["x"].make_scale()
        file["cube"].dims[2 if frames else 1].attach_scale(file["x"])
    settings = f"input.opd_axis={0 if frames else -1}", "run.tile_pixels=2"
    result = lab.result(f"binning: {{size: [2, 3]}}, {USUAL}", *settings)

    alive = np.isfinite(cube).all(axis=-1) & (np.ptp(cube, axis=-1) > 0)
    for y, x in list(np.ndindex(3, 3))[:-1]:
        block = np.s_[2 * y : 2 * y + 2, 3 * x : 3 * x + 3]
        assert_close(result.spectra[y, x], Pixel(cube[block][alive[block]].mean(0), 128).mertz())
    assert list(result.flags.flat) == [128, 0, 0, 0, 128, 0, 0, 0, 1]
    assert np.isnan(result.spectra[2, 2]).all()
    assert list(result.x) == [10, 40, 60]


def test_flagged_pixels_are_replaced_across_tiles(lab):
    cube = bursts((2, 5, 6))
    cube[0, 0, 0], cube[0, 2, 3, 5], cube[0, 2, 4, 7] = 3, np.nan, 9000
    cube[1, :2, :2] = 0
    lab.write_arrays(cube=cube)
    level = "instrument.saturation_level=8000"
    plain = lab.result(USUAL, level)
    expected, flags = plain.spectra.copy(), plain.flags.copy()
    for image, y, x in np.argwhere(plain.flags):
        around = np.s_[image, max(y - 1, 0) : y + 2, max(x - 1, 0) : x + 2]
        sound = plain.spectra[around][plain.flags[around] == 0]
        if len(sound):
            expected[image, y, x] = sound.mean(axis=0)
            flags[image, y, x] |= 64
    assert flags[1, 0, 0] == 2
    for tile in (1, 4, 1000):
        result = lab.result(f"{USUAL}, replace_flagged", level, f"run.tile_pixels={tile}")
        assert_close(result.spectra, expected, 1e-6)
        np.testing.assert_array_equal(result.flags, flags)
        np.testing.assert_array_equal(result.zpd, plain.zpd)
    only_dead = lab.result(f"{USUAL}, replace_flagged: {{flags: Constant}}", level)
    assert list(only_dead.flags[0][plain.flags[0] > 0] & 255) == [66, 1, 4]


def uneven_positions(samples):
    i = np.arange(samples)
    return (
        i + 3 * np.sin(2 * np.pi * i / 400) + np.random.default_rng(3).uniform(-0.2, 0.2, samples)
    )


@pytest.mark.parametrize("direction", [1, -1])
def test_the_spline_gives_back_any_quintic(lab, direction):
    positions = uneven_positions(200)[::direction]
    quintic = np.polynomial.Polynomial([1, -2, 3, 1, -4, 2], domain=[0, 200])
    lab.write_arrays(cube=[quintic(positions)], opd=[positions * 1.25])
    result = lab.result("resample_opd", "instrument={opd_positions: {dataset: opd, unit: um}}")
    even = np.linspace(positions.min(), positions.max(), 200)
    assert_close(result.spectra[0], quintic(even), 1e-6)
    np.testing.assert_allclose(result.opd, (even - even[0]) * STEP)


def test_unsorted_and_coincident_positions_take_damped_least_squares(lab):
    positions = np.random.default_rng(4).permutation(uneven_positions(120))
    positions[5] = positions[6]
    cube = bursts((3,))
    mean = cube.mean(axis=1, keepdims=True)
    lab.write_arrays(cube=cube, opd=positions)
    instrument = "instrument={opd_positions: {dataset: opd, unit: mm}}"
    sincs = np.sinc(
        (positions[:, None] - positions.min()) * 119 / np.ptp(positions) - np.arange(120)
    )
    for stage, damping in (("resample_opd", 0.1), ("resample_opd: {damping: 0.5}", 0.5)):
        normal = sincs.T @ sincs + damping * np.eye(120)
        expected = (1 + damping) * np.linalg.solve(normal, sincs.T @ (cube - mean).T).T
        spectra = lab.result(stage, instrument).spectra
        assert_close(spectra, expected + mean, 1e-6)
        assert_close(spectra - mean, expected)
        assert_close(
            lab.result(f"{stage}, dc_removal", instrument).spectra,
            expected - expected.mean(axis=1, keepdims=True),
            1e-6,
        )
    lab.write_arrays(cube=cube, opd=np.arange(120) % 5)
    settings = "input.dataset=cube", instrument, "stages.resample_opd.method=spline"
    assert "least_squares" in lab.refusal(2, *settings)


def test_a_long_scan_with_coincident_positions_is_sent_to_the_spline(lab):
    positions = uneven_positions(5000)
    positions[[70, 900]] = positions[69], positions[901] + 0.01
    lab.write_arrays(cube=[np.cos(0.5 * positions)], opd=positions)
    instrument = "instrument={opd_positions: {dataset: opd, unit: um}}"
    assert "Use method: spline" in lab.refusal(2, "input.dataset=cube", instrument)
    result = lab.result("resample_opd: {method: spline}", instrument)
    even = np.linspace(positions.min(), positions.max(), 5000)
    assert_close(result.spectra[0], np.cos(0.5 * even), 1e-4)
    assert "leaves out 2 of 5000" in lab.summary["warnings"][0]


def test_even_steps_in_any_order_keep_their_height(lab):
    order = np.random.default_rng(5).permutation(120)
    cube = bursts((3,))
    lab.write_arrays(cube=cube[:, order], opd=order * STEP)
    result = lab.result("resample_opd", "instrument={opd_positions: {dataset: opd, unit: cm}}")
    assert_close(result.spectra, cube, 1e-6)
    assert "method: spline" in lab.summary["warnings"][0]


@pytest.mark.parametrize(
    ("stage", "phrase"),
    [
        ("dc_removal, fft, off_axis: {scale: {dataset: map}}", "factor from 0.5 to 2"),
        ("brightness_correction, fft", "AC coupling"),
    ],
)
def test_a_result_without_any_value_names_the_likely_cause(shop, stage, phrase):
    fringes = np.sin(np.arange(1000)) + np.sin(np.arange(1000) / 100)
    shop.write_arrays(cube=[fringes, fringes], map=[99.8, 99.9])
    assert np.isnan(shop.result(stage).spectra).all()
    assert "every value of the result is NaN" in shop.summary["warnings"][0]
    assert phrase in shop.summary["warnings"][0]


@pytest.mark.parametrize("shape", [(200, 200, 64), (4, 8, 70_000), (4, 8, 140_000)])
def test_the_noise_is_checked_although_the_first_row_is_dead(shop, shape):
    shop.write_cube(np.full(shape, 1000, "u2"))
    gain = np.ones(shape[:2])
    gain[0] = 0
    np.save(shop.folder / "gain.npy", gain)
    stages = "stages=[flat_field: {gain: {path: gain.npy}}, dc_removal, apodization, fft]"
    # The cube is constant, so only the noise can differ from the reference.
    assert shop.restore(stages)["validation"]["largest_error"] > 1e-8


@pytest.mark.parametrize("samples", [60, 128, 512])
def test_resampling_keeps_weak_fringes_on_a_slope(shop, samples):
    positions = np.arange(samples) + 0.2 * np.sin(0.3 * np.arange(samples))
    t = positions - samples // 3
    fringes = 20 * np.exp(-t * t / 18) * np.cos(1.1 * t)
    noise = np.random.default_rng(0).uniform(-1, 1, (3, samples))
    shop.write_cube(np.round(40000 + 3000 * positions / samples + fringes + noise).astype("u2"))
    np.save(shop.folder / "positions.npy", 1.25e-4 * positions)
    summary = shop.restore(
        "instrument={opd_positions: {path: positions.npy, unit: cm}}",
        "stages=[resample_opd, dc_removal: {method: linear}, fft]",
    )
    assert summary["validation"]["largest_error"] < 2e-5
