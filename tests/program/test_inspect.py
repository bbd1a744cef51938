"""`restore inspect` tells what a file holds, and `restore init` gives a config for it."""

import json
import shutil
import struct

import h5py
import numpy as np
import pytest
from conftest import interferograms
from test_formats import AGILENT, OPUS, needs_measured
from test_measured import MEASURED

STEP = "instrument.opd_step_cm=1.25e-4"


def inspect(shop, *arguments):
    """The facts of the first dataset."""
    found = json.loads(shop.run("inspect", *arguments, "--json", "-").stdout)
    return found["datasets"][0]


def init(shop, path, *arguments):
    text = shop.run("init", path, *arguments).stdout
    shop.config.write_text(text)
    return text


def bursts(zpd, samples=200):
    t = np.arange(samples) - np.asarray(zpd)[..., None]
    noise = np.random.default_rng(2).normal(0, 3, t.shape)
    return (2000 + 1500 * np.exp(-(t**2) / 16) * np.cos(1.3 * t) + noise).astype("u2")


@pytest.mark.parametrize("axis", [0, 1, 2])
@pytest.mark.parametrize("options", [{}, {"compression": "gzip"}])
def test_the_opd_axis_is_found_though_others_are_longer_and_have_bad_columns(shop, axis, options):
    cube = bursts(np.full((70, 90), 20), 64)
    cube[:, 30], cube[11], cube[40:, 50:] = 4000, 0, cube[40:, 50:] // 2
    shop.write_cube(np.moveaxis(cube, -1, axis), **options)
    assert inspect(shop, "cube.h5")["opd_axis"] == axis


@pytest.mark.parametrize(("zpd", "sides"), [(30, "single"), (100, "double"), (170, "single")])
def test_the_zpd_and_the_sides(shop, zpd, sides):
    shop.write_cube(bursts(zpd + np.arange(35).reshape(5, 7) % 5 - 2))
    facts = inspect(shop, "cube.h5")
    assert (facts["name"], facts["shape"], facts["type"]) == ("/cube", [5, 7, 200], "uint16")
    assert facts["sample"]["zpd"] == {"min": zpd - 2, "median": zpd, "max": zpd + 2}
    text = shop.run("inspect", "cube.h5").stdout
    assert "5 x 7 x 200" in text
    assert f"{sides}-sided" in text


def test_saturated_clipped_and_dead_pixels(shop):
    cube = bursts(np.full((5, 7), 50))
    cube[0, :3, 50], cube[1, :2] = 65535, 7
    shop.write_cube(cube)
    sample = inspect(shop, "cube.h5")["sample"]
    assert (sample["interferograms"], sample["saturated"], sample["constant"]) == (35, 3, 2)
    shop.write_cube(np.minimum(cube, 4095))
    assert inspect(shop, "cube.h5")["sample"]["clipping_level"] == 4095


def test_a_huge_cube_is_only_sampled(shop):
    np.lib.format.open_memmap(shop.folder / "huge.npy", "w+", "u2", (4096, 4096, 2048))
    assert inspect(shop, "huge.npy")["opd_axis"] is None
    (shop.folder / "huge.npy").unlink()
    with h5py.File(shop.cube, "w") as file:
        file.create_dataset("cube", (9000, 2000, 2000), "u2", chunks=(1, 2000, 2000), compression=1)
    assert "Axis 0 is not sampled" in shop.run("inspect", "cube.h5").stdout


def test_matlab_has_its_axes_reversed(shop):
    with h5py.File(shop.cube, "w", userblock_size=512) as file:
        file["cube"] = interferograms().T
        file["cube"].attrs["MATLAB_class"] = np.bytes_("uint16")
    assert "what it shows as 5 x 7 x 96 is 96 x 7 x 5" in shop.run("inspect", "cube.h5").stdout


def test_the_step_is_left_to_the_user(shop):
    shop.write_cube(np.moveaxis(interferograms(), -1, 0))
    expected = shop.spectra("input.opd_axis=0")
    assert json.dumps(str(shop.cube.resolve())) in init(shop, "cube.h5")
    assert "opd_step_cm" in shop.refusal(2)
    shop.output = shop.folder / "cube_spectra.h5"
    np.testing.assert_array_equal(shop.spectra(STEP), expected)
    shop.restore("instrument.laser_wavenumber=16000", "instrument.sample_spacing=4")


def test_an_unclear_axis_is_left_to_the_user(shop):
    shop.write_cube(np.random.default_rng(3).normal(size=(20, 30, 4000)))
    init(shop, "cube.h5")
    assert "input.opd_axis" in shop.refusal(2, STEP)


def test_the_dataset_is_chosen_only_if_no_other_has_bursts(shop):
    shop.write_arrays(sample=interferograms(), gain=np.ones((5, 7)), times=np.arange(96.0))
    init(shop, "cube.h5")
    assert shop.restore(STEP)["input"]["dataset"] == "/sample"

    shop.write_arrays(sample=interferograms(), background=interferograms())
    text = shop.run("inspect", "cube.h5").stdout
    assert "/sample" in text
    assert "/background" in text
    init(shop, "cube.h5")
    assert "input.dataset" in shop.refusal(3, STEP)
    init(shop, "cube.h5", "--dataset", "/background")
    assert shop.restore(STEP)["input"]["dataset"] == "/background"
    assert "--dataset" in shop.run("init", "cube.h5", "--dataset", "other", code=3).stderr


