"""A Python plan on each library's device arrays, beside C++. Times are in milliseconds."""

import os
from typing import Any

import harness
from harness import SAMPLE_STEP, median_seconds, print_header, print_row, require_equal


def time_plan(plan: Any, samples: Any, wait: Any, expected: Any) -> float:
    """From the call until the results are there, with their allocation."""
    spectra = plan(samples).spectra.reshape(-1, expected.shape[-1])
    require_equal("Python", spectra[::SAMPLE_STEP].tolist(), expected)
    del spectra
    return median_seconds(lambda: wait(plan(samples).spectra), 31)


def main() -> None:
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    import cupy
    import jax
    import torch

    libraries = (
        (cupy.asarray, lambda _: cupy.cuda.get_current_stream().synchronize()),
        (lambda cube: torch.from_numpy(cube).cuda(), lambda _: torch.cuda.synchronize()),
        (jax.numpy.asarray, jax.block_until_ready),
    )
    arguments = harness.parse_arguments(__doc__, harness.CASES)
    print_header("case", "C++", "CuPy", "ratio", "PyTorch", "ratio", "JAX", "ratio")
    for case in arguments.cases:
        with harness.simulated(case, arguments.folder) as cube:
            ours = cube.run_program("gpu_benchmark")["fused"]
            rows, expected = cube.rows(), cube.saved_sample("fused")
            plan = harness.import_centerburst().Plan(rows, cube.config.read_text(), backend="cuda")
        cells = [f"{1e3 * ours:.2f}"]
        for upload, wait in libraries:
            seconds = time_plan(plan, upload(rows), wait, expected)
            cells += [f"{1e3 * seconds:.2f}", f"{seconds / ours:.3f}"]
        print_row(case.name, *cells)


if __name__ == "__main__":
    main()
