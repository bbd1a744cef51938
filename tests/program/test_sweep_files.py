"""Separate files as the sweeps of one measurement give the bits of their stack in one file."""

import json
import resource
import shutil
import struct

import h5py
import numpy as np
import pytest
from conftest import failed_checks
from formulas import bursts
from test_formats import AGILENT, OPUS, needs_measured, write_envi

SWEEPS = "input={sweeps: 'run/soil*'}"
CHAIN = "dc_removal, apodization, phase_correction, fft"
STEP_OF_OPUS = "instrument.opd_step_cm=3.165394e-5"


def write_files(shop, name="soil_{}.h5", **stacks):
    """The first axis of each array runs through the files."""
    (shop.folder / "run").mkdir(exist_ok=True)
    paths = []
    for number, arrays in enumerate(zip(*stacks.values(), strict=True)):
        paths.append(shop.folder / "run" / name.format(number))
        with h5py.File(paths[-1], "w") as file:
            file.update(zip(stacks, arrays, strict=True))
    return paths


def results(shop, *settings):
    shop.summary = shop.restore(*settings)
    with h5py.File(shop.output) as file:
        names = {"spectra", "flags", "zpd", "noise", "uncertainty", "slips"} & set(file)
        return {name: (file[name].shape, file[name][...].tobytes()) for name in names}


def stacked(shop, *settings):
    return results(shop, "input.dataset=cube", "input.sweep_axis=0", *settings)


def resumed(shop, *settings):
    command = [*shop.command(*settings), "--resume", "--json=-"]
    return json.loads(shop.execute(command).stdout)["status"]


def assert_stored_config_runs(shop, expected):
    with h5py.File(shop.output) as file:
        stored = file.attrs["config"]
    shop.config.write_text(stored)
    assert resumed(shop) == "skipped"
    assert results(shop) == expected
    with h5py.File(shop.output) as file:
        assert file.attrs["config"] == stored


def save_envi(path, cube):
    write_envi(path.parent, cube, "bil", (path.name + ".hdr", path.name + ".img"))


def save_tiff(path, cube):
    pytest.importorskip("tifffile").imwrite(f"{path}.tif", cube, photometric="minisblack")


def save_gzip(path, cube):
    with h5py.File(f"{path}.h5", "w") as file:
        file.create_dataset("cube", data=cube, chunks=(2, 2, 50), compression="gzip")


@pytest.mark.parametrize("count", [12, 40])
@pytest.mark.parametrize(
    ("save", "pixels"),
    [
        (np.save, ()),
        (np.save, (4,)),
        (lambda path, line: np.savetxt(f"{path}.csv", line), ()),
        (save_envi, (3, 5)),
        (save_tiff, (3, 5)),
        (save_gzip, (3, 5)),
    ],
)
def test_any_format_in_natural_order(shop, request, save, pixels, count):
    if save is save_tiff:
        request.getfixturevalue("libtiff")
    cube = bursts((count, *pixels))
    (shop.folder / "run").mkdir()
    for number, sweep in enumerate(cube):
        save(shop.folder / f"run/soil_{number}", sweep)
    shop.write_cube(cube)
    expected = stacked(shop)
    assert results(shop, SWEEPS, "run.tile_pixels=2") == expected
    assert "file" not in failed_checks(shop.summary)
    with h5py.File(shop.output) as file:
        assert file["sweep"].asstr()[10].startswith("soil_10.")
    assert_stored_config_runs(shop, expected)


@pytest.mark.parametrize(
    ("opd_axis", "keys"),
    [
        (2, "opd_axis: 2"),
        (0, "opd_axis: 0"),
        (0, "opd_axis: 0, sweep_axis: 0"),
        (2, "opd_axis: 3, sweep_axis: 0"),
    ],
)
def test_files_without_sweeps_gain_an_axis(shop, opd_axis, keys):
    cube = np.moveaxis(bursts((4, 2, 3)), -1, opd_axis + 1)
    write_files(shop, cube=cube)
    shop.write_cube(cube)
    expected = stacked(shop, f"input.opd_axis={opd_axis + 1}")
    assert results(shop, f"input={{sweeps: run, {keys}}}") == expected
    assert "file" not in failed_checks(shop.summary)
    assert_stored_config_runs(shop, expected)


def test_sweep_axis_0_of_single_interferograms_is_that_of_the_files(shop):
    write_files(shop, cube=bursts((4,)))
    shop.write_cube(bursts((4,)))
    assert results(shop, SWEEPS, "input.sweep_axis=0") == stacked(shop)


