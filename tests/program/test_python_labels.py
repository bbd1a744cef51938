"""DataArrays: their axes are matched by name, and their coordinates stay."""

import subprocess
import sys

import numpy as np
import pytest
import xarray as xr
from conftest import BUILD
from formulas import STEP, Pixel, assert_close, bursts, each
from python_package import centerburst
from thermal_model import Spectrometer, planck

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

COORDS = {"y": [10, 20, 30, 40], "x": ("x", [0.5, 1.5, 2.5, 3.5], {"units": "um"})}
SAMPLE = xr.DataArray(bursts((4, 4), zpd=60), COORDS, ("y", "x", "opd"))
EMPTY = xr.DataArray(bursts((4, 4), zpd=60, height=2000, seed=1), COORDS, ("y", "x", "opd"))
QUOTIENT = each(
    lambda a, b: Pixel(a, 128).mertz() / Pixel(b, 128).mertz(), SAMPLE.values, EMPTY.values
)


def stages_with(background):
    ratio = {"background": background, "result": "transmittance"}
    return [
        "dc_removal",
        "apodization",
        "phase_correction",
        "fft",
        {"crop": {"min": 1}},
        {"ratio": ratio},
    ]


def with_step(array, step_cm):
    return array.assign_coords(opd=("opd", step_cm * np.arange(120), {"units": "cm"}))


def transmittance(sample=SAMPLE, background=EMPTY, **options):
    result = centerburst.restore(
        sample, stages=stages_with(background), opd_step_cm=STEP, **options
    )
    return result.to_xarray().spectra


@pytest.mark.parametrize("of_sample", [("y", "x", "opd"), ("opd", "x", "y"), ("x", "opd", "y")])
@pytest.mark.parametrize("of_source", [("y", "x", "opd"), ("x", "y", "opd"), ("opd", "y", "x")])
def test_each_pixel_is_divided_by_its_own_background(of_sample, of_source):
    found = transmittance(SAMPLE.transpose(*of_sample), EMPTY.transpose(*of_source))
    assert found.dims == (*(name for name in of_sample if name != "opd"), "wavenumber")
    assert_close(found.transpose("y", "x", ...).values, QUOTIENT[..., 1:])


def test_the_same_goes_for_the_sources_of_a_config():
    config = """
    instrument: {opd_step_cm: 1.25e-4}
    stages: [dc_removal, apodization, phase_correction, fft,
             ratio: {background: {dataset: empty}, result: transmittance}]
    """
    sources = {"empty": EMPTY.transpose("x", "opd", "y"), "unused": EMPTY.rename(opd="t")}
    result = centerburst.restore(SAMPLE.transpose("opd", "y", "x"), config, sources=sources)
    assert_close(result.spectra[..., 1:], QUOTIENT[..., 1:])


def test_labels_choose_the_pixels_of_a_source():
    assert_close(transmittance(background=EMPTY[::-1]).values, QUOTIENT[..., 1:])
    assert_close(transmittance(SAMPLE[2:, 1:3]).values, QUOTIENT[2:, 1:3, 1:])
    assert_close(transmittance(SAMPLE[2], EMPTY[2]).values, QUOTIENT[2, :, 1:])
    elsewhere = EMPTY.assign_coords(y=EMPTY.y + 1000)
    assert_close(transmittance(background=elsewhere).values, QUOTIENT[..., 1:])


def test_a_source_repeats_along_the_dimensions_that_it_lacks():
    for name, place in (("y", np.s_[:1]), ("x", np.s_[:, :1])):
        found = transmittance(background=EMPTY.isel({name: 0}))
        np.testing.assert_array_equal(found, transmittance(SAMPLE.values, EMPTY.values[place]))


def test_other_arrays_stay_positional_and_an_explicit_axis_wins():
    expected = transmittance().values
    np.testing.assert_array_equal(transmittance(background=EMPTY.values), expected)
    np.testing.assert_array_equal(
        transmittance(background=EMPTY.rename(y="row", x="column")), expected
    )
    np.testing.assert_array_equal(
        transmittance(SAMPLE.rename(opd="t"), EMPTY.rename(x="y", y="x")), expected
    )
    np.testing.assert_array_equal(
        transmittance(SAMPLE.rename(y="opd", opd="t"), EMPTY.values, opd_axis=2), expected
    )
    by_name = transmittance(SAMPLE.rename(opd="t").T, EMPTY.rename(opd="t"), opd_axis="t")
    assert_close(by_name.transpose("y", "x", ...).values, expected)
    sweeps = SAMPLE.rename(y="sweep")
    assert centerburst.restore(sweeps, opd_step_cm=STEP).spectra.shape == (4, 65)
    assert centerburst.restore(sweeps, opd_step_cm=STEP, sweep_axis=None).spectra.shape == (
        4,
        4,
        65,
    )


