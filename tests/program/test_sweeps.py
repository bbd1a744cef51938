"""co_add, reject_outliers and instrument.bad_pixels, on bursts with a closed form."""

import numpy as np
import pytest
from conftest import failed_checks

SAMPLES = 512
MERTZ = "dc_removal, apodization, phase_correction, fft, crop: {min: 700, max: 1700}"
RATIO = ", ratio: {background: {dataset: empty}}"
SWEEPS = "input.sweep_axis=0"
REJECTING = {
    "mean": MERTZ + RATIO + ", average_sweeps: {reject_outliers: true}",
    "co_add": "co_add: {reject_outliers: true}, " + MERTZ + RATIO,
}
SWEEP_REJECTED, MASKED, REPLACED = 512, 2048, 64


def sweeps(slips, pixels=12, line=0.3, phases=(0.4,), rms=0, seed=1):
    """A band of height 1000 at 1200 cm-1, less a line at 1100."""
    t = np.arange(SAMPLES) - 200.3 - np.reshape(slips, (-1, 1, 1))
    phase = np.resize(phases, len(t))[:, None, None]

    def band(centre, width):
        return np.exp(-2 * (np.pi * width * t) ** 2) * np.cos(2 * np.pi * centre * t + phase)

    fringes = 1000 * (band(0.15, 0.04) - line * 0.1 * band(0.1375, 0.004))
    values = 20000 + fringes * np.linspace(0.9, 1.1, pixels)[:, None]
    return np.random.default_rng(seed).normal(values, rms).astype("f4")


def test_co_add_undoes_slips_in_each_direction(lab):
    slips = [0, 0, 7, -0.35, 0, 0, 40.6, 3, 0, 0]
    settings = SWEEPS, "input.sweep_directions=2"
    lab.write_arrays(cube=sweeps([0, 0], phases=(0.4, -2)))
    expected = lab.result(MERTZ, *settings).spectra
    lab.write_arrays(cube=sweeps(slips, phases=(0.4, -2)))
    found = lab.result("co_add, " + MERTZ, *settings)
    np.testing.assert_allclose(found.spectra, expected, atol=1e-4 * expected.max())
    np.testing.assert_allclose(found.slips, slips, atol=1e-3)
    assert not failed_checks(lab.summary)