@pytest.mark.parametrize(("axis", "is_doubted"), [(0, True), (-3, False), (1, False)])
def test_the_files_own_sweeps_are_joined(shop, axis, is_doubted):
    files = bursts((3, 2, 4))
    write_files(shop, cube=files)
    shop.write_cube(np.concatenate(files, axis))
    expected = stacked(shop, f"input.sweep_axis={axis}")
    assert results(shop, SWEEPS, f"input.sweep_axis={axis}") == expected
    assert any("write it as -3" in text for text in shop.summary["warnings"]) == is_doubted
    assert_stored_config_runs(shop, expected)


VIEWS = "hot: {dataset: hot, kelvin: 330}, cold: {dataset: cold, kelvin: 270}"


@pytest.mark.parametrize("count", [6, 36])
@pytest.mark.parametrize(
    "stages",
    [
        f"{CHAIN}, average_sweeps: {{reject_outliers: true, write_noise: true}}",
        "dc_removal, co_add, apodization, phase_correction, fft",
        f"{CHAIN}, ratio: {{background: {{dataset: hot}}}}",
        f"{CHAIN}, ratio: {{background: {{dataset: hot}}}}, average_sweeps",
        f"dark: {{frame: {{dataset: dark}}}}, {CHAIN}",
        f"dc_removal, apodization, fft, calibration: {{{VIEWS}}}",
    ],
)
def test_stages_and_sources_in_the_same_files(shop, stages, count):
    arrays = {
        "cube": bursts((count, 2, 3), height=1500),
        "hot": bursts((count, 2, 3), seed=1, height=4000),
        "cold": bursts((count, 2, 3), seed=2, height=300),
        "dark": np.random.default_rng(3).uniform(0, 99, (count, 2, 3)),
    }
    arrays["cube"][3] = 7
    write_files(shop, **arrays)
    shop.write_arrays(**arrays)
    settings = f"stages=[{stages}]", "input.sweep_directions=2"
    expected = stacked(shop, *settings)
    assert results(shop, SWEEPS, "input.dataset=cube", *settings) == expected
    assert_stored_config_runs(shop, expected)


def test_each_sweep_meets_the_background_of_its_own_file(shop):
    cube, empty = bursts((3, 2)), bursts((3,), seed=1)
    write_files(shop, cube=cube, empty=empty)
    shop.write_arrays(cube=cube.reshape(6, -1), empty=empty.repeat(2, axis=0))
    stages = f"stages=[{CHAIN}, ratio: {{background: {{dataset: empty}}}}, average_sweeps]"
    keys = SWEEPS, "input.dataset=cube", "input.sweep_axis=-2"
    assert results(shop, *keys, stages) == stacked(shop, stages)


def test_a_background_in_another_file_or_in_files_of_its_own(shop):
    # As many rows as files, which the shapes alone could not tell apart.
    cube, empty = bursts((4, 4)), bursts((3, 4), seed=1)
    write_files(shop, cube=cube)
    write_files(shop, "empty_{}.h5", cube=empty)
    shop.write_arrays(cube=cube, all=empty, one=empty[:1])

    def ratio(background):
        return f"stages=[{CHAIN}, ratio: {{background: {background}}}]"

    expected = stacked(shop, ratio("{dataset: one}"))
    assert results(shop, SWEEPS, ratio("run/empty_0.h5")) == expected
    assert "input.sweep_directions" in shop.refusal(3, SWEEPS, ratio("'run/empty_*'"))
    one_way = "input.sweep_directions=1"
    expected = stacked(shop, ratio("{dataset: all}"), one_way)
    assert results(shop, SWEEPS, ratio("'run/empty_*'"), one_way) == expected
    message = shop.refusal(3, "input={sweeps: run}", ratio("run/empty_1.h5"))
    assert "empty_1.h5 is ratio.background" in message
    assert_stored_config_runs(shop, expected)


def test_each_recording_of_an_oscilloscope_has_its_own_laser_signal(shop):
    time = np.arange(4000)
    fringes = np.array([time / 20 + 0.3 * np.sin(time / 400 + start) for start in range(3)])
    laser = np.cos(2 * np.pi * fringes)
    cube = np.exp(-((fringes - 100) ** 2) / 30) * np.cos(1.3 * (fringes - 100))
    for number in range(3):
        table = np.stack([cube[number], laser[number]], axis=1)
        np.savetxt(shop.folder / f"scope_{number}.csv", table, header="CH1 CH2", comments="")
    shop.write_arrays(cube=cube, laser=laser)
    instrument = "instrument={laser_wavenumber: 15798, sample_spacing: 1, laser_signal: %s}"
    expected = stacked(shop, instrument % "{dataset: laser}")
    scope = "input={sweeps: 'scope_*', dataset: CH1}", instrument % "{dataset: CH2}"
    assert results(shop, *scope) == expected
    assert_stored_config_runs(shop, expected)


