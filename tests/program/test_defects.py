"""Each correction meets a simulated defect. The error is small with it, and large without."""

import json
import re
import shlex
import shutil

import h5py
import numpy as np
import pytest
from conftest import ROOT, failed_checks

OPD_STEP_CM = 2 / 15798
EVEN_STEPS = f"instrument={{opd_step_cm: {OPD_STEP_CM}}}"
NO_WINDOW = "stages.apodization.window=boxcar"


def read_arrays(path):
    arrays = {}

    def keep(name, item):
        if isinstance(item, h5py.Dataset):
            arrays[name] = item[...]

    with h5py.File(path) as file:
        file.visititems(keep)
    return arrays


def relative_errors(spectra, truth):
    return np.linalg.norm(spectra - truth, axis=-1) / np.linalg.norm(truth, axis=-1)


class Trial:
    """A simulated cube with the config that came with it."""

    def __init__(self, shop, backend, flags, pixels, noise):
        self.shop = shop
        self.backend = backend
        shop.run("simulate", "--force", f"--pixels={pixels}", f"--noise={noise}", *flags.split())
        self.config = shop.config.read_text()
        self.cube = read_arrays(shop.cube)
        self.truth = self.cube["truth/spectra"]
        self.wavenumber = self.cube["truth/wavenumber"]

    def restore(self, *settings, **replacements):
        """Returns the output's arrays. A keyword names a stage and lists its replacements."""
        config = self.config
        for name, stages in replacements.items():
            lines = "".join(f"  - {stage}\n" for stage in stages)
            config, count = re.subn(rf"  - {name}\b.*\n(    .*\n)*", lines, config)
            assert count == 1
        self.shop.config.write_text(config)
        summary = self.shop.restore(
            f"run.backend={self.backend}", "output.path=spectra.h5", *settings
        )
        self.failed = failed_checks(summary)
        advice = ["mertz_signed needs the true ZPD"] if "mertz_signed" in config else []
        if not (replacements or settings) or not self.failed:
            assert [warning.partition(",")[0] for warning in summary["warnings"]] == advice
        return read_arrays(self.shop.output)

    def error(self, *settings, **replacements):
        """In the worst pixel."""
        result = self.restore(*settings, **replacements)
        np.testing.assert_allclose(result["wavenumber"], self.wavenumber, rtol=1e-12)
        return relative_errors(result["spectra"], self.truth).max()


@pytest.fixture
def simulate(shop, backend):
    return lambda flags, pixels="3x4", noise=0: Trial(shop, backend, flags, pixels, noise)


@pytest.mark.parametrize(
    ("flags", "stage"),
    [
        ("--nonlinearity 0.1", "nonlinearity"),
        # An offset matters only to what comes before dc_removal.
        ("--dark 8000 --nonlinearity 0.2", "dark"),
        ("--gain-spread 0.2", "flat_field"),
        ("--drift 0.2", "brightness_correction"),
        ("--spikes 1", "despike"),
    ],
)
def test_detector_stages(simulate, flags, stage):
    trial = simulate(flags)
    assert trial.error() < 0.002
    assert trial.error(**{stage: []}) > 0.05


def test_a_flat_frame_serves_as_the_gains_do(simulate, shop):
    trial = simulate("--dark 2000 --gain-spread 0.2")
    with h5py.File(shop.cube, "a") as file:
        file["flat"] = trial.cube["dark"] + 1000 * trial.cube["gain"]
    spectra = trial.restore(flat_field=["flat_field: {frame: {dataset: /flat}}"])["spectra"]
    assert relative_errors(1000 * spectra, trial.truth).max() < 0.002


def test_only_spikes_are_repaired(simulate):
    trial = simulate("--spikes 0.5", noise=2)
    has_spike = trial.cube["truth/spike"] >= 0
    assert 0 < has_spike.mean() < 1
    repaired, untouched = trial.restore(), trial.restore(despike=[])
    np.testing.assert_array_equal(repaired["flags"], 16 * has_spike)
    assert relative_errors(repaired["spectra"], untouched["spectra"])[~has_spike].max() < 1e-5


