"""No file is lost, skipped or mixed with another, and ordinary ones are not refused."""

import json
import os
import re
import resource
import shutil
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
from conftest import RESTORE, interferograms, output_of
from test_formats import write_envi
from test_memory import peak_mb
from test_ranks import ENVIRONMENT, mpirun, summary_of  # noqa: F401
from test_resume import CHECKPOINTS, SLOW, wait_for_a_new_checkpoint

# ruff: noqa: F811

MANY = "input.path=*.hdr", "output.path=out/{stem}.h5"


def as_user(command):
    """Permissions mean nothing to root."""
    without = "--bounding-set=-dac_override,-dac_read_search"
    return ["setpriv", without, *command] if os.geteuid() == 0 else command


def test_no_side_output_replaces_a_file_of_any_input(shop):
    for name in "ab":
        write_envi(shop.folder, interferograms(), names=(f"{name}.hdr", f"{name}.img"))
    (shop.folder / "c.hdr").write_text("ENVI\nlines = many")
    (shop.folder / "c.img").write_text("{ all that there is")
    for target in ("b.img", "c.img", "out/a.h5"):
        assert "would replace" in shop.refusal(4, *MANY, flags=["--force", f"--json={target}"])
    assert "would replace" in shop.refusal(4, *MANY, flags=["--json=c.img"])
    before = shop.snapshot()
    shop.run("inspect", "a.hdr", "--force", "--json=a.img", code=4)
    shop.run("match", "a.hdr", "--cut=1,1,2,2", "--force", "--json=a.img", code=4)
    assert shop.snapshot() == before


def test_no_output_replaces_the_source_of_another_input(shop):
    shop.write_cube()
    shop.cube.rename(shop.folder / "a.h5")
    shutil.copy(shop.folder / "a.h5", shop.folder / "a.nxs")
    with h5py.File(shop.folder / "b.nxs", "w") as file:
        file["cube"] = h5py.ExternalLink("a.h5", "/cube")
    assert "would replace" in shop.refusal(
        4, "input.path=*.nxs", "output.path={stem}.h5", flags=["--force"]
    )


def test_a_failed_report_leaves_the_earlier_output_or_says_that_it_did_not(shop):
    shop.write_cube()
    shop.restore()

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (45000, 45000))

    assert "report.html" in shop.refusal(
        4, "stages.fft.zero_fill=1", flags=["--report=report.html"], preexec_fn=limit
    )
    errors = shop.execute([*shop.command(), "--json=/dev/full"], 4).stderr
    assert "spectra.h5 was written all the same" in errors


@pytest.mark.parametrize("keeps_time", [False, True])
def test_an_input_that_changes_during_the_run(shop, keeps_time):
    shop.write_cube(interferograms((40, 30)))
    status = shop.cube.stat()
    command = shop.command(*CHECKPOINTS, SLOW)
    with subprocess.Popen(command, cwd=shop.folder, stderr=subprocess.PIPE, text=True) as process:
        wait_for_a_new_checkpoint(shop, process)
        with open(shop.cube, "r+b") as file:
            file.seek(-1000, os.SEEK_END)
            file.write(bytes(10))
        if keeps_time:
            os.utime(shop.cube, ns=(status.st_atime_ns, status.st_mtime_ns))
        assert "cube.h5 has changed during the run" in process.stderr.read()
    assert process.returncode == 3
    assert not shop.output.exists()


def resumed(shop, *settings):
    return summary_of(shop, [*shop.command(*settings), "--resume"])


@pytest.mark.parametrize("pixels", [(5, 7), (200, 200)])
def test_resuming_tells_files_of_equal_size_and_time_apart(shop, pixels):
    for name, gain, status in (("a", 1, "done"), ("a", 1, "skipped"), ("a", 2, "done")):
        np.save(shop.folder / name, gain * interferograms(pixels))
        os.utime(shop.folder / f"{name}.npy", (1.7e9, 1.7e9))
        assert resumed(shop, f"input.path={name}.npy")["status"] == status


