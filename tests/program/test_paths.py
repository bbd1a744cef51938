"""Samples at even times, with a laser signal or with positions for each sweep."""

import json
import re
import sys

import h5py
import numpy as np
import pytest
from conftest import ROOT, failed_checks, needs_plain_library, output_of
from formulas import assert_close
from test_resume import contents, interrupt, resume
from thermal_model import kelvin_of, planck

LASER = 15798.0
# Gaussian bands: the centre and the width in cm-1, and the height.
BANDS = [(3000, 900, 1), (1500, 20, 3), (3300, 20, 4), (7000, 20, 5)]
WITH_LASER = (
    f"instrument={{laser_wavenumber: {LASER}, sample_spacing: 2, laser_signal: {{dataset: laser}}}}"
)
WITH_POSITIONS = "instrument={opd_positions: {dataset: opd, unit: cm}}"
SWEEPS = "input.sweep_axis=0"
CHAIN = "dc_removal, apodization: {window: boxcar}, phase_correction, fft: {zero_fill: 2}"


def paths(sweeps, per_fringe=6, fringes=1500, seed=0, wander=0.05):
    """The OPD at each instant, for a speed that wanders slowly and also vibrates."""
    random = np.random.default_rng(seed)
    time = np.arange(round(per_fringe * fringes)) / per_fringe
    periods = random.uniform(0.8, 1.2, (sweeps, 2, 1)) * [[600], [40]]
    waves = np.sin(2 * np.pi * (time / periods + random.random((sweeps, 2, 1))))
    opd = np.cumsum(1 + wander * (0.7 * waves[:, 0] + 0.3 * waves[:, 1]), axis=1)
    return (opd / per_fringe - fringes / 2 + random.uniform(-9, 9, (sweeps, 1))) / LASER


def light(opd, bands=BANDS):
    return 9000 + sum(
        height * width * np.sqrt(2 * np.pi) * np.exp(-2 * (np.pi * width * opd) ** 2)
        * np.cos(2 * np.pi * centre * opd)
        for centre, width, height in bands
    )  # fmt: skip


def truth(wavenumber, bands=BANDS):
    return sum(h * np.exp(-(((wavenumber - at) / width) ** 2) / 2) for at, width, h in bands)


def fringes(opd, noise=0.02):
    return (
        1.4 + np.cos(2 * np.pi * LASER * opd) + np.random.default_rng(7).normal(0, noise, opd.shape)
    )


def line_error(result):
    """The largest error of any pixel at the narrow lines, relative to their heights."""
    bins = np.searchsorted(result.wavenumber, [centre for centre, _, _ in BANDS[1:]])
    return np.abs(result.spectra[..., bins] / truth(result.wavenumber[bins]) - 1).max()


@pytest.mark.parametrize("per_fringe", [4.3, 6, 13])
def test_each_sweep_follows_its_own_laser_signal(lab, per_fringe):
    opd = paths(4, per_fringe)
    opd[1::2] *= -1
    lab.write_arrays(cube=np.stack([light(opd)] * 3, axis=1), laser=fringes(opd, 0.01))
    result = lab.result(CHAIN, WITH_LASER, SWEEPS, "run.tile_pixels=2")
    assert line_error(result) < 0.01
    assert result.wavenumber[-1] == pytest.approx(LASER / 2)
    assert lab.summary["warnings"] == []


