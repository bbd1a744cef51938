"""Plans and results between processes."""

import pickle
import subprocess
import sys

import numpy as np
import pytest
from conftest import BUILD, ROOT
from formulas import STEP, bursts
from python_package import centerburst

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

SCRIPT = """
import multiprocessing, sys, warnings
import numpy as np
import centerburst
from formulas import STEP, bursts

def double(view):
    return 2 * view.values

def inherited(cube):
    return plan(cube)

if __name__ == "__main__":
    method, backend = sys.argv[1:]
    cubes = [bursts((40, 50), zpd=60, seed=seed) for seed in range(4)]
    stages = ["dc_removal", "phase_correction", "fft", {"ratio": {"background": cubes[0]}}, double]
    plan = centerburst.Plan(cubes[0], opd_step_cm=STEP, stages=stages, threads=4, backend=backend)
    expected = [plan(cube).spectra for cube in cubes]
    with multiprocessing.get_context(method).Pool(2) as pool:
        for function in [plan, inherited] if method == "fork" else [plan]:
            results = pool.map(function, cubes, chunksize=1)
            np.testing.assert_array_equal([result.spectra for result in results], expected)
    np.testing.assert_array_equal(plan(cubes[1]).spectra, expected[1])
    print("same")
"""


def run_script(folder, text, *arguments):
    paths = [str(BUILD / "python"), str(ROOT / "tests/program")]
    (folder / "script.py").write_text(f"import sys; sys.path[:0] = {paths}\n{text}")
    command = [sys.executable, folder / "script.py", *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_used_plan_serves_a_pool(tmp_path, backend, method):
    done = run_script(tmp_path, SCRIPT, method, backend)
    if (backend, method) == ("cuda", "fork"):
        assert "forked" in done.stderr.splitlines()[-1]
    else:
        assert done.stdout == "same\n", done.stderr


def test_a_forked_child_can_free_what_it_inherits(tmp_path):
    script = """
import os, numpy as np, centerburst
cube = np.random.default_rng(0).normal(size=(2000, 64))
plan = centerburst.Plan(cube, opd_step_cm=1, threads=4)
plan(cube)
matched = centerburst.MatchedFilter([1, 2], 64, threads=4)
expected = matched(cube)
live = centerburst.Live(cube[0], handler=print, frames=2000, opd_step_cm=1, threads=4)
if os.fork() == 0:
    assert (matched(cube) == expected).all()
    try:
        live.push(cube)
    except ValueError as error:
        print(error)
else:
    print(os.wait()[1])
"""
    done = run_script(tmp_path, script)
    assert (
        done.stdout == "a Live stays in the process that made it. Make one after the fork.\n0\n"
    ), done.stderr


def test_a_pickled_plan_has_the_sources_that_it_was_made_with():
    cube, empty = bursts((3, 4), zpd=60), bursts((3, 4), zpd=60, seed=1)
    stages = ["dc_removal", "phase_correction", "fft", {"ratio": {"background": empty}}]
    plan = centerburst.Plan(cube, opd_step_cm=STEP, stages=stages, validate="sample")
    empty *= 3
    copy = pickle.loads(pickle.dumps(plan))
    np.testing.assert_array_equal(copy(cube).spectra, plan(cube).spectra)
    assert (copy.config, copy(cube).validation) == (plan.config, plan(cube).validation)


def test_a_pickled_plan_follows_the_measured_path(shop):
    shop.simulate("--samples=256", "--zpd=100", "--pixels=24x24", "--shake=0.4")
    frames = centerburst.open(shop.cube, "interferogram")[...]
    plan = centerburst.Plan(
        frames, stages=["steady", "fft"], opd_step_cm=STEP, moving_frames=frames
    )
    expected = plan(frames)
    frames[...] = 0
    assert expected.offsets.any()
    np.testing.assert_array_equal(
        pickle.loads(pickle.dumps(plan))(frames).offsets, expected.offsets
    )
