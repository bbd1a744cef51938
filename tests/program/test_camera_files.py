"""TIFF stacks and folders of frames give the bits that the same cube gives from HDF5."""

import json
import os
import resource
import struct
import subprocess

import h5py
import numpy as np
import pytest
from conftest import Workshop, interferograms
from test_characterize import characterize
from test_characterize_fringes import LASER, STEP, errors, laser_frames, true_opd
from test_memory import peak_mb
from test_resume import interrupt, resume

tifffile = pytest.importorskip("tifffile")
Image = pytest.importorskip("PIL.Image")

CONFIG = """\
input: {opd_axis: 0}
instrument: {opd_step_cm: 1.25e-4}
stages: [fft]
output: {path: spectra.h5}
run: {validate: none}
"""
STACK = "input.path=stack.tif"
FOLDER = "input.frames=run/*"


def frames_of(dtype="u2", pixels=(19, 21), count=12):
    """Random, and over all bytes of the type."""
    random = np.random.default_rng(2)
    dtype = np.dtype(dtype)
    if dtype.kind == "f":
        return random.normal(size=(count, *pixels)).astype(dtype)
    ends = np.iinfo(dtype)
    return random.integers(ends.min + 1, ends.max, (count, *pixels)).astype(dtype)


class Studio(Workshop):
    def __init__(self, folder):
        super().__init__(folder)
        self.config.write_text(CONFIG)
        self.stack = folder / "stack.tif"
        self.frames = folder / "run"
        self.frames.mkdir()

    def save_frames(self, frames, names="frame_{}.npy", **options):
        if isinstance(names, str):
            names = [names.format(number) for number in range(len(frames))]
        for name, frame in zip(names, frames, strict=True):
            if name.endswith(".npy"):
                np.save(self.frames / name, frame)
            else:
                tifffile.imwrite(self.frames / name, frame, **options)

    def save_with_pillow(self, frames, **options):
        first, *rest = map(Image.fromarray, frames)
        first.save(self.stack, save_all=True, append_images=rest, **options)

    def assert_reads(self, frames, source, *settings):
        """Returns the warnings about the files."""
        self.write_cube(frames)
        expected = self.spectra("input.path=cube.h5", *settings)
        assert np.isfinite(expected).all()
        run = self.execute(self.command(source, *settings))
        assert all(line.startswith("restore: ") for line in run.stderr.splitlines())
        with h5py.File(self.output) as file:
            np.testing.assert_array_equal(file["spectra"], expected)
        return "".join(line for line in run.stderr.splitlines() if "/data in " in line)


@pytest.fixture
def studio(tmp_path):
    return Studio(tmp_path)


needs_libtiff = pytest.mark.usefixtures("libtiff")


@needs_libtiff
@pytest.mark.parametrize("dtype", ["u1", "i1", "u2", "i2", "u4", "i4", "f2", "f4", "f8"])
@pytest.mark.parametrize("options", [{}, {"byteorder": ">", "compression": "zlib"}], ids=str)
def test_types(studio, dtype, options):
    frames = frames_of(dtype)
    tifffile.imwrite(studio.stack, frames, **options)
    assert not studio.assert_reads(frames, STACK)


@needs_libtiff
@pytest.mark.parametrize(
    "options",
    [
        {"bigtiff": True, "byteorder": ">"},
        {"bigtiff": True, "compression": "zlib", "predictor": True, "rowsperstrip": 4},
        {"compression": "zlib", "predictor": True, "tile": (16, 16), "byteorder": ">"},
        {"tile": (16, 32)},
        {"compression": "lzma"},
        {"imagej": True},
        {"imagej": True, "truncate": True, "byteorder": ">"},
        {"truncate": True},
        {"ome": True},
        {"metadata": None, "rowsperstrip": 5},
    ],
    ids=str,
)
def test_stacks_of_tifffile(studio, options):
    frames = frames_of()
    tifffile.imwrite(studio.stack, frames, **options)
    assert not studio.assert_reads(frames, STACK, "run.tile_pixels=9")


