"""Our outputs in the tools that users open them with."""

import csv
import json
import os
import signal
import subprocess
from urllib.parse import unquote

import h5py
import numpy as np
import pytest
import xarray
from conftest import interferograms

HOSTILE = "=cmd|' /C calc'!A0 }\nsamples = 1, {é"


@pytest.fixture
def expected(shop):
    with h5py.File(shop.cube, "w") as file:
        file.update(cube=interferograms(), x=np.arange(7) * 5.5)
        file["x"].make_scale("x")
        file["cube"].dims[1].attach_scale(file["x"])
        file["cube"].attrs.update(operator=HOSTILE, units="volts", gain=2.5, window=[1.0, 2.0])
        file.attrs.update(version=7, site="roof")
    return shop.spectra()


def open_envi(path):
    return pytest.importorskip("spectral").open_image(str(path))


def test_the_inputs_attributes_carry_over(shop, expected):
    with xarray.open_dataset(shop.output) as output:
        found = output.attrs
    assert (found["operator"], found["site"], found["gain"]) == (HOSTILE, "roof", 2.5)
    assert (found["input_units"], found["input_version"]) == ("volts", 7)
    assert found["version"] in shop.run("--version").stdout


def test_silx_finds_the_spectra_and_their_axes(shop, expected):
    silx = pytest.importorskip("silx.io")
    nxdata = pytest.importorskip("silx.io.nxdata")
    with silx.open(str(shop.output)) as file:
        data = nxdata.get_default(file)
        assert data.is_valid
        assert data.interpretation == "spectrum"
        np.testing.assert_array_equal(data.signal, expected)
        np.testing.assert_array_equal(data.axes[-1], np.arange(129) * 31.25)
        np.testing.assert_array_equal(data.axes[1], np.arange(7) * 5.5)


def test_spectral_python_opens_envi(shop, expected):
    for _ in range(2):
        shop.restore("output.path=spectra.hdr", "run.tile_pixels=4")
    image = open_envi(shop.folder / "spectra.hdr")
    np.testing.assert_array_equal(image.open_memmap(), expected)
    np.testing.assert_array_equal(image.bands.centers, np.arange(129) * 31.25)
    assert image.bands.band_unit == "Wavenumber"
    assert list(map(float, image.metadata["axis 1 coordinates"])) == list(np.arange(7) * 5.5)
    assert unquote(image.metadata["input operator"]) == HOSTILE
    assert "- zpd:" in unquote(image.metadata["config"])
    assert (shop.folder / "spectra.img").stat().st_size == expected.nbytes


@pytest.mark.parametrize("pixels", [(), (3,), (2, 3, 4)])
def test_envi_takes_any_pixels_and_complex_values(shop, pixels):
    shop.write_cube(interferograms(pixels))
    spectra = shop.spectra("stages=[fft]")
    shop.restore("stages=[fft]", "output.path=spectra.hdr")
    lines = spectra.reshape(-1, pixels[-1] if pixels else 1, 65)
    np.testing.assert_array_equal(open_envi(shop.folder / "spectra.hdr").open_memmap(), lines)


@pytest.mark.parametrize("stages", [[], ["stages=[fft]"]])
def test_csv_has_a_column_for_each_spectrum(shop, stages):
    cube = interferograms((2, 3)).astype("f4")
    cube[1, 0, 5] = np.nan
    shop.write_cube(cube)
    spectra = shop.spectra(*stages)
    for _ in range(2):
        shop.restore(*stages, "output.path=spectra.CSV")
    with open(shop.folder / "spectra.CSV") as file:
        titles, *rows = csv.reader(file)
    table = np.array(rows, float)
    assert titles[0] == "wavenumber (cm-1)"
    assert "of pixel [1 2]" in titles[-1]
    assert table[-1, 0] == 4000
    values = np.ascontiguousarray(table[:, 1:], "f4").view(spectra.dtype)
    np.testing.assert_array_equal(values.T, spectra.reshape(6, -1))


@pytest.mark.parametrize(
    "setting", ["run.tile_pixels=1000", "run.tile_pixels=45", "stages.fft.zero_fill=2048"]
)
def test_compressed_hdf5_holds_the_same(shop, setting):
    shop.write_cube(interferograms((2, 2, 1) if "fft" in setting else (2, 37, 29)))
    stages = "[phase_correction: {write_phase: true}, fft, average_sweeps: {write_noise: true}]"
    settings = "input.sweep_axis=0", f"stages={stages}", setting
    shop.restore(*settings, "output.path=plain.h5")
    shop.restore(*settings, "output.compression=gzip")
    with h5py.File(shop.folder / "plain.h5") as plain, xarray.open_dataset(shop.output) as packed:
        assert packed.spectra.encoding["zlib"]
        for name in ("spectra", "noise", "phase", "zpd", "flags"):
            np.testing.assert_array_equal(packed[name], plain[name])


def test_what_a_format_cannot_hold_is_refused(shop):
    shop.write_cube(interferograms((32, 32)))
    assert "up to 1023 spectra" in shop.refusal(2, "output.path=a.csv")
    assert "needs an HDF5" in shop.refusal(2, "output.path=a.hdr", "output.compression=gzip")
    assert "needs an HDF5" in shop.refusal(
        2, "output.path=a.hdr", "stages.phase_correction.write_phase=true"
    )


