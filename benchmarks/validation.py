"""What validation adds to whole runs of restore on long scans, in CPU seconds of all threads."""

import resource
import statistics
import subprocess

import harness
from harness import BUILD, Case, Cube, print_header, print_row, timed

CASES = (
    Case("two of 1,500,000 samples", (1, 2), 1_500_000, 750_000),
    Case("one of 4,000,000 samples", (1, 1), 4_000_000, 2_000_000),
)


def cpu_seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cpu_and_clock_seconds(cube: Cube, mode: str) -> tuple[float, float]:
    command = [str(BUILD / "restore"), f"--config={cube.config}", "--backend=cpu"]
    before = cpu_seconds_of_children()
    clock = timed(lambda: subprocess.check_output([*command, f"--set=run.validate={mode}"]))
    cube.output.unlink()
    return cpu_seconds_of_children() - before, clock


def measure(case: Case, arguments: harness.Arguments) -> None:
    with harness.simulated(case, arguments.folder) as cube:
        rounds = [
            (*cpu_and_clock_seconds(cube, "none"), *cpu_and_clock_seconds(cube, "sample"))
            for _ in range(arguments.rounds)
        ]
    plain, plain_clock, validated, clock = map(statistics.median, zip(*rounds, strict=True))
    added = f"{(validated - plain) / plain:.1f}"
    clocks = f"{plain_clock:.2f}, {clock:.2f}"
    print_row(case.name, f"{plain:.2f}", f"{validated:.2f}", added, clocks)


def main() -> None:
    arguments = harness.parse_arguments(__doc__, CASES)
    print_header("scans", "unvalidated", "validated", "added, over unvalidated", "by the clock")
    for case in arguments.cases:
        measure(case, arguments)


if __name__ == "__main__":
    main()