@needs_libtiff
@pytest.mark.parametrize(
    ("dtype", "compression", "predictor"),
    [
        ("u2", "raw", 1),
        (">u2", "raw", 1),
        ("u1", "packbits", 1),
        ("u2", "tiff_lzw", 1),
        ("u2", "tiff_lzw", 2),
        ("i4", "tiff_adobe_deflate", 2),
        ("f4", "tiff_lzw", 3),
        ("u2", "zstd", 2),
    ],
)
def test_stacks_of_pillow(studio, dtype, compression, predictor):
    frames = frames_of(dtype)
    studio.save_with_pillow(frames, compression=compression, tiffinfo={317: predictor})
    assert not studio.assert_reads(frames, STACK)


@needs_libtiff
@pytest.mark.parametrize(
    ("layout", "memory_mb"),
    [("pages", 8), ("strips", 8), ("strips", 500), ("tiles", 8), ("files", 8), ("columns", 500)],
)
def test_large_frames_in_any_tiles(studio, layout, memory_mb):
    frames = frames_of(pixels=(450, 330), count=16)
    if layout == "pages":
        studio.save_with_pillow(frames)
    elif layout == "files":
        studio.save_frames(frames, "{}.tif", byteorder=">")
    elif layout == "columns":
        studio.save_frames([np.asfortranarray(frame) for frame in frames])
    else:
        pieces = {"rowsperstrip": 7} if layout == "strips" else {"tile": (48, 64)}
        tifffile.imwrite(studio.stack, frames, compression="zlib", **pieces)
    source = STACK if studio.stack.exists() else FOLDER
    studio.assert_reads(frames, source, f"run.memory_mb={memory_mb}", "run.threads=3")


def write_packed(path, frame, bits):
    """A big-endian TIFF whose rows are streams of bits, which neither package writes."""
    digits = frame[..., None] >> np.arange(bits)[::-1] & 1
    data = np.packbits(digits.reshape(len(frame), -1).astype("u1"), axis=1).tobytes()
    tags = {256: frame.shape[1], 257: len(frame), 258: bits, 262: 1, 273: 8, 279: len(data)}
    entries = b"".join(struct.pack(">HHIHH", tag, 3, 1, value, 0) for tag, value in tags.items())
    directory = struct.pack(">H", len(tags)) + entries + bytes(4)
    path.write_bytes(b"MM\0*" + struct.pack(">I", 8 + len(data)) + data + directory)


@needs_libtiff
@pytest.mark.parametrize("bits", [10, 12, 14, 24])
def test_packed_bits_saturate_at_their_own_maximum(studio, bits):
    frames = frames_of("u2" if bits < 16 else "u4") % (2**bits - 1)
    for number, frame in enumerate(frames):
        write_packed(studio.frames / f"{number}.tif", frame, bits)
    studio.assert_reads(frames, FOLDER)
    frames[3, 4, 5] = 2**bits - 1
    write_packed(studio.frames / "3.tif", frames[3], bits)
    studio.restore(FOLDER)
    with h5py.File(studio.output) as file:
        saturated = file["flags"][...] & 4
    assert np.argwhere(saturated).tolist() == [[4, 5]]


@needs_libtiff
@pytest.mark.parametrize("options", [{"imagej": True}, {"compression": "zlib"}], ids=str)
def test_a_hyperstack_keeps_its_axes(studio, options):
    frames = frames_of(count=24).reshape(2, 12, 19, 21)
    tifffile.imwrite(studio.stack, frames, **options)
    studio.assert_reads(frames, STACK, "input.opd_axis=1")


@needs_libtiff
def test_thumbnails_are_left_out_and_unknown_tags_pass_in_silence(studio):
    frames = frames_of()
    with tifffile.TiffWriter(studio.stack) as file:
        for frame in frames:
            file.write(np.zeros((4, 4, 3), "u1"), subfiletype=1, metadata=None)
            file.write(frame, extratags=[(65000, "s", 0, "camera", False)])
    assert not studio.assert_reads(frames, STACK)


