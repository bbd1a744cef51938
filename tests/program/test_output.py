import json
import os
import pty
import subprocess

import h5py
import numpy as np
import pytest
import xarray
from conftest import ROOT, interferograms


def test_holds_what_the_manual_says(shop):
    shop.write_cube()
    shop.restore("run.backend=cpu")
    with h5py.File(shop.output) as file:
        assert file["spectra"].dtype == "f4"
        assert file["spectra"].shape == (5, 7, 129)
        assert file["spectra"].attrs["units"]
        np.testing.assert_allclose(file["wavenumber"], np.arange(129) * 31.25, rtol=1e-15)
        np.testing.assert_array_equal(file["zpd"], np.full((5, 7), 24))
        assert (file["zpd"].dtype, file["flags"].dtype) == ("i4", "u4")
        assert not file["flags"][...].any()

        data = file["entry/data"]
        assert data.attrs["NX_class"] == "NXdata"
        assert data.get(data.attrs["signal"], getlink=True).path == "/spectra"
        assert [len(data[axis]) for axis in data.attrs["axes"]] == [5, 7, 129]
        assert data.attrs["interpretation"] == data["spectra"].attrs["interpretation"] == "spectrum"

        root = dict(file.attrs)
    assert (root["program"], root["format_version"], root["ranks"]) == ("centerburst", 1, 1)
    assert root["version"] in shop.run("--version").stdout
    assert root["backend"] == "cpu"
    assert json.loads(root["validation"])["result"] == "passed"
    assert json.loads(root["timings"])["total"] > 0


def test_the_stored_config_repeats_the_run(shop):
    shop.write_cube()
    expected = shop.spectra("stages.apodization.window=hann")
    with h5py.File(shop.output) as file:
        stored = file.attrs["config"]
    assert "- zpd:" in stored
    assert "memory_mb: 2048" in stored
    shop.config = shop.folder / "elsewhere" / "stored.yaml"
    shop.config.parent.mkdir()
    shop.config.write_text(stored)
    np.testing.assert_array_equal(shop.spectra(), expected)


@pytest.mark.parametrize("engine", ["h5netcdf", "netcdf4"])
def test_opens_in_xarray_with_the_inputs_coordinates(shop, engine):
    if engine not in xarray.backends.list_engines():
        pytest.skip(f"xarray lacks its {engine} engine")
    source = xarray.DataArray(
        np.moveaxis(interferograms((3, 5, 7)), -1, 1),
        dims=("site", "opd", "y", "x"),
        coords={
            "site": ["a", "b", "é"],
            "x": ("x", np.arange(7, dtype="f4") / 10, {"units": "um", "long_name": "across"}),
        },
    )
    source.to_dataset(name="cube").to_netcdf(shop.cube, engine=engine)
    expected = shop.spectra("input.opd_axis=1")

    with xarray.open_dataset(shop.output, engine=engine) as result:
        assert result.spectra.dims == ("site", "y", "x", "wavenumber")
        assert result.flags.dims == result.zpd.dims == ("site", "y", "x")
        assert result.x.attrs == {"units": "um", "long_name": "across"}
        assert list(result.y) == [0, 1, 2, 3, 4]
        assert result.spectra.sel(site="é", y=1, x=0.2, wavenumber=1000) == expected[2, 1, 2, 32]

    expected = shop.spectra("input.opd_axis=1", "stages=[fft]")
    with xarray.open_dataset(shop.output, engine=engine) as result:
        np.testing.assert_array_equal(result.spectra.values.view("c8"), expected)


def test_axes_get_names_of_their_own(shop):
    shop.write_cube(interferograms((4, 4, 4)))
    with h5py.File(shop.cube, "a") as file:
        file["cube"].dims[0].label = "flags"
        file["cube"].dims[1].label = "flags"
    shop.restore()
    with h5py.File(shop.output) as file:
        names = [axis[0].name for axis in file["spectra"].dims]
    assert names == ["/flags_0", "/flags_1", "/axis_2", "/wavenumber"]


def test_complex_spectra_and_chains_without_a_transform(shop, backend):
    data = interferograms().astype(float)
    shop.write_cube(data)
    spectra = shop.spectra("stages=[zpd: {index: 0}, fft]", f"run.backend={backend}")
    assert spectra.dtype == np.complex64
    np.testing.assert_allclose(spectra, 2.5e-4 * np.fft.rfft(data, 128), atol=1e-5)

    centred = shop.spectra("stages=[dc_removal]", f"run.backend={backend}")
    np.testing.assert_allclose(centred, data - data.mean(axis=-1, keepdims=True), atol=1e-5)
    with h5py.File(shop.output) as file:
        assert file["opd"][1] == 1.25e-4


def test_the_stem_and_missing_folders(shop):
    shop.write_cube()
    shop.restore("output.path=new/földer/{stem} #1.h5")
    assert h5py.is_hdf5(shop.folder / "new/földer/cube #1.h5")


def test_the_summary(shop, backend):
    data = interferograms().astype("f4")
    data[0, 1, 5] = np.nan
    data[2, :2] = 7
    shop.write_cube(data)
    text = shop.execute([*shop.command(f"run.backend={backend}"), "--json", "run.json"]).stdout
    summary = json.loads((shop.folder / "run.json").read_text())

    for phrase in ("5 x 7 x 96", "5 x 7 x 129", "0 to 4000 cm-1", "1 not_finite, 2 constant"):
        assert phrase in text
    assert summary["backend"] == backend
    assert summary["wavenumber"]["resolution"] == pytest.approx(1 / (71 * 1.25e-4))
    assert summary["flagged"]["pixels"] == 3
    assert (summary["validation"]["pixels"], summary["validation"]["noise_pixels"]) == (35, 8)
    slower = ["cuda", "cpu", "reference"]
    assert list(summary["compute"]) == slower[slower.index(backend) :]
    assert ("scaled from a sample" in text) == (backend != "reference")


def test_validation_modes_and_the_reason_for_a_backend(shop):
    shop.write_cube(interferograms((20, 30)))
    for mode, pixels in (("sample", 256), ("all", 600), ("none", 0)):
        summary = shop.restore(f"run.validate={mode}")
        assert summary["validation"]["pixels"] == pixels
    assert summary["backend"] == "cpu"
    assert summary["backend_reason"]


def test_warnings_go_to_standard_error(shop):
    shop.write_cube()
    command = shop.command("stages.phase_correction.method=magnitude", "stages.fft.zero_fill=1")
    warnings = shop.execute(command).stderr
    assert "single-sided" in warnings
    assert "between bins" in warnings


def test_a_long_run_shows_progress_on_a_terminal(shop):
    shop.write_cube(interferograms((100, 100)))
    ours, theirs = pty.openpty()
    command = shop.command("run.fft_passes=100000", "run.tile_pixels=1", "run.backend=cpu")
    with subprocess.Popen(command, stderr=theirs) as process:
        os.close(theirs)
        shown = b""
        while b"%" not in shown:
            shown += os.read(ours, 100)
        process.terminate()
    os.close(ours)
    assert b"restoring" in shown


def test_the_manual_of_options_is_current(shop):
    assert shop.run("options").stdout == (ROOT / "docs/options.md").read_text()
