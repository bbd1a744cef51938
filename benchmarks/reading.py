"""How fast restore reads the camera's cube from the page cache, by how it is stored.

A rate is the cube's bytes over the summary's `read` seconds. Try --folder /dev/shm, and a disk.
"""

import json
import statistics
import subprocess
from pathlib import Path

import h5py
import harness
from harness import BUILD, Case, Cube, print_header, print_row

ENVI_HEADER = """ENVI
bands = {}
lines = {}
samples = {}
data type = 12
interleave = bsq
byte order = 0
"""


def store_in_each_way(cube: Cube) -> dict[str, tuple[Path, str, int]]:
    """Returns the path, the dataset and the OPD's axis of each."""
    with h5py.File(cube.path) as file:
        frames = file["interferogram"][...]
    last, chunked, envi = (cube.folder / name for name in ("last.h5", "chunked.h5", "bsq.hdr"))
    with h5py.File(last, "w") as file:
        stored = file.create_dataset("cube", (*frames.shape[1:], len(frames)), frames.dtype)
        for line in range(frames.shape[1]):
            stored[line] = frames[:, line].T
    with h5py.File(chunked, "w") as file:
        file.create_dataset("cube", data=frames, chunks=(1, *frames.shape[1:]))
    frames.tofile(envi.with_suffix(".img"))
    envi.write_text(ENVI_HEADER.format(*frames.shape))
    return {
        "OPD last": (last, "cube", -1),
        "frames": (cube.path, "interferogram", 0),
        "a chunk a frame": (chunked, "cube", 0),
        "ENVI, band-sequential": (envi, "data", -1),
    }


def read_and_total_seconds(cube: Cube, path: Path, dataset: str, axis: int) -> tuple[float, float]:
    settings = (f"input.path={path}", f"input.dataset={dataset}", f"input.opd_axis={axis}")
    command = [str(BUILD / "restore"), f"--config={cube.config}", "--backend=cpu", "--json=-"]
    command += (f"--set={setting}" for setting in settings)
    summary = subprocess.run(command, capture_output=True, check=True).stdout
    cube.output.unlink()
    timings = json.loads(summary)["timings"]
    return timings["read"], timings["total"]


def measure(case: Case, arguments: harness.Arguments) -> None:
    with harness.simulated(case, arguments.folder, "--frame-first") as cube:
        ways = store_in_each_way(cube)
        rounds = [
            [read_and_total_seconds(cube, *way) for way in ways.values()]
            for _ in range(arguments.rounds)
        ]
    medians = [
        [statistics.median(seconds) for seconds in zip(*runs, strict=True)]
        for runs in zip(*rounds, strict=True)
    ]
    gigabytes = case.pixels[0] * case.pixels[1] * case.samples * 2 / 1e9
    for name, (read, total) in zip(ways, medians, strict=True):
        print_row(name, f"{gigabytes / read:.1f}", f"{medians[0][0] / read:.2f}", f"{total:.2f}")


def main() -> None:
    arguments = harness.parse_arguments(__doc__, harness.CASES[1:2])
    print_header("stored as", "GB/s", "of the first", "seconds of the run")
    for case in arguments.cases:
        measure(case, arguments)


if __name__ == "__main__":
    main()