@needs_libtiff
@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"photometric": "miniswhite"}, "0 is white"),
        ({"description": "ImageJ=1.53\nimages=40\n", "metadata": None}, "describes 40 frames"),
        ({"imagej": True, "metadata": {"cf": 0, "c0": -32768}}, "calibration"),
    ],
)
def test_doubtful_stacks_are_read_as_stored_with_a_warning(studio, options, words):
    frames = frames_of()
    tifffile.imwrite(studio.stack, frames, **options)
    assert words in studio.assert_reads(frames, STACK)


@needs_libtiff
@pytest.mark.parametrize(
    ("shape", "options", "words"),
    [
        ((5, 8, 8, 3), {}, "colour image (RGB)"),
        ((5, 8, 8, 4), {}, "colour image (RGBA)"),
        ((5, 8, 8), {"colormap": np.zeros((3, 256), "u2")}, "with a palette"),
        ((5, 8, 8, 2), {"photometric": "minisblack", "extrasamples": [2]}, "2 channels"),
        ((3, 8, 8), {"imagej": True, "metadata": {"mode": "composite"}}, "composite"),
        ((2, 5, 8, 8), {"ome": True}, "OME hyperstack"),
    ],
)
def test_colours_and_unclear_orders_are_refused(studio, shape, options, words):
    tifffile.imwrite(studio.stack, np.ones(shape, "u1"), **options)
    message = studio.refusal(3, STACK)
    assert "stack.tif" in message
    assert words in message


@needs_libtiff
def test_a_page_of_another_size_is_named(studio):
    frames = list(frames_of())
    frames[6] = frames[6][1:]
    studio.save_with_pillow(frames)
    assert "stack.tif has a frame of 18 x 21 uint16 on page 7" in studio.refusal(3, STACK)


@needs_libtiff
@pytest.mark.parametrize("options", [{}, {"truncate": True}, {"compression": "zlib"}], ids=str)
def test_a_truncated_stack_is_refused(studio, options):
    tifffile.imwrite(studio.stack, frames_of(), **options)
    whole = studio.stack.read_bytes()
    for size in 6, 100, 600, len(whole) // 2, len(whole) - 400:
        studio.stack.write_bytes(whole[:size])
        assert "stack.tif is truncated" in studio.refusal(3, STACK)


@needs_libtiff
def test_damaged_compression_is_refused(studio):
    tifffile.imwrite(studio.stack, frames_of() % 64, compression="zlib")
    with tifffile.TiffFile(studio.stack) as file:
        start = file.pages[5].dataoffsets[0]
    with studio.stack.open("r+b") as file:
        file.seek(start + 40)
        file.write(bytes(40))
    message = studio.refusal(3, STACK)
    assert "stack.tif" in message
    assert "cannot be decoded" in message
    assert message.count("\n") == 1


@pytest.mark.parametrize(
    "name_of",
    [
        lambda i: f"frame_{i}",
        lambda i: f"{i + 995:04}",
        lambda i: f"2024-05-01 run3 ({10 * i})",
        lambda i: f"t{1000 + 33 * i + i % 2}_n{i + 1}",
        lambda i: f"n{i}_t{(997 * i) % 100}",
        lambda i: f"scan2.{i}",
        lambda i: f"café (2)-{i}",
        lambda i: f"f{i}_{120055 + i + 40 * (i > 4)}",
        lambda i: f"T_-20C frame-{i}",
        lambda i: f"z_{i / 10:.1f}um",
    ],
)
def test_frames_come_in_natural_order(studio, name_of):
    frames = frames_of()
    studio.save_frames(frames, [name_of(i) + ".npy" for i in range(12)])
    for stray in ".DS_Store", "._frame_1.npy", "Thumbs.db", "frame_1.npy.json", "metadata.txt":
        (studio.frames / stray).write_text("not a frame")
    (studio.frames / "previews").mkdir()
    assert not studio.assert_reads(frames, FOLDER)


