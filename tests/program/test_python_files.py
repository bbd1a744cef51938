"""Files from Python: open, restore, to_xarray, save and run, against the program."""

import dataclasses
import json
import os
import pickle
import signal
import threading
import warnings

import h5py
import numpy as np
import pytest
import xarray as xr
from conftest import interferograms
from formulas import STEP, assert_close, bursts
from python_package import centerburst
from test_defects import Trial, read_arrays
from test_measured import MEASURED

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

OF_THE_RUN = ("config", "timings", "fingerprint", "validation", "checks")


def without_run(dataset):
    dataset = dataset.load().copy()
    dataset.attrs = {name: value for name, value in dataset.attrs.items() if name not in OF_THE_RUN}
    return dataset


def opened(path):
    with xr.open_dataset(path, engine="h5netcdf") as dataset:
        return without_run(dataset)


@pytest.mark.skipif(not MEASURED.is_dir(), reason="no measured data")
@pytest.mark.parametrize(
    "pattern", ["opus/*", "omnic/*.spa", "agilent/**/*.seq", "agilent/**/*.dmt"]
)
def test_a_vendors_file_gives_the_programs_dataset_in_two_lines(shop, backend, pattern):
    paths = sorted((MEASURED / "vendor").glob(pattern))
    assert paths
    for path in paths:
        shop.config.write_text(
            f"input: {{path: '{path}', processing: recorded}}\noutput: {{path: spectra.h5}}"
        )
        summary = shop.restore(f"run.backend={backend}")
        result = centerburst.restore(centerburst.open(path), backend=backend, validate="sample")
        xr.testing.assert_identical(without_run(result.to_xarray()), opened(shop.output))
        assert result.warnings == summary["warnings"]
        assert result.checks == summary["checks"]


@pytest.mark.skipif(not MEASURED.is_dir(), reason="no measured data")
def test_stages_add_to_the_recorded_ones_and_a_plan_follows_each_file(shop):
    first, second = MEASURED / "vendor/opus/file.0", MEASURED / "vendor/opus/polystyrene.0"
    shop.config.write_text(
        f"input: {{path: '{first}', processing: recorded}}\noutput: {{path: spectra.h5}}\n"
        "stages: [ratio: {background: {dataset: background}}]"
    )
    expected = shop.spectra("run.backend=cpu")
    for background in (centerburst.open(first, "background"), {"dataset": "background"}):
        result = centerburst.restore(first, stages=[{"ratio": {"background": background}}])
        np.testing.assert_array_equal(result.spectra, expected)
    plan = pickle.loads(pickle.dumps(centerburst.Plan(centerburst.open(first))))
    np.testing.assert_array_equal(
        plan(centerburst.open(second)).spectra, centerburst.restore(second).spectra
    )
    cube = centerburst.open(first)
    assert cube.dims == ("sweep", "opd")
    own = centerburst.restore(cube, processing=None)
    np.testing.assert_array_equal(own.spectra, centerburst.restore(cube.to_xarray()).spectra)
    assert "window: blackman_harris_3, half_width: auto" in own.config


@pytest.mark.parametrize(
    "flags",
    [
        "--background-pixels 2x3 --sweeps 2 --frame-first",
        "--scene thermal --sweeps 4",
        "--scan 1 --speed-error 0.03 --shake 0.1",
        "--shake 0.4 --sweeps 2",
    ],
)
def test_what_is_saved_is_what_the_program_writes(shop, flags):
    pixels = "24x24" if "shake" in flags else "4x6"
    trial = Trial(shop, "cpu", f"--samples 256 --zpd 100 {flags}", pixels, 2)
    trial.config = trial.config.replace("mertz}", "mertz, write_phase: true}")
    trial.restore()
    result = centerburst.restore(centerburst.open(shop.cube, "interferogram"), trial.config)
    pickle.loads(pickle.dumps(result)).save(shop.folder / "saved.h5")
    xr.testing.assert_identical(opened(shop.folder / "saved.h5"), opened(shop.output))
    xr.testing.assert_identical(without_run(result.to_xarray()), opened(shop.output))
    with h5py.File(shop.folder / "saved.h5") as saved, h5py.File(shop.output) as written:
        assert set(saved.attrs) == set(written.attrs)
        assert json.loads(saved.attrs["checks"]) == result.checks


