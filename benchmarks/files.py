"""Whole runs of restore from file to file, against the storage's own speed. Times are in seconds.

Inputs are in the page cache. The script case belongs in memory-backed storage: --folder /dev/shm.
"""

import os
import statistics
import subprocess
import time
import zlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import h5py
import harness
from harness import Case, Cube, print_header, print_row, require_equal, timed
from peers import THREADS, h5py_script

CAMERA = harness.CASES[1]
LARGE = replace(CAMERA, pixels=(3200, 640))
CASES = (
    replace(LARGE, name="OPD last"),
    replace(LARGE, name="frames"),
    replace(CAMERA, name="gzip frames", pixels=(1024, 640)),
    replace(CAMERA, name="script"),
)
BLOCK_BYTES = 4 << 20


def write_seconds(folder: Path, size: int, sync: bool = True) -> float:
    block = os.urandom(BLOCK_BYTES)
    with open(folder / "floor", "wb", buffering=0) as file:
        seconds = timed(lambda: [file.write(block) for _ in range(size // BLOCK_BYTES)])
        seconds += timed(lambda: os.fsync(file.fileno())) if sync else 0
    (folder / "floor").unlink()
    return seconds


def compress_frames(cube: Cube) -> list[bytes]:
    """Rewrites the cube with one gzip chunk a frame, and returns the chunks."""
    with h5py.File(cube.path) as file:
        frames = file["interferogram"][...]
    with ThreadPoolExecutor(THREADS) as pool:
        chunks = list(pool.map(lambda frame: zlib.compress(frame, 1), frames))
    with h5py.File(cube.path, "w") as file:
        shape = frames.shape
        stored = file.create_dataset(
            "interferogram", shape, "u2", chunks=(1, *shape[1:]), compression=1
        )
        for number, chunk in enumerate(chunks):
            stored.id.write_direct_chunk((number, 0, 0), chunk)
    return chunks


def yardstick_for(cube: Cube) -> Callable[[], float]:
    """Returns a function that times what the case is compared with."""
    case = cube.case
    pixels = case.pixels[0] * case.pixels[1]
    output_bytes = pixels * (case.length // 2 + 1) * 4

    def script() -> float:
        start = time.perf_counter()
        sample = h5py_script(cube.path, cube.folder / "script.h5", case.length)
        seconds = time.perf_counter() - start
        (cube.folder / "script.h5").unlink()
        require_equal("the script", sample, cube.saved_sample("restore"))
        return seconds

    if case.name == "script":
        return script
    if case.name != "gzip frames":
        return lambda: write_seconds(cube.folder, output_bytes)

    chunks = compress_frames(cube)
    frame_bytes = 2 * pixels

    def inflate(chunk: bytes) -> int:
        return len(zlib.decompress(chunk, bufsize=frame_bytes))

    def inflate_spill_and_write() -> float:
        with ThreadPoolExecutor(THREADS) as pool:
            inflating = timed(lambda: sum(pool.map(inflate, chunks)))
        spilling = write_seconds(cube.folder, frame_bytes * case.samples, sync=False)
        return inflating + spilling + write_seconds(cube.folder, output_bytes)

    return inflate_spill_and_write


def measure(case: Case, arguments: harness.Arguments, backends: list[str]) -> None:
    layout = ["--frame-first"] if "frames" in case.name else []
    with harness.simulated(case, arguments.folder, *layout) as cube:
        yardstick = yardstick_for(cube)
        os.sync()
        # In turns, since a disk's speed drifts.
        rounds = [
            [*(cube.restore(f"run.backend={backend}") for backend in backends), yardstick()]
            for _ in range(arguments.rounds)
        ]
    *ours, other = map(statistics.median, zip(*rounds, strict=True))
    cells = (f"{seconds:.2f} ({seconds / other:.2f})" for seconds in ours)
    gigabytes = case.pixels[0] * case.pixels[1] * case.samples * 2 / 1e9
    print_row(case.name, f"{gigabytes:.1f} GB", f"{other:.2f}", *cells)


def main() -> None:
    arguments = harness.parse_arguments(__doc__, CASES)
    has_gpu = subprocess.run("nvidia-smi -L", shell=True, capture_output=True).returncode == 0
    backends = ["cpu", "cuda"] if has_gpu else ["cpu"]
    print_header("case", "samples", "yardstick", *(f"{backend} (ratio)" for backend in backends))
    for case in arguments.cases:
        measure(case, arguments, backends)


if __name__ == "__main__":
    main()
