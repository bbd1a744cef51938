"""Functions as stages, stages on spectra alone, and the words of errors."""

import re

import numpy as np
import pytest
import xarray as xr
from conftest import ROOT
from formulas import STEP, Pixel, assert_close, bursts, each, planck
from python_package import centerburst

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

Flag = centerburst.Flag
CUBE = bursts((3, 4), zpd=60)
USUAL = ["dc_removal", "apodization", "phase_correction", "fft"]
SPECTRA = each(lambda x: Pixel(x, 128).mertz(), CUBE)


def restore(*stages, samples=CUBE, **options):
    return centerburst.restore(samples, stages=list(stages), opd_step_cm=STEP, **options)


def test_the_flags_are_those_of_the_header():
    header = (ROOT / "include/centerburst/flags.hpp").read_text()
    bits = {name: int(bit) for name, bit in re.findall(r"uint32_t (\w+) = (\d+);", header)}
    assert {flag.name: flag.value for flag in Flag} == bits
    flags = np.array([0, 5], np.uint32)
    flags |= Flag.MASKED
    assert Flag(flags[1]) == Flag.masked | Flag.saturated | Flag.not_finite
    assert (flags & Flag.saturated).tolist() == (Flag.saturated & flags).tolist() == [0, 4]


def test_a_function_sees_the_axis_and_changes_the_values(backend):
    def tilt(view):
        assert (view.axis_name, view.axis_unit) == ("wavenumber", "cm-1")
        return view.values * view.axis

    def halve(view):
        assert (view.axis_name, view.zpd) == ("opd", None)
        np.testing.assert_allclose(view.axis, STEP * np.arange(120))
        view.values /= 2

    result = restore(halve, *USUAL, {"crop": {"min": 500}}, tilt, backend=backend, validate="all")
    assert_close(result.spectra, SPECTRA[..., 8:] / 2 * result.wavenumber)


def test_a_function_sets_flags_that_later_stages_heed(backend):
    def mask(view):
        rows, columns = np.indices(view.flags.shape) + np.reshape(view.origin, (2, 1, 1))
        view.flags[(rows == 1) & (columns == 2)] |= Flag.masked | Flag.user
        # It sees those of the earlier stages too.
        view.flags[(view.flags & Flag.masked) != 0] |= Flag.user << 1

    bad = np.zeros((3, 4), bool)
    bad[0, 0] = True
    for stages in ([mask, *USUAL], [*USUAL, mask]):
        result = restore(
            *stages, "replace_flagged", bad_pixels=bad, backend=backend, validate="all"
        )
        replaced = Flag.masked | Flag.replaced | Flag.user << 1
        assert {place: flags for place, flags in np.ndenumerate(result.flags) if flags} == {
            (0, 0): replaced,
            (1, 2): replaced | Flag.user,
        }
        assert_close(result.spectra[1, 2], (SPECTRA[:, 1:].sum(axis=(0, 1)) - SPECTRA[1, 2]) / 8)


def test_a_nan_from_the_last_function_is_flagged(backend):
    def spoil(view):
        view.values[view.zpd == 60, 3] = np.nan

    result = restore(*USUAL, spoil, backend=backend, validate="all")
    assert (result.zpd == 60).any()
    np.testing.assert_array_equal(result.flags, np.where(result.zpd == 60, Flag.undefined, 0))


def test_a_config_names_its_functions_which_may_keep_what_they_see():
    seen = []
    config = f"{{instrument: {{opd_step_cm: {STEP}}}, stages: [callback: {{name: look}}, fft]}}"
    centerburst.restore(CUBE, config, callbacks={"look": seen.append}, threads=1)
    centerburst.restore(0 * CUBE, config, callbacks={"look": lambda view: None})
    np.testing.assert_allclose(np.concatenate([view.values for view in seen]), CUBE, rtol=1e-7)


def test_a_functions_error_is_raised_as_it_is():
    def fail(view):
        raise ValueError("input.opd_axis config:1")

    with pytest.raises(ValueError, match=r"^input\.opd_axis config:1$"):
        restore(fail, samples=np.tile(CUBE, (500, 1, 1)), threads=3)
    with pytest.raises(ValueError, match="<lambda> got float32 of the shape"):
        restore(lambda view: view.values[..., 1:])
    with pytest.raises(ValueError, match="Make those NaN"):
        restore(lambda view: view.flags.fill(Flag.constant))


@pytest.mark.parametrize(
    "stage",
    [
        {"crop": {"min": 1000, "max": 3000}},
        {"resample": {"min": 3, "max": 8, "step": 0.1, "unit": "um"}},
        {"off_axis": {"optical_axis": [1, 1], "focal_length": 20}},
        {"axis_correction": {"apparent": [1000, 3000], "actual": [1010, 3005]}},
        "replace_flagged",
    ],
)
def test_a_stage_on_spectra_gives_what_it_does_after_fft(backend, stage):
    cube = CUBE.copy()
    cube[0, 1], cube[2, 2, 5] = 7, np.nan
    single_beam = restore(*USUAL, samples=cube, backend=backend)
    expected = restore(*USUAL, stage, samples=cube, backend=backend)
    found = centerburst.restore(
        single_beam.spectra,
        stages=[stage],
        wavenumber=single_beam.wavenumber,
        backend=backend,
        validate="all",
    )
    assert_close(found.spectra, expected.spectra, 1e-6)
    np.testing.assert_array_equal(found.flags, expected.flags)
    np.testing.assert_array_equal(found.axis, expected.axis)


