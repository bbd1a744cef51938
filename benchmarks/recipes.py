"""Whole instrument recipes, each beside a peer, a floor or the plain chain. Times are in ms.

gpu   resident data, against the same recipe in JAX and against copying its bytes once
host  from pinned host memory to pinned host memory, through the GPU
cpu   on all cores
"""

import argparse
import os
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import harness
import numpy as np
from harness import median_seconds, milliseconds, print_header, print_row, timed
from recipe_rows import RECIPES, Recipe

centerburst = harness.import_centerburst()


def copy_rate() -> float:
    """Bytes read and written in a second, within the GPU."""
    import cupy

    source, target = cupy.ones((2, 2**26), "complex128")
    wait = cupy.cuda.Device().synchronize
    return float(2 * source.nbytes / median_seconds(lambda: (cupy.copyto(target, source), wait())))


def time_peer(name: str, recipe: Recipe, cube: Any, spectra: Any) -> float:
    import jax.numpy
    import recipe_peers

    peer, resident = getattr(recipe_peers, name)(recipe.scan), jax.numpy.asarray(cube)
    bins = spectra.shape[-1]
    theirs = np.asarray(peer(resident).reshape(-1, bins)[:: harness.SAMPLE_STEP])
    harness.require_equal(name, theirs, spectra.reshape(-1, bins)[:: harness.SAMPLE_STEP].get())
    return median_seconds(lambda: peer(resident).block_until_ready())


def on_gpu(recipe: Recipe, with_peer: bool) -> tuple[float, list[str]]:
    import cupy

    cube = recipe.scan.cube()
    resident = cupy.asarray(cube)
    plan = centerburst.Plan(resident, **recipe.plan_keywords())
    result = plan(resident)
    wait = cupy.cuda.Device().synchronize
    seconds = median_seconds(lambda: (plan(resident, out=result), wait()), 15)
    floor = (cube.nbytes + result.spectra.nbytes) / copy_rate()
    cells = [*milliseconds(floor), f"{seconds / floor:.1f}"]
    if not (with_peer and recipe.peer):
        return seconds, [*cells, "", ""]
    theirs = time_peer(recipe.peer, recipe, cube, result.spectra)
    return seconds, [*cells, *milliseconds(theirs), f"{theirs / seconds:.1f}"]


def from_host(recipe: Recipe, backend: str, cleanup: ExitStack) -> Callable[[], object]:
    cube = recipe.scan.cube()
    plan = centerburst.Plan(cube, backend=backend, **recipe.plan_keywords())
    result = plan(cube)
    if backend == "cuda":
        from cupy.cuda import runtime

        for array in (cube, result.spectra):
            runtime.hostRegister(array.ctypes.data, array.nbytes, 0)
            cleanup.callback(lambda pinned: runtime.hostUnregister(pinned.ctypes.data), array)
    return lambda: plan(cube, out=result)


def resident_rows(recipes: dict[str, Recipe], with_peers: bool) -> None:
    print_header("recipe", "ours", "of its base", "floor", "of the floor", "JAX", "gain")
    seconds: dict[str, float] = {}
    for name, recipe in recipes.items():
        seconds[name], cells = on_gpu(recipe, with_peers)
        ratio = f"{seconds[name] / seconds[recipe.base]:.2f}" if recipe.base else ""
        print_row(name, *milliseconds(seconds[name]), ratio, *cells)


def host_rows(recipes: dict[str, Recipe], backend: str) -> None:
    """A row takes turns with its base, as the speed of shared cores drifts."""
    print_header("recipe", "ours", "of its base")
    base_names = {recipe.base for recipe in recipes.values() if recipe.base}
    with ExitStack() as lasting:
        bases = {name: from_host(recipes[name], backend, lasting) for name in base_names}
        for name, recipe in recipes.items():
            with ExitStack() as cleanup:
                works = [bases.get(name) or from_host(recipe, backend, cleanup)]
                works += [bases[recipe.base]] if recipe.base else []
                rounds = np.array([[timed(work) for work in works] for _ in range(7)])
            ratio = f"{np.median(rounds[:, 0] / rounds[:, -1]):.2f}" if recipe.base else ""
            print_row(name, *milliseconds(float(np.median(rounds[:, 0]))), ratio)


def main() -> None:
    # JAX would otherwise take most of the card's memory.
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("where", choices=("gpu", "host", "cpu"))
    parser.add_argument("--only", nargs="+", choices=RECIPES, default=RECIPES, metavar="RECIPE")
    parser.add_argument("--shrink", type=int, default=1, help="divides the cubes' widths")
    parser.add_argument("--no-peers", action="store_true", help="leaves JAX out")
    given = parser.parse_args()

    wanted = set(given.only)
    # A base comes before its rows, and may have one itself.
    for name in reversed(RECIPES):
        wanted |= {RECIPES[name].base} if name in wanted else set()
    recipes = {
        name: replace(recipe, scan=recipe.scan.shrunk(given.shrink))
        for name, recipe in RECIPES.items()
        if name in wanted
    }
    if given.where == "gpu":
        resident_rows(recipes, not given.no_peers)
    else:
        host_rows(recipes, "cpu" if given.where == "cpu" else "cuda")


if __name__ == "__main__":
    main()
