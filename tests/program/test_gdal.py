"""Our ENVI header, as GDAL reads it."""

import json
import shutil
from urllib.parse import unquote

import h5py
import numpy as np
import pytest
from conftest import interferograms
from test_formats import write_envi
from test_output_formats import HOSTILE, open_envi

pytestmark = pytest.mark.skipif(not shutil.which("gdalinfo"), reason="no GDAL")
OUTPUT = "output.path=spectra.hdr"


def gdalinfo(shop):
    result = shop.execute(["gdalinfo", "-json", "-mdd", "ENVI", "spectra.img"])
    assert result.stderr == ""
    return json.loads(result.stdout)


def items(value):
    return [unquote(item.strip()) for item in value.strip("{}").split(",")]


@pytest.mark.filterwarnings("ignore:Parameters with non-lowercase names")
def test_gdal_and_spectral_python_get_every_field(shop):
    x = np.arange(3000) / 7
    labels = ["a, b", "; " * 6000, " c = {d}"]
    texts = {
        "operator": HOSTILE,
        "log": "; a=1, é\n" * 2000,
        "blank": " ",
        "dc:title": "a",
        "dc": "b",
        "é" * 128: "x" * 8990,
    }
    with h5py.File(shop.cube, "w") as file:
        file.update(cube=interferograms((3, 3000)), well=labels, x=x)
        for axis, name in enumerate(["well", "x"]):
            file[name].make_scale(name)
            file["cube"].dims[axis].attach_scale(file[name])
        file["cube"].attrs.update(texts | {"list": x, "a b": 1, "A_b": 2})
    dataset = "/" + "./" * 5000 + "cube"
    settings = f"input.dataset={dataset}", "stages.fft.zero_fill=16"
    spectra = shop.spectra(*settings)
    shop.restore(*settings, OUTPUT)

    info = gdalinfo(shop)
    gdal = info["metadata"]["ENVI"]
    spectral = open_envi(shop.folder / "spectra.hdr").metadata
    assert {key.lower() for key in gdal} == {key.replace(" ", "_") for key in spectral}
    assert len(gdal) == (shop.folder / "spectra.hdr").read_text().count("=")
    with h5py.File(shop.output) as file:
        wavenumbers = [float(band["metadata"][""]["wavelength"]) for band in info["bands"]]
        np.testing.assert_array_equal(wavenumbers, file["wavenumber"])
        config = file.attrs["config"].replace("spectra.h5", "spectra.hdr")
        texts = {f"input {name}": text for name, text in texts.items()}
        texts |= {"config": config, "checks": file.attrs["checks"]}
    assert len(config) > 10000

    in_gdal = {unquote(key).replace("_", " "): items(value) for key, value in gdal.items()}
    in_spectral = {
        unquote(key).replace("_", " "): [
            unquote(item.replace("\n", "")) for item in np.atleast_1d(value).tolist()
        ]
        for key, value in spectral.items()
    }
    for key, text in texts.items():
        assert in_spectral[key] == [text]
    for key, value in gdal.items():
        if (name := unquote(key).replace("_", " ")) in texts:
            assert unquote(value.strip("{}")) == texts[name]
    for fields in in_gdal, in_spectral:
        assert fields["axis 0 coordinates"] == labels
        np.testing.assert_array_equal(np.array(fields["axis 1 coordinates"], float), x)
        np.testing.assert_array_equal(np.array(fields["input list"], float), x)

    pixel = shop.execute(["gdallocationinfo", "-valonly", "spectra.img", "2999", "1"]).stdout
    np.testing.assert_array_equal(np.array(pixel.split(), "f4"), spectra[1, 2999])
    assert "ENVI" in shop.run("inspect", "spectra.hdr").stdout


def test_coordinates_beyond_gdals_longest_field_go_on_in_the_next(shop):
    times = 1e9 + np.arange(600_000) / 7
    with h5py.File(shop.cube, "w") as file:
        file["cube"], file["t"] = np.tile(np.array([1, 9, 3, 2], "u1"), (len(times), 1)), times
        file["t"].make_scale()
        file["cube"].dims[0].attach_scale(file["t"])
    shop.restore(OUTPUT, "stages=[dc_removal]")
    fields = gdalinfo(shop)["metadata"]["ENVI"]
    listed = items(fields["axis_0_coordinates"]) + items(fields["axis_0_coordinates_2"])
    np.testing.assert_array_equal(np.array(listed, float), times)
    assert "config" in fields


def test_a_map_keeps_its_place_on_earth(shop):
    write_envi(shop.folder, interferograms(), names=("cube.hdr", "cube.img"))
    with open(shop.folder / "cube.hdr", "a") as header:
        header.write("\nmap info = {UTM, 1, 1,\n500000, 4e6, 30, 30, 13, North, units=Meters}\n")
    shop.restore("input.path=cube.hdr", OUTPUT)
    assert gdalinfo(shop)["geoTransform"] == [500000, 30, 0, 4e6, 0, -30]


def test_a_header_that_is_cut_within_a_long_field_is_not_resumed(shop):
    shop.write_cube()
    command = [*shop.command(f"input.dataset=/{'./' * 5000}cube", OUTPUT), "--resume"]
    shop.execute(command)
    header = shop.folder / "spectra.hdr"
    whole = header.read_text()
    header.write_text(whole[: whole.index("\n", whole.index("config = {")) + 1])
    shop.execute(command)
    assert header.read_text() == whole