def test_dimensions_that_do_not_match_are_refused():
    with pytest.raises(
        ValueError, match=r"ratio.background has the dimensions \('x', 'row', 'opd'\)"
    ):
        transmittance(background=EMPTY.rename(y="row").transpose("x", "row", "opd"))
    with pytest.raises(ValueError, match="lacks some of the input's labels along x"):
        transmittance(background=EMPTY.assign_coords(x=EMPTY.x + 0.01)[:, ::-1])
    for sample, background in ((SAMPLE[:3], EMPTY[1:]), (SAMPLE, EMPTY[::2])):
        with pytest.raises(ValueError, match="lacks some of the input's labels along y"):
            transmittance(sample, background)
    with pytest.raises(ValueError, match="ratio.background has an OPD step of 0.00025 cm"):
        transmittance(with_step(SAMPLE, STEP), with_step(EMPTY, 2 * STEP))
    with pytest.raises(ValueError, match="opd_axis is 'time'"):
        transmittance(opd_axis="time")


def test_a_plan_puts_each_input_into_the_order_of_the_first():
    plan = centerburst.Plan(SAMPLE, stages=stages_with(EMPTY), opd_step_cm=STEP)
    for other in (SAMPLE.transpose("x", "y", "opd"), SAMPLE.T):
        xr.testing.assert_identical(plan(other).to_xarray().spectra, transmittance())
    with pytest.raises(ValueError, match="other labels along y"):
        plan(SAMPLE[::-1])
    with pytest.raises(ValueError, match="do not match"):
        plan(SAMPLE.transpose("x", "y", "opd").rename(opd="sample"))
    with pytest.raises(ValueError, match="OPD step of 0.00025 cm"):
        plan(with_step(SAMPLE, 2 * STEP))
    later = SAMPLE.assign_coords(y=SAMPLE.y + 40)
    np.testing.assert_array_equal(plan(later).to_xarray().y, later.y)
    square = xr.DataArray(bursts((120,)), dims=("x", "opd"))
    with pytest.raises(ValueError, match="Make the plan for a DataArray"):
        centerburst.Plan(square.values, opd_step_cm=STEP)(square.T)
    plan = centerburst.Plan(SAMPLE.values, stages=stages_with(EMPTY), opd_step_cm=STEP)
    with pytest.raises(ValueError, match="goes by position"):
        plan(SAMPLE.transpose("x", "y", "opd"))


def test_a_plan_takes_any_labels_along_which_no_source_varies():
    plan = centerburst.Plan(SAMPLE, stages=stages_with(EMPTY[:1]), opd_step_cm=STEP)
    np.testing.assert_array_equal(plan(SAMPLE[::-1]).spectra, plan(SAMPLE).spectra[::-1])


def test_a_plan_warns_of_a_flipped_input_if_a_source_goes_by_position():
    for background in (EMPTY.values, EMPTY.rename(y="row")):
        plan = centerburst.Plan(SAMPLE, stages=stages_with(background), opd_step_cm=STEP)
        with pytest.warns(UserWarning, match="runs the other way along y"):
            plan(SAMPLE[::-1])


def test_labels_meet_however_they_are_spelt():
    stacked = transmittance(SAMPLE.stack(p=("y", "x")), EMPTY.stack(p=("x", "y")))
    assert_close(stacked.values, QUOTIENT[..., 1:].reshape(16, -1))
    y = 0.1 * np.arange(4)
    cropped = transmittance(SAMPLE.assign_coords(y=y)[1:], EMPTY.assign_coords(y=y.astype("f4")))
    assert_close(cropped.values, QUOTIENT[1:, :, 1:])
    for renamed in (EMPTY.rename(opd="sample"), EMPTY.rename(x="column")):
        assert_close(transmittance(SAMPLE[::-1], renamed).values, QUOTIENT[::-1, :, 1:])
    pairs = {"y": [0, 0, 1, 1]}
    with pytest.raises(ValueError, match="or repeats them"):
        transmittance(SAMPLE.assign_coords(pairs)[::-1], EMPTY.assign_coords(pairs))


