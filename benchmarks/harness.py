"""What the benchmarks share: simulated cubes, timing, and the check that results are equal."""

import argparse
import importlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np

BUILD = Path(os.environ.get("BUILD_DIR", Path(__file__).parents[1] / "build")).resolve()
# As in workload.hpp.
SAMPLE_STEP = 251
# The peers take the mean of a pedestal in float32, which costs them about 1e-4.
AGREEMENT = 1e-3
# Twice the simulated OPD step, in cm.
SCALE = 4 / 15798


@dataclass(frozen=True)
class Case:
    name: str
    pixels: tuple[int, int]
    samples: int
    zpd: int
    dtype: str = "uint16"

    @property
    def length(self) -> int:
        """The transform's, as `restore simulate` chooses it."""
        long_wing = max(self.zpd, self.samples - 1 - self.zpd)
        return 1 << (max(self.samples, 2 * long_wing) - 1).bit_length()


CASES = (
    Case("pushbroom", (1024, 1024), 256, 32),
    Case("camera", (512, 640), 2000, 1000),
    Case("microscope", (256, 256), 4096, 512),
)
# Lengths of real instruments, to show that nothing is tuned to the three above.
ODD_CASES = (
    Case("311 samples", (1024, 1024), 311, 68),
    Case("1975 samples", (512, 640), 1975, 987),
    Case("3177 samples", (256, 256), 3177, 400),
)


@dataclass(frozen=True)
class Cube:
    """A simulated cube on disk, with its config."""

    case: Case
    folder: Path

    @property
    def path(self) -> Path:
        return self.folder / "cube.h5"

    @property
    def config(self) -> Path:
        return self.folder / "cube.yaml"

    @property
    def output(self) -> Path:
        return self.folder / "cube_spectra.h5"

    def rows(self) -> Any:
        with h5py.File(self.path) as file:
            return file["interferogram"][...].reshape(-1, self.case.samples)

    def run_program(self, name: str) -> dict[str, float]:
        """Runs one of the benchmark programs, and returns its seconds."""
        output = subprocess.check_output([BUILD / name, self.config, self.folder])
        return dict(json.loads(output))

    def restore(self, *settings: str) -> float:
        """Returns the seconds of the whole process, which leaves no output behind."""
        command = [str(BUILD / "restore"), f"--config={self.config}"]
        command += (f"--set={setting}" for setting in settings)
        seconds = timed(lambda: subprocess.check_output(command))
        with h5py.File(self.output) as file:
            file["spectra"][0, ::SAMPLE_STEP].tofile(self.folder / "restore")
        self.output.unlink()
        return seconds

    def saved_sample(self, contender: str) -> Any:
        values = np.fromfile(self.folder / contender, np.float32)
        return values.reshape(-1, self.case.length // 2 + 1)


@contextmanager
def simulated(case: Case, parent: Path, *options: str) -> Iterator[Cube]:
    with tempfile.TemporaryDirectory(dir=parent) as folder:
        cube = Cube(case, Path(folder))
        size = [f"--pixels={case.pixels[0]}x{case.pixels[1]}", f"--samples={case.samples}"]
        command = [str(BUILD / "restore"), "simulate", f"--output={cube.path}", "--no-truth"]
        subprocess.check_output([*command, *size, f"--zpd={case.zpd}", *options])
        if case.dtype != "uint16":
            with h5py.File(cube.path, "a") as file:
                file["interferogram"] = file.pop("interferogram")[...].astype(case.dtype)
        yield cube


def import_centerburst() -> Any:
    """The build folder's package, and not an installed one."""
    sys.path.insert(0, str(BUILD / "python"))
    return importlib.import_module("centerburst")


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def median_seconds(work: Callable[[], object], repeats: int = 7) -> float:
    work()
    return statistics.median(timed(work) for _ in range(repeats))


def require_equal(name: str, found: Any, expected: Any) -> None:
    """Over the median pixel, since a peer may break a tie for the ZPD the other way."""
    errors = np.linalg.norm(found - expected, axis=-1) / np.linalg.norm(expected, axis=-1)
    if not (np.median(errors) < AGREEMENT and errors.max() < 50 * AGREEMENT):
        raise SystemExit(f"{name} computes something else: it differs by {errors.max():.1e}")


@dataclass(frozen=True)
class Arguments:
    cases: list[Case]
    folder: Path
    rounds: int


def parse_arguments(description: str | None, cases: Sequence[Case]) -> Arguments:
    names = [case.name for case in cases]
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--only", nargs="+", choices=names, default=names, help="cases to run")
    parser.add_argument("--folder", type=Path, default=tempfile.gettempdir(), help="for the cubes")
    parser.add_argument(
        "--rounds", type=int, default=3, help="of whole runs, where those are timed"
    )
    given = parser.parse_args()
    return Arguments(
        [case for case in cases if case.name in given.only], given.folder, given.rounds
    )


def milliseconds(*seconds: float) -> list[str]:
    return [
        f"{1e3 * value:.{2 if value < 0.02 else 1 if value < 0.2 else 0}f}" for value in seconds
    ]


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*cells: str) -> None:
    print_row(*cells)
    print_row(*["---"] * len(cells))
