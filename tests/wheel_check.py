"""Uses an installed wheel as a newcomer would, with nothing but NumPy beside it.

Run it in an empty folder with the Python that has the wheel. Its argument is the backend.
"""

import json
import subprocess
import sys
import urllib.request
from pathlib import Path

import centerburst
import numpy as np

RESTORE = Path(sys.executable).with_name("restore")
# On the GPU the fused kernel takes the first length, and cuFFT the second.
LENGTHS = 2048, 2000


def restore_a_file(backend, length):
    options = "--config=cube.yaml", f"--backend={backend}", f"--set=stages.fft={{length: {length}}}"
    summary = json.loads(subprocess.check_output([RESTORE, *options, "--json=-"]))
    assert summary["backend"] == backend
    assert summary["validation"]["result"] == "passed"
    uses_cufft = summary["backend_description"].endswith("cuFFT")
    assert uses_cufft == (backend == "cuda" and length == LENGTHS[1])


def restore_an_array(backend, length):
    opd_cm = np.arange(-500, 500) * 1e-4
    burst = np.exp(-((opd_cm / 1e-3) ** 2)) * np.cos(2 * np.pi * 2000 * opd_cm)
    stages = ["dc_removal", "apodization", "phase_correction", {"fft": {"length": length}}]
    result = centerburst.restore(burst[None], opd_step_cm=1e-4, stages=stages, backend=backend)
    assert abs(result.wavenumber[result.spectra.argmax()] - 2000) < 5


def view_a_file(backend):
    command = [RESTORE, "view", "cube.yaml", "--no-browser", f"--backend={backend}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as viewer:
        try:
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            answer = direct.open(viewer.stdout.readline().strip() + "subject", b"{}").read()
            assert b'"name": "cube.h5"' in answer
        finally:
            viewer.terminate()


def main(backend):
    subprocess.check_call([RESTORE, "simulate", "--pixels=64x64", "--force"])
    for length in LENGTHS:
        restore_a_file(backend, length)
        restore_an_array(backend, length)
    view_a_file(backend)
    print(f"Centerburst {centerburst.__version__} restores files and arrays on {backend}.")


if __name__ == "__main__":
    main(sys.argv[1])