@pytest.mark.parametrize("defect", ["constant", "saturated"])
def test_bad_pixels_are_flagged_and_replaced(simulate, defect):
    if defect == "constant":
        trial = simulate("--dead-pixels 0.05 --samples 512", "12x12")
        is_bad, flag = trial.cube["truth/dead"] == 1, 2
    else:
        flags = "--gain-spread 0.3 --samples 512"
        peaks = simulate(flags, "12x12").cube["interferogram"].max(axis=-1)
        trial = simulate(f"{flags} --clip 34000", "12x12")
        is_bad, flag = peaks >= 34000, 4
    kept, replaced = trial.restore(replace_flagged=[]), trial.restore()
    np.testing.assert_array_equal(kept["flags"], flag * is_bad)
    np.testing.assert_array_equal(replaced["flags"], (flag + 64) * is_bad)
    assert relative_errors(kept["spectra"], trial.truth)[is_bad].max() > 0.15
    # A neighbour sees other amounts of light and gas.
    assert relative_errors(replaced["spectra"], trial.truth)[is_bad].max() < 0.06


def test_binning_lowers_the_noise(simulate):
    binning = {"dc_removal": ["binning: {size: 2}", "dc_removal"]}
    clean = simulate("--samples 512", "12x16")
    binned = clean.restore(**binning)["spectra"]
    # Neighbours have slightly different ZPDs, which costs some contrast.
    block_means = clean.truth.reshape(6, 2, 8, 2, -1).mean(axis=(1, 3))
    assert relative_errors(binned, block_means).max() < 0.03

    noisy = simulate("--samples 512", "12x16", noise=40)
    lit = (noisy.wavenumber > 1000) & (noisy.wavenumber < 2800)
    before = (noisy.restore()["spectra"] - noisy.truth)[..., lit].std()
    after = (noisy.restore(**binning)["spectra"] - binned)[..., lit].std()
    assert after == pytest.approx(before / 2, rel=0.1)


def test_sweeps_are_phased_alone(simulate, shop):
    trial = simulate("--sweeps 4")
    assert trial.error() < 0.002
    with h5py.File(shop.cube, "a") as file:
        file["interferogram"][...] = trial.cube["interferogram"].mean(axis=0)
    assert trial.error() > 0.3


def test_the_noise_spectrum_matches_the_simulated_noise(simulate):
    trial = simulate("--sweeps 16 --samples 512", noise=20)
    result = trial.restore(NO_WINDOW)
    lit = (trial.wavenumber > 1000) & (trial.wavenumber < 2800)
    # Half of the noise's power is in phase with the light.
    expected = 2 * OPD_STEP_CM * 20 * np.sqrt(512 / 2 / 16)
    assert np.sqrt(np.mean(result["noise"][..., lit] ** 2)) == pytest.approx(expected, rel=0.05)
    assert (result["spectra"] - trial.truth)[..., lit].std() == pytest.approx(expected, rel=0.1)


@pytest.mark.parametrize("scan", ["", "--samples 2048 --zpd 256 --sweeps 2"])
def test_a_negative_band_keeps_its_sign(simulate, scan):
    trial = simulate(f"--scene difference {scan}")

    def negative_band(**replacements):
        spectra = trial.restore(**replacements)["spectra"]
        return spectra[..., trial.truth[0, 0].argmin()] / trial.truth.max(axis=-1)

    assert negative_band() == pytest.approx(-0.5, abs=0.01)
    for method, height in (("mertz_signed", -0.5), ("mertz", 0.5)):
        stage = f"phase_correction: {{method: {method}}}"
        assert negative_band(phase_correction=[stage]) == pytest.approx(height, abs=0.01)


def test_the_written_phase_is_the_instruments(simulate):
    trial = simulate("")
    frequency = trial.wavenumber * OPD_STEP_CM
    lit = (frequency > 0.1) & (frequency < 0.4)
    phase = trial.restore("stages.phase_correction.write_phase=true")["phase"]
    rest = (phase - 0.3 - 4 * (frequency - 0.22) ** 2)[..., lit]
    # What remains is the slope of a ZPD between two samples.
    offsets = rest / (2 * np.pi * frequency[lit])
    assert abs(offsets).max() < 1
    assert np.ptp(offsets, axis=-1).max() < 0.01


