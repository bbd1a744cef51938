"""The GPU backend against JAX and torch.compile, on resident data. Times are in milliseconds."""

import os

from harness import CASES, parse_arguments, print_header, print_row, require_equal, simulated
from peers import time_jax, time_torch


def main() -> None:
    # JAX would otherwise take most of the card's memory from the other contenders.
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    arguments = parse_arguments(__doc__, [case.name for case in CASES])
    print_header("case", "JAX", "torch.compile", "cuFFT path", "times the faster peer")
    for case in (case for case in CASES if case.name in arguments.only):
        with simulated(case, arguments.folder) as cube:
            ours = cube.run_program("gpu_benchmark")
            expected, rows = cube.saved_sample("cufft"), cube.rows()
        peers = []
        for time_peer in (time_jax, time_torch):
            seconds, sample = time_peer(rows, case.length)
            require_equal(time_peer.__name__, sample, expected)
            peers.append(seconds)
        times = (f"{1e3 * seconds:.2f}" for seconds in (*peers, ours["cufft"]))
        print_row(case.name, *times, f"{min(peers) / ours['cufft']:.2f}")


if __name__ == "__main__":
    main()