@pytest.mark.parametrize(
    ("name", "data"), [("a.csv", "a.csv"), ("a.hdr", "a.img"), ("a.jdx", "a.jdx")]
)
def test_the_ending_chooses_the_format(shop, name, data):
    shop.write_cube(interferograms(() if name == "a.jdx" else (2, 3)))
    shop.restore(f"output.path={name}", "run.backend=cpu")
    expected = (shop.folder / data).read_bytes()
    (shop.folder / data).write_bytes(expected[: len(expected) // 2])
    centerburst.restore(shop.cube, shop.config.read_text()).save(shop.folder / name)

    def numbers(text):
        return [line for line in text.splitlines() if not line.startswith((b"#", b"$$"))][-20:]

    assert numbers((shop.folder / data).read_bytes()) == numbers(expected)


def test_saving_replaces_only_what_it_may(shop):
    shop.write_cube()
    result = centerburst.restore(shop.cube, opd_step_cm=STEP)
    before = shop.snapshot()
    with pytest.raises(OSError, match="force=True to replace it"):
        result.save(shop.config)
    with pytest.raises(OSError, match="would replace"):
        result.save(shop.cube, force=True)
    with pytest.raises(ValueError, match="must have"):
        dataclasses.replace(result, flags=result.flags.ravel()).save(shop.output)
    assert shop.snapshot() == before
    result.save(shop.config, force=True)
    result.save(shop.config)
    np.testing.assert_array_equal(read_arrays(shop.config)["spectra"], result.spectra)


def test_a_cube_is_indexed_as_an_array(shop):
    data = interferograms()
    shop.write_cube(data, chunks=(2, 3, 10), compression="gzip")
    with centerburst.open(shop.cube) as cube:
        assert (cube.shape, cube.dtype, cube.dataset, len(cube)) == (
            data.shape,
            data.dtype,
            "/cube",
            5,
        )
        s = np.s_
        for key in (
            2,
            -1,
            s[1:4, 2],
            s[..., 5],
            s[::-2, 1:6:3, -7:],
            s[3:3],
            s[1, 2, 3],
            s[[0, 3]],
            s[None],
            s[np.int64(1), ..., 2:],
        ):
            np.testing.assert_array_equal(cube[key], data[key], strict=True)
        with pytest.raises(IndexError):
            cube[5]
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(cube)), data)


def test_opening_reads_no_samples(shop):
    sparse = np.lib.format.open_memmap(shop.folder / "a.npy", "w+", "u2", (2**14, 2**14, 256))
    sparse[3, 4] = 7
    sparse.flush()
    cube = centerburst.open(shop.folder / "a.npy")
    assert cube[3, 4].sum() == 7 * 256


def test_opening_leaves_the_locks_of_other_libraries_alone(shop):
    shop.write_cube()
    centerburst.open(shop.cube)
    assert "HDF5_USE_FILE_LOCKING" not in shop.execute(["env"]).stdout


def test_a_file_with_names_needs_no_axes_or_step(shop):
    data = bursts((2, 3, 4), zpd=60)
    opd = ("opd", 1e4 * STEP * np.arange(120), {"units": "um"})
    array = xr.DataArray(data, {"opd": opd, "x": [5.0, 6, 7, 8]}, ("sweep", "y", "x", "opd"))
    array.transpose("y", "opd", "sweep", "x").to_netcdf(shop.cube, engine="h5netcdf")
    result = centerburst.restore(shop.cube).to_xarray()
    assert_close(
        result.spectra.values, centerburst.restore(data, opd_step_cm=STEP, sweep_axis=0).spectra
    )
    assert result.spectra.dims == ("y", "x", "wavenumber")
    np.testing.assert_allclose(result.wavenumber, np.arange(65) / (128 * STEP))
    np.testing.assert_array_equal(result.x, [5, 6, 7, 8])
    with pytest.warns(UserWarning, match="records an OPD step"):
        centerburst.restore(shop.cube, opd_step_cm=2 * STEP)


