"""However the same numbers are stored, the spectra have the same bits."""

import h5py
import numpy as np
import pytest
from conftest import Workshop, interferograms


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
    assert shop.restore()["flagged"]["constant"] == 14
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
