import h5py
import numpy as np
import pytest
from conftest import ROOT


@pytest.mark.parametrize("workload", ["pushbroom", "camera", "microscope"])
def test_each_workloads_config_recovers_the_truth(shop, backend, workload):
    shop.run("simulate", "--workload", workload, "--pixels", "6x9", "--output", "sim.h5")
    shop.config = ROOT / f"configs/{workload}.yaml"
    spectra = shop.spectra("input.path=sim.h5", "output.path=spectra.h5", f"run.backend={backend}")
    with h5py.File(shop.folder / "sim.h5") as cube, h5py.File(shop.output) as result:
        truth = cube["truth/spectra"][...]
        np.testing.assert_array_equal(result["wavenumber"], cube["truth/wavenumber"])
        assert cube["interferogram"].dtype == "u2"
        assert len(np.unique(result["zpd"])) >= 3
    error = np.linalg.norm(spectra - truth, axis=-1) / np.linalg.norm(truth, axis=-1)
    assert error.max() < 0.01


def test_its_own_config_runs_and_the_noise_is_as_asked(shop):
    name = 'odd "name": #1'
    shop.run("simulate", "--output", f"{name}.h5", "--pixels", "3x4x5", "--noise", "30")
    shop.run("--config", f"{name}.yaml")
    assert h5py.is_hdf5(shop.folder / f"{name}_spectra.h5")
    with h5py.File(shop.folder / f"{name}.h5") as cube:
        assert cube["interferogram"][..., :500].std() == pytest.approx(30, rel=0.02)