def test_files_arrays_and_functions_mix(shop):
    sample, empty = bursts((3, 4), zpd=60), bursts((3, 4), zpd=60, height=2000, seed=1)
    shop.write_cube(sample)
    np.save(shop.folder / "empty.npy", empty)

    def absorbance(samples, background):
        stages = [
            "dc_removal",
            "phase_correction",
            "fft",
            {"ratio": {"background": background}},
            lambda view: 2 * view.values,
        ]
        return centerburst.restore(samples, stages=stages, opd_step_cm=STEP).spectra

    for samples in (sample, shop.cube):
        for background in (
            empty,
            shop.folder / "empty.npy",
            centerburst.open(shop.folder / "empty.npy"),
        ):
            np.testing.assert_array_equal(
                absorbance(samples, background), absorbance(sample, empty)
            )


def test_what_cannot_be_opened_says_why(shop):
    with pytest.raises(FileNotFoundError):
        centerburst.open(shop.cube)
    shop.write_arrays(a=interferograms(), b=interferograms())
    with pytest.raises(ValueError, match=r"(?<!input\.)dataset"):
        centerburst.open(shop.cube)
    with pytest.raises(ValueError, match="opd_step_cm"):
        centerburst.restore(centerburst.open(shop.cube, "a"))


def test_run_is_the_program(shop, backend, monkeypatch):
    shop.write_cube()
    expected = shop.restore("stages.fft.zero_fill=4", f"run.backend={backend}")
    spectra = read_arrays(shop.output)["spectra"]
    settings = {"stages.fft.zero_fill": np.int64(4), "run.backend": backend}
    as_mapping = {
        "input": {"path": shop.cube},
        "instrument": {"opd_step_cm": 1.25e-4},
        "stages": ["dc_removal", "apodization", "phase_correction", "fft"],
        "output": {"path": "spectra.h5"},
    }
    for config in (shop.config, str(shop.config), shop.config.read_text(), as_mapping):
        shop.output.unlink()
        with warnings.catch_warnings(record=True) as issued:
            warnings.simplefilter("always")
            summary = centerburst.run(config, set=settings)
        monkeypatch.chdir(shop.folder)
        assert [str(each.message) for each in issued] == expected["warnings"]
        for name in ("status", "input", "output", "validation", "checks", "flagged", "wavenumber"):
            assert summary[name] == expected[name]
        np.testing.assert_array_equal(read_arrays(shop.output)["spectra"], spectra)
    assert centerburst.run(shop.config, settings, resume=True)["status"] == "skipped"


def test_run_takes_a_pattern_and_tells_of_failures(shop, monkeypatch):
    monkeypatch.chdir(shop.folder)
    for name in "ab":
        np.save(f"{name}.npy", interferograms())
    settings = {"input.path": "*.npy", "output.path": "{stem}.h5"}
    assert centerburst.run(shop.config, settings)["done"] == 2
    (shop.folder / "a.npy").write_text("no array")
    with pytest.raises(ValueError, match="1 of 2 files failed.*a.npy") as raised:
        centerburst.run(shop.config, settings)
    assert raised.value.summary["done"] == 1
    with pytest.raises(ValueError, match=r"^set\['stages.fft.zero_fill'\]: fft.zero_fill must"):
        centerburst.run(shop.config, {"stages.fft.zero_fill": 0})
    with pytest.raises(ValueError, match="cannot read the config absent.yaml"):
        centerburst.run("absent.yaml")


def test_ctrl_c_stops_a_run_and_leaves_no_output(shop):
    shop.write_cube(interferograms((4000,)))
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
    settings = {"run.fft_passes": 100000, "run.tile_pixels": 1, "run.backend": "cpu"}
    with pytest.raises(KeyboardInterrupt):
        centerburst.run(shop.config, settings)
    assert not list(shop.folder.glob("spectra*"))