@pytest.mark.parametrize("background", [EMPTY.transpose("x", "y", "opd"), EMPTY[::-1]])
def test_a_live_matches_its_sources_and_frames_with_the_first_frame(background):
    seen = []
    options = {"frames": 120, "stages": stages_with(background), "opd_step_cm": STEP}
    with centerburst.Live(SAMPLE[..., 0], handler=seen.append, **options) as live:
        live.push(SAMPLE.T)
        with pytest.raises(ValueError, match="other labels along y"):
            live.push(SAMPLE[::-1])
    assert_close(seen[0].spectra, QUOTIENT[..., 1:])


def test_a_live_puts_the_sweeps_first_and_ignores_made_up_names():
    seen = []
    options = {"handler": seen.append, "frames": 120, "opd_step_cm": STEP}
    with centerburst.Live(SAMPLE[..., 0], sweeps=2, stages=stages_with(EMPTY), **options) as live:
        live.push(xr.concat([SAMPLE, SAMPLE], "sweep").T)
    frames, background = (xr.DataArray(np.moveaxis(each.values, 2, 0)) for each in (SAMPLE, EMPTY))
    like = xr.DataArray(frames.values[0])
    with centerburst.Live(like, stages=stages_with(background), **options) as live:
        live.push(frames)
    assert len(seen) == 2
    for delivery in seen:
        assert_close(delivery.spectra, QUOTIENT[..., 1:])
    with pytest.raises(ValueError, match="OPD step of 0.00025 cm"):
        centerburst.Live(SAMPLE[..., 0], stages=stages_with(with_step(EMPTY, 2 * STEP)), **options)


def test_close_labels_stay_apart_and_those_of_another_kind_go_by_position():
    close = {"y": [0, 0.001, 5, 10]}
    found = transmittance(SAMPLE.assign_coords(close)[::2], EMPTY.assign_coords(close))
    assert_close(found.values, QUOTIENT[::2, :, 1:])
    for own, other in (
        ([0, 1, np.nan, 3], [10, 11, np.nan, 13]),
        (np.arange(4).astype("M8[s]").astype("M8[ns]"), [0.5, 1.5, 2.5, 3.5]),
    ):
        found = transmittance(SAMPLE.assign_coords(y=own), EMPTY.assign_coords(y=other))
        assert_close(found.values, QUOTIENT[..., 1:])
    numbered = xr.DataArray(EMPTY.values.reshape(16, -1), {"p": np.arange(16)}, ("p", "opd"))
    found = transmittance(SAMPLE.stack(p=("y", "x")), numbered)
    assert_close(found.values, QUOTIENT[..., 1:].reshape(16, -1))


def test_a_plan_refuses_an_input_that_its_sources_or_its_axis_do_not_suit():
    plan = centerburst.Plan(with_step(SAMPLE[:2], STEP), stages=stages_with(EMPTY))
    with pytest.raises(ValueError, match="other labels along y than the plan's first"):
        plan(SAMPLE[2:])
    with pytest.raises(ValueError, match="OPD step of 0.00025 cm"):
        plan(with_step(SAMPLE[:2], 2 * STEP))
    spectra = transmittance()
    with pytest.raises(ValueError, match="other wavenumbers"):
        centerburst.Plan(spectra, stages=["replace_flagged"])(
            spectra.assign_coords(wavenumber=spectra.wavenumber + 3)
        )


@pytest.mark.parametrize(
    "change", [lambda a: a, lambda a: a[::-1], lambda a: a.transpose("x", "y", "opd")]
)
def test_files_are_matched_as_their_arrays_are(tmp_path, change):
    SAMPLE.to_netcdf(tmp_path / "sample.nc", engine="h5netcdf")
    change(EMPTY).to_netcdf(tmp_path / "empty.nc", engine="h5netcdf")
    for sample in (SAMPLE, tmp_path / "sample.nc"):
        for background in (change(EMPTY), tmp_path / "empty.nc"):
            assert_close(transmittance(sample, background).values, QUOTIENT[..., 1:])
    result = centerburst.restore(
        centerburst.open(tmp_path / "sample.nc").to_xarray(),
        stages=stages_with(tmp_path / "empty.nc"),
        opd_step_cm=STEP,
    )
    for name in ("sample.nc", "empty.nc"):
        with pytest.raises(OSError, match="would replace"):
            result.save(tmp_path / name, force=True)


def test_names_that_disagree_are_warned_of_where_the_axes_go_by_position():
    with pytest.warns(UserWarning, match="paired by position"):
        transmittance(SAMPLE.rename(opd="t"), EMPTY.rename(opd="t").transpose("x", "y", "t"))
    with pytest.warns(UserWarning, match="paired by position"):
        transmittance(SAMPLE.rename(opd="t"), EMPTY.rename(opd="t")[::-1])


