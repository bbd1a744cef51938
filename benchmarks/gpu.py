"""The GPU backend against JAX, torch.compile and the bus. Times are in milliseconds."""

import os
from dataclasses import replace

import harness
from harness import milliseconds, print_header, print_row, require_equal
from peers import time_jax, time_torch

CASES = (
    *harness.CASES,
    *harness.ODD_CASES,
    replace(harness.CASES[1], name="camera, int16", dtype="int16"),
    replace(harness.CASES[1], name="camera, float32", dtype="float32"),
)


def main() -> None:
    # JAX would otherwise take most of the card's memory from the other contenders.
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    arguments = harness.parse_arguments(__doc__, CASES)
    print_header(
        *("case", "JAX", "torch.compile", "fused", "gain", "cuFFT", "gain"),
        *("host to host", "copying", "of its rate"),
    )
    for case in arguments.cases:
        with harness.simulated(case, arguments.folder) as cube:
            ours = cube.run_program("gpu_benchmark")
            expected, rows = cube.saved_sample("fused"), cube.rows()
            for name in ("cufft", "host_to_host"):
                require_equal(name, cube.saved_sample(name), expected)
        peers = []
        for time_peer in (time_jax, time_torch):
            seconds, sample = time_peer(rows, case.length)
            require_equal(time_peer.__name__, sample, expected)
            peers.append(seconds)
        print_row(
            case.name,
            *milliseconds(*peers, ours["fused"]),
            f"{min(peers) / ours['fused']:.1f}",
            *milliseconds(ours["cufft"]),
            f"{min(peers) / ours['cufft']:.2f}",
            *milliseconds(ours["host_to_host"], ours["duplex_copy"]),
            f"{ours['duplex_copy'] / ours['host_to_host']:.0%}",
        )


if __name__ == "__main__":
    main()
