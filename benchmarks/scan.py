"""What assembly adds to the pushbroom workload on the GPU. Times are in milliseconds."""

import h5py
import harness
import numpy as np
from chains import PLAIN, require_agreement
from harness import milliseconds, print_header, print_row

MAPS = "dark: {frame: {dataset: dark}}, flat_field: {gain: {dataset: gain}}"
# The keys of instrument.scan, and the stages.
SCANS = {
    "1 column a frame": ("columns_per_frame: 1", PLAIN),
    "1.001 columns a frame": ("columns_per_frame: 1.001", PLAIN),
    "an uneven path": ("offsets: {dataset: path}", PLAIN),
    "1 column a frame, dark and flat field": ("columns_per_frame: 1", f"{MAPS}, {PLAIN}"),
}


def add_path(cube: harness.Cube) -> None:
    with h5py.File(cube.path, "a") as file:
        frames = len(file["interferogram"])
        path = np.random.default_rng(0).uniform(-0.2, 0.2, (frames, 2))
        path[[0, -1]] = 0
        path[:, 0] += np.arange(frames)
        file["path"] = path


def main() -> None:
    arguments = harness.parse_arguments(__doc__, harness.CASES[:1])
    case = arguments.cases[0]
    print_header("input", "resident", "host to host", "of the cube's")
    with harness.simulated(case, arguments.folder) as cube:
        plain = cube.run_program("gpu_benchmark")
    print_row("a cube", *milliseconds(plain["fused"], plain["host_to_host"]), "1.00")
    defects = "--scan=1", "--dark=100", "--gain-spread=0.05"
    with harness.simulated(case, arguments.folder, *defects) as cube:
        add_path(cube)
        opening = cube.config.read_text().partition("  scan:")[0]
        for name, (scan, stages) in SCANS.items():
            cube.config.write_text(f"{opening}  scan: {{{scan}}}\nstages: [{stages}]")
            seconds = cube.run_program("gpu_benchmark")
            require_agreement(cube)
            ratio = seconds["host_to_host"] / plain["host_to_host"]
            print_row(
                name, *milliseconds(seconds["fused"], seconds["host_to_host"]), f"{ratio:.2f}"
            )


if __name__ == "__main__":
    main()