@pytest.mark.parametrize(
    ("name_of", "words"),
    [
        (lambda i: f"{1700000000000 + 33 * i + i % 3}", "would go unseen"),
        (lambda i: f"{i / 4:.2f}um", "would go unseen"),
        (lambda i: "abcdefghijkl"[i], "would go unseen"),
        (lambda i: f"n{i}_id{500 + i + (i > 6)}", "dropped a frame"),
        (lambda i: f"s{i // 4}_f{i % 4 + 8}", "separate sweeps"),
    ],
)
def test_names_without_one_count_get_a_warning(studio, name_of, words):
    frames = frames_of()
    studio.save_frames(frames, [name_of(i) + ".npy" for i in range(12)])
    assert words in studio.assert_reads(frames, FOLDER)


@pytest.mark.parametrize(
    ("names", "words"),
    [
        ("f8 f9 f11 f12", "run/f10.npy is missing"),
        ("f001 f003 f004", "run/f002.npy is missing"),
        ("f0 f5 f10 f20", "run/f15.npy is missing"),
        ("n1_t17 n2_t50 n4_t118 n5_t149", "number 3 is missing"),
        ("a1_0 a1_1 a1_2 a2_1 a2_2", "run/a2_0.npy is missing"),
        ("a1_0 a1_1 a2_0 a2_1 a2_2", "run/a1_2.npy is missing"),
        ("f1 f2 f02 f3", "have the same number"),
        ("dark f1 f2 f3", "run/dark.npy is not named as"),
        ("f1 f2 f2_copy f3", "run/f2_copy.npy is not named as"),
        ("0.25 0.5 0.75", "decimals"),
        ("z_-3 z_-2 z_-1", "negative"),
        ("z_-1 z_0 z_1 z_2", "negative"),
        ("235958_1 235959_2 000000_3 000001_4 000002_5", "midnight"),
    ],
)
def test_faults_of_numbering_name_the_file(studio, names, words):
    names = [name + ".npy" for name in names.split()]
    studio.save_frames(frames_of(count=len(names)), names)
    assert words in studio.refusal(3, FOLDER)


@pytest.mark.parametrize("ending", ["npy", "tif"])
@pytest.mark.parametrize(
    ("odd", "words"),
    [
        (np.ones((19, 20), "u2"), "is 19 x 20 uint16"),
        (np.ones((19, 21), "u1"), "is 19 x 21 uint8"),
        (np.ones((19, 21, 3), "u2"), "is a colour image"),
        (np.ones((2, 19, 21), "u2"), ""),
        (300, "is truncated"),
        (0, "is empty"),
    ],
)
def test_an_odd_frame_is_named(studio, ending, odd, words, request):
    if ending == "tif":
        request.getfixturevalue("libtiff")
    name = f"frame_7.{ending}"
    studio.save_frames(frames_of(), "frame_{}." + ending)
    if isinstance(odd, int):
        os.truncate(studio.frames / name, odd)
    else:
        studio.save_frames([odd], [name])
    assert f"{name} {words}" in studio.refusal(3, FOLDER)


@pytest.mark.parametrize(
    "stored",
    [np.asfortranarray, lambda frame: frame.astype(">u2"), lambda frame: frame[..., None]],
)
def test_layouts_of_npy_frames(studio, stored):
    frames = frames_of()
    studio.save_frames([stored(frame) if i % 2 else frame for i, frame in enumerate(frames)])
    studio.assert_reads(frames, FOLDER)


def test_a_line_camera(studio):
    frames = frames_of(pixels=(40,))
    studio.save_frames(frames)
    studio.assert_reads(frames, FOLDER)


@needs_libtiff
def test_endings_in_any_case_and_a_recording_that_is_split(studio):
    frames = frames_of(count=17)
    names = ["scan.tif", "scan_1.TIF", "scan_2.tif"]
    studio.save_frames([frames[:6], frames[6:12], frames[12:]], names, compression="zlib")
    assert not studio.assert_reads(frames, "input.frames=run/*.tif")
    studio.save_frames([frames[:6]], names[2:])
    assert "separate measurements" in studio.assert_reads(np.r_[frames[:12], frames[:6]], FOLDER)


