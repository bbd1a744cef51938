"""Lazy results have the bits of the whole cube's, however it is cut."""

import pickle

import numpy as np
import pytest
import xarray as xr
from formulas import STEP, bursts
from python_package import centerburst
from test_defects import read_arrays
from thermal_model import Spectrometer

dask = pytest.importorskip("dask")
da = pytest.importorskip("dask.array")

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

USUAL = ["dc_removal", "apodization", "phase_correction", {"fft": {"zero_fill": 2}}]
PARTS = ("spectra", "flags", "zpd", "noise", "phase", "uncertainty", "slips")
CUBE = bursts((9, 12), zpd=60)
CUBE[3, 4] = CUBE[4, 5] = 0
CUBE[8, 0, 7] = np.nan


def never(*_, **__):
    raise AssertionError("something was computed")


def ramp(view):
    view.values += view.origin[0] + np.arange(len(view.values)).reshape(-1, 1, 1)


def assert_same_as_eager(samples, chunks, make_options, backend="cpu"):
    """`make_options` is given the function through which its arrays are to pass."""
    expected = centerburst.restore(
        samples, opd_step_cm=STEP, backend=backend, **make_options(np.asarray)
    )
    for wrap in (np.asarray, lambda array: da.from_array(array, 5)):
        options = {"opd_step_cm": STEP, "backend": backend, **make_options(wrap)}
        with dask.config.set(scheduler=never):
            result = centerburst.restore(da.from_array(samples, chunks), lazy=True, **options)
            repr(result), result.to_xarray()
        assert result.spectra.npartitions > 1
        found = dask.compute(*(getattr(result, name) for name in PARTS))
        for name, array in zip(PARTS, found, strict=True):
            np.testing.assert_array_equal(array, getattr(expected, name), name)
            assert array is None or getattr(result, name).shape == array.shape
    return expected


CASES = {
    "plain": lambda _: {},
    "no fft": lambda _: {"stages": ["dc_removal", ramp]},
    "sources of every pixel": lambda wrap: {
        "bad_pixels": wrap(np.eye(9, 12, dtype=bool)),
        "stages": [
            {"dark": {"frame": wrap(np.arange(108.0).reshape(9, 12))}},
            *USUAL,
            {"ratio": {"background": wrap(bursts((9, 12), zpd=60, seed=1, height=2000))}},
        ],
    },
    "a background that repeats": lambda wrap: {
        "stages": [*USUAL, {"ratio": {"background": wrap(bursts((3, 4), zpd=60, seed=1))}}]
    },
    "one background": lambda wrap: {
        "stages": [*USUAL, {"ratio": {"background": wrap(bursts((), zpd=60))}}]
    },
    "off axis": lambda _: {
        "stages": [*USUAL, {"off_axis": {"optical_axis": [2, 7], "focal_length": 30}}]
    },
    "neighbours": lambda _: {"stages": [*USUAL, "replace_flagged"]},
    "binned": lambda wrap: {
        "stages": [
            {"binning": {"size": 2}},
            ramp,
            *USUAL,
            {"off_axis": {"optical_axis": [2, 7], "focal_length": 30}},
            {"ratio": {"background": wrap(bursts((3, 4), zpd=60, seed=1))}},
            "replace_flagged",
        ]
    },
    "a map after binning": lambda wrap: {
        "stages": [
            {"binning": {"size": [2, 3]}},
            *USUAL,
            {"off_axis": {"scale": wrap(np.linspace(0.9, 1, 20).reshape(5, 4))}},
        ]
    },
}


@pytest.mark.parametrize("chunks", [(4, 5, -1), (1, 12, 50)])
@pytest.mark.parametrize("case", CASES)
def test_blocks_give_the_bits_of_the_whole(case, chunks):
    assert_same_as_eager(CUBE, chunks, CASES[case])


@pytest.mark.parametrize("co_adds", [False, True])
def test_all_blocks_share_the_verdicts_on_the_sweeps(backend, co_adds):
    instrument, random = Spectrometer(256, 128), np.random.default_rng(0)

    def view(kelvin, slips):
        clean = np.tile(instrument.view(kelvin, slips, 60).reshape(-1, 5, 12, 256), (2, 1, 1))
        return np.moveaxis(clean + random.normal(0, 1, clean.shape), -1, 1)

    scene = view(311, [0, 0, 3, 0, 0, -2.5, 0, 0])
    scene[4] = 20000 + (scene[4] - 20000) / 5
    hot, cold = view(340, [0, 0, 0, 2, 0, 0])[..., :5, :], view(260, [0, 0])

    def options(wrap):
        views = {
            "hot": {"array": wrap(hot), "kelvin": 340},
            "cold": {"array": wrap(cold), "kelvin": 260},
        }
        stages = [
            {"dark": {"frame": wrap(np.arange(120).reshape(10, 12))}},
            "dc_removal",
            *["co_add"] * co_adds,
            "apodization",
            "fft",
            {"crop": {"min": 800, "max": 1200}},
            {"calibration": views},
            {
                "average_sweeps": {
                    "reject_outliers": True,
                    "write_noise": True,
                    "write_uncertainty": not co_adds,
                }
            },
        ]
        return {"stages": stages, "sweep_axis": 0, "opd_axis": 1, "sweep_directions": 2}

    expected = assert_same_as_eager(scene, (2, -1, 4, 7), options, backend)
    np.testing.assert_allclose(expected.slips[[2, 5]], [3, -2.5], atol=0.1)
    assert (expected.flags & centerburst.Flag.sweep_rejected).all()


