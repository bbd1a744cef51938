"""A ground of several materials behind a lens and an interferometer, apart from the simulator."""

import numpy as np
from scipy import ndimage

FINE = 5  # cells in a pixel
BLUR = 0.5  # pixels
SIZE = 145
# For each of four materials: the centre and width of its band in cycles a sample, and its level.
BANDS = np.array([[0.12, 0.03, 900], [0.18, 0.04, 2500], [0.24, 0.02, 1500], [0.28, 0.03, 3200]])


def interferograms(opd):
    """Of each material, along a last axis. The OPD counts samples from the ZPD."""
    centre, width, level = BANDS.T
    opd = np.asarray(opd)[..., None]
    return level * (1 + np.exp(-2 * (np.pi * width * opd) ** 2) * np.cos(2 * np.pi * centre * opd))


class Ground:
    """It repeats beyond its edges."""

    def __init__(self, shares):
        blurred = ndimage.gaussian_filter(shares, (0, FINE * BLUR, FINE * BLUR), mode="wrap")
        # A pixel takes the mean over its area.
        means = ndimage.uniform_filter(blurred, (0, FINE, FINE), mode="wrap")
        self.splines = [ndimage.spline_filter(share, mode="grid-wrap") for share in means]

    @classmethod
    def of_fields(cls):
        """Each has one material, and sharp edges in any direction."""
        seeds = np.full((SIZE * FINE, SIZE * FINE), -1)
        random = np.random.default_rng(4)
        seeds[*random.integers(0, SIZE * FINE, (2, 150))] = random.integers(0, 4, 150)
        nearest = ndimage.distance_transform_edt(seeds < 0, return_indices=True)[1]
        return cls((seeds[*nearest] == np.arange(4)[:, None, None]).astype(float))

    @classmethod
    def of_scene(cls, scene):
        """Each quarter of its bands is the share of one material."""
        shares = np.moveaxis(scene.reshape(SIZE, SIZE, 4, -1).mean(axis=-1), -1, 0)
        return cls(np.kron(shares / shares.mean(axis=(1, 2), keepdims=True), np.ones((FINE, FINE))))

    def shares(self, places):
        """A place is the column plus i times the row."""
        cells = FINE * np.array([places.imag, places.real])
        options = {"prefilter": False, "mode": "grid-wrap"}
        return np.stack([ndimage.map_coordinates(s, cells, **options) for s in self.splines], -1)

    def seen(self, places, opd):
        return (self.shares(places) * interferograms(opd)).sum(axis=-1)

    def frames(self, offsets, opd, turns=0):
        """For complex offsets. `opd` has the shape of a frame."""
        rows, columns = np.indices(opd.shape)
        pixels = columns + 1j * rows
        turned = (pixels - pixels.mean()) * np.exp(-1j * np.reshape(turns, (-1, 1, 1)))
        return self.seen(turned + pixels.mean() - offsets[:, None, None], opd)

    def is_edge(self, places):
        """The fifth of the places where the ground changes most."""
        change = sum(abs(self.shares(places + d) - self.shares(places - d)) for d in (1, 1j))
        return change.sum(axis=-1) > np.quantile(change.sum(axis=-1), 0.8)


def spectral_error(found, truth):
    """Of each pixel's interferogram."""

    def spectrum(x):
        return np.fft.rfft((x - x.mean(axis=-1, keepdims=True)) * np.hanning(x.shape[-1]))

    return np.linalg.norm(spectrum(found - truth), axis=-1) / np.linalg.norm(
        spectrum(truth), axis=-1
    )