def test_the_pattern_is_relative_to_the_config_and_names_the_output(studio):
    studio.save_frames(frames_of())
    config = CONFIG.replace("{opd_axis", "{frames: run/frame_*.npy, opd_axis")
    studio.config.write_text(config.replace("spectra.h5", "'{stem}.h5'"))
    run = subprocess.run([*studio.command(), "--json=-"], cwd="/", capture_output=True, check=True)
    assert json.loads(run.stdout)["input"]["path"] == str(studio.frames / "frame_*.npy")
    assert (studio.folder / "run.h5").exists()
    assert "both frames and path" in studio.refusal(2, "input.path=cube.h5")
    assert "Check input.frames" in studio.refusal(3, "input.frames=*.tif")
    assert "input.frames" in studio.refusal(
        2, "input.frames=", "input.path=run/*.npy", "output.path=one.h5"
    )


def test_no_output_replaces_a_frame(studio):
    studio.save_frames(frames_of())
    frame = studio.frames / "frame_7.npy"
    before = frame.read_bytes()
    (studio.folder / "link.h5").symlink_to(frame)
    for flag in "--set=output.path=run/frame_7.npy", "--set=output.path=link.h5", f"--json={frame}":
        assert "would replace" in studio.refusal(4, FOLDER, flags=["--force", flag])
    studio.run("inspect", "run", "--force", f"--json={frame}", code=4)
    assert frame.read_bytes() == before


def test_a_killed_run_on_frames_goes_on(studio):
    studio.save_frames(np.moveaxis(interferograms((40, 30)), -1, 0))
    settings = FOLDER, "run.backend=cpu", "run.tile_pixels=10"
    interrupt(studio, *settings)
    assert 0 < resume(studio, *settings)[0]["resumed_pixels"] < 1200
    with h5py.File(studio.output) as file:
        resumed = file["spectra"][...]
    np.testing.assert_array_equal(resumed, studio.spectra(*settings))


def test_resuming_notices_any_frame(studio):
    frames = frames_of()
    studio.save_frames(frames)

    def status(source=FOLDER):
        run = studio.execute([*studio.command(source), "--resume", "--json=-"])
        return json.loads(run.stdout)["status"]

    assert [status(), status()] == ["done", "skipped"]
    times = (studio.frames / "frame_7.npy").stat()
    studio.save_frames(frames[:1], ["frame_7.npy"])
    os.utime(studio.frames / "frame_7.npy", ns=(times.st_atime_ns, times.st_mtime_ns))
    assert status() == "done"
    studio.save_frames(frames[:1], ["frame_12.npy"])
    assert status() == "done"
    studio.frames.rename(studio.folder / "moved")
    assert status("input.frames=moved") == "skipped"


@needs_libtiff
@pytest.mark.parametrize(
    "source", ["path: dark.tif", "path: darks.tif, dataset: mean", "path: run, dataset: mean"]
)
def test_dark_frames(studio, backend, source):
    frames = frames_of(pixels=(5, 7))
    darks = frames_of(pixels=(5, 7), count=8) // 4
    dark = darks.mean(axis=0)
    tifffile.imwrite(studio.stack, frames)
    tifffile.imwrite(studio.folder / "dark.tif", dark.astype("f4"), compression="zlib")
    tifffile.imwrite(studio.folder / "darks.tif", darks)
    studio.save_frames(darks, "dark{}.tif")
    stages = f"stages=[{{dark: {{frame: {{{source}}}}}}}, fft]"
    spectra = studio.spectra(STACK, stages, f"run.backend={backend}")
    studio.write_cube(frames - dark)
    expected = studio.spectra("input.path=cube.h5", "run.backend=reference")
    np.testing.assert_allclose(spectra, expected, atol=1e-5 * abs(expected).max())


