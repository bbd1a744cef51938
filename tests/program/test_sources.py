"""Backgrounds and blackbodies: the formulas, and how their arrays meet the input's."""

import h5py
import numpy as np
import pytest
import xarray
from formulas import STEP, Pixel, assert_close, bursts, each, planck

USUAL = "dc_removal, apodization, phase_correction, fft"
RATIO = "ratio: {background: {dataset: background}}"
VIEWS = "hot: {dataset: hot, kelvin: 330}, cold: {dataset: cold, kelvin: 270}"


def single_beam(cube):
    return each(lambda x: Pixel(x, 128).mertz(), cube)


def repeated(array, pixels):
    return np.tile(array, (*np.floor_divide(pixels, array.shape[:-1]), 1))


@pytest.mark.parametrize("shape", [(8, 6), (4, 3), (1, 2), ()])
def test_a_background_repeats_over_the_cube(lab, shape):
    cube, background = bursts((8, 6)).astype("u2"), bursts(shape, seed=1, zpd=40, height=1500)
    lab.write_arrays(cube=cube, background=background)
    quotient = single_beam(cube) / repeated(
        single_beam(background.reshape(*(shape or (1, 1)), -1)), (8, 6)
    )
    stages = f"{USUAL}, crop: {{min: 500}}, {RATIO}"
    first = lab.result(stages, "run.tile_pixels=5")
    np.testing.assert_allclose(first.spectra, -np.log10(quotient[..., 8:]), atol=2e-6)
    assert not first.flags.any()
    np.testing.assert_array_equal(lab.result(stages, "run.tile_pixels=19").spectra, first.spectra)
    result = lab.result(
        f"{USUAL}, {RATIO}, crop: {{min: 500}}", "stages.ratio.result=transmittance"
    )
    assert_close(result.spectra, quotient[..., 8:])
    assert lab.summary["validation"]["other_pixels"] == np.prod(shape)


