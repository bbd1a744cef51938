"""What a file says is missing is missing, and its numbers mean what it says."""

import os
import subprocess
import sys

import h5py
import numpy as np
import pytest
from conftest import failed_checks, interferograms
from test_formats import (  # noqa: F401
    OPUS,
    assert_same_spectra,
    expected,
    needs_measured,
    write_envi,
)

# ruff: noqa: F811


def lost_pixels(shop, reason, *settings):
    """Runs, and returns where flag 1 is set. The others must have the spectra of the whole cube."""
    (warning,) = shop.restore(*settings)["warnings"]
    assert reason in warning
    with h5py.File(shop.output) as file:
        flags, spectra = file["flags"][...], file["spectra"][...]
    assert set(flags.flat) <= {0, 1}
    assert np.isnan(spectra[flags == 1]).all()
    return flags == 1, spectra


def mask(where):
    chosen = np.zeros((5, 7), bool)
    chosen[where] = True
    return chosen


def assert_lost(shop, expected, where, reason, *settings):
    for tiles in ("auto", 3):
        lost, spectra = lost_pixels(shop, reason, f"run.tile_pixels={tiles}", *settings)
        np.testing.assert_array_equal(lost, mask(where))
        assert_same_spectra(spectra[~lost], expected[~lost])


def write_with(shop, kind, value, netcdf=False, **attributes):
    cube = interferograms().astype(kind)
    cube[1, 2, 24] = value
    with h5py.File(shop.cube, "w") as file:
        file.create_dataset("cube", data=cube).attrs.update(attributes)
        if netcdf:
            file.attrs["_NCProperties"] = "version=2"


@pytest.mark.parametrize("kind", ["i2", "i4", "i8"])
def test_what_netcdf_never_wrote(shop, expected, kind):
    netcdf = pytest.importorskip("netCDF4")
    with netcdf.Dataset(shop.cube, "w") as file:
        for name, length in zip("yxz", (5, 7, 96), strict=True):
            file.createDimension(name, length)
        file.createVariable("cube", kind, tuple("yxz"))[:4] = interferograms()[:4]
    assert_lost(shop, expected, 4, "the fill value")


@pytest.mark.parametrize(
    ("kind", "value", "netcdf", "attributes", "flag"),
    [
        ("i2", -32767, False, {}, 0),
        ("i2", -32767, True, {"_FillValue": np.int16(5)}, 0),
        ("i2", -32767, True, {"_Unsigned": "true"}, 0),
        ("i1", -127, True, {}, 0),
        ("u2", 65535, True, {}, 4),
        ("i2", 32767, True, {}, 4),
        ("i2", -32768, True, {}, 4),
        ("i2", 32767, False, {"scale_factor": 0.1, "add_offset": 7.0}, 4),
        ("i2", 32766, False, {"scale_factor": 0.1, "add_offset": 7.0}, 0),
        ("i4", 2**31 - 1, False, {"scale_factor": -1e-3}, 4),
        ("i2", -1, False, {"_Unsigned": "true"}, 4),
        ("i2", 32767, False, {"_Unsigned": "true"}, 0),
    ],
)
def test_fill_values_and_saturation(lab, kind, value, netcdf, attributes, flag):
    write_with(lab, kind, value, netcdf, **attributes)
    np.testing.assert_array_equal(lab.result("dc_removal, fft").flags & 255, flag * mask((1, 2)))


@pytest.mark.parametrize(
    ("kind", "value", "attributes"),
    [
        ("f8", -9999, {"valid_range": [-9000.0, 9000.0]}),
        ("f4", 1e9, {"valid_max": 200.0}),
        ("u2", 3, {"valid_min": np.uint16(10)}),
        ("i2", -5, {"_Unsigned": "true", "valid_range": np.array([0, -100], "i2")}),
        ("i2", 201, {"scale_factor": -1.0, "valid_range": np.array([0, 200], "i2")}),
        ("i2", 201, {"scale_factor": -1.0, "valid_range": [-200.0, 0.0]}),
    ],
)
def test_numbers_outside_the_valid_range(shop, expected, kind, value, attributes):
    write_with(shop, kind, value, **attributes)
    assert_lost(shop, expected, (1, 2), "outside the valid range")
    write_with(shop, kind, interferograms()[1, 2, 24], **attributes)
    assert shop.restore()["warnings"] == []


def test_twelve_bits_saturate_at_4095(shop):
    kind = h5py.h5t.STD_U16LE.copy()
    kind.set_precision(12)
    cube = interferograms()
    cube[1, 2, 24] = 4095
    with h5py.File(shop.cube, "w") as file:
        h5py.h5d.create(file.id, b"cube", kind, h5py.h5s.create_simple(cube.shape))
        file["cube"][...] = cube
    assert shop.restore()["flagged"]["saturated"] == 1