@pytest.mark.parametrize("pixels", [1, 12])
@pytest.mark.parametrize("count", [64, 256])
def test_weak_sweeps_need_co_add(lab, pixels, count):
    def area(stages):
        return lab.result(stages, SWEEPS).spectra.sum()

    lab.write_arrays(cube=sweeps([0], pixels))
    truth = area(MERTZ)
    areas = []
    for seed in range(12 // pixels):
        lab.write_arrays(cube=sweeps([0] * count, pixels, rms=1000 / 1.5, seed=seed))
        areas.append(area("co_add, " + MERTZ))
        assert not any(lab.summary["sweeps"]["slips"])
        assert any("too weak" in warning for warning in lab.summary["warnings"]) == (pixels == 1)
        assert not set(failed_checks(lab.summary)) & {"outliers", "directions"}
    assert np.mean(areas) == pytest.approx(truth, rel=0.05)
    assert abs(area(MERTZ) / truth - 1) > 0.2


@pytest.mark.parametrize(("slip", "flags"), [(3, 0), (0.4, 1024)])
def test_complex_samples_are_moved_by_whole_steps_or_flagged(lab, slip, flags):
    t = np.arange(256) - 128 - np.reshape([0, 0, slip, 0], (-1, 1, 1))
    lab.write_arrays(cube=np.exp(-((t / 6) ** 2) + 0.9j * t).astype("c8"))
    result = lab.result("co_add, phase_correction: {method: magnitude}, fft", SWEEPS)
    assert list(result.flags) == [flags]
    assert list(result.slips) == [0, 0, int(slip), 0]


def test_co_add_warns_of_alternating_sweeps(lab):
    lab.write_arrays(cube=sweeps([0] * 8, phases=(0.4, -2), rms=2))
    lab.result("co_add, " + MERTZ, SWEEPS)
    assert "directions" in failed_checks(lab.summary)
    assert any("sweep_directions" in warning for warning in lab.summary["warnings"])


def spoil(sweep, fault):
    if fault == "dead":
        sweep[...] = 20000
    elif fault == "dim":
        sweep[...] = 20000 + 0.7 * (sweep - 20000)
    elif fault == "nan":
        sweep[..., 77] = np.nan
    else:
        sweep[..., 300:400] += 60 * np.sin(0.9 * np.arange(100))


@pytest.mark.parametrize("fault", ["dead", "dim", "nan", "disturbed"])
@pytest.mark.parametrize("how", REJECTING)
def test_a_bad_sweep_is_left_out_and_named(lab, fault, how):
    cube, empty = sweeps([0] * 8, rms=0.5), sweeps([0], line=0)
    lab.write_arrays(cube=np.delete(cube, 5, 0), empty=empty)
    sound = lab.result(REJECTING[how], SWEEPS)
    assert not sound.flags.any()
    spoil(cube[5], fault)
    lab.write_arrays(cube=cube, empty=empty)
    found = lab.result(REJECTING[how], SWEEPS)
    np.testing.assert_allclose(found.spectra, sound.spectra, atol=1e-6)
    assert (found.flags == SWEEP_REJECTED).all()
    assert lab.summary["sweeps"]["rejected"] == [5]

    kept = lab.result(REJECTING[how].replace("true", "false"), SWEEPS)
    assert not (kept.flags & SWEEP_REJECTED).any()
    assert lab.summary["warnings"]


@pytest.mark.parametrize("how", REJECTING)
def test_a_bad_sweep_of_the_background_is_left_out(lab, how):
    empty = sweeps([0] * 8, line=0, rms=0.1)
    lab.write_arrays(cube=sweeps([0] * 8), empty=empty)
    sound = lab.result(REJECTING[how], SWEEPS).spectra
    spoil(empty[2], "dim")
    lab.write_arrays(cube=sweeps([0] * 8), empty=empty)
    np.testing.assert_allclose(lab.result(REJECTING[how], SWEEPS).spectra, sound, atol=1e-3)
    assert any("ratio.background: sweep 2" in warning for warning in lab.summary["warnings"])
    assert not failed_checks(lab.summary)


@pytest.mark.parametrize("how", REJECTING)
def test_a_nan_in_one_pixel_costs_only_that_pixel_a_sweep(lab, how):
    cube = sweeps([0] * 8, rms=0.5)
    cube[5, 3, 77] = np.nan
    lab.write_arrays(cube=cube, empty=sweeps([0], line=0))
    found = lab.result(REJECTING[how], SWEEPS)
    assert np.isfinite(found.spectra).all()
    assert list(np.flatnonzero(found.flags)) == [3]


@pytest.mark.parametrize("rms", [0, 1, 300])
@pytest.mark.parametrize("how", REJECTING)
def test_no_sound_sweep_is_left_out(shop, how, rms):
    for seed, count in enumerate([2, 3, 8, 40]):
        shop.write_arrays(cube=sweeps([0] * count, rms=rms, seed=seed), empty=sweeps([0], line=0))
        assert not (shop.result(REJECTING[how], SWEEPS).flags & SWEEP_REJECTED).any()
        assert "outliers" not in failed_checks(shop.summary)


@pytest.mark.parametrize("result", ["transmittance", "absorbance"])
def test_the_uncertainty_counts_the_backgrounds_noise(lab, result):
    stages = (
        MERTZ.replace("700, max: 1700", "1000, max: 1400")
        + f", ratio: {{background: {{dataset: empty}}, result: {result}}}"
        + ", average_sweeps: {write_noise: true, write_uncertainty: true}"
    )
    lab.write_arrays(cube=sweeps([0] * 8, 200), empty=sweeps([0], 200, line=0))
    truth = lab.result(stages, SWEEPS).spectra
    lab.write_arrays(cube=sweeps([0] * 8, 200, rms=2), empty=sweeps([0], 200, 0, rms=1, seed=2))
    found = lab.result(stages, SWEEPS)
    error = np.linalg.norm(found.spectra - truth)
    assert np.linalg.norm(found.uncertainty) == pytest.approx(error, rel=0.1)
    assert np.linalg.norm(found.noise) < 0.7 * error


@pytest.mark.parametrize("kind", [bool, "u1", "f4"])
def test_bad_pixels_are_flagged_and_replaced(lab, kind):
    cube = sweeps([0, 0], 1)[:, :, None].repeat(4, 1).repeat(6, 2)
    cube[:, 2, 3] *= 3
    mask = np.zeros((4, 6), kind)
    mask[2, 3] = 7
    lab.write_arrays(cube=cube, mask=mask)
    settings = SWEEPS, "instrument.bad_pixels={dataset: mask}"
    np.testing.assert_array_equal(lab.result(MERTZ, *settings).flags, MASKED * (mask != 0))
    mended = lab.result(MERTZ + ", replace_flagged", *settings)
    assert mended.flags[2, 3] == MASKED | REPLACED
    np.testing.assert_allclose(mended.spectra[2, 3], mended.spectra[0, 0], rtol=1e-5, atol=1e-4)
    binned = lab.result("binning: {size: 2}, " + MERTZ, *settings).spectra
    np.testing.assert_allclose(binned[1, 1], binned[0, 0], rtol=1e-5, atol=1e-4)
