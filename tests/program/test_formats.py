"""Files of other formats give the bits that the same numbers give from HDF5."""

import shutil
import struct

import h5py
import numpy as np
import pytest
from conftest import Workshop, interferograms
from test_measured import MEASURED

AGILENT = MEASURED / "vendor/agilent"
OPUS = MEASURED / "vendor/opus"
needs_measured = pytest.mark.skipif(
    not MEASURED.is_dir(), reason="no measured data; set CENTERBURST_MEASURED to its folder"
)

STORED_AXES = {"bsq": (2, 0, 1), "bil": (0, 2, 1), "bip": (0, 1, 2)}
ENVI_TYPES = {"u1": 1, "i2": 2, "i4": 3, "f4": 4, "f8": 5, "u2": 12, "u4": 13, "i8": 14, "u8": 15}


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    shop = Workshop(tmp_path_factory.mktemp("plain"))
    shop.write_cube()
    return shop.spectra()


def assert_same_spectra(spectra, expected):
    np.testing.assert_allclose(spectra, expected, atol=1e-5 * np.abs(expected).max())


def write_envi(folder, cube, interleave="bsq", names=("cube.hdr", "cube.img"), **fields):
    fields = {
        "lines": cube.shape[0],
        "samples": cube.shape[1],
        "bands": cube.shape[2],
        "header_offset": 7,
        "data_type": ENVI_TYPES[cube.dtype.str[1:]],
        "interleave": interleave,
        "byte_order": int(cube.dtype.str[0] == ">"),
    } | fields
    lines = [f"{name.replace('_', ' ')} = {value}" for name, value in fields.items()]
    (folder / names[0]).write_text("\n".join(["ENVI", *lines]))
    (folder / names[1]).write_bytes(b"skipped" + cube.transpose(STORED_AXES[interleave]).tobytes())


@pytest.mark.parametrize("interleave", STORED_AXES)
@pytest.mark.parametrize("order", "<>")
def test_envi_in_any_interleave(shop, expected, interleave, order):
    write_envi(shop.folder, interferograms().astype(order + "u2"), interleave)
    for settings in (["input.path=cube.hdr"], ["input.path=cube.img", "run.tile_pixels=4"]):
        np.testing.assert_array_equal(shop.spectra(*settings), expected)


@pytest.mark.parametrize("kind", ENVI_TYPES)
def test_envi_of_any_type(shop, expected, kind):
    write_envi(shop.folder, interferograms().astype(">" + kind))
    assert_same_spectra(shop.spectra("input.path=cube.hdr"), expected)


@pytest.mark.parametrize("names", [("A.HDR", "a.Raw"), ("a.bil.hdr", "A.BIL"), ("a.hdr", "a")])
def test_envi_as_windows_saves_it(shop, expected, names):
    write_envi(shop.folder, interferograms(), "bil", names, description="{a = b\n; c}")
    header = shop.folder / names[0]
    text = header.read_text().upper().replace("\n", "\r\n") + "\r\n; bands = 3\r\n"
    header.write_text("\ufeff" + text)
    for name, other in (names, names[::-1]):
        np.testing.assert_array_equal(shop.spectra(f"input.path={name}"), expected)
        shop.refusal(4, f"input.path={name}", f"output.path={other}", flags=["--force"])


@pytest.mark.parametrize("interleave", STORED_AXES)
def test_envi_from_spectral_python(shop, expected, interleave):
    envi = pytest.importorskip("spectral.io.envi")
    envi.save_image(str(shop.folder / "cube.hdr"), interferograms(), interleave=interleave)
    np.testing.assert_array_equal(shop.spectra("input.path=cube.hdr"), expected)


