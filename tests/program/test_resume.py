"""Runs that are killed, and go on."""

import json
import random
import signal
import subprocess
import time

import h5py
import pytest
from formulas import bursts

STAGES = "stages=[dc_removal, phase_correction: {write_phase: true}, fft, replace_flagged]"
CHECKPOINTS = "run.checkpoint_seconds=0", "run.tile_pixels=10"
# So slow that a run is still going when it is stopped. The bits do not depend on it.
SLOW = "run.fft_passes=3000"


@pytest.fixture
def shop(shop):
    cube = bursts((40, 30))
    cube[0, 3] = cube[39, 7] = 7
    shop.write_cube(cube)
    return shop


def contents(path):
    if path.suffix != ".h5":
        return path.read_bytes()
    with h5py.File(path) as file:
        return [
            file[name][...].tobytes()
            for name in ("spectra", "zpd", "flags", "phase", "slips", "uncertainty")
            if name in file
        ]


def checkpoint_in(folder):
    for partial in folder.glob("*.partial"):
        try:
            if (tail := partial.read_bytes()[-4096:]).startswith(b"centerburst checkpoint 1"):
                return tail
        except FileNotFoundError:
            pass
    return None


def wait_for_a_new_checkpoint(shop, process, before=None):
    while checkpoint_in(shop.folder) in (None, before):
        assert process.poll() is None
        time.sleep(0.001)


def interrupt(shop, *settings, stop=signal.SIGKILL, delay=0):
    """Stops a run after it has written a checkpoint."""
    before = checkpoint_in(shop.folder)
    with subprocess.Popen(
        [*shop.command(*CHECKPOINTS, SLOW, *settings), "--resume"], cwd=shop.folder
    ) as process:
        wait_for_a_new_checkpoint(shop, process, before)
        time.sleep(delay)
        process.send_signal(stop)


def resume(shop, *settings):
    result = shop.execute([*shop.command(*settings), "--resume", "--json=-"])
    return json.loads(result.stdout), result.stderr


@pytest.mark.parametrize("kind", ["cpu", "cuda"])
def test_killed_at_random_points_it_gives_the_bytes_of_an_unbroken_run(shop, kind, request):
    if kind == "cuda":
        request.getfixturevalue("gpu")
    settings = STAGES, f"run.backend={kind}"
    unbroken = shop.restore(*settings, "output.path=unbroken.h5")
    chance = random.Random(4)
    for _ in range(6):
        tiles = (
            f"run.tile_pixels={chance.choice([3, 10, 17])}",
            f"run.threads={chance.choice([1, 2])}",
        )
        interrupt(shop, *settings, *tiles, delay=chance.uniform(0, 0.01))
        assert not shop.output.exists()
    summary, _ = resume(shop, *settings, "run.tile_pixels=2")
    assert contents(shop.output) == contents(shop.folder / "unbroken.h5")
    assert 0 < summary["resumed_pixels"] < 1200
    assert summary["flagged"] == unbroken["flagged"]
    assert resume(shop, *settings)[0]["status"] == "skipped"


def test_it_goes_on_within_the_phase(shop):
    shop.restore(STAGES, "output.path=unbroken.h5")
    while not (tail := checkpoint_in(shop.folder)) or tail.split(b"\n")[2].split()[7] != b"1":
        interrupt(shop, STAGES, delay=0.15)
    assert resume(shop, STAGES)[0]["resumed_pixels"] == 1200
    assert contents(shop.output) == contents(shop.folder / "unbroken.h5")


def test_envi_goes_on_after_ctrl_c(shop):
    shop.restore("output.path=unbroken.hdr")
    interrupt(shop, "output.path=spectra.hdr", stop=signal.SIGINT)
    assert resume(shop, "output.path=spectra.hdr", "run.tile_pixels=1")[0]["resumed_pixels"] > 0
    assert contents(shop.folder / "spectra.img") == contents(shop.folder / "unbroken.img")
    assert resume(shop, "output.path=spectra.hdr")[0]["status"] == "skipped"


@pytest.mark.parametrize("finished", [False, True])
@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ("run.threads=1", "the input or a source has changed"),
        ("stages.apodization.window=hann", "the config has changed"),
        ("run.backend=reference", "the backend has changed from cpu baseline to reference"),
        ("run.simd=avx2", "the backend has changed from cpu baseline to cpu avx2"),
    ],
)
def test_a_change_starts_afresh_and_says_so(shop, finished, setting, words):
    if (
        "avx2" in setting
        and subprocess.run(shop.command(setting, "output.path=a.h5"), cwd=shop.folder).returncode
    ):
        pytest.skip("no AVX2")
    (shop.restore if finished else lambda first: interrupt(shop, first))("run.simd=baseline")
    if "input" in words:
        shop.write_cube(bursts((40, 30), seed=1))
    summary, notes = resume(shop, "run.simd=baseline", setting)
    assert f"starts afresh: {words}" in notes
    assert (summary["status"], summary["resumed_pixels"]) == ("done", 0)


def test_without_the_flag_or_with_a_torn_checkpoint_nothing_is_taken_over(shop):
    interrupt(shop)
    assert shop.restore("run.tile_pixels=1")["resumed_pixels"] == 0
    shop.output.unlink()
    interrupt(shop)
    partial = shop.folder / "spectra.h5.partial"
    partial.write_bytes(partial.read_bytes().replace(b" 1 10 |", b" 9 10 |"))
    assert resume(shop, "run.tile_pixels=1")[0]["resumed_pixels"] == 0