@pytest.mark.parametrize(
    ("output", "cut"), [("s.h5", "s.h5"), ("s.hdr", "s.img"), ("s.hdr", "s.hdr")]
)
def test_resuming_notices_a_truncated_output(shop, output, cut):
    shop.write_cube()
    shop.restore(f"output.path={output}")
    size = (shop.folder / cut).stat().st_size
    os.truncate(shop.folder / cut, size // 2)
    assert "truncated" in resumed(shop, f"output.path={output}")["fresh_start_reason"]
    assert resumed(shop, f"output.path={output}")["status"] == "skipped"


def test_what_the_first_release_read_without_its_scale_is_not_resumed(shop):
    for factor, status in ((1, "skipped"), (0.25, "done")):
        with h5py.File(shop.cube, "w") as file:
            group = file.create_group("data")
            group.attrs.update(NX_class="NXdata", signal="cube")
            group.update(cube=interferograms(), scaling_factor=factor)
        shop.restore()
        with h5py.File(shop.output, "a") as file:
            file.attrs["fingerprint"] = re.sub(r" contents:\w+", "", file.attrs["fingerprint"])
        assert resumed(shop)["status"] == status


def test_a_pattern_passes_over_our_spectra_but_not_our_interferograms(shop):
    shop.write_cube()
    shop.restore()
    shop.restore("output.path=other.hdr")
    shop.restore("stages=[dc_removal]", "output.path=levelled.h5")
    shop.config = shop.config.rename(shop.folder / ".cube.yaml")
    files = shop.restore("input.path=*", "output.path=out/{stem}.h5")["files"]
    assert [Path(file["input"]).name for file in files] == ["cube.h5", "levelled.h5"]
    assert "only spectra" in shop.refusal(3, "input.path=s*", "output.path=out/{stem}.h5")


@pytest.mark.parametrize("pattern", ["night/*/*.npy", "night/*/x.npy", "night/b/*.npy"])
def test_a_pattern_fails_on_a_folder_that_it_cannot_read(shop, pattern):
    for name in "ab":
        (shop.folder / "night" / name).mkdir(parents=True)
        np.save(shop.folder / "night" / name / "x", interferograms())
    (shop.folder / "night/b").chmod(0)
    command = as_user(shop.command(f"input.path={pattern}", "output.path={stem}.h5"))
    assert "night/b/: Permission denied" in shop.execute(command, 3).stderr
    (shop.folder / "night/b").chmod(0o700)


def test_a_folder_that_may_only_be_written(shop):
    shop.write_cube()
    (shop.folder / "drop").mkdir(0o300)
    shop.execute(as_user([*shop.command("output.path=drop/s.h5"), "--json=drop/s.json"]))
    (shop.folder / "drop").chmod(0o700)
    assert sorted(path.name for path in (shop.folder / "drop").iterdir()) == ["s.h5", "s.json"]


@pytest.fixture(scope="module")
def shim(tmp_path_factory):
    if "CENTERBURST_SANITIZED" in os.environ:
        pytest.skip("a sanitizer must be the first library")
    library = tmp_path_factory.mktemp("shim") / "shim.so"
    output_of(
        "cc", "-shared", "-fPIC", Path(__file__).with_name("file_system_shim.c"), "-o", library
    )
    return lambda kind: ENVIRONMENT | {"LD_PRELOAD": str(library), "SHIM": kind}


@pytest.mark.parametrize("compression", ["none", "gzip"])
def test_an_output_under_mandatory_locks(shop, shim, compression):
    shop.write_cube()
    expected = shop.spectra()
    shop.execute(shop.command(f"output.compression={compression}"), env=shim("smb"))
    with h5py.File(shop.output) as file:
        np.testing.assert_array_equal(file["spectra"], expected)


def test_ranks_do_not_share_a_file_on_nfs(shop, shim, mpirun):
    shop.write_cube()
    (shop.folder / "share").mkdir()
    command = shop.command("output.path=share/new/s.h5")
    assert "is on NFS" in shop.execute(mpirun(2, command), 4, env=shim("nfs")).stderr
    shop.execute(command, env=shim("nfs"))
    shop.execute(
        mpirun(2, shop.command("input.path=c*.h5", "output.path=share/{stem}.h5")), env=shim("nfs")
    )


def test_tasks_of_srun_without_mpi_are_on_their_own(shop):
    shop.write_cube()
    shop.execute(
        shop.command(), env=os.environ | {"SLURM_STEP_NUM_TASKS": "4", "SLURM_PROCID": "2"}
    )
    assert shop.output.exists()


def test_ranks_with_outputs_of_their_own_are_too(shop, mpirun):
    shop.write_cube()
    task = f"{RESTORE} --config=cube.yaml --set=output.path=$OMPI_COMM_WORLD_RANK.h5"
    shop.execute(mpirun(2, ["sh", "-c", task]), env=ENVIRONMENT)
    for name in ("0.h5", "1.h5"):
        with h5py.File(shop.folder / name) as file:
            assert file.attrs["ranks"] == 1


@pytest.mark.parametrize(
    ("units", "step"), [("centimeter", 1.25e-4), ("microns", -1.25), ("Nanometres", 1250)]
)
def test_init_reads_any_usual_unit_in_either_direction(shop, units, step):
    with h5py.File(shop.cube, "w") as file:
        file["cube"], file["opd"] = interferograms(), step * np.arange(96)
        file["opd"].attrs["units"] = units
        file["opd"].make_scale()
        file["cube"].dims[2].attach_scale(file["opd"])
    (found,) = re.findall(r"opd_step_cm: (\S+)", shop.run("init", "cube.h5").stdout)
    assert float(found) == pytest.approx(1.25e-4)
    summary = shop.restore(f"instrument={{opd_positions: {{dataset: opd, unit: {units}}}}}")
    assert summary["wavenumber"]["max"] == pytest.approx(4000)


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ("stages=[dc_removal],", "a comma"),
        ("run=,", "a comma"),
        ("stages=[nonlinearity: {coefficients: [1, 0,00001]}]", "the item '00001'"),
        ("stages=[zpd: {search: [1,000]}]", "the item '000'"),
        ("stages.apodization.window=FILL_IN", "still reads FILL_IN"),
        ("input.opd_axis=FILL_IN", "still reads FILL_IN"),
        ("stages=[apodisation]", "Did you mean 'apodization'?"),
        ("stages=[smoothing]", "'smoothing'. The choices"),
        ("run.backend=gpu", "'gpu'. The choices"),
        ("run.colour=1", "in run. The choices"),
    ],
)
def test_slips_in_a_config_get_their_own_message(shop, setting, words):
    shop.write_cube()
    assert words in shop.refusal(2, setting, timeout=10)