@pytest.mark.parametrize("spacing", [1, 2, 3, 0.25, 2.5])
@pytest.mark.parametrize("turn", [0, 0.7j])
def test_the_samples_land_on_the_zero_crossings(lab, spacing, turn):
    """Without a sweep axis, each row is a pixel with a path of its own."""
    opd = paths(3, 7.3, 300)
    opd += ([[0], [0.5], [7]] / np.array(LASER)) - opd[:, :1]

    def tone(x):
        return 5 + np.cos(2 * np.pi * 900 * x) * np.exp(turn)

    lab.write_arrays(cube=tone(opd).T, laser=fringes(opd, 0).T)
    spaced = f"instrument.sample_spacing={spacing}"
    result = lab.result("resample_opd", WITH_LASER, spaced, "input.opd_axis=0")
    first, last = (2 * LASER * opd[:, [0, -1]] - 0.5).T
    # The rising crossings have odd numbers.
    first = np.ceil(first).astype(int) | (spacing == 2)
    count = int((np.floor(last) - first).min() / spacing) + 1
    np.testing.assert_allclose(result.opd, np.arange(count) * spacing / (2 * LASER))
    even = (first[:, None] + 0.5) / (2 * LASER) + result.opd
    np.testing.assert_allclose(result.spectra[:, 16:-16], tone(even)[:, 16:-16], atol=1e-3)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda x, t, noise: x * (1 + 0.5 * np.sin(9 * t)) + 4 * t + np.sin(40 * t),
        lambda x, t, noise: np.rint(100 + 12 * x + noise).astype(np.uint8),
        lambda x, t, noise: x + 0.2 * noise,
        lambda x, t, noise: np.clip(3 * x + 0.6, -1, 1),
        lambda x, t, noise: x + 0.2 * x**2 + 0.1 * (-1) ** np.arange(t.size),
        lambda x, t, noise: x + 1.2 * np.sign(noise) * (np.arange(t.size) % 997 == 500),
    ],
    ids=["drift", "8 bits", "noise", "clipped", "distorted", "spikes"],
)
def test_a_poor_laser_signal_will_do(shop, spoil):
    opd = paths(1, 13)[0]
    noise = np.random.default_rng(2).normal(size=opd.size)
    laser = spoil(np.cos(2 * np.pi * LASER * opd), np.linspace(0, 1, opd.size), noise)
    np.save(shop.folder / "laser.npy", laser)
    shop.write_arrays(cube=light(opd))
    assert line_error(shop.result(CHAIN, WITH_LASER, "instrument.laser_signal=laser.npy")) < 0.01


def test_all_samples_count_against_the_noise(lab):
    opd = paths(1, 40, 1000)[0]
    lab.write_arrays(cube=np.random.default_rng(3).normal(size=opd.size), laser=fringes(opd))
    assert lab.result("resample_opd", WITH_LASER).spectra[1:-1].std() < 1.15 / np.sqrt(40)


def test_a_folded_band_passes_the_filter(lab):
    opd = paths(1, 9)[0]
    bands = [(5500, 300, 1)]
    lab.write_arrays(cube=light(opd, bands), laser=fringes(opd, 0))
    result = lab.result(
        CHAIN, WITH_LASER, "instrument.sample_spacing=4", "instrument.folding_order=1"
    )
    np.testing.assert_allclose(result.spectra, truth(result.wavenumber, bands), atol=5e-3)


def place_in(message):
    return int(re.search(r"near sample (\d+)", message)[1])


@pytest.mark.parametrize(
    ("gain", "place"),
    [
        (lambda t: 1 - np.exp(-(((t - 5000) / 300) ** 2)), 5000),
        (lambda t: np.abs(t - 3000) > 200, 3000),
        (lambda t: np.abs(t - 3000) > 5, 3000),
        (lambda t: t < 3000, 6000),
        (lambda t: t > 400, 200),
    ],
)
def test_a_laser_signal_that_fades_is_refused_with_the_place(shop, gain, place):
    opd = paths(3)
    laser = fringes(opd)
    laser[2] += (gain(np.arange(9000)) - 1.0) * np.cos(2 * np.pi * LASER * opd[2])
    shop.write_arrays(cube=light(opd), laser=laser)
    message = shop.refusal(3, "input.dataset=cube", WITH_LASER, SWEEPS)
    assert "in sweep 2" in message
    assert "fades" in message
    assert place_in(message) == pytest.approx(place, abs=30)


@pytest.mark.parametrize("braking", [3000, 300, 30, 6, 0.01])
def test_a_mirror_that_turns_round_is_refused_with_the_place(shop, braking):
    opd = (np.cumsum(np.tanh((6000.5 - np.arange(12000)) / braking)) / 8 + 0.11) / LASER
    shop.write_arrays(cube=light(opd - opd[2000]), laser=fringes(opd))
    message = shop.refusal(3, "input.dataset=cube", WITH_LASER)
    assert "turns round" in message
    assert place_in(message) == pytest.approx(6000, abs=60)