def test_the_phase_and_each_sweeps_zpd_are_cut_as_the_pixels_are():
    stages = ["dc_removal", {"phase_correction": {"write_phase": True}}, "fft"]
    assert_same_as_eager(
        bursts((5, 2, 6), zpd=60), (2, 1, 4, -1), lambda _: {"stages": stages, "sweep_axis": 1}
    )


def test_stages_that_follow_the_scene_are_refused():
    for options in (
        {"scan": {"columns_per_frame": 1}},
        {"stages": [{"steady": {"offsets": np.zeros((120, 2))}}, "fft"]},
    ):
        with pytest.raises(ValueError, match="cannot work in blocks"):
            centerburst.restore(da.zeros((200, 4, 120)), opd_step_cm=STEP, lazy=True, **options)


def test_making_a_plan_computes_nothing():
    labelled = xr.DataArray(CUBE, dims=("y", "x", "opd")).chunk({"y": 3})
    positions = da.from_array(STEP * np.arange(120))
    with dask.config.set(scheduler=never):
        plans = [
            centerburst.Plan(labelled.data, opd_step_cm=STEP),
            centerburst.Plan(
                labelled,
                opd_step_cm=STEP,
                stages=[{"dark": {"frame": 0 * labelled.T}}, *USUAL[:3], "fft"],
            ),
            centerburst.Plan(labelled, opd_positions={"array": positions, "unit": "cm"}),
        ]
        assert "dark" in plans[1].config
        with pytest.raises(ValueError, match="does not fit"):
            centerburst.Plan(
                labelled.data, opd_step_cm=STEP, stages=[{"dark": {"frame": da.ones((2, 5))}}]
            )
    expected = centerburst.restore(CUBE, opd_step_cm=STEP).spectra
    for plan in plans:
        assert isinstance(plan(labelled).spectra, np.ndarray)
        for spectra in (plan(labelled).spectra, plan(labelled, lazy=True).spectra):
            np.testing.assert_allclose(spectra, expected, atol=1e-5)


def test_warnings_come_as_blocks_are_computed_and_are_gathered_on_request():
    cube = bursts((4, 6), zpd=60)
    cube[2:, 3:] = np.random.default_rng(0).normal(size=(2, 3, 120))
    result = centerburst.restore(
        da.from_array(cube, (2, 3, -1)), opd_step_cm=STEP, lazy=True, validate="all"
    )
    with pytest.warns(UserWarning, match=r"in the block at \[2, 3\], no centre burst"):
        result.spectra.compute()
    assert any(
        each.startswith("in the block at [2, 3], no centre burst") for each in result.warnings
    )
    assert result.validation["pixels"] == 24
    assert {check["name"]: check["status"] for check in result.checks}["centre_burst"] == "failed"


def test_a_lazy_result_is_saved_in_one_pass(tmp_path):
    reads = []

    def read(block):
        reads.append(block.shape)
        return block

    samples = da.from_array(CUBE, (4, 5, -1)).map_blocks(read, meta=np.empty((0, 0, 0)))
    result = centerburst.restore(samples, opd_step_cm=STEP, lazy=True)
    result.save(tmp_path / "lazy.h5")
    list(result.warnings)
    assert len(reads) == 9
    centerburst.restore(CUBE, opd_step_cm=STEP).save(tmp_path / "whole.h5")
    np.testing.assert_equal(read_arrays(tmp_path / "lazy.h5"), read_arrays(tmp_path / "whole.h5"))


def test_zarr_goes_to_zarr_on_other_processes_too(tmp_path):
    pytest.importorskip("zarr")
    cube = xr.DataArray(CUBE, {"y": np.arange(9) * 2.0}, ("y", "x", "opd"), "counts")
    cube.to_dataset().chunk({"y": 4, "x": 5}).to_zarr(tmp_path / "in.zarr")
    options = {"stages": [{"binning": {"size": 2}}, *USUAL, "replace_flagged"], "opd_step_cm": STEP}
    result = centerburst.restore(xr.open_zarr(tmp_path / "in.zarr").counts, lazy=True, **options)
    result.to_xarray().to_zarr(tmp_path / "out.zarr")
    expected = centerburst.restore(cube, **options).to_xarray()
    xr.testing.assert_equal(xr.open_zarr(tmp_path / "out.zarr"), expected)
    sent = pickle.loads(pytest.importorskip("cloudpickle").dumps(result.spectra))
    np.testing.assert_array_equal(sent, expected.spectra)


def test_a_file_is_read_in_blocks(shop):
    shop.write_cube(CUBE)
    samples = centerburst.open(shop.cube).to_xarray(chunks={"axis_0": 2})
    result = centerburst.restore(samples, opd_step_cm=STEP, lazy=True)
    assert result.spectra.numblocks == (5, 1, 1)
    np.testing.assert_array_equal(
        result.spectra, centerburst.restore(CUBE, opd_step_cm=STEP).spectra
    )