def test_envi_wavelengths_gains_and_ignored_values(shop, expected):
    cube = interferograms().transpose(0, 2, 1).copy()
    cube[0, 9, 0] = 999
    write_envi(
        shop.folder,
        cube,
        wavelength="{ 400.5, 410,420,\n430, 440, 450, 460 }",
        wavelength_units="Nanometers",
        data_gain_values="{2, 2, 2, 2, 2, 2, 2}",
        data_ignore_value=999,
    )
    spectra = shop.spectra("input.path=cube.hdr", "input.opd_axis=1")
    assert np.isnan(spectra[0, 0]).all()
    assert_same_spectra(spectra[1:], 2 * expected[1:])
    with h5py.File(shop.output) as file:
        assert list(file["wavelength"]) == [400.5, 410, 420, 430, 440, 450, 460]
        assert file["wavelength"].attrs["units"] == "Nanometers"


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"lines": 6}, "cube.img is truncated"),
        ({"lines": 10**12}, "cube.img is truncated"),
        ({"lines": 10**18}, "larger than any disk"),
        ({"header_offset": 2**63 - 1}, "cube.img is truncated"),
        ({"samples": 6}, "Check its lines, samples, bands and data type"),
        ({"data_type": 1}, "Check its lines, samples, bands and data type"),
        ({"bands": -96}, "'bands = -96'"),
        ({"data_type": 7}, "'data type = 7'"),
        ({"byte_order": 2}, "'byte order = 2'"),
        ({"file_compression": 1}, "'file compression = 1'"),
        ({"wavelength": "{1, 2}"}, "one for each band"),
        ({"wavelength": "{1, 2"}, "never closed"),
        ({"data_gain_values": "{1, 2}"}, "the same for all bands"),
    ],
)
def test_an_envi_header_that_lies(shop, fields, cause):
    write_envi(shop.folder, interferograms(), **fields)
    assert cause in shop.refusal(3, "input.path=cube.hdr")


def test_an_envi_header_needs_just_one_data_file(shop):
    write_envi(shop.folder, interferograms())
    shutil.copy(shop.folder / "cube.img", shop.folder / "cube.raw")
    assert "cube.img or cube.raw" in shop.refusal(3, "input.path=cube.hdr")
    (shop.folder / "cube.hdr").rename(shop.folder / "alone.hdr")
    assert "alone.img" in shop.refusal(3, "input.path=alone.hdr")


@pytest.mark.parametrize("version", [1, 2, 3])
@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("kind", ["u1", ">i2", ">f2", "<f4", ">f8"])
def test_npy(shop, expected, version, order, kind):
    with open(shop.folder / "CUBE.NPY", "wb") as file:
        np.lib.format.write_array(file, interferograms().astype(kind, order), (version, 0))
    assert_same_spectra(shop.spectra("input.path=CUBE.NPY", "run.tile_pixels=4"), expected)


@pytest.mark.parametrize("kind", ["<c8", ">c16"])
def test_complex_npy(shop, kind):
    cube = (interferograms() * np.exp(0.3j * np.arange(96))).astype(kind, "F")
    shop.write_cube(cube)
    np.save(shop.folder / "cube.npy", cube)
    np.testing.assert_array_equal(shop.spectra("input.path=cube.npy"), shop.spectra())


def test_a_cube_is_reordered_in_pieces(shop):
    cube = interferograms((40, 50), 256).astype("f4")
    shop.write_cube(cube)
    write_envi(shop.folder, cube)
    spectra = shop.spectra("input.path=cube.hdr", "run.tile_pixels=2000")
    np.testing.assert_array_equal(spectra, shop.spectra())


def test_any_format_is_a_source(shop):
    write_envi(shop.folder, interferograms())
    np.save(shop.folder / "background.npy", 4.0 * interferograms())
    ratio = "ratio: {background: {path: background.npy}, result: transmittance}"
    stages = f"stages=[dc_removal, phase_correction, fft, crop: {{min: 900, max: 2400}}, {ratio}]"
    np.testing.assert_allclose(shop.spectra("input.path=cube.hdr", stages), 0.25, rtol=1e-4)


def test_npy_that_is_no_cube(shop):
    path = shop.folder / "cube.npy"
    for array, cause in [
        (np.zeros(3, [("a", "f4")]), "records"),
        (np.array(["text"]), "<U4"),
        (np.array([None]), "|O"),
        (np.float32(1), "0 axes"),
        (np.zeros((0, 96)), "empty"),
    ]:
        np.save(path, array)
        assert cause in shop.refusal(3, "input.path=cube.npy")
    np.save(path, interferograms())
    assert "Remove input.dataset" in shop.refusal(3, "input.path=cube.npy", "input.dataset=x")
    path.write_bytes(path.read_bytes()[:-1])
    assert "truncated" in shop.refusal(3, "input.path=cube.npy")


def test_near_relatives_are_named(shop):
    np.savez(shop.folder / "cube.npz", interferograms())
    assert "Unzip" in shop.refusal(3, "input.path=cube.npz")
    for start, advice in [(b"MATLAB 5.0 MAT-file", "-v7.3"), (b"CDF\x01\0\0\0\0", "nccopy")]:
        shop.cube.write_bytes(start)
        assert advice in shop.refusal(3)