@pytest.mark.parametrize(
    ("code", "phrase", "setting"),
    [
        (3, "no fringes", "instrument.laser_signal.dataset=flat"),
        (3, "no fringes", "instrument.laser_signal.dataset=noise"),
        (3, "not a number at sample 77", "instrument.laser_signal.dataset=holed"),
        (3, "list of 9000 real numbers", "instrument.laser_signal.dataset=short"),
        (3, "samples a fringe", "instrument.laser_signal.dataset=fast"),
        (2, "the limits are 2 and", "instrument.sample_spacing=1e-9"),
        (2, "the limits are 2 and", "instrument.sample_spacing=1e9"),
        (
            2,
            "needs laser_wavenumber",
            "instrument={opd_step_cm: 1, laser_signal: {dataset: laser}}",
        ),
        (2, "Keep one", "instrument.opd_positions={dataset: laser, unit: cm}"),
        (2, "offers no choice", "stages.resample_opd.method=spline"),
        (2, "numbered 0 to 1", "stages.zpd.index=4000"),
        (2, "Raise it", "run.memory_mb=0.2"),
    ],
)
def test_what_is_no_laser_signal_is_refused(shop, code, phrase, setting):
    opd = paths(1)[0]
    laser = fringes(opd)
    shop.write_arrays(
        cube=light(opd),
        laser=laser,
        flat=0 * laser,
        noise=np.random.default_rng(0).normal(size=9000),
        holed=np.where(np.arange(9000) == 77, np.nan, laser),
        short=laser[1:],
        fast=fringes(2.3 * opd),
    )
    assert phrase in shop.refusal(code, "input.dataset=cube", WITH_LASER, setting)


def test_shared_and_unequal_paths_draw_warnings(shop):
    opd = paths(2)
    shop.write_arrays(cube=light(opd), laser=fringes(opd[0]))
    assert line_error(shop.result(CHAIN, WITH_LASER, SWEEPS)) > 0.2
    assert "several share a path" in shop.summary["warnings"][0]
    opd[1] *= 0.75
    shop.write_arrays(cube=light(opd), laser=fringes(opd))
    shop.result(CHAIN, WITH_LASER, SWEEPS)
    assert any("cut to the fewest" in warning for warning in shop.summary["warnings"])


@pytest.mark.parametrize("instrument", [WITH_LASER, WITH_POSITIONS])
def test_sweeps_are_co_added_after_binning_and_bad_pixels_stay_flagged(lab, instrument):
    opd = paths(4)
    cube = np.stack([light(opd)] * 6, axis=1)
    cube[:, 2:4] = 7
    cube[1, 4:, 100] = np.nan
    lab.write_arrays(cube=cube, laser=fringes(opd, 0.01), opd=opd)
    result = lab.result(f"binning: {{size: 2}}, co_add, {CHAIN}", instrument, SWEEPS)
    assert list(result.flags & 3) == [0, 2, 1]
    result.spectra = result.spectra[0]
    assert line_error(result) < 0.01


@pytest.mark.parametrize("origin", ["shared", "own"])
def test_each_sweep_has_its_own_positions(lab, origin):
    opd = paths(4)
    opd[1::2] *= -1
    cube = np.stack([light(opd)] * 3, axis=1)
    lab.write_arrays(cube=cube, opd=opd if origin == "shared" else opd - opd[:, :1])
    result = lab.result(CHAIN, WITH_POSITIONS, SWEEPS, "run.tile_pixels=2")
    assert line_error(result) < 1e-3
    if origin == "shared":
        assert np.ptp(result.zpd) == 0


@pytest.mark.parametrize("method", ["spline", "least_squares"])
def test_the_same_positions_for_each_sweep_change_nothing(lab, method):
    opd = paths(1, fringes=20)[0]
    opd[[5, 6, 40]] = opd[[6, 5, 41]]
    cube = np.random.default_rng(1).normal(size=(2, 3, 120, 2)) @ [1, 1j]
    stages = f"resample_opd: {{method: {method}}}, phase_correction: {{method: magnitude}}, fft"
    results = []
    for positions in (opd, [opd, opd]):
        lab.write_arrays(cube=cube, opd=positions)
        results.append(lab.result(stages, WITH_POSITIONS, SWEEPS).spectra)
    assert_close(*results)


def test_positions_take_the_unit_of_their_dataset(shop):
    opd = paths(2)
    shop.write_arrays(cube=light(opd), opd=opd / 100, rows=opd)
    settings = "input.dataset=cube", "instrument={opd_positions: {dataset: opd}}", SWEEPS
    for units, phrase in (("V", "the units 'V'"), ("Metres", None)):
        with h5py.File(shop.cube, "a") as file:
            file["opd"].attrs["units"] = units
        if phrase:
            assert phrase in shop.refusal(2, *settings).replace('"', "'")
    assert line_error(shop.result(CHAIN, *settings)) < 1e-3
    assert "input.sweep_axis" in shop.refusal(3, *settings[:2])