@pytest.mark.parametrize("prefix", ["cube_", ""])
def test_nexus_adds_its_offset_and_then_scales(shop, prefix):
    with h5py.File(shop.cube, "w") as file:
        group = file.create_group("data")
        group.attrs.update(NX_class="NXdata", signal="cube")
        group.update(
            {"cube": interferograms(), f"{prefix}scaling_factor": 0.25, f"{prefix}offset": [-3]}
        )
    found = shop.spectra("stages=[nonlinearity: {coefficients: [1]}]")
    np.testing.assert_array_equal(found, (interferograms() - 3.0) * 0.25)
    with h5py.File(shop.cube, "a") as file:
        del file[f"data/{prefix}offset"]
        file[f"data/{prefix}offset"] = [1, 2]
    assert "is not one finite number" in shop.refusal(3)


@pytest.mark.parametrize("options", [{}, {"compression": "gzip"}, {"maxshape": (5, None, 96)}])
def test_chunks_that_were_never_written(shop, expected, options):
    with h5py.File(shop.cube, "w", libver=("v110", "v110")) as file:
        cube = file.create_dataset("cube", (5, 7, 96), "u2", chunks=(2, 3, 40), **options)
        cube[:2], cube[2:, :3], cube[2:, 3:, :80] = (
            interferograms()[part] for part in np.s_[:2, np.s_[2:, :3], np.s_[2:, 3:, :80]]
        )
    assert_lost(shop, expected, np.s_[2:, 3:], "4 of the 27 chunks")


def test_a_dataset_that_was_never_written(shop):
    with h5py.File(shop.cube, "w") as file:
        file.create_dataset("cube", (5, 7, 96), "u2")
    assert failed_checks(shop.restore()) == ["any_value", "missing_samples"]


def write_virtual(shop, mappings, **options):
    layout = h5py.VirtualLayout((5, 7, 96), "u2", **options)
    for where, source in mappings:
        layout[where] = source
    with h5py.File(shop.cube, "w", libver=("v110", "v110")) as file:
        file.create_virtual_dataset("cube", layout)


def write_part(shop, data, name="part.h5", **options):
    (shop.folder / name).parent.mkdir(exist_ok=True)
    with h5py.File(shop.folder / name, "w") as file:
        file.create_dataset("x", data=data, **options)
        file["after"] = np.full(9999, 77, "u2")


def test_a_gap_in_a_virtual_dataset(shop, expected):
    write_part(shop, interferograms()[:, ::2])
    write_virtual(shop, [(np.s_[:, ::2], h5py.VirtualSource("part.h5", "x", (5, 4, 96)))])
    assert_lost(shop, expected, np.s_[:, 1::2], "no source of the virtual dataset")


@pytest.mark.parametrize("chunks", [None, (1, 7, 96)])
@pytest.mark.parametrize("is_whole", [True, False])
def test_a_short_source(shop, expected, chunks, is_whole):
    write_part(shop, interferograms()[:3], chunks=chunks)
    source = h5py.VirtualSource("part.h5", "x", (5, 7, 96))
    write_virtual(shop, [(np.s_[:], source if is_whole else source[:5, :, :])])
    assert_lost(shop, expected, np.s_[3:], "part.h5 is only 3 x 7 x 96")


def test_a_fill_value_that_a_virtual_dataset_loses(shop):
    write_part(shop, interferograms())
    with h5py.File(shop.folder / "part.h5", "a") as file:
        file["x"].attrs["_FillValue"] = 7
    write_virtual(shop, [(np.s_[:], h5py.VirtualSource("part.h5", "x", (5, 7, 96)))])
    (warning,) = shop.restore()["warnings"]
    assert "sources have _FillValue" in warning
    with h5py.File(shop.cube, "a") as file:
        file["cube"].attrs["_FillValue"] = 7
    assert shop.restore()["warnings"] == []


def test_a_variable_that_ends_before_its_dimension(shop):
    netcdf = pytest.importorskip("netCDF4")
    with netcdf.Dataset(shop.cube, "w") as file:
        for name, length in zip("yxz", (None, 7, 96), strict=True):
            file.createDimension(name, length)
        file.createVariable("y", "f8", ("y",))[:] = np.arange(5)
        file.createVariable("cube", "u2", tuple("yxz"))[:3] = interferograms()[:3]
    (warning,) = shop.restore()["warnings"]
    assert "ends after 3 of the 5 places" in warning


def test_a_source_of_another_shape_is_refused(shop):
    write_part(shop, interferograms()[..., :48])
    write_virtual(shop, [(np.s_[:], h5py.VirtualSource("part.h5", "x", (5, 7, 96)))])
    assert "takes it for 5 x 7 x 96" in shop.refusal(3)


def test_unwritten_chunks_of_a_source(shop, expected):
    with h5py.File(shop.folder / "part.h5", "w") as file:
        file.create_dataset("x", (5, 7, 96), "u2", chunks=(1, 7, 96))[1:] = interferograms()[1:]
    write_virtual(shop, [(np.s_[:], h5py.VirtualSource("part.h5", "x", (5, 7, 96)))])
    assert_lost(shop, expected, 0, "were never written")


