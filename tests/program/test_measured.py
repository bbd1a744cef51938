"""Real instruments, against the spectra that their makers' software computed."""

import json
import os
from pathlib import Path

import h5py
import numpy as np
import pytest
from conftest import ROOT

MEASURED = Path(os.environ.get("CENTERBURST_MEASURED", ROOT / "../shared/measured")).resolve()

pytestmark = pytest.mark.skipif(
    not MEASURED.is_dir(), reason="no measured data; set CENTERBURST_MEASURED to its folder"
)


@pytest.mark.parametrize("name", ["agilent_single_beam_plain", "vertex80v_plain", "tango_plain"])
def test_matches_the_vendor(shop, backend, name):
    shop.config = MEASURED / f"{name}.yaml"
    summary = shop.restore(f"run.backend={backend}", "output.path=spectra.h5", "run.validate=all")
    assert summary["validation"]["largest_error"] < 2e-5

    with h5py.File(summary["input"]["path"]) as source, h5py.File(shop.output) as result:
        vendor, wanted = source["vendor/spectrum"][...], source["vendor/wavenumber"][...]
        grid = result["wavenumber"][...]
        bins = np.abs(grid - wanted[:, None]).argmin(axis=1)
        np.testing.assert_allclose(grid[bins], wanted, atol=0.01 * (grid[1] - grid[0]))
        ours = result["spectra"][...][..., bins].astype(float)
    if ours.ndim > vendor.ndim:
        ours = ours.mean(axis=0)  # the forward and the backward sweep
    ours *= np.vdot(ours, vendor) / np.vdot(ours, ours)

    error = np.linalg.norm(ours - vendor) / np.linalg.norm(vendor)
    print(f"{name} on {backend}: {error:.2e}")
    assert error < json.loads((MEASURED / "limits.json").read_text())[name]