@pytest.mark.parametrize(
    ("instrument", "own"),
    [
        (WITH_LASER, "laser_signal: {dataset: other_laser}"),
        (WITH_POSITIONS, "opd_positions: {dataset: other_opd, unit: mm}"),
    ],
)
@pytest.mark.parametrize("directions", [[], ["input.sweep_directions=1"]])
def test_a_background_has_paths_of_its_own(lab, instrument, own, directions):
    opd, other = paths(4), paths(3 if directions else 2, seed=1)
    lab.write_arrays(
        cube=light(opd) / 2,
        laser=fringes(opd, 0),
        opd=opd,
        twin=light(opd),
        other=light(other),
        other_laser=fringes(other, 0),
        other_opd=10 * other,
    )
    ratio = "crop: {min: 1400, max: 4000}, ratio: {result: transmittance, background: {%s}}"
    settings = instrument, SWEEPS, *directions
    result = lab.result(f"{CHAIN}, {ratio % f'dataset: other, {own}'}", *settings)
    np.testing.assert_allclose(result.spectra, 0.5, atol=3e-3)
    stages = f"stages=[{CHAIN}, {ratio % 'dataset: other'}]"
    assert "not this source's" in lab.refusal(2, "input.dataset=cube", stages, *settings)
    lab.result(f"{CHAIN}, {ratio % 'dataset: twin'}", *settings)
    assert "along the paths of the input" in lab.summary["warnings"][0]


def test_a_stored_phase_is_applied_at_each_sweeps_own_burst(lab):
    opd, other = paths(2), paths(2, seed=1)
    lab.write_arrays(
        cube=light(opd), laser=fringes(opd, 0), other=light(other), its_laser=fringes(other, 0)
    )
    stored = "{method: stored, reference: {dataset: other, laser_signal: {dataset: its_laser}}}"
    result = lab.result(CHAIN, WITH_LASER, SWEEPS, f"stages.phase_correction={stored}")
    assert line_error(result) < 0.01
    assert "on the same fringe" in lab.summary["warnings"][0]


def test_each_tile_of_a_mosaic_has_its_own_signals(lab):
    opd = paths(6).reshape(3, 2, 1, -1)
    lab.write_arrays(cube=light(opd).repeat(2, axis=2), laser=fringes(opd, 0))
    result = lab.result(CHAIN, WITH_LASER, "input.sweep_axis=1", "run.tile_pixels=1")
    assert line_error(result) < 0.01


def test_a_killed_run_goes_on_unless_the_signal_has_changed(shop):
    opd = paths(2, fringes=60)
    shop.write_cube(np.stack([light(opd)] * 600, axis=1))
    np.save(shop.folder / "laser.npy", fringes(opd))
    settings = WITH_LASER, "instrument.laser_signal=laser.npy", SWEEPS, "run.backend=cpu"
    shop.restore(*settings, "output.path=unbroken.h5")
    interrupt(shop, *settings)
    assert resume(shop, *settings, "run.tile_pixels=1")[0]["resumed_pixels"] > 0
    assert contents(shop.output) == contents(shop.folder / "unbroken.h5")
    np.save(shop.folder / "laser.npy", fringes(opd, 0))
    assert resume(shop, *settings)[0]["status"] != "skipped"


def test_blackbodies_have_laser_signals_of_their_own(lab):
    sigma = np.arange(700, 1300, 4.0)
    response = np.exp(-(((sigma - 1000) / 200) ** 4) + 0.4j)
    arrays = {}
    for seed, (name, kelvin) in enumerate({"cube": 310, "hot": 330, "cold": 280}.items()):
        opd = paths(2, seed=seed)
        spectrum = (planck(sigma, kelvin) - planck(sigma, 260) * np.exp(0.5j)) * response
        arrays[name] = (np.exp(2j * np.pi * opd[..., None] * sigma) @ spectrum).real
        arrays["laser" if name == "cube" else f"{name}_laser"] = fringes(opd, 0)
    lab.write_arrays(**arrays)
    stages = (
        "dc_removal, apodization, fft, crop: {min: 880, max: 1120}, calibration: {"
        "hot: {dataset: hot, kelvin: 330, laser_signal: {dataset: hot_laser}}, "
        "cold: {dataset: cold, kelvin: 280, laser_signal: {dataset: cold_laser}}}"
    )
    result = lab.result(stages, WITH_LASER, SWEEPS)
    np.testing.assert_allclose(kelvin_of(result.wavenumber, result.spectra), 310, atol=0.1)