@pytest.mark.parametrize(
    "flags",
    [
        "--background --gain-spread 0.2",
        "--background-pixels 2x3 --sweeps 4",
        "--background-pixels 1x1 --workload microscope --frame-first",
    ],
)
def test_a_ratio_gives_the_gases_absorbance(simulate, flags):
    trial = simulate(flags, "4x6")
    assert trial.truth.max() > 0.3
    assert abs(trial.restore()["spectra"] - trial.truth).max() < 0.005
    transmittance = trial.restore("stages.ratio.result=transmittance")["spectra"]
    assert abs(transmittance - 10**-trial.truth).max() < 0.005
    single_beam = trial.restore(ratio=[])["spectra"]
    assert abs(single_beam / single_beam.max() - 10**-trial.truth).max() > 0.5


def planck(wavenumber, kelvin):
    return 1.191042972e-8 * wavenumber**3 / np.expm1(1.438776877 * wavenumber / kelvin)


@pytest.mark.parametrize("scan", ["", "--samples 2048 --zpd 256", "--sweeps 4 --frame-first"])
def test_calibration_gives_the_scenes_temperature(simulate, scan):
    trial = simulate(f"--scene thermal --float {scan}", "2x8")
    kelvin = trial.cube["truth/kelvin"][..., None]
    assert (kelvin.min(), kelvin.max()) == (250, 320)
    found = trial.restore("stages.calibration.result=brightness_temperature")["spectra"]
    assert abs(found - kelvin).max() < 0.02
    assert trial.error() < 2e-4


def test_calibrating_each_views_magnitude_fails(simulate):
    trial = simulate("--scene thermal --float", "2x8")
    magnitude = {"fft": ["phase_correction: {method: magnitude}", "fft"], "calibration": []}
    scene, hot, cold = (
        trial.restore(f"input.dataset={view}", **magnitude)["spectra"]
        for view in ("interferogram", "hot", "cold")
    )
    low, high = planck(trial.wavenumber, 280), planck(trial.wavenumber, 330)
    radiance = (scene - cold) / (hot - cold) * (high - low) + low
    assert relative_errors(radiance, trial.truth).max() > 0.1


def test_a_single_sided_calibration_keeps_the_depth_of_a_line(simulate):
    flags = "--scene thermal --float --line-depth 0.5 --samples 4096 --zpd 128 --sweeps 2"
    trial = simulate(flags, "8")
    centre = abs(trial.wavenumber - 987.375).argmin()
    blackbody = planck(trial.wavenumber[centre], trial.cube["truth/kelvin"])
    assert 1 - trial.restore()["spectra"][:, centre] / blackbody == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize(
    ("flags", "reset"),
    [
        ("--folding-order 1", "instrument.folding_order=0"),
        ("--folding-order 4", "instrument.folding_order=3"),
        ("--complex", "instrument.band_centre=0"),
        ("--complex --sweeps 2 --frame-first --zpd 250", "instrument.band_centre=0"),
    ],
)
def test_an_undersampled_band_finds_its_wavenumbers(simulate, flags, reset):
    trial = simulate(flags)
    assert trial.error() < 0.002
    misplaced = trial.restore(reset)
    assert misplaced["wavenumber"][0] < trial.wavenumber[0] - 3000
    assert relative_errors(misplaced["spectra"], trial.truth).min() > 0.3


