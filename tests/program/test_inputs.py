"""However the same numbers are stored, the spectra have the same bits."""

import os
import subprocess

import h5py
import numpy as np
import pytest
from conftest import RESTORE, Workshop, interferograms


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    shop = Workshop(tmp_path_factory.mktemp("plain"))
    shop.write_cube()
    return shop.spectra()


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("kind", "u1 i1 u2 i2 u4 i4 u8 i8 f2 f4 f8".split())
@pytest.mark.parametrize("options", [{}, {"compression": "gzip", "shuffle": True}])
def test_any_type_and_byte_order(shop, expected, order, kind, options):
    shop.write_cube(interferograms().astype(order + kind), **options)
    np.testing.assert_allclose(shop.spectra(), expected, atol=1e-5 * expected.max())


def test_types_that_c_lacks(shop, expected):
    shop.write_cube(interferograms().astype(np.longdouble))
    np.testing.assert_allclose(shop.spectra(), expected, atol=1e-5 * expected.max())

    twelve_bits = h5py.h5t.STD_U16BE.copy()
    twelve_bits.set_precision(12)
    twelve_bits.set_offset(4)
    with h5py.File(shop.cube, "w") as file:
        h5py.h5d.create(file.id, b"cube", twelve_bits, h5py.h5s.create_simple((5, 7, 96)))
        file["cube"][...] = interferograms()
    np.testing.assert_array_equal(shop.spectra(), expected)


STORAGE = [
    {},
    {"chunks": (2, 3, 4)},
    {"chunks": (1, 5, 5), "compression": "gzip"},
    {"chunks": (3, 3, 3), "compression": "gzip", "shuffle": True, "fletcher32": True},
    {"chunks": (4, 1, 5), "fletcher32": True},
    {"chunks": (9, 9, 200), "maxshape": (None, None, None), "compression": "gzip"},
    {"chunks": (2, 2, 2), "scaleoffset": 0},
]


@pytest.mark.parametrize("axis", [0, 1, 2])
@pytest.mark.parametrize("options", STORAGE)
def test_any_axis_chunks_and_filters(shop, expected, axis, options):
    shop.write_cube(np.moveaxis(interferograms(), -1, axis), **options)
    for tiles in (["run.threads=1"], ["run.threads=3", "run.tile_pixels=4"]):
        np.testing.assert_array_equal(shop.spectra(f"input.opd_axis={axis - 3}", *tiles), expected)


def test_ranks_one_to_eight(shop, expected):
    shop.write_cube(interferograms()[2, 3])
    np.testing.assert_array_equal(shop.spectra(), expected[2, 3])

    shape = (1, 5, 1, 1, 7, 1, 1)
    shop.write_cube(np.moveaxis(interferograms().reshape(*shape, 96), -1, 3))
    np.testing.assert_array_equal(shop.spectra("input.opd_axis=3"), expected.reshape(*shape, -1))


@pytest.mark.parametrize("options", [{}, {"compression": "gzip"}])
def test_a_user_block(shop, expected, options):
    with h5py.File(shop.cube, "w", userblock_size=512) as file:
        file.create_dataset("cube", data=interferograms(), **options)
    np.testing.assert_array_equal(shop.spectra(), expected)


@pytest.mark.parametrize("options", [{}, {"compression": "gzip"}])
def test_chunks_never_written_are_dead_pixels(shop, expected, options):
    with h5py.File(shop.cube, "w") as file:
        cube = file.create_dataset("cube", (5, 7, 96), "u2", chunks=(1, 7, 96), **options)
        cube[:3] = interferograms()[:3]
    assert shop.restore()["flagged"]["not_finite"] == 14
    np.testing.assert_array_equal(shop.spectra()[:3], expected[:3])