def test_a_mask_must_be_the_same_in_all_files(shop):
    cube, mask = bursts((3, 2, 2)), np.array([[0, 1], [0, 0]])
    write_files(shop, cube=cube, mask=[mask] * 3)
    shop.write_arrays(cube=cube, mask=mask)
    keys = "input.dataset=cube", "instrument.bad_pixels={dataset: mask}"
    assert results(shop, SWEEPS, *keys) == stacked(shop, *keys)
    write_files(shop, cube=cube, mask=[mask, mask, mask.T])
    assert "soil_2.h5" in shop.refusal(3, SWEEPS, *keys)


def test_each_file_has_its_own_scale_gaps_and_attributes(shop):
    counts = bursts((3, 2)).astype("f4")
    counts[2, 1, 5] = -1
    for number, path in enumerate(write_files(shop, cube=counts)):
        with h5py.File(path, "a") as file:
            file["cube"].attrs.update(scale_factor=2.0**number, _FillValue=np.float32(-1))
            file.attrs.update(seconds=10 * number, site="moor", label=str(number))
    scales = 2.0 ** np.arange(3)[:, None, None]
    shop.write_cube(np.where(counts < 0, np.nan, counts * scales))
    expected = stacked(shop)
    assert results(shop, SWEEPS, "input.time={attribute: seconds}") == expected
    assert any("fill value -1, first in soil_2.h5" in text for text in shop.summary["warnings"])
    with h5py.File(shop.output) as file:
        assert "time: 10.0" in file.attrs["config"]
    assert "label" in shop.refusal(3, SWEEPS, "input.time={attribute: label}")


def test_a_background_among_the_sweeps_is_seen_through_a_link(shop):
    paths = write_files(shop, cube=bursts((3, 2)))
    (shop.folder / "empty.h5").symlink_to(paths[1])
    for stages in (f"{CHAIN}, ratio: {{background: empty.h5}}", "dark: {frame: empty.h5}, fft"):
        assert "averaged into the input" in shop.refusal(3, SWEEPS, f"stages=[{stages}]")


@pytest.mark.parametrize(("step", "warns"), [(0.1, False), (20, True)])
def test_blackbody_temperatures_that_are_far_apart_are_warned_of(shop, step, warns):
    views = {name: bursts((3, 2), height=height) for name, height in (("hot", 900), ("cold", 300))}
    for number, path in enumerate(write_files(shop, cube=bursts((3, 2), height=500), **views)):
        with h5py.File(path, "a") as file:
            file.attrs["t"] = 320 + step * number
    views = "hot: {dataset: hot, kelvin: {attribute: t}}, cold: {dataset: cold, kelvin: 280}"
    stages = f"stages=[dc_removal, fft, calibration: {{{views}}}]"
    warnings = shop.restore(SWEEPS, "input.dataset=cube", stages)["warnings"]
    assert any("differs by 40 K" in text for text in warnings) == warns


@pytest.mark.parametrize(("shift", "warns"), [(0.2, False), (1000, True)])
def test_maps_of_different_places_are_warned_of(shop, shift, warns):
    for number, path in enumerate(write_files(shop, cube=bursts((2, 3)))):
        with h5py.File(path, "a") as file:
            file["x"] = np.arange(3.0) + number * shift
            file["x"].make_scale("x")
            file["cube"].dims[0].attach_scale(file["x"])
    warnings = shop.restore(SWEEPS)["warnings"]
    assert any("soil_1.h5: Its pixels lie elsewhere" in text for text in warnings) == warns


def test_files_of_one_name_are_told_apart_by_their_folders(shop):
    for number, sweep in enumerate(bursts((3,))):
        (shop.folder / f"r{number}").mkdir()
        np.save(shop.folder / f"r{number}/a.npy", sweep)
    shop.restore("input={sweeps: 'r*/a.npy'}")
    with h5py.File(shop.output) as file:
        assert file["sweep"].asstr()[...].tolist() == ["r0/a.npy", "r1/a.npy", "r2/a.npy"]


def test_an_output_named_after_an_envi_input_does_not_hide_its_header(shop):
    write_envi(shop.folder, bursts((2, 3)).astype("f4"), "bsq", ("a.hdr", "a.dat"))
    expected = shop.spectra("input.path=a.dat")
    shop.restore("input.path=a.dat", "stages=[dc_removal]", "output.path={name}.hdr")
    np.testing.assert_array_equal(shop.spectra("input.path=a.dat"), expected)
    np.testing.assert_allclose(shop.spectra("input.path=a.dat.hdr"), expected, atol=1e-6)