@pytest.mark.parametrize("folding_order", [0, 1])
def test_off_axis_pixels_agree_on_a_line_within_1_ppm(simulate, folding_order):
    flags = "--scene line --float --focal-length 40 --optical-axis 1,3.5"
    trial = simulate(f"{flags} --folding-order {folding_order}", "5x6")
    line = (0.2 + folding_order / 2) / OPD_STEP_CM
    near = abs(trial.wavenumber - line) < 200

    def worst_ppm(**replacements):
        spectra = trial.restore(**replacements)["spectra"][..., near].astype(float)
        centres = spectra**2 @ trial.wavenumber[near] / (spectra**2).sum(axis=-1)
        return 1e6 * abs(centres / line - 1).max()

    assert trial.error(NO_WINDOW) < 0.001
    assert worst_ppm() < 1
    assert worst_ppm(off_axis=["off_axis: {optical_axis: [1, 3.5], focal_length: 40}"]) < 1
    assert worst_ppm(off_axis=[]) > 5000


def test_uneven_steps_are_resampled(simulate):
    trial = simulate("--scene line --wobble 3 --jitter 0.2")
    assert trial.error() < 0.01
    # The mean of uneven samples is not quite the DC level, and leaves a residue at 0 cm-1.
    resample_first = {"resample_opd": [], "dc_removal": ["resample_opd", "dc_removal"]}
    assert trial.error(NO_WINDOW, **resample_first) < 0.0015
    spectra = trial.restore(EVEN_STEPS, resample_opd=[])["spectra"]
    assert relative_errors(spectra, trial.truth).min() > 0.2


@pytest.mark.parametrize(
    ("axis", "grid"),
    [
        ("wavenumber", "min: 1000, max: 2800, step: 2.5, unit: cm-1"),
        ("wavelength", "min: 3.6, max: 10, step: 0.005, unit: um"),
    ],
)
def test_resampling_follows_the_true_spectrum(simulate, axis, grid):
    trial = simulate("")
    result = trial.restore(fft=["fft: {zero_fill: 2}", f"resample: {{{grid}}}"])
    wavenumber = result[axis] if axis == "wavenumber" else 1e4 / result[axis]
    truth = np.apply_along_axis(
        lambda row: np.interp(wavenumber, trial.wavenumber, row), -1, trial.truth
    )
    assert relative_errors(result["spectra"], truth).max() < 0.002


@pytest.mark.parametrize("scene", ["--background", "--scene thermal", "--scene difference"])
def test_defects_combine(simulate, scene):
    flags = (
        "--float --sweeps 2 --frame-first --drift 0.1 --gain-spread 0.2 --nonlinearity 0.1 "
        "--dark 2000 --spikes 0.3 --focal-length 40 --wobble 2"
    )
    trial = simulate(f"{scene} {flags}")
    assert abs(trial.restore()["spectra"] - trial.truth).max() < 0.015 * trial.truth.max()


def run_worked_config(shop, backend, name):
    """Follows its header, and returns the arrays of the cube and of the output."""
    (shop.folder / "configs").mkdir()
    config = shutil.copy(ROOT / f"configs/{name}.yaml", shop.folder / "configs")
    with open(config) as file:
        header = file.read().replace("\\\n#", "")
    simulation, restoration = map(shlex.split, re.findall(r"#   build/restore (.*)", header))
    shop.run(*simulation)
    summary = json.loads(shop.run(*restoration, "--backend", backend, "--json", "-").stdout)
    assert all("has flagged pixels" in warning for warning in summary["warnings"])

    cube = read_arrays(shop.folder / simulation[simulation.index("--output") + 1])
    return cube, read_arrays(shop.folder / summary["output"]["path"])


@pytest.mark.parametrize("name", ["microscope_absorbance", "field_camera_radiance", "laboratory"])
def test_a_worked_config_runs_as_its_header_says(shop, backend, name):
    cube, result = run_worked_config(shop, backend, name)
    np.testing.assert_allclose(result["wavenumber"], cube["truth/wavenumber"], rtol=1e-12)
    truth = 10 ** -cube["truth/spectra"] if name == "laboratory" else cube["truth/spectra"]
    # The simulated noise sets this limit. A replaced pixel may have warmer neighbours.
    errors = np.sqrt(np.mean((result["spectra"] - truth) ** 2, axis=-1)) / truth.max()
    assert errors[result["flags"] & 64 == 0].max() < 0.007
    assert np.isfinite(result["spectra"]).all()