def test_links_and_virtual_datasets(shop, expected):
    with h5py.File(shop.folder / "raw.h5", "w") as file:
        file["frames"] = interferograms()
    with h5py.File(shop.cube, "w") as file:
        file["linked"] = h5py.ExternalLink("raw.h5", "frames")
        layout = h5py.VirtualLayout((5, 7, 96), "u2")
        layout[...] = h5py.VirtualSource("raw.h5", "frames", (5, 7, 96))
        file.create_virtual_dataset("virtual", layout)

    for name in ("linked", "virtual"):
        np.testing.assert_array_equal(shop.spectra(f"input.dataset={name}"), expected)
        shop.refusal(4, f"input.dataset={name}", "output.path=raw.h5", flags=["--force"])
    (shop.folder / "raw.h5").unlink()
    assert "something missing" in shop.refusal(3, "input.dataset=linked")
    assert "raw.h5" in shop.refusal(3, "input.dataset=virtual")


def test_a_virtual_stack_of_compressed_frames_is_unpacked_once(shop, expected):
    layout = h5py.VirtualLayout((96, 5, 7), "u2")
    with h5py.File(shop.folder / "raw.h5", "w") as file:
        for number, frame in enumerate(np.moveaxis(interferograms(), -1, 0)):
            layout[number] = h5py.VirtualSource(
                file.create_dataset(str(number), data=frame, compression=1)
            )
    with h5py.File(shop.cube, "w") as file:
        file.create_virtual_dataset("cube", layout)
    settings = ["input.opd_axis=0", "run.tile_pixels=7"]
    assert shop.restore(*settings)["timings"]["unpack"] > 0
    np.testing.assert_array_equal(shop.spectra(*settings), expected)


def test_the_only_candidate_is_found_among_scales_and_notes(shop):
    with h5py.File(shop.cube, "w") as file:
        file["scan/data"] = interferograms()
        file["shortcut"] = h5py.SoftLink("/scan/data")
        file["exposure"] = 0.1
        file["note"] = "a test"
        file["y"] = np.arange(5.0)
        file["y"].make_scale()
    assert shop.restore()["input"]["dataset"] == "/scan/data"


def test_frames_too_large_for_the_budget_are_unpacked_once(shop, backend):
    frames = np.moveaxis(interferograms((100, 120), 256), -1, 0)
    shop.write_cube(frames)
    settings = ["input.opd_axis=0", f"run.backend={backend}"]
    expected = shop.spectra(*settings)

    shop.write_cube(frames, chunks=(1, 100, 120), compression="gzip", compression_opts=1)
    assert shop.restore(*settings, "run.memory_mb=4")["timings"]["unpack"] > 0
    with h5py.File(shop.output) as file:
        np.testing.assert_array_equal(file["spectra"], expected)
    assert len(list(shop.folder.iterdir())) == 3


def assert_same_spectra(spectra, expected):
    np.testing.assert_allclose(spectra, expected, atol=1e-5 * np.nanmax(np.abs(expected)))


@pytest.mark.parametrize("options", [{}, {"compression": "gzip"}])
def test_complex_samples_from_matlab(shop, options):
    cube = interferograms() * np.exp(0.3j * np.arange(96))
    shop.write_cube(cube)
    expected = shop.spectra()

    with h5py.File(shop.cube, "w", userblock_size=512) as file:
        pairs = np.ascontiguousarray(cube.T).view([("real", "f8"), ("imag", "f8")])
        file.create_dataset("cube", data=pairs, **options)
        file.update({"step": [[1e-4]], "note": np.uint16([[104], [105]]), "#refs#/a": [0, 0]})
        for name, kind in {"cube": "double", "step": "double", "note": "char"}.items():
            file[name].attrs["MATLAB_class"] = np.bytes_(kind)
    with open(shop.cube, "r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file, Platform: GLNXA64")
    np.testing.assert_array_equal(shop.spectra("input.opd_axis=0"), expected.transpose(1, 0, 2))


def write_netcdf(path, values, kind, fill_value=None, rows=5, **attributes):
    netcdf = pytest.importorskip("netCDF4")
    with netcdf.Dataset(path, "w") as file:
        for name, length in zip(("y", "x", "sample"), values.shape, strict=True):
            file.createDimension(name, length)
        file.createVariable("y", "f8", "y")[:] = 0.5 * np.arange(5)
        cube = file.createVariable("cube", kind, ("y", "x", "sample"), fill_value=fill_value)
        cube.setncatts(attributes)
        cube[:rows] = values[:rows]


