"""The share of each recipe's GPU instructions that is float64, as Nsight Compute counts them."""

import argparse
import csv
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import replace

import harness
from harness import print_header, print_row
from recipe_rows import RECIPES

ALL, FLOAT64 = "smsp__inst_executed.sum", "smsp__inst_executed_pipe_fp64.sum"
MARKER = "next_recipe"
# The share does not depend on the number of pixels.
SHRINK = 64


def run_each_recipe_once() -> None:
    import cupy

    centerburst = harness.import_centerburst()
    marker = cupy.RawKernel(f'extern "C" __global__ void {MARKER}() {{}}', MARKER)
    for whole in RECIPES.values():
        recipe = replace(whole, scan=whole.scan.shrunk(SHRINK))
        cube = cupy.asarray(recipe.scan.cube())
        plan = centerburst.Plan(cube, **recipe.plan_keywords())
        result = plan(cube)
        cupy.cuda.profiler.start()
        marker((1,), (1,), ())
        plan(cube, out=result)
        cupy.cuda.Device().synchronize()
        cupy.cuda.profiler.stop()


def count_instructions() -> list[Counter[str]]:
    with tempfile.NamedTemporaryFile("r") as log:
        command = ["ncu", "--profile-from-start=off", "--clock-control=none", "--csv"]
        command += [f"--metrics={ALL},{FLOAT64}", f"--log-file={log.name}"]
        subprocess.run([*command, sys.executable, __file__, "--profiled"], check=True)
        lines = [line for line in log if line.startswith('"')]
    counts: list[Counter[str]] = []
    for row in csv.DictReader(lines):
        if not row["Kernel Name"].startswith(MARKER):
            counts[-1][row["Metric Name"]] += int(row["Metric Value"].replace(",", ""))
        elif row["Metric Name"] == ALL:
            counts.append(Counter())
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--profiled", action="store_true", help=argparse.SUPPRESS)
    if parser.parse_args().profiled:
        return run_each_recipe_once()
    print_header("recipe", "instructions", "float64")
    for name, count in zip(RECIPES, count_instructions(), strict=True):
        print_row(name, f"{count[ALL]:,}", f"{count[FLOAT64] / count[ALL]:.2%}")


if __name__ == "__main__":
    main()