def test_json_is_utf8_and_the_config_keeps_the_name(shop):
    shop.write_cube()
    name = os.fsdecode(b"M\xfcller.h5")
    shop.cube.rename(shop.folder / name)
    command = [*shop.command(f"input.path={name}"), "--json=summary.json"]
    shop.execute(command, errors="replace")
    assert json.loads((shop.folder / "summary.json").read_text("utf8"))["input"]["path"].endswith(
        "M\xfcller.h5"
    )
    assert b"M\xfcller.h5" in shop.output.read_bytes()


@pytest.mark.parametrize(
    ("samples", "stages"),
    [
        (400_000, "brightness_correction, dc_removal: {method: polynomial, order: 3}"),
        (1_000_003, "despike, brightness_correction, dc_removal: {method: polynomial, order: 12}"),
    ],
)
def test_the_memory_that_a_refusal_advises_suffices(shop, samples, stages):
    shop.write_cube(interferograms((1,), samples))
    chain = f"stages=[{stages}, apodization, phase_correction, fft: {{zero_fill: 2}}]"
    (advised,) = re.findall(r"needs (\d+) MB", shop.refusal(2, chain, "run.memory_mb=1"))
    shop.run("check", "--config=cube.yaml", f"--set={chain}", f"--set=run.memory_mb={advised}")


@pytest.mark.skipif("CENTERBURST_SANITIZED" in os.environ, reason="a sanitizer adds memory")
def test_long_coordinates_stay_inside_the_budget(shop):
    times = np.arange(6_000_000) / 8
    with h5py.File(shop.cube, "w") as file:
        file["cube"], file["t"] = np.tile(np.array([1, 9, 3, 2], "u1"), (len(times), 1)), times
        file["t"].make_scale()
        file["cube"].dims[0].attach_scale(file["t"])
    assert peak_mb(shop, "run.memory_mb=16", "stages=[dc_removal]") < 70
    shop.restore("stages=[binning: {size: 4}]")
    with h5py.File(shop.output) as file:
        np.testing.assert_array_equal(file["t"], times.reshape(-1, 4).mean(axis=1))
    shop.restore("stages=[binning: {size: 50}]", "output.path=s.hdr")
    (listed,) = re.findall(r"axis 0 coordinates = {([^}]*)}", (shop.folder / "s.hdr").read_text())
    np.testing.assert_array_equal(
        np.array(listed.split(","), float), times.reshape(-1, 50).mean(axis=1)
    )