def test_netcdf_is_unpacked_as_input_and_as_source(shop, expected):
    values = np.ma.array(0.25 * interferograms() + 1e6)
    values[0, 0, 9] = np.ma.masked
    write_netcdf(shop.cube, values, "i2", -999, scale_factor=0.25, add_offset=1e6)
    assert shop.restore()["flagged"]["not_finite"] == 1
    assert_same_spectra(shop.spectra()[1:], 0.25 * expected[1:])
    with h5py.File(shop.output) as file:
        assert list(file["y"]) == [0, 0.5, 1, 1.5, 2]

    shop.cube.rename(shop.folder / "dark.nc")
    shop.write_cube(1.25 * interferograms() + 1e6)
    usual = "dc_removal, apodization, phase_correction, fft: {zero_fill: 2}"
    spectra = shop.spectra(f"stages=[dark: {{frame: {{path: dark.nc}}}}, {usual}]")
    assert np.isnan(spectra[0, 0]).all()
    assert_same_spectra(spectra[1:], expected[1:])


@pytest.mark.parametrize(
    ("kind", "attributes"),
    [("f4", {}), ("u2", {"fill_value": 999}), ("f4", {"fill_value": np.nan})],
)
def test_what_netcdf_never_wrote_is_nan(shop, expected, kind, attributes):
    write_netcdf(shop.cube, interferograms(), kind, rows=4, **attributes)
    spectra = shop.spectra()
    assert np.isnan(spectra[4]).all()
    assert_same_spectra(spectra[:4], expected[:4])


def test_missing_values_and_unsigned_numbers(shop, expected):
    def write(cube, **attributes):
        shop.write_cube(cube)
        with h5py.File(shop.cube, "a") as file:
            file["cube"].attrs.update(attributes)

    cube = interferograms().astype("f4")
    cube[0, :2, 5] = -999.9, -1
    write(cube, missing_value=[-999.9, -1])
    assert shop.restore()["flagged"]["not_finite"] == 2
    write((interferograms() + 32700).view("i2"), _Unsigned="true")
    assert_same_spectra(shop.spectra(), expected)
    write(cube, scale_factor="0.5")
    assert "scale_factor" in shop.refusal(3)


@pytest.mark.parametrize("options", [{}, {"shuffle": True, "fletcher32": True}, {"scaleoffset": 0}])
def test_lzf(shop, expected, options):
    shop.write_cube(compression="lzf", chunks=(2, 7, 96), **options)
    trial = subprocess.run([RESTORE, "inspect", shop.cube], capture_output=True, text=True)
    if "hdf5-plugin-lzf" in trial.stderr:
        pytest.skip("built without liblzf, and its plugin is not installed")
    np.testing.assert_array_equal(shop.spectra(), expected)

    write_virtual(shop.cube, shop.cube.rename(shop.folder / "raw.h5"))
    np.testing.assert_array_equal(shop.spectra(), expected)


def write_virtual(path, source):
    layout = h5py.VirtualLayout((5, 7, 96), "u2")
    layout[...] = h5py.VirtualSource(source, "cube", (5, 7, 96))
    with h5py.File(path, "w") as file:
        file.create_virtual_dataset("cube", layout)


@pytest.mark.parametrize(("number", "package"), [(32001, "blosc-serial"), (32015, "hdf5plugin")])
def test_a_missing_filter_is_named_with_its_package(shop, number, package):
    without_plugins = {"env": os.environ | {"HDF5_PLUGIN_PRELOAD": "::"}}
    with h5py.File(shop.cube, "w") as file:
        file.create_dataset("cube", (5, 7, 96), "u2", compression=number, allow_unknown_filter=True)
    assert package in shop.refusal(3, **without_plugins)
    write_virtual(shop.cube, shop.cube.rename(shop.folder / "raw.h5"))
    assert package in shop.refusal(3, **without_plugins)


