"""Each failure has its exit code, names its cause, and loses nothing."""

import os
import resource
import signal
import subprocess
import time

import h5py
import numpy as np
import pytest
from conftest import RESTORE, interferograms


@pytest.fixture
def shop(shop):
    """With an earlier output to lose."""
    shop.write_cube()
    shop.restore()
    return shop


def test_usage(shop):
    assert "--config" in shop.run(code=2).stderr
    assert "--bogus" in shop.run("--config", "cube.yaml", "--bogus", code=2).stderr
    assert "absent.yaml" in shop.run("--config", "absent.yaml", code=2).stderr
    assert "HDF5" in shop.run("--config", "cube.h5", code=2).stderr
    assert "mean 'cuda'" in shop.refusal(2, flags=["--backend", "cude"])
    assert "phase_correction" in shop.run("--help").stdout


def test_config(shop):
    assert "0 to 2" in shop.refusal(2, "input.opd_axis=3")
    assert "output.path is missing" in shop.refusal(2, "output.path=")
    shop.config.write_text(shop.config.read_text().replace("apodization", "apodisation"))
    assert "cube.yaml:5" in shop.refusal(2)


def test_a_budget_too_small_names_what_is_needed(shop):
    settings = ["stages.fft.zero_fill=8192", "run.backend=cpu", "run.validate=none"]
    shop.write_cube(interferograms((2,)))
    message = shop.refusal(2, *settings, "run.memory_mb=1")
    needed = int(message.split(" needs ")[1].split()[0])
    shop.refusal(2, *settings, f"run.memory_mb={needed - 1}")
    shop.restore(*settings, f"run.memory_mb={needed}")


def test_missing_and_foreign_inputs(shop):
    assert "absent.h5: No such file" in shop.refusal(3, "input.path=absent.h5")
    assert "not an HDF5 file" in shop.refusal(3, "input.path=cube.yaml")
    assert "folder" in shop.refusal(3, "input.path=.")
    shop.cube.write_bytes(b"")
    assert "empty" in shop.refusal(3)


def test_unsuitable_datasets(shop):
    with h5py.File(shop.cube, "a") as file:
        file["dark/frames"] = np.zeros((3, 96))
        file["words"] = ["a", "b"]
        file["nothing"] = np.zeros((0, 96))
        file["column"] = np.zeros((96, 1))
        file["nine"] = np.zeros([2] * 9)
        file.create_dataset("endless", (2**26 + 1,), "u1", chunks=True)
    for settings in ([], ["input.dataset=/cub"], ["input.dataset=words"], ["input.dataset=dark"]):
        message = shop.refusal(3, *settings)
        assert "/cube (5 x 7 x 96)" in message
        assert "/dark/frames (3 x 96)" in message
    assert "empty" in shop.refusal(3, "input.dataset=nothing")
    assert "opd_axis" in shop.refusal(3, "input.dataset=column")
    assert "9 axes" in shop.refusal(3, "input.dataset=nine")
    assert "67108864" in shop.refusal(3, "input.dataset=endless")


def test_a_truncated_file(shop):
    os.truncate(shop.cube, shop.cube.stat().st_size - 100)
    assert "cube.h5 is truncated" in shop.refusal(3)


@pytest.mark.parametrize("options", [{"compression": "gzip"}, {"fletcher32": True}])
def test_a_corrupt_chunk(shop, options):
    shop.write_cube(chunks=(1, 7, 96), **options)
    with h5py.File(shop.cube) as file:
        offset = file["cube"].id.get_chunk_info(3).byte_offset
    content = bytearray(shop.cube.read_bytes())
    content[offset + 40] ^= 0x10
    shop.cube.write_bytes(content)
    assert "chunk at [3, 0, 0] is corrupt" in shop.refusal(3)