def test_a_table_is_no_cube_of_a_header_with_its_name(shop):
    np.savetxt(shop.folder / "a.csv", bursts(()))
    expected = shop.spectra("input.path=a.csv")
    write_envi(shop.folder, bursts((2, 3)).astype("f4"), "bsq", ("a.hdr", "a.dat"))
    np.testing.assert_array_equal(shop.spectra("input.path=a.csv"), expected)
    of_cube = shop.spectra("input.path=a.dat")
    (shop.folder / "a.dat").rename(shop.folder / "a.txt")
    np.testing.assert_array_equal(shop.spectra("input.path=a.txt"), of_cube)


def test_the_doubts_of_a_later_file_are_told(shop):
    (shop.folder / "run").mkdir()
    for number, cube in enumerate(bursts((3, 2, 2))):
        save_envi(shop.folder / f"run/soil_{number}", cube)
    header = shop.folder / "run/soil_1.hdr"
    header.write_text(header.read_text().replace("byte order", "unused"))
    (warning,) = (text for text in shop.restore(SWEEPS)["warnings"] if "soil_1.hdr: " in text)
    assert "byte order" in warning


def test_a_lost_file_among_alternating_sweeps(shop):
    write_files(shop, cube=bursts((6,)))[2].unlink()
    assert "file" not in failed_checks(shop.restore(SWEEPS))
    warnings = shop.restore(SWEEPS, "input.sweep_directions=2")["warnings"]
    assert any("missing before" in text and "soil_3.h5" in text for text in warnings)


def add_opd(path, step):
    with h5py.File(path, "a") as file:
        file["opd"] = step * np.arange(120)
        file["opd"].attrs["units"] = "cm"
        file["opd"].make_scale("opd")
        file["cube"].dims[1].attach_scale(file["opd"])


@pytest.mark.parametrize(
    ("arrays", "words"),
    [
        ({"cube": bursts((3,))}, "same shape and type"),
        ({"cube": bursts((2,)).astype("u2")}, "same shape and type"),
        ({"other": bursts((2,))}, "the dataset /other"),
        ({}, "soil_1.h5"),
    ],
)
def test_an_odd_file_is_named(shop, arrays, words):
    with h5py.File(write_files(shop, cube=bursts((3, 2)))[1], "w") as file:
        file.update(arrays)
    message = shop.refusal(3, SWEEPS)
    assert "soil_1.h5" in message
    assert words in message


def test_what_the_files_record_of_the_opd(shop):
    paths = write_files(shop, cube=bursts((3, 2)))
    for path, step in zip(paths, [1.25e-4, 1.25e-4, 1.26e-4], strict=True):
        add_opd(path, step)
    assert "soil_2.h5 records an OPD step of 0.000126" in shop.refusal(3, SWEEPS)
    paths[2].unlink()
    assert "opd_step" not in failed_checks(shop.restore(SWEEPS))
    assert "has its OPD on axis 1" in shop.refusal(2, SWEEPS, "input.opd_axis=0")
    assert "opd_step" in failed_checks(shop.restore(SWEEPS, "instrument.opd_step_cm=1e-4"))


@pytest.mark.parametrize(
    ("code", "settings", "words"),
    [
        (3, ["input={sweeps: 'run/clay*'}"], "no file matches"),
        (2, ["input.sweeps=run/*"], "both sweeps and path"),
        (2, [SWEEPS, "input.frames=run"], "both sweeps and frames"),
        (2, [SWEEPS, "input.opd_axis=2"], "counts the axes of one file"),
        (2, [SWEEPS, "input.sweep_axis=2"], "counts the axes of one file"),
        (2, [SWEEPS, "input.sweep_axis=1"], "is the OPD's axis"),
        (2, [SWEEPS, "instrument.scan={columns_per_frame: 1}"], "input.frames"),
        (4, [SWEEPS, "output.path=run/soil_2.h5"], "would replace"),
    ],
)
def test_refusals(shop, code, settings, words):
    last = write_files(shop, cube=bursts((3, 2)))[-1]
    before = last.read_bytes()
    assert words in shop.refusal(code, *settings, flags=["--force"])
    assert last.read_bytes() == before


