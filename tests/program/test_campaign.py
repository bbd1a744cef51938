"""Many files in one run."""

import json

import h5py
import numpy as np
import pytest
import xarray
from conftest import interferograms
from formulas import bursts

MANY = "input.path=night [1]/*.h5", "output.path=out/{stem}.h5"
RATIO = "stages=[dc_removal, phase_correction, fft: {zero_fill: 2}, ratio: {background: %s}]"


def write_night(shop, shapes, **more):
    (shop.folder / "night [1]").mkdir()
    for number, shape in enumerate(shapes):
        with h5py.File(shop.folder / f"night [1]/{number:03}.h5", "w") as file:
            file.update(
                cube=bursts(shape, seed=number),
                **{name: make(number) for name, make in more.items()},
            )


def assert_each_as_alone(shop, count, *settings):
    for number in range(count):
        alone = shop.spectra(f"input.path=night [1]/{number:03}.h5", *settings)
        with h5py.File(shop.folder / f"out/{number:03}.h5") as file:
            assert file["spectra"][...].tobytes() == alone.tobytes()


def test_files_of_several_shapes_share_a_background(shop, backend):
    write_night(shop, [(4, 6), (4, 6), (2, 3), (4, 6), (8, 3), (2, 3)])
    shop.write_cube(bursts((2, 3), seed=99))
    settings = f"run.backend={backend}", RATIO % "cube.h5"
    summary = shop.restore(*MANY, *settings, "run.threads=1")
    assert [file["status"] for file in summary["files"]] == ["done"] * 6
    assert_each_as_alone(shop, 6, *settings)


def test_each_file_may_have_its_own_background(shop):
    write_night(shop, [(2, 2)] * 5, own=lambda number: bursts((2, 2), seed=50 + number))
    settings = "input.dataset=cube", RATIO % "{dataset: own}"
    shop.restore(*MANY, *settings, "run.threads=1")
    assert_each_as_alone(shop, 5, *settings)


def test_each_output_has_its_own_coordinates(shop):
    write_night(shop, [(3,)] * 12, x=lambda number: np.arange(3.0) + number // 5)
    for path in shop.folder.glob("night*/*.h5"):
        with h5py.File(path, "a") as file:
            file["x"].make_scale("x")
            file["cube"].dims[0].attach_scale(file["x"])
    shop.restore(*MANY, "run.threads=1")
    for number in range(12):
        with xarray.open_dataset(shop.folder / f"out/{number:03}.h5") as output:
            assert output.spectra.x[0] == number // 5
            assert f"{number:03}.h5" in output.attrs["config"]
    assert_each_as_alone(shop, 12)


def test_validation_is_spread_over_the_files(shop):
    write_night(shop, [(10, 10)] * 100)
    assert {file["validated_pixels"] for file in shop.restore(*MANY)["files"]} == {4}


def test_bad_files_are_reported_and_the_others_finish(shop):
    write_night(shop, [(3,)] * 5)
    (shop.folder / "night [1]/000.h5").write_text("not a cube")
    (shop.folder / "out").mkdir()
    (shop.folder / "out/003.h5").write_text("a thesis")
    result = shop.execute([*shop.command(*MANY), "--json=run.json"], code=3)
    files = json.loads((shop.folder / "run.json").read_text())["files"]
    assert [file.get("exit_code") for file in files] == [3, None, None, 4, None]
    assert [line.split()[0] for line in result.stdout.splitlines()[:5]] == [
        "failed",
        "done",
        "done",
        "failed",
        "done",
    ]
    assert "2 of 5 files failed" in result.stderr
    assert (shop.folder / "out/003.h5").read_text() == "a thesis"
    assert h5py.is_hdf5(shop.folder / "out/004.h5")


def test_a_file_too_large_for_a_share_of_the_memory_gets_all(shop):
    write_night(shop, [(2,)] * 4)
    with h5py.File(shop.folder / "night [1]/002.h5", "w") as file:
        file["cube"] = interferograms((), 2**19)
    assert shop.restore(*MANY, "run.memory_mb=128", "run.threads=2")["done"] == 4


def test_outputs_beside_the_inputs_are_not_taken_for_inputs(shop):
    write_night(shop, [(3,)] * 3)
    settings = MANY[0], "output.path=night [1]/{stem}_spectra.h5"
    assert [shop.restore(*settings)["done"] for _ in range(2)] == [3, 3]


def test_name_keeps_the_endings_of_repeats(shop):
    for number in range(3):
        for name, seed in (f"soil.{number}", number), (f"soil.{number}.empty", 9 - number):
            with h5py.File(shop.folder / name, "w") as file:
                file["cube"] = bursts((2,), seed=seed)
    repeats = "input.path=soil.*", RATIO % "'{name}.empty'"
    assert "Write {name} in" in shop.refusal(2, *repeats, "output.path={stem}.h5")
    assert [shop.restore(*repeats, "output.path={name}.h5")["done"] for _ in range(2)] == [3, 3]
    assert "would replace" in shop.refusal(4, *repeats, "output.path={name}", flags=["--force"])
    for number in range(3):
        alone = shop.spectra(f"input.path=soil.{number}", RATIO % f"soil.{number}.empty")
        with h5py.File(shop.folder / f"soil.{number}.h5") as file:
            assert file["spectra"][...].tobytes() == alone.tobytes()


def test_an_input_may_be_named_like_a_placeholder(shop):
    shop.write_cube()
    shop.cube.rename(shop.folder / "{name}.h5")
    shop.restore("input.path={name}.h5", "output.path=out/{stem} {name}")
    assert (shop.folder / "out/{name} {name}.h5").exists()


def test_resume_and_check_go_file_by_file(shop):
    write_night(shop, [(3,)] * 4)
    assert "4 checked" in shop.run("check", *shop.command(*MANY)[1:]).stdout
    assert not (shop.folder / "out").exists()
    shop.restore(*MANY)
    (shop.folder / "out/001.h5").unlink()
    (shop.folder / "night [1]/002.h5").touch()
    result = shop.execute([*shop.command(*MANY), "--resume", "--json=-"])
    assert [file["status"] for file in json.loads(result.stdout)["files"]] == [
        "skipped",
        "done",
        "done",
        "skipped",
    ]
    assert "002.h5 starts afresh: the input or a source has changed" in result.stderr
    # Finished files need no memory.
    assert (
        "4 skipped" in shop.execute([*shop.command(*MANY, "run.memory_mb=1e-3"), "--resume"]).stdout
    )


@pytest.mark.parametrize(
    ("code", "settings", "words"),
    [
        (2, ["input.path=night*/000.*"], "would both be written to"),
        (2, ["output.path=one.h5"], "needs {stem} or {name}"),
        (3, ["input.path=day/*.h5"], "no file matches"),
        (4, ["output.path=night [1]/{stem}.h5"], "would replace the input"),
        (3, [RATIO % "absent.h5"], "absent.h5"),
        (2, ["instrument={}"], "opd_step_cm"),
    ],
)
def test_what_spoils_all_is_refused_before_any_work(shop, code, settings, words):
    write_night(shop, [(3,)] * 2)
    (shop.folder / "night [1]/000.hdf5").write_bytes(
        (shop.folder / "night [1]/000.h5").read_bytes()
    )
    assert words in shop.refusal(code, *MANY, *settings)
    assert not (shop.folder / "out").exists()
