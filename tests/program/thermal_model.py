"""A thermal spectrometer as a direct sum over wavenumbers. It shares nothing with the simulator."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

BAND = 800, 1200


def planck(wavenumber, kelvin):
    return 1.191042972e-8 * wavenumber**3 / np.expm1(1.438776877 * wavenumber / kelvin)


def kelvin_of(wavenumber, radiance):
    return 1.438776877 * wavenumber / np.log1p(1.191042972e-8 * wavenumber**3 / radiance)


@dataclass(frozen=True)
class Spectrometer:
    samples: int = 1024
    zpd: float = 512
    step_cm: float = 1.25e-4
    # Its own emission is taken off the scene's, but turned by this phase.
    emission_phase: float = 0.6
    emissivity: float = 0.9
    kelvin: float = 295
    gain: float = 1
    # The depth of the lines of water in its path, which all views share.
    water: float = 0

    @property
    def wavenumber(self):
        return np.arange(560, 1440, 1 / (4 * self.samples * self.step_cm))

    @cached_property
    def waves(self):
        return np.exp(
            2j * np.pi * self.step_cm * np.outer(self.wavenumber, np.arange(self.samples))
        )

    def response(self, backward):
        sigma = self.wavenumber
        edges = np.tanh((sigma - 720) / 35) - np.tanh((sigma - 1290) / 45)
        lines = sum(1 / (1 + ((sigma - at) / 9) ** 2) for at in (852, 1103, 1176))
        x = (sigma - 1000) / 300
        phase = -0.8 + 2.1 * x - 0.2 * x**2 if backward else 0.4 + 0.3 * x + 0.25 * x**2
        return (
            edges * (1 - 0.1 * x) * np.exp(-self.water * lines + 1j * phase) * (1 - 0.07 * backward)
        )

    def sweep(self, radiance, slip=0, backward=False):
        """`radiance` has a row for each pixel. Their gains and ZPDs differ."""
        sigma = self.wavenumber
        turn = np.exp(1j * self.emission_phase * (0.8 if backward else 1))
        emission = self.emissivity * planck(sigma, self.kelvin) * turn
        place = np.linspace(-1, 1, len(radiance))[:, None]
        delay = np.exp(-2j * np.pi * sigma * self.step_cm * (self.zpd + slip + 0.8 * place))
        spectra = (radiance - emission) * self.response(backward) * (1 + 0.2 * place) * delay
        return 20000 + self.gain * 100 * (sigma[1] - sigma[0]) * (spectra @ self.waves).real

    def view(self, kelvin, slips, pixels=6, directions=2, radiance=None):
        """Sweeps x pixels x samples, of a blackbody unless a function gives the radiance."""
        kelvin = np.broadcast_to(kelvin, pixels)[:, None]
        light = (radiance or planck)(self.wavenumber, kelvin)
        distinct = {(slip, i % directions) for i, slip in enumerate(slips)}
        sweeps = {key: self.sweep(light, *key) for key in distinct}
        return np.array([sweeps[slip, i % directions] for i, slip in enumerate(slips)])