@pytest.mark.parametrize(
    ("pattern", "name"), [("soil_*", "soil"), ("*", "run"), ("soil_1.h5", "soil_1.h5")]
)
@pytest.mark.parametrize("stages", [CHAIN, "dc_removal"])
def test_results_beside_the_sweeps_are_passed_over(shop, pattern, name, stages):
    write_files(shop, cube=bursts((3, 2)))
    (shop.folder / "run/.soil_0.h5").write_text("hidden")
    settings = "input.path=", f"input.sweeps=run/{pattern}", f"stages=[{stages}]"
    command = [*shop.command(*settings, "output.path=run/{name}_all.h5"), "--json=run/soil_.json"]
    for _ in range(2):
        shop.execute(command)
        summary = json.loads((shop.folder / "run/soil_.json").read_text())
        assert summary["input"]["shape"] == [3 if "*" in pattern else 1, 2, 120]
    assert (shop.folder / f"run/{name}_all.h5").exists()


def test_resume_looks_at_every_file(shop):
    paths = write_files(shop, cube=bursts((4, 2)))
    assert [resumed(shop, SWEEPS) for _ in range(2)] == ["done", "skipped"]
    paths[2].touch()
    assert [resumed(shop, SWEEPS) for _ in range(2)] == ["done", "skipped"]
    shutil.copy(paths[0], shop.folder / "run/soil_9.h5")
    assert resumed(shop, SWEEPS) == "done"


def test_more_files_than_may_be_open(shop):
    cube = bursts((400, 3))
    write_files(shop, cube=cube)
    shop.write_cube(cube)
    expected = shop.spectra("input.sweep_axis=0")
    shop.execute(
        shop.command(SWEEPS, "run.threads=2", "output.path=many.h5"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (100, 100)),
    )
    with h5py.File(shop.folder / "many.h5") as file:
        np.testing.assert_array_equal(file["spectra"], expected)


def test_characterize_and_bench(shop):
    cube = bursts((4, 6, 6))
    write_files(shop, cube=cube)
    shop.write_cube(cube)

    def run(*arguments):
        return json.loads(shop.run(*arguments, "--config=cube.yaml", "--json=-").stdout)

    measure = "characterize", "--output=maps.h5", "--set"
    assert run(*measure, SWEEPS) == run(*measure, "input.sweep_axis=0")
    row = run("bench", "--passes=1", "--repeats=1", "--set", SWEEPS)["results"][0]
    assert row["spectra_per_second"] * row["seconds"] == pytest.approx(36)


def with_parameter(opus, key, value):
    start = opus.index(key) + 8
    return opus[:start] + value + opus[start + len(value) :]


@needs_measured
def test_opus_repeats_with_the_config_of_one(shop):
    whole = (OPUS / "file.0").read_bytes()
    stored = np.frombuffer(whole, "<f4").astype(float)
    sample = stored[1344 // 4 :][: 2 * 14728].reshape(2, -1)
    empty = stored[162456 // 4 :][:14728].astype("f4")
    scales = {0: 0.04, 2: 1.0, 10: 0.5}
    for number, scale in scales.items():
        own = with_parameter(whole, b"CSF", struct.pack("<d", scale))
        (shop.folder / f"soil.{number}").write_bytes(own)
    cube = np.concatenate([scale * sample for scale in scales.values()])
    shop.write_arrays(cube=cube, empty=np.tile(empty, (6, 1)))

    ratio = f"stages=[{CHAIN}, ratio: {{background: {{dataset: %s}}}}]"
    expected = stacked(shop, STEP_OF_OPUS, ratio % "empty")
    for keys in "", ", sweep_axis: 0, opd_axis: 1":
        settings = f"input={{sweeps: 'soil.*'{keys}}}", STEP_OF_OPUS, ratio % "background"
        assert results(shop, *settings) == expected
        assert "file" not in failed_checks(shop.summary)
    assert_stored_config_runs(shop, expected)

    config = shop.run("init", "soil.0").stdout
    shop.config.write_text(config.replace("path:", "sweeps:", 1).replace("/soil.0", "/soil.*"))
    assert shop.restore()["input"]["shape"] == [6, 14728]
    (shop.folder / "soil.2").write_bytes(with_parameter(whole, b"APF", b"BX\0\0"))
    assert any("soil.2: Its recorded processing" in text for text in shop.restore()["warnings"])


@needs_measured
def test_agilent_files_count_once_with_their_settings(shop):
    (shop.folder / "run").mkdir()
    for number in range(2):
        for ending in "seq", "bsp":
            target = shop.folder / f"run/soil_{number}.{ending}"
            shutil.copy(AGILENT / f"4_noimage_agg256.{ending}", target)
    alone = shop.spectra("input.path=run/soil_0.seq")
    np.testing.assert_array_equal(shop.spectra(SWEEPS), alone)
    assert shop.restore(SWEEPS)["input"]["shape"][0] == 2