def copy_agilent(shop, rename=str):
    for path in AGILENT.iterdir():
        shutil.copyfile(path, shop.folder / rename(path.name))


def agilent_frames(path, side):
    return np.fromfile(path, "<f4", offset=1020).reshape(-1, side, side).transpose(1, 2, 0)


@needs_measured
def test_an_agilent_tile(shop):
    copy_agilent(shop, str.upper)
    shop.write_cube(agilent_frames(AGILENT / "4_noimage_agg256.seq", 8))
    for name in ("4_NOIMAGE_AGG256.SEQ", "4_noimage_agg256.bsp"):
        np.testing.assert_array_equal(shop.spectra(f"input.path={name}"), shop.spectra())

    tile, settings = shop.folder / "4_NOIMAGE_AGG256.SEQ", shop.folder / "4_NOIMAGE_AGG256.BSP"
    shop.refusal(4, f"input.path={tile}", f"output.path={settings}", flags=["--force"])
    # What is left would be a whole tile of 4 x 4 pixels.
    tile.write_bytes(tile.read_bytes()[: 1020 + 4 * 16 * 311])
    assert "truncated" in shop.refusal(3, f"input.path={tile}")
    settings.unlink()
    assert "4_NOIMAGE_AGG256.bsp" in shop.refusal(3, f"input.path={tile}")


@needs_measured
def test_an_agilent_mosaic_is_stitched(shop):
    copy_agilent(shop)
    header = (AGILENT / "5_Mosaic_agg1024_0000_0000.drd").read_bytes()[:1020]
    cube = interferograms((24, 28), 311).astype("<f4")
    for x, y in np.ndindex(7, 6):
        tile = cube[4 * (5 - y) : 4 * (6 - y), 4 * x : 4 * x + 4].transpose(2, 0, 1)
        (shop.folder / f"5_Mosaic_agg1024_{x:04}_{y:04}.drd").write_bytes(header + tile.tobytes())
    shop.write_cube(cube)
    expected = shop.spectra()
    mosaic = "input.path=5_mosaic_agg1024.dmt"
    for pixels in (5, 1000):
        np.testing.assert_array_equal(shop.spectra(mosaic, f"run.tile_pixels={pixels}"), expected)

    last = "5_Mosaic_agg1024_0006_0005.drd"
    shop.refusal(4, mosaic, f"output.path={last}", flags=["--force"])
    assert ".dmt" in shop.refusal(3, f"input.path={last}")
    (shop.folder / last).unlink()
    assert "0006_0005.drd" in shop.refusal(3, mosaic)


@needs_measured
def test_a_mosaic_without_its_last_row_of_tiles(shop):
    copy_agilent(shop)
    (shop.folder / "5_Mosaic_agg1024_0000_0001.drd").unlink()
    assert "0000_0001.drd" in shop.refusal(3, "input.path=5_mosaic_agg1024.dmt")


@needs_measured
def test_opus_blocks_have_their_own_scale_and_sweeps(shop):
    stored = np.fromfile(OPUS / "file.0", "<f4").astype(float)
    for name, start, sweeps, scale in [("sample", 1344, 2, 0.04), ("background", 162456, 1, 1)]:
        shop.write_cube(scale * stored[start // 4 :][: sweeps * 14728].reshape(sweeps, -1))
        spectra = shop.spectra(f"input.path={OPUS / 'file.0'}", f"input.dataset={name}")
        assert spectra.shape[0] == sweeps
        assert_same_spectra(spectra, shop.spectra())


@needs_measured
def test_an_opus_file_that_is_damaged_or_has_only_spectra(shop):
    whole = (OPUS / "file.0").read_bytes()
    points = whole.index(b"NPT") + 8
    without = whole[:504].replace(b"\x07\x08\0\0", bytes(4)).replace(b"\x0b\x08\0\0", bytes(4))
    for damaged, cause in [
        (whole[:100_000], "truncated"),
        (whole[:points] + struct.pack("<i", 2**31 - 2) + whole[points + 4 :], "NPT"),
        (without + whole[504:], "no interferogram"),
    ]:
        (shop.folder / "file.0").write_bytes(damaged)
        assert cause in shop.refusal(3, "input.path=file.0")
