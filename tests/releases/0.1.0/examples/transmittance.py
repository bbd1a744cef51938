"""Gives the transmittance of cubes that are in memory: of one, and then of many in a loop."""

import centerburst
import numpy as np

STEP_CM = 1.25e-4
opd_cm = (np.arange(1024) - 512) * STEP_CM
background = 5000 * np.exp(-((opd_cm / 1e-3) ** 2)) * np.cos(2 * np.pi * 2000 * opd_cm)
cube = np.full((16, 16, 1), 0.5) * background

result = centerburst.restore(cube, opd_step_cm=STEP_CM)
peak = result.spectra[0, 0].argmax()
print(f"a band at {result.wavenumber[peak]:.0f} cm-1, with its ZPD at {result.zpd[0, 0]}")

plan = centerburst.Plan(
    cube,
    opd_step_cm=STEP_CM,
    stages=[
        "dc_removal",
        {"apodization": {"window": "norton_beer_medium"}},
        "phase_correction",
        {"fft": {"zero_fill": 2}},
        {"crop": {"min": 1800, "max": 2200}},
        {"ratio": {"background": background, "result": "transmittance"}},
    ],
)
for light in (1.0, 0.5, 0.25):
    print(f"transmittance {plan(light * cube).spectra.mean():.3f}")