def test_spectra_may_descend_lie_on_any_axis_and_have_gaps(backend):
    axis = 4000.37 - 1.93 * np.arange(200)
    sample = xr.DataArray(
        np.ones((200, 2, 3)) * axis[:, None, None],
        {"wavenumber": axis},
        ("wavenumber", "sweep", "x"),
    )
    sample[:, 1] *= 3
    sample[7, 0, 1] = np.nan
    flat = xr.DataArray(np.full(200, 20, np.int16), {"wavenumber": axis})
    result = centerburst.restore(
        sample, stages=[{"ratio": {"background": flat}}], backend=backend, validate="all"
    )
    expected = np.tile(-np.log10(axis[::-1] / 10), (3, 1))
    expected[1, -8] = np.nan
    assert_close(result.spectra, expected)
    np.testing.assert_array_equal(result.wavenumber, axis[::-1])
    assert result.flags.tolist() == [0, Flag.undefined, 0]
    with pytest.raises(ValueError, match="other wavenumbers"):
        centerburst.restore(
            sample, stages=[{"ratio": {"background": flat.assign_coords(wavenumber=axis + 1)}}]
        )


def test_off_axis_knows_where_bins_lie_between_multiples_of_their_step(backend):
    axis = 900.4 + np.arange(200)

    def line(wavenumber):
        return np.exp(-(((wavenumber - 990) / 6) ** 2))

    result = centerburst.restore(
        line(axis), stages=[{"off_axis": {"scale": 0.97}}], wavenumber=axis, backend=backend
    )
    assert_close(result.spectra, 0.97 * line(0.97 * axis), 1e-4)


@pytest.mark.parametrize("response", [3.0, 3 * np.exp(0.7j)])
def test_spectra_are_calibrated(backend, response):
    axis = np.linspace(700, 1300, 61)

    def view(kelvin):
        return response * (planck(axis, kelvin) - 0.05)

    views = {
        "hot": {"array": view(330), "kelvin": 330},
        "cold": {"array": view(270), "kelvin": 270},
    }
    stages = [{"calibration": {**views, "result": "brightness_temperature"}}]
    result = centerburst.restore(
        view(311), stages=stages, wavenumber=axis, backend=backend, validate="all"
    )
    np.testing.assert_allclose(result.spectra, 311, atol=1e-3)


def test_the_program_takes_spectra_too(shop):
    shop.write_cube(CUBE)
    whole = shop.spectra()
    shop.output.replace(shop.folder / "single_beam.h5")
    shop.config.write_text(
        "input: {path: single_beam.h5, dataset: spectra}\n"
        "instrument: {wavenumber: {dataset: wavenumber}}\n"
        "stages: [crop: {min: 1000}]\noutput: {path: spectra.h5}"
    )
    np.testing.assert_array_equal(shop.spectra(), whole[..., 32:])
    assert shop.restore()["warnings"] == []
    shop.run("--config", shop.config, "--report", "report.html")
    shop.run("check", "--config", shop.config)
    refusal = shop.run("characterize", "--config", shop.config, "--output", "maps.h5", code=2)
    assert "takes interferograms" in refusal.stderr


def on_spectra(*stages, **keys):
    return centerburst.restore(
        SPECTRA, stages=list(stages), **{"wavenumber": np.arange(65), **keys}
    )


@pytest.mark.parametrize(
    ("message", "mistake"),
    [
        ("the call does not give the OPD", lambda: centerburst.restore(CUBE)),
        ("opd_step_cm must be a number above 0", lambda: centerburst.restore(CUBE, opd_step_cm=-1)),
        (
            "unknown keyword 'laser_wavnumber'.*laser_wavenumber",
            lambda: restore("fft", laser_wavnumber=4),
        ),
        (r"opd_axis is 5, but the input \(3 x 4 x 120\)", lambda: restore("fft", opd_axis=5)),
        (r"stages\[1\]: unknown stage 'ftt'", lambda: restore("dc_removal", "ftt")),
        (
            r"stages\[1\]: fft must come before crop.*\(stages\[0\]\)",
            lambda: restore({"crop": {"min": 1}}, "fft"),
        ),
        (
            r"stages\[4\]: ratio.background, the background array \(5 x 7\), does not fit",
            lambda: restore(*USUAL, {"ratio": {"background": np.ones((5, 7))}}),
        ),
        (
            r"bad_pixels, the bad_pixels array \(5\), does not fit",
            lambda: restore("fft", bad_pixels=np.ones(5)),
        ),
        (
            r"stages\[0\]: dark.frame asks for 'a', and the call gave only \[\]",
            lambda: restore({"dark": {"frame": "a"}}),
        ),
        ("stages must be a list", lambda: centerburst.restore(CUBE, stages="fft")),
        (
            "line 2 of the config: unknown stage",
            lambda: centerburst.restore(CUBE, "stages:\n- ftt"),
        ),
        (
            r"stages\[0\]: crop needs fft. Add fft before it, or wavenumber if",
            lambda: restore({"crop": {"min": 1}}),
        ),
        (r"stages\[0\]: fft is for interferograms", lambda: on_spectra("fft")),
        ("opd_step_cm is for interferograms", lambda: on_spectra("replace_flagged", opd_step_cm=1)),
        (
            "wavenumber must rise or fall in even steps",
            lambda: on_spectra("replace_flagged", wavenumber=np.arange(65) ** 2),
        ),
        (
            "wavenumber is 9, and must be a list of 65",
            lambda: on_spectra("replace_flagged", wavenumber=np.arange(9)),
        ),
        (
            r"stages\[0\]: average_sweeps needs interferograms",
            lambda: on_spectra({"average_sweeps": {"reject_outliers": True}}, sweep_axis=0),
        ),
    ],
)
def test_errors_speak_of_the_call(message, mistake):
    with pytest.raises(ValueError, match="^" + message) as raised:
        mistake()
    assert not re.search(r"config:\d|array \d|input\.|instrument\.", str(raised.value))