def test_an_input_is_never_replaced(shop):
    (shop.folder / "soft.h5").symlink_to(shop.cube)
    os.link(shop.cube, shop.folder / "hard.h5")
    os.link(shop.cube, shop.folder / "next.h5.partial")
    for name in ("cube.h5", "soft.h5", "hard.h5", "next.h5", "new/../cube.h5", "cube.yaml"):
        assert "would replace" in shop.refusal(4, f"output.path={name}", flags=["--force"])
    for name in ("cube.h5", "cube.yaml", "spectra.h5"):
        shop.refusal(4, flags=["--json", name])


def test_another_file_needs_force(shop):
    shop.output.write_text("a thesis")
    assert "--force" in shop.refusal(4)
    shop.execute([*shop.command(), "--force"])
    (shop.folder / "other.h5").write_bytes(shop.cube.read_bytes())
    assert "--force" in shop.refusal(4, flags=["--json", "other.h5"])
    for target in ("run.json", "run.json", "/dev/null"):
        shop.execute([*shop.command(), "--json", target])
    assert h5py.is_hdf5(shop.output)


def test_outputs_that_cannot_be_files(shop):
    for name in (".", "/dev/null", "cube.yaml/spectra.h5"):
        shop.refusal(4, f"output.path={name}", flags=["--force"])


@pytest.mark.parametrize("limit", [0, 1000, 20000])
def test_a_write_that_fails(shop, limit):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    assert "File too large" in shop.refusal(4, preexec_fn=limit_file_size)


def test_an_output_larger_than_the_disk(shop):
    with h5py.File(shop.cube, "w") as file:
        file.create_dataset("cube", (2**22, 2**22, 96), "u2", chunks=(1, 64, 96))
    assert "disk is full" in shop.refusal(4)


def test_a_full_disk(shop):
    script = 'mkdir small && mount -t tmpfs -o size=16k none small && exec "$@"'
    private = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh"]
    if subprocess.run([*private, "true"], cwd=shop.folder, capture_output=True).returncode:
        pytest.skip("cannot mount a small file system here")
    (shop.folder / "small").rmdir()
    result = shop.execute([*private, *shop.command("output.path=small/spectra.h5")], code=4)
    assert "disk is full" in result.stderr


def test_cuda_without_a_gpu(shop):
    hidden = {**os.environ, "CUDA_VISIBLE_DEVICES": ""}
    assert "--backend cpu" in shop.refusal(5, "run.backend=cuda", env=hidden)


def test_a_failed_validation(shop, backend):
    message = shop.refusal(6, f"run.backend={backend}", "run.tolerance=1e-10")
    assert "run.tolerance" in message


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_second_run_and_a_stopped_one(shop, stop):
    earlier = shop.output.read_bytes()
    partial = shop.folder / "spectra.h5.partial"
    shop.write_cube(interferograms((100, 100)))
    slow = shop.command("run.fft_passes=100000", "run.tile_pixels=1", "run.backend=cpu")
    with subprocess.Popen(slow) as first:
        while first.poll() is None and not (
            partial.exists() and partial.stat().st_size > 1e6 and not h5py.is_hdf5(partial)
        ):
            time.sleep(0.01)
        second = subprocess.run(shop.command(), capture_output=True, text=True)
        first.send_signal(stop)

    assert second.returncode == 4
    assert "another run" in second.stderr
    assert first.returncode == (130 if stop == signal.SIGINT else -stop)
    assert shop.output.read_bytes() == earlier
    assert partial.exists() == (stop == signal.SIGKILL)
    assert shop.spectra().shape == (100, 100, 129)
    assert not partial.exists()


def test_the_simulator_replaces_only_its_own_files(shop):
    before = shop.snapshot()
    assert "not a simulated cube" in shop.run("simulate", code=4).stderr
    assert "cube.yaml exists" in shop.run("simulate", "--output", "cube.hdf5", code=4).stderr
    for arguments in (["--samples", "1"], ["--zpd", "2000"], ["--pixels", "0x4"], ["--noise=-1"]):
        shop.execute([RESTORE, "simulate", "--output", "new.h5", *arguments], code=2)
    assert shop.snapshot() == before
    for arguments in ([], ["--zpd", "10", "--frame-first"]):
        shop.run("simulate", "--output", "new.h5", "--pixels", "2", *arguments)