@needs_libtiff
def test_a_background_and_a_flat(studio, backend):
    scene = np.moveaxis(interferograms(), -1, 0)
    tifffile.imwrite(studio.stack, scene)
    tifffile.imwrite(studio.folder / "flat.tif", frames_of(pixels=(5, 7))[0])
    studio.save_frames(4 * scene, "empty_{}.tif", compression="zlib")
    stages = (
        "stages=[{flat_field: {frame: {path: flat.tif}}}, dc_removal, phase_correction, fft,"
        " {crop: {min: 1200, max: 2000}},"
        " {ratio: {background: {path: run/*.tif}, result: transmittance}}]"
    )
    np.testing.assert_allclose(studio.spectra(STACK, stages, f"run.backend={backend}"), 0.25, 1e-5)


@needs_libtiff
@pytest.mark.parametrize("named", ["stack.tif", "run", "run/", "run/*.tif"])
def test_inspect_and_init_for_a_staring_camera(studio, named):
    frames = np.moveaxis(interferograms(), -1, 0)
    tifffile.imwrite(studio.stack, frames, compression="zlib")
    studio.save_frames(frames, "frame_{}.tif")
    found = json.loads(studio.run("inspect", named, "--json=-").stdout)
    assert found["format"].startswith("TIFF")
    assert (found["datasets"][0]["shape"], found["datasets"][0]["opd_axis"]) == ([96, 5, 7], 0)

    studio.config.write_text(studio.run("init", named).stdout)
    step = "instrument.opd_step_cm=1.25e-4"
    summary = studio.restore(step)
    assert summary["output"]["path"].endswith(
        "stack_spectra.h5" if named == "stack.tif" else "run_spectra.h5"
    )
    assert summary["output"]["shape"][:2] == [5, 7]


def test_init_for_a_scan(studio):
    studio.simulate("--pixels=40x8", "--samples=64", "--scan=1", "--texture=0.05")
    with h5py.File(studio.cube) as file:
        frames = file["interferogram"][...]
    studio.save_frames(frames)
    config = studio.run("init", "run").stdout
    assert "opd_axis: 2" in config
    for line in "scan:", "  frame_axis", "  columns_per_frame":
        config = config.replace(f"# {line}", line)
    studio.config.write_text(config)
    settings = "instrument.opd_step_cm=1.25e-4", "output.path=spectra.h5"
    spectra = studio.spectra(*settings)
    in_hdf5 = "input.frames=", "input.path=cube.h5", "input.dataset=interferogram"
    np.testing.assert_array_equal(spectra, studio.spectra(*settings, *in_hdf5))
    assert len(spectra) < len(frames) - 32


@needs_libtiff
@pytest.mark.parametrize("source", [STACK, FOLDER])
def test_characterize_reads_frames_of_a_laser(studio, source):
    frames = laser_frames(true_opd(), phases=(0, 0.5)).round().astype("u2")
    studio.save_with_pillow(frames, compression="tiff_lzw")
    studio.save_frames(frames, "laser_{}.tif")
    instrument = f"{{opd_step_cm: {STEP}, scan: {{frame_axis: 0, columns_per_frame: 1}}}}"
    settings = source, "input.opd_axis=2", f"instrument={instrument}"
    found = characterize(studio, "--line", LASER, *(f"--set={setting}" for setting in settings))
    assert errors(found, true_opd()).max() < 1e-4


def test_a_pattern_that_the_shell_has_expanded(studio):
    assert "in quotes" in studio.run("inspect", "run/1.npy", "run/2.npy", code=2).stderr


@pytest.mark.skipif("CENTERBURST_SANITIZED" in os.environ, reason="a sanitizer adds memory")
def test_many_frames_take_little_memory_and_few_descriptors(studio):
    frames = frames_of(pixels=(64, 128), count=4096)
    studio.save_frames(frames)
    assert peak_mb(studio, FOLDER, "run.memory_mb=16", "run.threads=4") < frames.nbytes / 2**20

    def limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))

    studio.execute(studio.command(FOLDER, "run.backend=cpu", "run.threads=4"), preexec_fn=limit)
    with h5py.File(studio.output) as file:
        spectrum = file["spectra"][63, 127]
    studio.write_cube(frames[:, 63, 127:])
    np.testing.assert_array_equal(
        spectrum, studio.spectra("input.path=cube.h5", "run.backend=cpu")[0]
    )