def test_endless_sources_of_which_one_is_behind(shop, expected):
    mappings = []
    for first, rows in ((0, interferograms()[::2]), (1, interferograms()[1:2])):
        write_part(shop, rows, f"{first}.h5", maxshape=(None, 7, 96))
        source = h5py.VirtualSource(f"{first}.h5", "x", rows.shape, maxshape=(None, 7, 96))
        mappings.append((np.s_[first : h5py.h5s.UNLIMITED : 2], source[: h5py.h5s.UNLIMITED]))
    write_virtual(shop, mappings, maxshape=(None, 7, 96))
    assert_lost(shop, expected, 3, "no source")


def test_a_short_external_file(shop, expected, monkeypatch):
    (shop.folder / "raw").mkdir()
    (shop.folder / "raw/cube.bin").write_bytes(b"head" + interferograms().tobytes()[:-200])
    with h5py.File(shop.cube, "w") as file:
        file.create_dataset(
            "cube", (5, 7, 96), "u2", external=[("cube.bin", 4, h5py.h5f.UNLIMITED)]
        )
    assert "HDF5_EXTFILE_PREFIX" in shop.refusal(3)
    monkeypatch.setenv("HDF5_EXTFILE_PREFIX", "${ORIGIN}/raw")
    assert_lost(shop, expected, np.s_[4, 5:], "ends after 6524 of 6724 bytes")


@pytest.mark.parametrize("prefix", ["${ORIGIN}/parts", "/nowhere:parts"])
def test_the_prefix_of_virtual_sources(shop, expected, monkeypatch, prefix):
    write_part(shop, interferograms(), "parts/part.h5")
    write_virtual(shop, [(np.s_[:], h5py.VirtualSource("part.h5", "x", (5, 7, 96)))])
    assert "HDF5_VDS_PREFIX" in shop.refusal(3)
    monkeypatch.setenv("HDF5_VDS_PREFIX", prefix)
    np.testing.assert_array_equal(shop.spectra(), expected)


@pytest.mark.parametrize("link", [h5py.SoftLink("/gone"), h5py.ExternalLink("gone.h5", "/x")])
def test_no_dataset_stands_in_for_one_that_will_not_open(shop, link):
    shop.write_arrays(cube=link, dark=interferograms())
    assert "something missing at /cube" in shop.refusal(3)
    shop.write_arrays(cube=link, dark=interferograms(), gain=np.ones((5, 7)))
    assert 'dataset: "/dark"' not in shop.run("init", "cube.h5").stdout


def test_a_file_whose_writer_crashed_in_swmr_mode(shop, expected):
    np.save(shop.folder / "cube.npy", interferograms())
    crash = """import h5py, numpy, os
file = h5py.File("cube.h5", "w", libver=("v110", "v110"))
file.create_dataset("cube", data=numpy.load("cube.npy"), maxshape=(None, 7, 96))
file.swmr_mode = True
file.flush()
os._exit(0)"""
    subprocess.run([sys.executable, "-c", crash], cwd=shop.folder, check=True)
    before = shop.cube.read_bytes()
    assert failed_checks(shop.restore()) == ["file"]
    np.testing.assert_array_equal(shop.spectra(), expected)
    assert shop.cube.read_bytes() == before


def test_locks_can_be_turned_off_as_for_other_readers(shop):
    shop.write_cube()
    with h5py.File(shop.cube, "a"):
        assert "another program is writing it" in shop.refusal(3)
        shop.execute(shop.command(), env=os.environ | {"HDF5_USE_FILE_LOCKING": "FALSE"})


def test_an_envi_file_without_a_byte_order_or_with_spare_bytes(shop, expected):
    write_envi(shop.folder, interferograms(), byte_order="")
    with open(shop.folder / "cube.img", "ab") as file:
        file.write(b"spare")
    (warning,) = shop.restore("input.path=cube.hdr")["warnings"]
    assert "little-endian is assumed" in warning
    assert "5 spare bytes" in warning
    assert "5 spare bytes" in shop.run("inspect", "cube.hdr").stdout
    np.testing.assert_array_equal(shop.spectra("input.path=cube.hdr"), expected)


def retyped_opus(shop, old, new):
    """A copy in whose directory one kind of block has become another."""
    words = np.fromfile(OPUS / "file.0", "<u4")
    types = words[words[3] // 4 :][: 3 * words[5] : 3]
    types[types & 0x3FFFFF == old] = new
    words.tofile(shop.folder / "copy.0")
    return "input={path: copy.0, sweep_axis: 0}", "instrument.opd_step_cm=3.165394e-5"


@needs_measured
def test_an_opus_background_stands_in_only_with_a_warning(shop):
    settings = retyped_opus(shop, 0x807, 0)
    (warning,) = shop.restore(*settings)["warnings"]
    assert "has no sample" in warning
    assert "has no sample" in shop.run("init", "copy.0").stdout
    assert shop.restore(*settings, "input.dataset=background")["warnings"] == []
