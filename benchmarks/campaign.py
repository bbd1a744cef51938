"""Many files, many ranks, and a cube far larger than the budget. Times are in seconds."""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import h5py
from harness import BUILD, Case, Cube, print_header, print_row, simulated, timed

FILES = 1000
CORES = sorted(os.sched_getaffinity(0))
RANKS = [count for count in (1, 2, 4, 8, 16) if count <= len(CORES)]


def camera(rows: int, columns: int) -> Case:
    return Case("camera", (rows, columns), 2000, 1000)


def restore(cube: Cube, *settings: str, ranks: int = 0) -> tuple[float, Any]:
    """Returns the seconds of the whole command, and its summary."""
    launcher = ["mpirun", "--use-hwthread-cpus", "--bind-to", "none", "-n", str(ranks)]
    launcher += ["taskset", "-c", ",".join(map(str, CORES))]
    command = [*(launcher if ranks else []), str(BUILD / "restore"), f"--config={cube.config}"]
    command += [f"--json={cube.folder}/run.json", *(f"--set={setting}" for setting in settings)]
    seconds = timed(lambda: subprocess.check_output(command))
    return seconds, json.loads((cube.folder / "run.json").read_text())


def median_into(folder: Path, work: Callable[[], object]) -> float:
    """Each round starts with that folder empty, and with nothing on its way to the disk."""
    rounds = []
    for _ in range(3):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        os.sync()
        rounds.append(timed(work))
    return statistics.median(rounds)


def create_and_sync(folder: Path) -> None:
    for number in range(FILES):
        with open(folder / f"{number}", "wb", buffering=0) as file:
            file.write(b"1")
            os.fsync(file.fileno())


def many_files(folder: Path, backends: list[str]) -> None:
    print_header("backend", "1,000 cubes", "one cube", "creating and syncing", "of the allowance")
    with simulated(camera(16 * FILES, 16), folder) as cube:
        (cube.folder / "night").mkdir()
        with h5py.File(cube.path) as whole:
            for number in range(FILES):
                with h5py.File(cube.folder / f"night/{number}.h5", "w") as part:
                    part["interferogram"] = whole["interferogram"][16 * number : 16 * number + 16]
        out = cube.folder / "out"
        floor = median_into(out, lambda: create_and_sync(out))

        def time_run(backend: str, inputs: str) -> float:
            settings = f"input.path={cube.folder}/{inputs}", f"output.path={out}/{{stem}}.h5"
            return median_into(out, lambda: restore(cube, f"run.backend={backend}", *settings))

        for backend in backends:
            many, one = time_run(backend, "night/*.h5"), time_run(backend, "cube.h5")
            share = many / (1.5 * one + floor)
            print_row(backend, *(f"{value:.2f}" for value in (many, one, floor, share)))


def side_by_side(cube: Cube, count: int) -> float:
    """The mean time of so many unrelated runs at once, which shows how far the cores are shared."""
    command = [str(BUILD / "restore"), f"--config={cube.config}", "--backend=cpu"]
    command += ["--set=run.threads=1", "--set=run.fft_passes=30", "--json=-"]
    runs = [
        subprocess.Popen(
            [*command, f"--set=output.path={cube.folder}/{number}.h5"],
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        for number in range(count)
    ]
    return statistics.mean(
        float(json.loads(run.communicate()[0])["timings"]["compute"]) for run in runs
    )


def scaling(folder: Path, backends: list[str]) -> None:
    print_header(
        "backend", "ranks", "the job", "speed-up", "efficiency", "the command", "unrelated runs"
    )
    with simulated(camera(128, 256), folder) as cube:
        for backend in backends:
            on_cpu = backend == "cpu"
            settings = [f"run.backend={backend}", f"run.fft_passes={400 if on_cpu else 10000}"]
            settings += ["run.threads=1"] if on_cpu else []
            first = alone = 0.0
            for ranks in RANKS if on_cpu else RANKS[:3]:
                seconds, summary = restore(cube, *settings, ranks=ranks)
                job = summary["timings"]["total"]
                first = first or job
                shares = f"{first / job:.2f}", f"{first / job / ranks:.0%}"
                ceiling = side_by_side(cube, ranks) if on_cpu else 0
                alone = alone or ceiling
                control = f"{alone / ceiling:.0%}" if on_cpu else ""
                print_row(backend, ranks, f"{job:.2f}", *shares, f"{seconds:.2f}", control)


def large_cube(folder: Path, _: list[str]) -> None:
    print_header("input", "seconds", "GB/s", "read", "write and sync")
    for rows in (500, 5000):
        with simulated(camera(rows, 1000), folder) as cube:
            with open(cube.path) as file:
                os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
            seconds, summary = restore(cube, "run.memory_mb=512", "run.backend=cpu")
            gigabytes, steps = cube.path.stat().st_size / 1e9, summary["timings"]
            cells = seconds, gigabytes / seconds, steps["read"], steps["write"] + steps["sync"]
            print_row(f"{gigabytes:.0f} GB", *(f"{cell:.2f}" for cell in cells))


STUDIES = {"files": many_files, "ranks": scaling, "large": large_cube}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=STUDIES, default=STUDIES)
    parser.add_argument("--backends", nargs="+", default=["cpu", "cuda"])
    parser.add_argument("--folder", type=Path, default=tempfile.gettempdir(), help="for the cubes")
    arguments = parser.parse_args()
    for name in arguments.only:
        STUDIES[name](arguments.folder, arguments.backends)


if __name__ == "__main__":
    main()
