"""How much slower `auto` is than the better backend, over whole runs. Times are in seconds."""

import statistics
from dataclasses import replace

import harness
from harness import Case, print_header, print_row

CAMERA = harness.CASES[1]
SMALL = replace(CAMERA, pixels=(128, 640))
JOBS: tuple[tuple[Case, tuple[str, ...]], ...] = (
    (replace(CAMERA, name="one spectrum", pixels=(1, 1)), ()),
    (replace(SMALL, name="81,920 spectra"), ()),
    (replace(SMALL, name="the same, 30 passes"), ("run.fft_passes=30",)),
    (replace(SMALL, name="the same, 100 passes"), ("run.fft_passes=100",)),
    (replace(SMALL, name="the same, 300 passes"), ("run.fft_passes=300",)),
    (replace(SMALL, name="the same, 1 thread"), ("run.threads=1",)),
    (replace(CAMERA, name="camera"), ()),
    (replace(CAMERA, name="camera, 2 threads"), ("run.threads=2",)),
    (replace(CAMERA, name="camera, 2003 points"), ("stages.fft={length: 2003}",)),
    (
        replace(
            CAMERA, name="one of 4,000,000 samples", pixels=(1, 1), samples=4_000_000, zpd=2_000_000
        ),
        (),
    ),
)


def main() -> None:
    arguments = harness.parse_arguments(__doc__, [case for case, _ in JOBS])
    print_header("job", "cpu", "cuda", "auto", "behind the better")
    for case, settings in (job for job in JOBS if job[0] in arguments.cases):
        with harness.simulated(case, arguments.folder) as cube:
            cpu, cuda, auto = (
                statistics.median(
                    cube.restore(f"run.backend={name}", *settings) for _ in range(arguments.rounds)
                )
                for name in ("cpu", "cuda", "auto")
            )
        print_row(
            case.name, f"{cpu:.2f}", f"{cuda:.2f}", f"{auto:.2f}", f"{auto - min(cpu, cuda):+.2f}"
        )


if __name__ == "__main__":
    main()
