"""The CPU backend against FFTW and SciPy, in memory and on all cores. Times are in milliseconds."""

import harness
from harness import milliseconds, print_header, print_row, require_equal
from peers import time_scipy


def main() -> None:
    arguments = harness.parse_arguments(__doc__, (*harness.CASES, *harness.ODD_CASES))
    print_header(
        "case", "ours", "FFTW chain", "gain", "SciPy", "gain", "ours with narrower vectors"
    )
    for case in arguments.cases:
        with harness.simulated(case, arguments.folder) as cube:
            ours = cube.run_program("cpu_benchmark")
            scipy_seconds, expected = time_scipy(cube.rows(), case.length)
            for name in ours:
                require_equal(name, cube.saved_sample(name), expected)
        fftw_seconds = ours.pop("fftw")
        widest = ours.pop(next(iter(ours)))
        print_row(
            case.name,
            *milliseconds(widest, fftw_seconds),
            f"{fftw_seconds / widest:.2f}",
            *milliseconds(scipy_seconds),
            f"{scipy_seconds / widest:.0f}",
            ", ".join(f"{name} {milliseconds(seconds)[0]}" for name, seconds in ours.items()),
        )


if __name__ == "__main__":
    main()
