"""Real processes under mpirun."""

import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

import h5py
import pytest
from conftest import BUILD, RESTORE
from formulas import bursts
from test_campaign import MANY, assert_each_as_alone, write_night
from test_resume import CHECKPOINTS, SLOW, contents, wait_for_a_new_checkpoint

ENVIRONMENT = os.environ | {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    # Shared memory is all that one machine needs, and it starts soonest.
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    # Open MPI keeps memory until the end.
    "ASAN_OPTIONS": "detect_leaks=0",
}


@pytest.fixture
def mpirun():
    if not (shutil.which("mpirun") and (BUILD / "centerburst_mpi.so").exists()):
        pytest.skip("no MPI")
    return lambda ranks, command: ["mpirun", "--oversubscribe", "-n", str(ranks), *command]


def summary_of(shop, command, code=0):
    """Text that is not one summary would not parse."""
    return json.loads(shop.execute([*command, "--json=-"], code, env=ENVIRONMENT).stdout)


@pytest.mark.parametrize(
    ("ranks", "flags"),
    [
        (1, "--pixels 7x5"),
        (3, "--pixels 2"),
        (2, "--pixels 7x9 --sweeps 2 --background --dead-pixels 0.1 --frame-first"),
        (3, "--pixels 7x9 --scene thermal --sweeps 6 --slips 9 --bad-sweep 2:dim"),
        (3, "--pixels 50x7 --scan -0.7 --dark 100"),
        (3, "--pixels 20x24 --scan 1 --shake 0.1"),
    ],
)
@pytest.mark.parametrize("kind", ["cpu", "cuda"])
def test_ranks_give_the_bits_of_one_process(shop, mpirun, ranks, flags, kind, request):
    if kind == "cuda":
        request.getfixturevalue("gpu")
    shop.run("simulate", "--force", "--samples=128", "--zpd=60", *flags.split())
    alone = shop.restore(f"run.backend={kind}", "output.path=alone.h5")
    summary = summary_of(
        shop, mpirun(ranks, shop.command(f"run.backend={kind}", "output.path=spectra.h5"))
    )
    assert contents(shop.output) == contents(shop.folder / "alone.h5")
    for key in ("flagged", "typical_zpd", "warnings"):
        assert summary[key] == alone[key]
    assert summary["validation"]["pixels"] == alone["validation"]["pixels"]
    with h5py.File(shop.output) as file:
        assert file.attrs["ranks"] == summary["ranks"] == ranks


@pytest.mark.parametrize(("pixels", "ending"), [((40, 30), ".quasar.mat"), ((1,), ".jdx")])
def test_ranks_write_other_formats_as_one_process_does(shop, mpirun, pixels, ending):
    shop.write_cube(bursts(pixels))
    # The file holds the config, in which ranks would fill that in.
    settings = f"output.path=a{ending}", "run.gpu=0"
    shop.restore(*settings)
    alone = contents(shop.folder / f"a{ending}")
    summary_of(shop, mpirun(3, shop.command(*settings)))
    assert contents(shop.folder / f"a{ending}") == alone


def test_ranks_share_out_files(shop, mpirun):
    write_night(shop, [(3, 2)] * 8)
    (shop.folder / "night [1]/007.h5").write_text("not a cube")
    summary = summary_of(shop, mpirun(3, shop.command(*MANY)), code=3)
    assert (summary["done"], summary["failed"], summary["ranks"]) == (7, 1, 3)
    assert "007.h5" in summary["files"][7]["error"]
    assert_each_as_alone(shop, 7)


def test_a_mistake_is_reported_once(shop, mpirun):
    shop.write_cube()
    for setting, words in [
        ("stages.fft.zero=1", "zero_fill"),
        ("output.compression=gzip", "several ranks"),
    ]:
        errors = shop.execute(mpirun(3, shop.command(setting)), code=2, env=ENVIRONMENT).stderr
        assert errors.count("restore: error: ") == 1
        assert words in errors


def test_a_rank_that_fails_stops_all_with_its_message(shop, mpirun):
    cube = bursts((40, 30))
    shop.write_cube(cube, chunks=(1, 10, 120), fletcher32=True)
    expected = shop.spectra("output.path=spectra.h5")
    earlier = shop.output.read_bytes()
    with h5py.File(shop.cube) as file:
        offset = file["cube"].id.get_chunk_info(100).byte_offset
    good, changed = shop.cube.read_bytes(), shop.cube.stat().st_mtime_ns

    def write(content):
        shop.cube.write_bytes(content)
        os.utime(shop.cube, ns=(changed, changed))

    write(good[:offset] + b"oops" + good[offset + 4 :])
    command = mpirun(3, shop.command(*CHECKPOINTS, "run.threads=1"))
    errors = shop.execute(command, code=3, env=ENVIRONMENT).stderr
    assert errors.count("restore: error: rank 1: ") == 1
    assert "is corrupt" in errors
    assert shop.output.read_bytes() == earlier
    assert (shop.folder / "spectra.h5.partial").exists()
    shop.output.unlink()
    write(good)
    summary = summary_of(shop, [*command, "--resume"])
    assert summary["fresh_start_reason"] == "the input or a source has changed"
    assert contents(shop.output)[0] == expected.tobytes()


def test_a_killed_rank_ends_the_run_and_fewer_go_on(shop, mpirun):
    shop.write_cube(bursts((40, 30)))
    shop.restore("output.path=alone.h5")
    command = mpirun(3, shop.command(*CHECKPOINTS, SLOW))
    with subprocess.Popen(command, cwd=shop.folder, env=ENVIRONMENT) as process:
        wait_for_a_new_checkpoint(shop, process)
        ranks = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
        os.kill(int(ranks[-1]), signal.SIGKILL)
    assert process.returncode != 0
    assert not shop.output.exists()
    summary = summary_of(shop, mpirun(2, [*shop.command("run.tile_pixels=5"), "--resume"]))
    assert summary["resumed_pixels"] > 0
    assert contents(shop.output) == contents(shop.folder / "alone.h5")


def test_a_plain_run_does_not_load_mpi(shop):
    shop.write_cube()
    loading = shop.execute(
        shop.command("run.backend=cpu"), env=os.environ | {"LD_DEBUG": "files"}
    ).stderr
    assert "hdf5" in loading
    assert "libmpi" not in loading


def test_without_mpi_one_of_several_ranks_refuses(shop):
    shop.write_cube()
    alone = shutil.copy(RESTORE, shop.folder)
    launched = {"SLURM_STEP_NUM_TASKS": "4", "PMIX_RANK": "1"}
    result = shop.execute([alone, "--config=cube.yaml"], 2, env=os.environ | launched)
    assert "one of 4 ranks" in result.stderr
    assert not shop.output.exists()
