"""The motion is measured from simulated frames, and compared with the path that made them."""

import h5py
import numpy as np
import pytest
from test_defects import Trial, relative_errors, run_worked_config

SIZE = "--samples 128 --zpd 40"


def rms_miss(output, trial):
    miss = output["offsets"] - trial.cube["truth/offsets"]
    return np.sqrt(np.mean(miss.reshape(-1, 2) ** 2, axis=0)).max()


def error(output, trial):
    lines = min(len(output["spectra"]), len(trial.truth))
    return np.nanmean(relative_errors(output["spectra"][:lines], trial.truth[:lines]))


@pytest.mark.parametrize(
    ("speed", "defects"), [(1, ""), (-0.7, "--dark 500 --gain-spread 0.1 --nonlinearity 0.05")]
)
def test_a_drifting_scan(shop, backend, speed, defects):
    flags = f"{SIZE} --scan {speed} --speed-error 0.04 --shake 0.25 {defects}"
    trial = Trial(shop, backend, flags, "170x32", 20)
    measured = trial.restore()
    assert rms_miss(measured, trial) < 0.05
    true_path = error(trial.restore("instrument.scan.offsets.dataset=/truth/offsets"), trial)
    assert trial.failed == []
    assert error(measured, trial) < 2 * true_path
    nominal = trial.restore(f"instrument.scan.columns_per_frame={speed}")
    assert error(nominal, trial) > 4 * true_path
    assert trial.failed == ["scan_speed"]


def test_the_worked_config(shop, backend):
    cube, result = run_worked_config(shop, backend, "pushbroom_frames")
    assert np.sqrt(np.mean((result["offsets"] - cube["truth/offsets"]) ** 2)) < 0.05
    # The window on so short a scan sets this limit.
    assert np.median(relative_errors(result["spectra"], cube["truth/spectra"])) < 0.02


@pytest.mark.parametrize("defects", ["--frame-first", "--sweeps 2 --dark 3000 --gain-spread 0.2"])
def test_a_staring_cameras_jitter(shop, backend, defects):
    trial = Trial(shop, backend, f"{SIZE} --shake 0.7 {defects}", "36x40", 20)
    measured = trial.restore()
    assert rms_miss(measured, trial) < 0.05
    true_path = error(trial.restore("stages.steady.offsets.dataset=/truth/offsets"), trial)
    assert error(measured, trial) < 2 * true_path
    assert error(trial.restore(steady=[]), trial) > 2.5 * true_path


@pytest.mark.parametrize("motion", ["--scan 1 --shake 0.2", "--shake 0.5"])
def test_bad_pixels_do_not_pull_the_shifts_to_zero(shop, motion):
    trial = Trial(shop, "cpu", f"{SIZE} {motion} --float", "48x48", 5)
    with h5py.File(shop.cube, "a") as file:
        cube = file["interferogram"]
        for row, column in [(10, 12), (30, 33)]:
            cube[np.s_[:, row, column] if "scan" in motion else np.s_[row, column]] = 0
        cube[20, 20, 50] = np.nan
    assert rms_miss(trial.restore("run.validate=sample"), trial) < 0.05
    assert trial.failed == ["lost_frames"]


def test_the_offsets_do_not_depend_on_threads_or_memory(shop):
    trial = Trial(shop, "cpu", f"{SIZE} --scan 1 --shake 0.2", "300x16", 5)
    lean = trial.restore("run.threads=1", "run.memory_mb=3")["offsets"]
    assert lean.tobytes() == trial.restore("run.threads=4")["offsets"].tobytes()
    assert "columns a frame" in shop.execute(shop.command()).stdout


@pytest.mark.parametrize("noise", [0, 5])
@pytest.mark.parametrize(
    ("motion", "remedy"),
    [("--scan 1 --shake 0.2", "instrument.scan.offsets"), ("--shake 0.5", "steady.offsets")],
)
def test_a_featureless_scene_is_refused(shop, motion, remedy, noise):
    Trial(shop, "cpu", f"{SIZE} {motion} --texture 0", "40x40", noise)
    message = shop.refusal(3)
    assert "frames: the scene is featureless" in message
    assert remedy in message


@pytest.mark.parametrize("noise", [0, 30])
@pytest.mark.parametrize("slant", [0, 0.5, 0.77])
def test_stripes_leave_the_motion_along_them_open(shop, noise, slant):
    frame, row, column = np.ogrid[:200, :32, :64]
    place = column - frame + slant * row
    stripes = sum(np.sin(place * pitch + 7 * pitch) for pitch in (0.21, 0.37, 0.58, 0.83))
    shop.write_cube(5000 + 200 * stripes + np.random.default_rng(0).normal(0, noise, stripes.shape))
    assert "featureless" in shop.refusal(3, "instrument.scan={columns_per_frame: auto}")