def test_the_units_of_wavenumbers_and_of_positions_count():
    wavelengths = xr.DataArray(1e4 / np.arange(500.0, 620), attrs={"units": "um"})
    result = centerburst.restore(SAMPLE.values, stages=["replace_flagged"], wavenumber=wavelengths)
    np.testing.assert_allclose(result.wavenumber, np.arange(500, 620))
    positions = xr.DataArray(10 * STEP * np.arange(120), dims="opd", attrs={"units": "mm"})
    result = centerburst.restore(SAMPLE, opd_positions=positions)
    np.testing.assert_allclose(result.wavenumber, np.arange(65) / (128 * STEP))


def test_coordinates_and_attributes_stay(tmp_path):
    times = np.datetime64("2026-03-01T12:00", "ns") + np.arange(4) * np.timedelta64(90, "s")
    sample = SAMPLE.rename(y="time").assign_coords(
        time=times, height=(("time", "x"), np.eye(4)), site="roof", position=("opd", np.arange(120))
    )
    sample.attrs = {"operator": "a script", "gain": 4, "lens": [1.5, 2], "mask": None}
    result = centerburst.restore(sample, opd_step_cm=STEP)
    dataset = result.to_xarray()
    for name in ("time", "x", "height", "site"):
        xr.testing.assert_identical(dataset[name], sample[name])
    assert dataset.attrs["operator"] == "a script"
    result.save(tmp_path / "spectra.h5")
    with xr.open_dataset(tmp_path / "spectra.h5", engine="h5netcdf") as saved:
        np.testing.assert_array_equal(saved.time, times)
        assert (saved.x.units, saved.gain, list(saved.lens)) == ("um", 4, [1.5, 2])

    binned = centerburst.restore(
        sample, opd_step_cm=STEP, stages=[{"binning": {"size": 2}}, "fft"]
    ).to_xarray()
    np.testing.assert_array_equal(binned.x, [1, 3])
    assert abs(binned.time[0] - times[0] - np.timedelta64(45, "s")) < np.timedelta64(1, "us")
    assert "height" not in binned.coords
    stacked = centerburst.restore(SAMPLE.stack(pixel=("y", "x")), opd_step_cm=STEP).to_xarray()
    assert stacked.spectra.unstack().sizes == {"wavenumber": 65, "y": 4, "x": 4}


def test_an_even_coordinate_with_a_unit_gives_the_step():
    positions = 10 * STEP * np.arange(120)
    found = centerburst.restore(SAMPLE.assign_coords(opd=("opd", positions, {"units": "mm"})))
    np.testing.assert_allclose(found.wavenumber, np.arange(65) / (128 * STEP))
    for opd in (positions, ("opd", positions**2, {"units": "mm"})):
        with pytest.raises(ValueError, match="Add opd_step_cm"):
            centerburst.restore(SAMPLE.assign_coords(opd=opd))


def test_views_and_an_emissivity_are_matched_too():
    instrument = Spectrometer()

    def view(kelvin, sweeps, emissivity=1):
        def radiance(sigma, own):
            return emissivity * planck(sigma, own) + (1 - emissivity) * planck(sigma, 295)

        return xr.DataArray(
            instrument.view(kelvin, [0] * sweeps, 4, radiance=radiance), dims=("sweep", "x", "opd")
        )

    emissivity = xr.DataArray([0.9, 0.9], {"wavelength": ("wavelength", [5, 20], {"units": "um"})})
    hot = {
        "array": view(330, 4, 0.9).T,
        "kelvin": 330,
        "emissivity": emissivity,
        "surroundings_kelvin": 295,
    }
    calibration = {
        "hot": hot,
        "cold": {"array": view(270, 2), "kelvin": 270},
        "result": "brightness_temperature",
    }
    stages = [
        "dc_removal",
        "apodization",
        "fft",
        {"crop": {"min": 800, "max": 1200}},
        {"calibration": calibration},
    ]
    scene = view(311, 4).transpose("x", "sweep", "opd")
    result = centerburst.restore(scene, stages=stages, opd_step_cm=STEP, sweep_directions=2)
    np.testing.assert_allclose(result.spectra, 311, atol=0.02)


def test_xarray_and_dask_stay_optional():
    code = f"""
import sys
sys.path.insert(0, {str(BUILD / "python")!r})
sys.modules["xarray"] = sys.modules["dask"] = None
import centerburst
print(centerburst.restore([1, 5, 2, 1], opd_step_cm=1, stages=["fft"]).spectra.shape)
"""
    assert (
        subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
        == "(3,)\n"
    )