@pytest.mark.parametrize(
    "ending", [".mat", ".spc", ".npy", ".tif", ".TIFF", ".img", ".txt", ".0", ".csv.gz"]
)
def test_an_ending_that_promises_another_format_gets_hdf5_and_a_warning(shop, ending):
    shop.write_cube()
    command = shop.command(f"output.path=a{ending}", "run.on_warning=fail")
    result = shop.execute([*command, "--json=-"])
    (warning,) = json.loads(result.stdout)["warnings"]
    assert f"HDF5, although its name ends in .{ending.split('.')[-1]}." in warning
    assert f"restore: warning: {warning}" in result.stderr
    assert h5py.is_hdf5(shop.folder / f"a{ending}")


@pytest.mark.parametrize("name", ["a", "a.H5", "a.hdf5", "a.nc", "a.nxs", "a.mat.h5", "a.hdr"])
def test_an_ending_that_keeps_its_promise_gets_no_warning(shop, name):
    shop.write_cube()
    assert shop.restore(f"output.path={name}")["warnings"] == []


def test_check_warns_of_the_ending_before_the_work(shop):
    shop.write_cube()
    result = shop.run("check", "--config", shop.config, "--set=output.path=a.npy")
    assert "ends in .npy" in result.stderr


@pytest.mark.parametrize("ending", [".quasar.mat", ".jdx"])
def test_a_campaign_writes_each_once_and_leaves_its_outputs_out(shop, ending):
    for name, gain in ("a", 1), ("b", 2):
        shop.write_cube(gain * interferograms((1, 1)))
        shop.cube.rename(shop.folder / f"in_{name}.h5")
    command = [*shop.command("input.path=in_*", "output.path={stem}" + ending), "--resume"]
    outputs = [shop.folder / f"in_{name}{ending}" for name in "ab"]
    shop.execute(command)
    whole = [output.read_bytes() for output in outputs]
    written = outputs[0].stat().st_mtime_ns
    for missing in 1, len(whole[1]) // 2:
        outputs[1].write_bytes(whole[1][:-missing])
        shop.execute(command)
        assert [output.read_bytes() for output in outputs] == whole
    assert outputs[0].stat().st_mtime_ns == written
    assert sorted(shop.folder.glob(f"*{ending}*")) == outputs


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [("a.img", "a.hdr"), *((name, name) for name in ("a.hdr", "a.csv", "a.jdx", "a.quasar.mat"))],
)
def test_other_files_of_those_formats_need_force(shop, theirs, ours):
    shop.write_cube(interferograms((1,)))
    openings = {"hdr": "ENVI", "jdx": "##TITLE=centerburst", "mat": "MATLAB 5.0 MAT-file, written"}
    (shop.folder / theirs).write_text(
        openings.get(theirs[-3:], "wavenumber (cm-1),absorbance") + "\n"
    )
    assert "--force" in shop.refusal(4, f"output.path={ours}")
    shop.execute([*shop.command(f"output.path={ours}"), "--force"])


@pytest.mark.parametrize(
    "setting",
    [
        "output.path=spectra.h5",
        "output.compression=gzip",
        "output.path=spectra.hdr",
        "output.path=spectra.csv",
        "output.path=spectra.quasar.mat",
        "output.path=spectra.jdx",
    ],
)
def test_a_kill_at_any_write_leaves_a_whole_output(shop, setting):
    """strace kills the run at its n-th call of each kind that changes a file."""
    if subprocess.run("strace true", shell=True, capture_output=True).returncode:
        pytest.skip("strace cannot run here")
    settings = setting, "run.threads=1", "run.tile_pixels=20", "run.backend=cpu"

    def results():
        files = {path.suffix: path for path in shop.folder.glob("spectra.*")}
        if ".h5" in files:
            with h5py.File(files[".h5"]) as file:
                return file["spectra"][...].tobytes()
        for ending in {".csv", ".mat", ".jdx"} & files.keys():
            return files[ending].read_bytes()
        # An ENVI pair is without its header between two renames, and then is no result.
        return files[".img"].read_bytes() + files[".hdr"].read_bytes() if ".hdr" in files else None

    shop.write_cube(interferograms((1,)) if "jdx" in setting else None)
    cube = shop.cube.read_bytes()
    shop.restore(*settings, "stages.fft.zero_fill=4")
    new = results()
    kills = 0
    for call, step in [("pwrite64", 4), ("ftruncate", 1), ("fsync", 1), ("rename", 1)]:
        for number in range(1, 1000, step):
            shop.restore(*settings)
            assert not list(shop.folder.glob("*.partial"))
            old = results()
            inject = "strace", "-o/dev/null", f"-einject={call}:signal=KILL:when={number}"
            command = [*inject, *shop.command(*settings, "stages.fft.zero_fill=4")]
            # LeakSanitizer cannot work under strace.
            environment = os.environ | {"ASAN_OPTIONS": "detect_leaks=0"}
            code = subprocess.run(command, cwd=shop.folder, env=environment).returncode
            if code == 0:
                break
            assert code == -signal.SIGKILL
            kills += 1
            assert results() in (old, new) or (
                "hdr" in setting and call in ("rename", "fsync") and results() is None
            )
            for partial in shop.folder.glob("*.h5.partial"):
                assert_no_result_or_whole(partial, new)
    assert kills > 5
    assert shop.cube.read_bytes() == cube


def assert_no_result_or_whole(partial, spectra):
    try:
        with h5py.File(partial) as file:
            found = file["spectra"][...].tobytes() if "program" in file.attrs else spectra
    except (OSError, KeyError, RuntimeError):
        return
    assert found == spectra