def test_virtual_sources_at_any_depth(shop, expected):
    shop.write_cube()
    raw = shop.cube.rename(shop.folder / "100%.h5")
    write_virtual(shop.folder / "middle.h5", "100%%.h5")
    write_virtual(shop.cube, "middle.h5")
    np.testing.assert_array_equal(shop.spectra(), expected)
    shop.refusal(4, f"output.path={raw}", flags=["--force"])

    # The library does not look beside the file for a source that is named with a folder.
    write_virtual(shop.folder / "astray.h5", "elsewhere/middle.h5")
    assert "elsewhere/middle.h5" in shop.refusal(3, "input.path=astray.h5")
    raw.unlink()
    assert "100%.h5" in shop.refusal(3)
    write_virtual(shop.folder / "middle.h5", "cube.h5")
    assert "from itself" in shop.refusal(3)


def test_a_chain_of_external_links(shop, expected):
    shop.write_cube()
    shop.cube.rename(shop.folder / "raw.h5")
    for name, target in {"middle.h5": "raw.h5", "cube.h5": "middle.h5"}.items():
        with h5py.File(shop.folder / name, "w") as file:
            file["cube"] = h5py.ExternalLink(target, "cube")
    np.testing.assert_array_equal(shop.spectra(), expected)
    shop.refusal(4, "output.path=middle.h5", flags=["--force"])
    (shop.folder / "middle.h5").unlink()
    assert "middle.h5" in shop.refusal(3)


@pytest.mark.parametrize("style", ["default", "signal", "old"])
def test_nexus_names_the_dataset_and_its_axes(shop, expected, style):
    with h5py.File(shop.cube, "w") as file:
        file["scan/detector/counts"] = interferograms()
        file["scan/detector/dark"] = np.zeros((9, 9, 96))
        file["scan"].attrs["NX_class"] = "NXentry"
        plot = file.create_group("scan/plot")
        plot.update({"counts": h5py.SoftLink("/scan/detector/counts"), "stage": np.arange(7) / 4})
        plot["stage"].attrs["units"] = "mm"
        plot.attrs["NX_class"] = "NXdata"
        if style == "old":
            plot["counts"].attrs.update(signal=1, axes=".:stage:.")
        else:
            plot.attrs.update(signal="counts", axes=[".", "stage", "."])
        if style == "default":
            file.attrs["default"], file["scan"].attrs["default"] = "scan", np.bytes_("plot")
            file.create_group("scan/other").attrs.update(NX_class="NXdata", signal="dark")
    np.testing.assert_array_equal(shop.spectra(), expected)
    with h5py.File(shop.output) as file:
        np.testing.assert_array_equal(file["spectra"].dims[1][0], np.arange(7) / 4)
        assert file["stage"].attrs["units"] == "mm"


SHARE_WITHOUT_LOCKS = """
#include <errno.h>
#include <sys/file.h>
int flock(int file, int how) { errno = ENOLCK; return how & LOCK_SH ? -1 : 0; }
"""


def test_a_share_that_refuses_locks(shop, expected):
    shim = shop.folder / "share.so"
    shop.execute(["cc", "-shared", "-fPIC", "-xc", "-", "-o", shim], input=SHARE_WITHOUT_LOCKS)
    shop.write_cube()
    shop.cube.rename(shop.folder / "raw.h5").chmod(0o444)
    write_virtual(shop.cube, "raw.h5")
    share = {"LD_PRELOAD": str(shim), "ASAN_OPTIONS": "verify_asan_link_order=0"}
    shop.execute(shop.command(), env=os.environ | share)
    with h5py.File(shop.output) as file:
        np.testing.assert_array_equal(file["spectra"], expected)


def test_a_file_that_is_being_written_is_refused(shop):
    shop.write_cube()
    with h5py.File(shop.cube, "a"):
        assert "another program is writing" in shop.refusal(3)
