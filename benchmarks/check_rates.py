"""How often the checks notice a defect, and how often they raise a false alarm.

PYTHONPATH=build/python scripts/python.sh benchmarks/check_rates.py [SEEDS]
"""

import sys
import warnings
from collections import Counter
from typing import Literal

import centerburst
from check_cases import DEFECTS, SOUND, STEP_CM, Case, Instrument

NO_BURST = 256


def findings(case: Case, backend: Literal["auto", "cpu", "cuda", "reference"] = "auto") -> set[str]:
    """The checks that fail, and `no_burst` if a pixel has that flag."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        result = centerburst.restore(
            case.samples,
            stages=case.stages,
            backend=backend,
            validate="sample",
            opd_step_cm=STEP_CM,
            **case.keys,
        )
    failed = {check["name"] for check in result.checks if check["status"] == "failed"}
    return failed | ({"no_burst"} if (result.flags & NO_BURST).any() else set())


def main(seeds: int) -> None:
    print(f"| sound | false alarms in {seeds} |\n| --- | --- |")
    for name, make in SOUND.items():
        alarms = [findings(make(Instrument(seed))) - {"no_burst"} for seed in range(seeds)]
        kinds = Counter(check for alarm in alarms for check in alarm)
        print(f"| {name} | {sum(map(bool, alarms))} {dict(kinds) or ''}|", flush=True)
    print(f"\n| defect | noticed in {seeds} | by any check |\n| --- | --- | --- |")
    for name, (make, expected) in DEFECTS.items():
        found = [findings(make(Instrument(seed))) for seed in range(seeds)]
        named = sum(bool(some & expected) for some in found)
        told = sum(bool(some - ({"no_burst"} - expected)) for some in found)
        print(f"| {name} | {named} | {told} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 200)