def test_each_file_of_a_campaign_and_its_background_take_their_own_signals(shop):
    for seed, name in enumerate(["background", "scan_a", "scan_b"]):
        opd = paths(1, seed=seed)[0]
        with h5py.File(shop.folder / f"{name}.h5", "w") as file:
            file.update(cube=light(opd) / (1 + seed), laser=fringes(opd, 0))
    shop.restore(
        "input={path: scan_*.h5, dataset: cube}",
        "output.path=out_{stem}.h5",
        WITH_LASER,
        f"stages=[{CHAIN}, crop: {{min: 1400, max: 4000}}, "
        "ratio: {result: transmittance, background: {path: background.h5, dataset: cube}}]",
    )
    for name, expected in (("a", 1 / 2), ("b", 1 / 3)):
        with h5py.File(shop.folder / f"out_scan_{name}.h5") as file:
            np.testing.assert_allclose(file["spectra"], expected, atol=3e-3)


@needs_plain_library
def test_a_plan_keeps_the_signal_that_it_was_made_with(backend):
    import centerburst

    opd = paths(2)
    cube, laser = light(opd), fringes(opd)
    plan = centerburst.Plan(
        cube,
        stages=["dc_removal", "phase_correction", {"fft": {"zero_fill": 2}},
                {"axis_correction": {"apparent": np.ones(1), "actual": np.ones(1)}}],
        laser_wavenumber=LASER,
        sample_spacing=2,
        laser_signal=laser,
        sweep_axis=0,
        backend=backend,
    )  # fmt: skip
    laser[:] = 0
    assert line_error(plan(cube)) < 0.01


def test_the_worked_config(shop):
    output_of(sys.executable, ROOT / "examples/oscilloscope_traces.py", shop.cube)
    shop.config = ROOT / "configs/time_sampled.yaml"
    files = f"input.path={shop.cube}", f"output.path={shop.output}"
    assert shop.restore(*files)["warnings"] == []
    with h5py.File(shop.output) as file:
        found = np.interp([2200, 2400, 2700, 3000], file["wavenumber"], file["spectra"])
    np.testing.assert_allclose(found, [1, 0.7, 0.5, 0.3], atol=0.01)
    checked = shop.run("check", f"--config={shop.config}", f"--set={files[0]}", "--json=-")
    assert failed_checks(json.loads(checked.stdout)) == []


@pytest.mark.parametrize(("burst", "flag"), [(0.9, 0), (0.97, 8)])
def test_a_burst_in_the_end_that_is_cut_off_is_flagged(lab, burst, flag):
    time = np.linspace(0, 1, 9000) - burst
    opd = np.outer([1500, 1600], time) / LASER
    lab.write_arrays(cube=light(opd), laser=fringes(opd))
    assert lab.result(CHAIN, WITH_LASER, SWEEPS).flags & 8 == flag


@pytest.mark.parametrize(("width", "warns"), [("auto", True), (600, False)])
def test_unequal_wings_of_a_background_draw_a_warning(shop, width, warns):
    opd = paths(1)[0]
    other = opd + 150 / LASER
    shop.write_arrays(cube=light(opd), laser=fringes(opd), other=light(other), own=fringes(other))
    ratio = "ratio: {background: {dataset: other, laser_signal: {dataset: own}}}"
    stages = f"{CHAIN}, crop: {{min: 1400, max: 4000}}, {ratio}"
    shop.result(stages, WITH_LASER, f"stages.apodization.half_width={width}")
    assert any("apodization.half_width" in text for text in shop.summary["warnings"]) == warns


@pytest.mark.parametrize("hum", [4, 25])
def test_hum_that_outweighs_the_fringes_draws_a_warning(shop, hum):
    opd = paths(1, 13)[0]
    shop.write_arrays(cube=light(opd), laser=fringes(opd) + hum * np.sin(np.arange(opd.size) / 50))
    summary = shop.restore("input.dataset=cube", WITH_LASER, "run.validate=none")
    assert any("filter it out" in text for text in summary["warnings"])