@pytest.mark.parametrize(("name", "step"), [("opd", 1.25e-4), ("mirror", None)])
def test_only_an_axis_of_opd_gives_the_step(shop, name, step):
    with h5py.File(shop.cube, "w") as file:
        file["cube"], file[name] = interferograms(), 1.25 * np.arange(96)
        file[name].attrs["units"] = "um"
        file[name].make_scale()
        file["cube"].dims[2].attach_scale(file[name])
    assert inspect(shop, "cube.h5")["opd_step_cm"] == pytest.approx(step)


def test_names_stay_text(shop):
    name = 'a: "b" #c\\\nrun: {x}\r\x1b\x85\u2028é'
    with h5py.File(shop.folder / f"{name}.h5", "w") as file:
        file[name] = interferograms()
        file.attrs[f"laser {name}"] = name
    for has_rival in (False, True):
        for text in (shop.run("inspect", f"{name}.h5").stdout, init(shop, f"{name}.h5")):
            assert text.replace("\n", "").isprintable()
            assert "\nrun" not in text
        summary = shop.restore(STEP, *[f"input.dataset=/{name}"] * has_rival)
        assert summary["input"]["dataset"] == f"/{name}"
        with h5py.File(shop.folder / f"{name}.h5", "a") as file:
            file[f"{name}{has_rival}"] = interferograms()


def error_against(shop, vendor, wavenumbers, fit_scale):
    """Runs the config, and compares at the vendor's wavenumbers, which must be on our grid."""
    with h5py.File(shop.restore()["output"]["path"]) as result:
        grid = result["wavenumber"][...]
        bins = np.rint((wavenumbers - grid[0]) / (grid[1] - grid[0])).astype(int)
        np.testing.assert_allclose(grid[bins], wavenumbers, atol=0.01 * (grid[1] - grid[0]))
        ours = result["spectra"][...][..., bins].astype(float)
    assert ours.shape == vendor.shape
    if fit_scale:
        ours *= np.vdot(ours, vendor) / np.vdot(ours, ours)
    error = np.linalg.norm(ours - vendor) / np.linalg.norm(vendor)
    print(f"{error:.2e}")
    return error


def vendor_spectra(name):
    with h5py.File(MEASURED / name) as file:
        return file["vendor/spectrum"][...], file["vendor/wavenumber"][...]


def uncomment_ratio(shop):
    shop.config.write_text(shop.config.read_text().replace("# - ratio", "- ratio"))


@needs_measured
@pytest.mark.parametrize(
    ("path", "vendor", "limit"),
    [
        (AGILENT / "background_agg256.seq", "agilent_fpa_background_8x8.h5", 1e-4),
        (OPUS / "file.0", "bruker_vertex80v_sample.h5", 1e-5),
        (OPUS / "629266_1TP_A-1_C1.0", "bruker_vertex70_sample.h5", 1e-5),
        (OPUS / "MMP_2107_Test1.001", "bruker_tango_sample.h5", 2e-5),
    ],
)
def test_unedited_it_gives_the_vendors_single_beam(shop, path, vendor, limit):
    init(shop, path)
    assert error_against(shop, *vendor_spectra(vendor), fit_scale=True) < limit


@needs_measured
@pytest.mark.parametrize(
    ("name", "vendor"),
    [
        ("4_noimage_agg256.seq", "agilent_fpa_sample_8x8.h5"),
        ("5_mosaic_agg1024.dmt", "agilent_fpa_mosaic_8x4.h5"),
    ],
)
def test_with_the_recorded_background_it_gives_agilents_absorbance(shop, name, vendor):
    init(shop, AGILENT / name)
    uncomment_ratio(shop)
    assert error_against(shop, *vendor_spectra(vendor), fit_scale=False) < 1e-4


@needs_measured
def test_an_opus_background_is_corrected_with_its_own_coefficients(shop):
    path = OPUS / "629266_1TP_A-1_C1.0"
    wavenumbers = np.sort(vendor_spectra("bruker_vertex70_sample.h5")[1])[::-1]
    init(shop, path, "--dataset", "background")
    single_beam = np.fromfile(path, "<f4", count=3578, offset=267776 + 4 * 4)
    # The sample's coefficients would give 1.4e-4.
    assert error_against(shop, single_beam, wavenumbers, fit_scale=True) < 1e-4

    # The background's error is then divided by its weak edges. A wrong CSF or NLA gives over 1e-2.
    init(shop, path)
    uncomment_ratio(shop)
    absorbance = np.fromfile(path, "<f4", count=3578, offset=133960)
    assert error_against(shop, absorbance, wavenumbers, fit_scale=False) < 1e-3


@needs_measured
@pytest.mark.parametrize(
    ("key", "value", "named"),
    [
        (b"APF", b"\n#'\0", "apodization.window"),
        (b"PHZ", b"FM\0\0", "phase_correction.method"),
        (b"PHR", struct.pack("<d", 0), "phase_correction.half_width"),
        (b"ZFF", b"\0\0\0\0", "fft.length"),
    ],
)
def test_processing_that_is_unknown_is_left_to_the_user(shop, key, value, named):
    path = shutil.copyfile(OPUS / "file.0", shop.folder / "file.0")
    with open(path, "r+b") as file:
        file.seek(path.read_bytes().index(key) + 8)
        file.write(value)
    init(shop, path)
    assert named in shop.refusal(2)
