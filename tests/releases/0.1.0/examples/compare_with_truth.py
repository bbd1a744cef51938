"""Shows how close restored spectra are to the truth that `restore simulate` stored.

Usage: compare_with_truth.py cube.h5 cube_spectra.h5
"""

import sys

import h5py
import numpy as np

BAR_WIDTH = 44
ROWS = 24


def main(cube_path: str, spectra_path: str) -> None:
    with h5py.File(cube_path) as cube, h5py.File(spectra_path) as result:
        wavenumber = result["wavenumber"][...]
        truth = cube["truth/spectra"][...].reshape(-1, len(wavenumber))
        restored = result["spectra"][...].reshape(truth.shape)

    pixel = len(truth) // 2
    peak = truth[pixel].max()
    print(f"Pixel {pixel}:\n  cm-1    truth  restored")
    for k in np.linspace(0.1, 0.84, ROWS) * len(wavenumber):
        true, found = truth[pixel, int(k)], restored[pixel, int(k)]
        bar = "#" * round(BAR_WIDTH * max(found, 0) / peak)
        print(f"{wavenumber[int(k)]:6.0f} {true:8.3f} {found:9.3f}  {bar}")

    error = np.linalg.norm(restored - truth, axis=1) / np.linalg.norm(truth, axis=1)
    print(
        f"\nOver {len(truth)} pixels the spectra differ from the truth by {np.median(error):.2%}"
        f" (median) and {error.max():.2%} at most.\n"
        "That is the simulated noise and the window's broadening of the lines."
    )


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(sys.argv[1], sys.argv[2])
