"""The wavenumber axis of a birefringent interferometer, against published dispersion formulas."""

import numpy as np
import pytest
from formulas import STEP, Pixel, assert_close, bursts, each
from thermal_model import BAND, Spectrometer, kelvin_of

# n^2 = a + b / (um^2 - c) - d um^2, for the ordinary and the extraordinary ray.
SELLMEIER = {
    "calcite": ((2.69705, 0.0192064, 0.0182, 0.0151624), (2.18438, 0.0087309, 0.01018, 0.0024411)),
    "YVO4": ((3.77834, 0.069736, 0.04724, 0.0108133), (4.59905, 0.110534, 0.04813, 0.0122676)),
}
FRONT = "dc_removal, apodization"
LINES = "axis_correction: {apparent: [1020, 2010, 2970], actual: [1000, 2000, 3000]}"


def birefringence(crystal, wavenumber):
    square = (1e4 / wavenumber) ** 2
    o, e = (np.sqrt(a + b / (square - c) - d * square) for a, b, c, d in SELLMEIER[crystal])
    return e - o


@pytest.mark.parametrize("crystal", SELLMEIER)
def test_five_known_lines_place_the_others_and_keep_their_areas(lab, crystal):
    known = 1e7 / np.array([633, 450, 850, 532, 700])
    others = 1e7 / np.array([430, 470, 500, 580, 665, 780, 900])

    def apparent(actual):
        return actual * birefringence(crystal, actual) / birefringence(crystal, 1e7 / 633)

    opd = (np.arange(2048) - 1024) * 1.5e-5
    lab.write_arrays(cube=np.cos(2 * np.pi * np.outer(apparent(others), opd)))
    stages = (
        "dc_removal, zpd: {index: 1024}, apodization, fft: {zero_fill: 4}, "
        f"axis_correction: {{apparent: {apparent(known).tolist()}, actual: {known.tolist()}}}"
    )
    result = lab.result(stages, "instrument.opd_step_cm=1.5e-5")
    assert np.abs(apparent(others) / others - 1).max() > 0.04
    for line, spectrum in zip(others, result.spectra.real, strict=True):
        near = np.abs(result.wavenumber - line) < 200
        assert np.average(result.wavenumber[near], weights=spectrum[near]) == pytest.approx(
            line, rel=1e-3
        )
        assert spectrum[near].sum() * result.wavenumber[1] == pytest.approx(1, abs=2e-3)


@pytest.mark.parametrize(
    "stage",
    [
        "off_axis: {scale: 0.97}",
        "axis_correction: {apparent: 1940, actual: 2000}",
        "axis_correction: {apparent: [2910, 970], actual: [3000, 1000]}",
    ],
)
def test_one_factor_gives_the_transform_at_the_true_step(lab, stage):
    cube = bursts((3,))
    lab.write_arrays(cube=cube)
    bins = 0.97 * np.arange(64, 225)
    expected = each(lambda x: Pixel(x, 512, bins=bins, step=0.97 * STEP).transform(), cube)
    chain = f"{FRONT}, fft: {{length: 512}}, {stage}, crop: {{min: 1000, max: 3500}}"
    assert_close(lab.result(chain).spectra, expected, 5e-5)


def test_a_ratio_keeps_its_height(lab):
    cube = bursts((3,))
    lab.write_arrays(cube=cube, background=2 * cube)
    ratio = "ratio: {background: {dataset: background}, result: transmittance}"
    front = f"{FRONT}, phase_correction, fft: {{length: 512}}"
    for middle in (f"{ratio}, {LINES}", f"{LINES}, {ratio}"):
        spectra = lab.result(f"{front}, {middle}, crop: {{min: 1000, max: 3000}}").spectra
        np.testing.assert_allclose(spectra, 0.5, atol=1e-4)


def test_slips_are_undone_at_the_apparent_wavenumbers(lab):
    instrument = Spectrometer()
    views = {"hot": instrument.view(330, [0, 0]), "cold": instrument.view(280, [0, 0])}
    stages = (
        f"{FRONT}, fft: {{zero_fill: 2}}, "
        "axis_correction: {apparent: [820, 1010, 1180], actual: [800, 1000, 1200]}, "
        f"crop: {{min: {BAND[0]}, max: {BAND[1]}}}, calibration: "
        "{hot: {dataset: hot, kelvin: 330}, cold: {dataset: cold, kelvin: 280}}"
    )
    kelvins = []
    for slips in ([0, 0], [9, -14]):
        lab.write_arrays(cube=instrument.view(310, slips), **views)
        result = lab.result(stages, "input.sweep_axis=0")
        kelvins.append(kelvin_of(result.wavenumber, result.spectra))
    np.testing.assert_allclose(*kelvins, atol=0.05)


@pytest.mark.parametrize(
    ("stages", "phrase"),
    [
        (f"crop: {{min: 1000, max: 2000}}, {LINES}", "Move crop below it"),
        (
            f"crop: {{min: 800, max: 2300}}, {LINES}, resample: {{min: 1100, max: 2000, step: 9}}",
            "",
        ),
        (
            "axis_correction: {apparent: [1000, 2000, 2010.2], actual: [1000, 2000, 2010]}",
            "close together",
        ),
    ],
)
def test_a_doubtful_correction_draws_a_warning(shop, stages, phrase):
    shop.write_arrays(cube=bursts((1,)))
    shop.result(f"{FRONT}, fft: {{length: 512}}, {stages}")
    assert [phrase in warning for warning in shop.summary["warnings"]] == [True] * bool(phrase)


@pytest.mark.parametrize(
    ("stage", "phrase"),
    [
        ("axis_correction: {apparent: [1000, 2000], actual: [1000]}", "both for each line"),
        ("axis_correction: {apparent: [633], actual: [15798]}", "in cm-1"),
        ("axis_correction: {apparent: [0], actual: [0]}", "factor of 2"),
        ("axis_correction: {apparent: [990, 1010], actual: [1000, 1000]}", "twice"),
        ("axis_correction: {apparent: [1200, 1000], actual: [1000, 1200]}", "change places"),
        ("axis_correction: {apparent: [1500, 1510, 3000], actual: [1000, 2000, 2100]}", "fold"),
        ("axis_correction: {actual: [1000]}", "apparent is missing"),
        ("off_axis: {scale: 97}", "from 0.5 to 2"),
    ],
)
def test_impossible_lines_are_refused(shop, stage, phrase):
    shop.write_cube()
    assert phrase in shop.refusal(2, f"stages=[fft, {stage}]")