@pytest.mark.parametrize("length", [128 << n for n in range(7)])
def test_a_scaled_background_gives_its_factor_at_every_length_of_the_fused_kernel(lab, length):
    background = bursts((5, 7), samples=length // 2, pedestal=0).astype("f4")
    background[:, :, 30] += 4000
    factor = np.linspace(0.1, 0.9, 35, dtype="f4").reshape(5, 7, 1)
    cube = factor * background
    background[4, 6] = 1
    lab.write_arrays(cube=cube, background=background)
    for method, result, expected in (
        ("mertz", "absorbance", -np.log10(factor)),
        ("magnitude", "transmittance", factor.copy()),
    ):
        found = lab.result(
            f"{USUAL}: {{length: {length}}}, crop: {{min: 500}}, {RATIO}",
            f"stages.phase_correction.method={method}",
            f"stages.ratio.result={result}",
        )
        expected[4, 6] = np.nan
        assert_close(found.spectra, np.broadcast_to(expected, found.spectra.shape))
        assert list(found.flags.flat) == [0] * 34 + [32]


def test_a_background_passes_the_earlier_stages_with_the_cubes_maps(lab):
    cube, background = bursts((2, 6, 5)), bursts((1, 3, 1), seed=1)
    gain = np.random.default_rng(1).uniform(1, 2, (2, 5))
    with h5py.File(lab.folder / "other.h5", "w") as file:
        file.create_dataset("only", data=background[0], compression=1)
    lab.write_arrays(cube=cube, gain=gain)

    def chain(array):
        array = repeated(array, (2, 6, 5)) / repeated(gain[None, ..., None], (2, 6, 5))
        blocks = [
            [array[:, y : y + 2, x : x + 2].mean((1, 2)) for x in (0, 2, 4)] for y in (0, 2, 4)
        ]
        return single_beam(np.array(blocks)).mean(axis=2)

    front = "flat_field: {gain: {dataset: gain}}, binning: {size: 2}"
    stages = f"{front}, {USUAL}, ratio: {{background: other.h5, result: transmittance}}"
    result = lab.result(stages, "input.sweep_axis=0", "run.tile_pixels=2")
    assert_close(result.spectra, chain(cube) / chain(background))


def test_the_noise_of_a_ratio_is_that_of_each_sweeps_ratio(lab):
    cube, background = bursts((6, 3)), bursts((2, 3), seed=1)
    lab.write_arrays(cube=cube, background=background)
    stages = f"{USUAL}, average_sweeps: {{write_noise: true}}, crop: {{min: 500}}, {RATIO}"
    result = lab.result(stages, "input.sweep_axis=0")
    sweeps = (single_beam(cube) / single_beam(background).mean(axis=0))[..., 8:]
    np.testing.assert_allclose(result.spectra, -np.log10(sweeps.mean(axis=0)), atol=2e-6)
    assert_close(result.noise, np.log10(sweeps).std(axis=0, ddof=1) / np.sqrt(6))
    pytest.importorskip("h5netcdf")
    with xarray.open_dataset(lab.output, engine="h5netcdf") as opened:
        assert opened.noise.dims == opened.spectra.dims == ("axis_1", "wavenumber")
        assert opened.zpd.dims == ("sweep", "axis_1")
        assert opened.spectra.long_name == "absorbance"


def test_undefined_bins_are_nan_and_flagged_only_if_they_are_kept(lab):
    t = np.arange(300) - 150
    band = 1000 * np.exp(-(t**2) / 50) * np.cos(1.5 * t)
    noisy = band + np.random.default_rng(1).normal(0, 0.01, (5, 300))
    cube, background = noisy / 2, noisy[::-1].copy()
    cube[1], background[2], cube[3, 0], background[4, 0] = 9, 9, np.nan, np.nan
    lab.write_arrays(cube=cube, background=background)
    chain = f"dc_removal, apodization, phase_correction: {{half_width: 30}}, fft, {RATIO}"
    whole = lab.result(chain)
    assert list(whole.flags) == [32, 34, 32, 1, 32]
    assert not np.isinf(whole.spectra).any()
    kept = lab.result(f"{chain}, crop: {{min: 1700, max: 2100}}")
    assert list(kept.flags) == [0, 34, 32, 1, 32]
    np.testing.assert_allclose(kept.spectra[0], np.log10(2), atol=1e-3)
    assert np.isnan(kept.spectra[1:]).all()
    assert lab.summary["warnings"] == [
        "ratio.background has flagged pixels: 1 not_finite, 1 constant."
    ]


@pytest.mark.parametrize(
    "stages",
    [
        f"{USUAL}, crop: {{min: 500}}, {RATIO}",
        f"{USUAL}, crop: {{min: 500}}, {RATIO}, average_sweeps",
        f"dc_removal, fft, crop: {{min: 500}}, calibration: {{{VIEWS}}}",
        "dc_removal, phase_correction: {method: stored, reference: {dataset: background}}, fft",
    ],
)
def test_pixels_inherit_the_flags_of_their_sources_and_can_be_replaced(lab, stages):
    cube, source = bursts((2, 4, 6)), bursts((2, 2, 6), seed=1, height=2000)
    source[1, 0, 1], source[0, 1, 4] = 7, 3 * source[0, 1, 4] - 10000
    cube[:, 1, 1] = 7
    lab.write_arrays(cube=cube, background=source, hot=source, cold=bursts((1, 1, 1), height=99))
    settings = "input.sweep_axis=0", "instrument.saturation_level=9000", "run.tile_pixels=5"
    plain = lab.result(stages, *settings)
    flags = np.zeros((4, 6), int)
    flags[::2, 1], flags[1::2, 4], flags[1, 1] = 32, 4, 34 if RATIO in stages else 2
    # These views have phases of their own.
    np.testing.assert_array_equal(plain.flags & 1023, flags)

    result = lab.result(f"{stages}, replace_flagged", *settings)
    np.testing.assert_array_equal(result.flags & 1023, np.where(flags, flags & ~32 | 64, 0))
    for y, x in np.argwhere(flags):
        around = np.s_[max(y - 1, 0) : y + 2, x - 1 : x + 2]
        assert_close(result.spectra[y, x], plain.spectra[around][flags[around] == 0].mean(axis=0))


def test_a_block_that_lost_a_pixel_in_the_background_alone_is_flagged(lab):
    background = bursts((2, 4), seed=1)
    background[1, 3] = 0
    lab.write_arrays(cube=bursts((2, 4)), background=background)
    result = lab.result(f"binning: {{size: 2}}, {USUAL}, crop: {{min: 500}}, {RATIO}")
    assert list(result.flags.flat) == [0, 128]


def test_a_source_with_only_the_sweeps_serves_all_pixels_unless_it_could_be_pixels(shop):
    cube, background = bursts((4, 3)), bursts((2,), seed=1)
    shop.write_arrays(cube=cube, background=background, square=bursts((4, 4)))
    stages = f"{USUAL}, {RATIO}, average_sweeps"
    result = shop.result(stages, "input.sweep_axis=0", "stages.ratio.result=transmittance")
    quotient = single_beam(cube) / repeated(single_beam(background)[:, None], (4, 3))
    assert_close(result.spectra[:, 8:], quotient.mean(axis=0)[:, 8:])
    message = shop.refusal(3, "input.dataset=square", "input.sweep_axis=0", f"stages=[{stages}]")
    assert "could be read as 1 x 2 x 120 or as 2 x 1 x 120" in message


@pytest.mark.parametrize("crop", ["crop: {min: 600, max: 2000}", "crop: {max: 4000}"])
def test_calibration(lab, crop):
    cube = bursts((4, 2, 3), height=1500).astype("f4")
    hot, cold = bursts((2, 1, 3), seed=1, height=4000), bursts((1, 2, 1), seed=2, height=300)
    cube[:, 1, 2] = 8
    lab.write_arrays(cube=cube, hot=hot, cold=cold)
    # Each pixel of each sweep has a ZPD of its own, which no slip describes.
    stages = f"dc_removal, apodization, fft, {crop}, calibration: {{{VIEWS}, align: none}}"
    result = lab.result(stages, "input.sweep_axis=0", "run.tile_pixels=4")
    kept = result.wavenumber > 0
    sigma = result.wavenumber[kept]

    def radiance(*views):
        zpd = Pixel(views[1], 128).zpd
        scene, hot, cold = (Pixel(x, 128, zpd, sigma * 128 * STEP).ramped() for x in views)
        return ((scene - cold) / (hot - cold)).real * (
            planck(sigma, 330) - planck(sigma, 270)
        ) + planck(sigma, 270)

    sweeps = each(radiance, cube, hot, cold)
    sweeps[:, 1, 2] = 0
    assert_close(result.spectra[..., kept], sweeps.mean(axis=0))
    assert list(result.flags.flat) == [1024] * 5 + [2]

    kelvin = lab.result(stages, "stages.calibration.result=brightness_temperature").spectra[
        ..., kept
    ]
    assert_close(planck(sigma, kelvin), np.where(sweeps > 0, sweeps, np.nan))


def test_the_stored_config_names_every_source_and_runs_as_it_is(shop):
    shop.write_arrays(
        cube=bursts((2, 3)), hot=bursts((2, 3), height=4000), cold=bursts((1, 1), height=9)
    )
    head = "nonlinearity: {coefficients: [1, 1e-5]}, dc_removal, fft"
    stages = f"{head}, calibration: {{{VIEWS}}}, replace_flagged"
    first = shop.result(stages).spectra
    with h5py.File(shop.output) as file:
        config = file.attrs["config"]
    assert f'zpd: {{from: {{path: "{shop.cube}", dataset: "hot"}}}}' in config
    shop.config.write_text(config)
    np.testing.assert_array_equal(shop.spectra(), first)
    with h5py.File(shop.output) as file:
        assert file.attrs["config"] == config


@pytest.mark.parametrize(
    ("shape", "phrase"),
    [
        ((4, 5, 120), "does not fit 4 x 6 x 120"),
        ((8, 6, 120), "divides"),
        ((4, 6, 60), "length 120"),
        ((6, 120), "(6 x 120)"),
        ((4, 6), "does not fit"),
    ],
)
def test_a_view_that_does_not_fit_is_refused_before_any_work(shop, shape, phrase):
    shop.write_arrays(
        cube=bursts((4, 6)), background=np.ones(shape), hot=bursts((4, 6)), cold=np.ones(shape)
    )
    for stages, key in (
        (f"{USUAL}, {RATIO}", "ratio.background"),
        (f"fft, calibration: {{{VIEWS}}}", "calibration.cold"),
    ):
        message = shop.refusal(
            3, "input.dataset=cube", f"stages=[{stages}]", "output.path=new/a.h5"
        )
        assert key in message
        assert phrase in message
        assert not (shop.folder / "new").exists()


@pytest.mark.parametrize(
    ("code", "phrase", "stages", "setting"),
    [
        (3, "Set ratio.background.dataset", f"{USUAL}, ratio: {{background: {{}}}}", None),
        (3, "nowhere.h5", f"{USUAL}, ratio: {{background: nowhere.h5}}", None),
        (3, "is complex", f"{USUAL}, ratio: {{background: {{dataset: complex}}}}", None),
        (3, "could be read as", "dark: {frame: {dataset: list}}", None),
        (3, "must be finite", "fft", "instrument={opd_positions: {dataset: list, unit: cm}}"),
        (3, "a list of 120", "fft", "instrument={opd_positions: {dataset: cube, unit: cm}}"),
        (2, "unit is missing", "fft", "instrument={opd_positions: {dataset: list}}"),
        (2, "Keep one", "fft", "instrument.opd_positions={dataset: list, unit: cm}"),
        (2, "background is missing", f"{USUAL}, ratio", None),
        (
            2,
            "kelvin is missing",
            "fft, calibration: {hot: cube.h5, cold: cube.h5}",
            "stages.calibration={hot: {dataset: cube}, cold: {dataset: cube}}",
        ),
        (2, "input is complex", "despike", "input.dataset=complex"),
        (2, "band_centre", "fft", "instrument.band_centre=100"),
        (2, "would cancel", "fft", "input.sweep_axis=0"),
        (2, "OPD's axis", USUAL, "input.sweep_axis=1"),
        (4, "would replace", f"{USUAL}, ratio: {{background: other.h5}}", "output.path=other.h5"),
    ],
)
def test_refusals(shop, code, phrase, stages, setting):
    shop.write_arrays(cube=bursts((120,)), complex=bursts((120,)) + 0j, list=np.zeros(120))
    with h5py.File(shop.folder / "other.h5", "w") as file:
        file["only"] = bursts((1,))
    settings = ["input.dataset=cube", f"stages=[{stages}]", *([setting] if setting else [])]
    assert phrase in shop.refusal(code, *settings, flags=["--force"])


def test_bench_takes_a_config_with_sources_and_sweeps(shop):
    shop.write_arrays(cube=bursts((2, 9, 9)), background=bursts((1, 3, 3), seed=1))
    settings = (
        "input.dataset=cube",
        "input.sweep_axis=0",
        "run.tile_pixels=7",
        f"stages=[{USUAL}, {RATIO}, replace_flagged]",
    )
    result = shop.run(
        "bench", "--config=cube.yaml", "--passes=1,2", *(f"--set={s}" for s in settings)
    )
    assert "81 of the cube's 81 pixels" in result.stdout
