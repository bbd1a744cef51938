"""The matched filter against the same steps in CuPy, on resident data, in milliseconds."""

from typing import Any

import cupy
import numpy as np
from cupyx.scipy import fft
from harness import import_centerburst, median_seconds, print_header, print_row

SAMPLES = 16384


def compare(signals: int, circular: bool) -> None:
    n = np.arange(SAMPLES) - SAMPLES // 2
    chirp = cupy.asarray(np.exp(0.5j * np.pi * n**2 / SAMPLES), np.complex64)
    noise = cupy.random.default_rng(0).standard_normal((signals, 2 * SAMPLES), np.float32)
    echoes = noise.view(np.complex64) + cupy.roll(chirp, 100)
    matched = import_centerburst().MatchedFilter(chirp, SAMPLES, circular=circular)
    period = SAMPLES if circular else 2 * SAMPLES
    # The roll puts the negative lags first, so that no copy has to.
    padded = cupy.roll(cupy.pad(chirp, (0, period - SAMPLES)), int(matched.lags[0]))
    response = fft.fft(padded).conj() / SAMPLES

    def in_cupy() -> Any:
        spectra = fft.fft(echoes, period)
        spectra *= response
        return fft.ifft(spectra, overwrite_x=True)[:, : len(matched.lags)]

    if not float(abs(matched(echoes) - in_cupy()).max()) < 1e-5:
        raise SystemExit("CuPy computes something else")
    wait = cupy.cuda.get_current_stream().synchronize
    ours = median_seconds(lambda: (matched(echoes), wait()), 15)
    theirs = median_seconds(lambda: (in_cupy(), wait()), 15)
    mode = "circular" if circular else "linear"
    print_row(signals, mode, *(f"{1e3 * t:.3f}" for t in (ours, theirs)), f"{theirs / ours:.2f}")


def main() -> None:
    print_header("signals", "mode", "ours", "CuPy", "gain")
    for signals in (1, 4096):
        for circular in (False, True):
            compare(signals, circular)


if __name__ == "__main__":
    main()
