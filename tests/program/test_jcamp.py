"""JCAMP-DX, as the jcamp package reads it. scripts/test.sh puts that into the build folder."""

import json
import re
from urllib.parse import unquote

import h5py
import numpy as np
import pytest
from conftest import CONFIG, interferograms

CORE = "TITLE", "JCAMP-DX", "DATA TYPE", "ORIGIN", "OWNER"
CROP = "crop: {min: 1200, max: 2000}"


@pytest.fixture
def read(shop, capsys):
    """Gives what jcamp finds, once its x and y are the HDF5 output's bins that have a value."""
    jcamp = pytest.importorskip("jcamp", reason="no jcamp, which scripts/test.sh gets from PyPI")

    def run(*settings, name="a.jdx"):
        y = shop.spectra(*settings).ravel()
        with h5py.File(shop.output) as file:
            x = file["wavelength" if "wavelength" in file else "wavenumber"][...]
        shop.restore(*settings, f"output.path={name}")
        text = (shop.folder / name).read_text("ascii")
        assert all(len(line) <= 80 and line.isprintable() for line in text.split("\n"))
        labels = re.findall(r"##(.*?)=", text)
        assert (*labels[:5], labels[-1]) == (*CORE, "END")
        assert len(set(labels)) == len(labels)
        assert "$$" not in text

        found = jcamp.readfile(shop.folder / name)
        # It prints the checks that fail.
        assert capsys.readouterr().out == ""
        kept = np.isfinite(y)
        assert found["npoints"] == kept.sum()
        np.testing.assert_allclose(found["x"], x[kept], rtol=1e-14)
        np.testing.assert_array_equal(found["y"].astype("f4"), y[kept])
        return found

    return run


def decoded(text):
    return unquote(text.replace("\n", ""))


@pytest.mark.parametrize("name", ["a.jdx", "a.JDX", "a.dx", "a.jcm", "a.jcamp"])
def test_a_single_beam(shop, read, name):
    shop.write_cube(interferograms(()))
    found = read(name=name)
    assert (found["title"], found["xydata"]) == ("single-beam spectrum of cube.h5", "(X++(Y..Y))")
    assert (found["xunits"], found["yunits"]) == ("1/CM", "ARBITRARY UNITS")
    assert (found["firstx"], found["lastx"], found["deltax"]) == (0, 4000, 31.25)
    assert found["ylabel"] == "single-beam spectrum in counts cm"
    assert [found[key] for key in ("firsty", "miny", "maxy")] == [
        found["y"][0],
        found["y"].min(),
        found["y"].max(),
    ]


@pytest.mark.parametrize("gain", [1e-25, 1e25])
def test_numbers_of_any_size_keep_their_bits(shop, read, gain):
    shop.write_cube(interferograms((1, 1)) * gain)
    assert read("instrument.opd_step_cm=1.2345678e-4")["npoints"] == 129


@pytest.mark.parametrize("result", ["absorbance", "transmittance"])
@pytest.mark.parametrize(
    ("grid", "xunits"),
    [
        (CROP, "1/CM"),
        ("resample: {unit: um, min: 5, max: 8, step: 0.1}", "MICROMETERS"),
        ("resample: {unit: nm, min: 5000, max: 8000, step: 70}", "NANOMETERS"),
    ],
)
def test_the_units_of_a_ratio(shop, read, result, grid, xunits):
    sample, background = interferograms((2,))
    shop.write_arrays(cube=sample, background=background)
    ratio = f"ratio: {{background: {{dataset: background}}, result: {result}}}"
    found = read(
        "input.dataset=cube", f"stages=[dc_removal, phase_correction, fft, {ratio}, {grid}]"
    )
    assert (found["xunits"], found["yunits"]) == (xunits, result.upper())


def test_bins_without_a_value_are_left_out(shop, read):
    sample, background = interferograms((2,))
    shop.write_arrays(cube=sample, background=background)
    stages = "dc_removal, phase_correction, fft, ratio: {background: {dataset: background}}"
    found = read("input.dataset=cube", f"stages=[{stages}]")
    assert 20 < found["npoints"] < 65
    assert (found["xypoints"], found["$flags"]) == ("(XY..XY)", 32)


def test_one_bin_and_none(shop, read):
    shop.write_cube(interferograms(()))
    assert read("stages=[phase_correction, fft, crop: {min: 990, max: 1010}]")["npoints"] == 1
    shop.write_cube(np.full(96, np.nan))
    assert read()["npoints"] == 0


def test_the_users_text_stays_text(shop, read):
    texts = {
        "a\n##YFACTOR=2": "\n##XYDATA=(X++(Y..Y))\r1 2 $$ é %41",
        "long": "##END= $$ " * 100 + " " * 200 + "1" * 200,
        "number": "007",
    }
    shop.cube = shop.folder / ("1" * 100 + "\n##YFACTOR=2 $$.h5")
    shop.write_cube(interferograms(()))
    with h5py.File(shop.cube, "a") as file:
        file.attrs.update(texts)
    shop.config.write_text(CONFIG.replace("cube.h5", json.dumps(shop.cube.name)))
    found = read()
    assert decoded(found["title"]) == f"single-beam spectrum of {shop.cube.name}"
    assert json.loads(decoded(found["$input attributes"])) == texts
    assert "##YFACTOR=2 $$.h5" in decoded(found["$config"])


def test_sweeps_and_pixels_that_are_joined_give_one_spectrum(shop, read):
    shop.write_cube(interferograms((2, 3, 3)))
    stages = "stages=[binning: {size: 3}, phase_correction, fft, average_sweeps]"
    assert read("input.sweep_axis=0", stages)["npoints"] == 65


def test_all_but_one_real_spectrum_is_refused(shop):
    output = "output.path=a.jdx"
    shop.write_cube()
    assert "one spectrum, and this run gives 35" in shop.refusal(2, output)
    shop.run("check", "--config", shop.config, f"--set={output}", code=2)
    shop.write_cube(interferograms(()))
    assert "Add phase_correction" in shop.refusal(2, output, "stages=[fft]")
    assert "Add fft" in shop.refusal(2, output, "stages=[dc_removal]")
