"""restore characterize, on a forward model that shares nothing with the simulator."""

import json
import re
from types import SimpleNamespace

import h5py
import numpy as np
import pytest
from test_measured import MEASURED

STEP = 1.25e-4
PLAIN = "dc_removal", "apodization", "phase_correction", "fft: {zero_fill: 4}"
LINE = 1500.0


def configure(shop, stages=PLAIN, axes="", instrument=""):
    shop.config.write_text(
        f"input: {{path: cube.h5, dataset: /cube, {axes}}}\n"
        f"instrument: {{opd_step_cm: {STEP}, {instrument}}}\n"
        "output: {path: spectra.h5}\n"
        "stages:\n" + "".join(f"  - {stage}\n" for stage in stages)
    )


def characterize(shop, *flags, output="instrument.h5"):
    """The findings, with the file's arrays as `maps`."""
    command = "characterize", "--config", shop.config, "--output", output, "--json", "-"
    result = shop.run(*command, *map(str, flags))
    findings = json.loads(result.stdout)
    assert findings["keys"] in result.stderr
    with h5py.File(shop.folder / output) as file:
        assert json.loads(file.attrs["findings"]) == findings
        return SimpleNamespace(**findings, maps={name: file[name][...] for name in file})


def printed_stage(found, name):
    return re.search(rf"^  - ({name}: .*)$", found.keys, re.MULTILINE)[1]


def assert_near(estimate, truth, limit):
    """Within the limit, and within what its own uncertainty promises."""
    assert abs(estimate["value"] - truth) < min(limit, 4 * estimate["uncertainty"])


def assert_refused(finding, cause):
    assert finding.keys() == {"status", "text"}
    assert finding["status"] == "refused"
    assert cause in finding["text"]


def noisy(values, rms, seed=1):
    return values + np.random.default_rng(seed).normal(0, rms, np.shape(values))


def planck(wavenumber, kelvin):
    return 1.191042972e-8 * wavenumber**3 / np.expm1(1.438776878 * wavenumber / kelvin)


def thermal_light(kelvin, slip=0.0, band=(700, 1500), samples=512, zpd=256):
    """By a direct sum. The pedestal is the flux, and the instrument's emission is out of phase."""
    wavenumber = np.linspace(*band, 400)
    response = 700 * np.hanning(400) ** 0.5 * planck(1000, 300) / planck(wavenumber.mean(), 300)
    scene = response * planck(wavenumber, np.asarray(kelvin, float)[..., None])
    emission = 0.3 * response * planck(wavenumber, 295)
    opd = (np.arange(samples) - zpd - slip) * STEP
    waves = np.exp(2j * np.pi * np.outer(wavenumber, opd) + 0.4j)
    fringes = 0.8 * ((scene + emission * np.exp(2j)) @ waves).real
    return (scene + emission).sum(axis=-1, keepdims=True) + fringes


def reading(light, a2):
    """The x for which x + a2 x^2 is the light."""
    return 2 * light / (1 + np.sqrt(1 + 4 * a2 * light))


def band(centre, width, height, opd):
    """The fringes of a Gaussian, with a phase."""
    envelope = height * width * np.exp(-2 * (np.pi * width * opd) ** 2)
    return envelope * np.cos(2 * np.pi * centre * opd + 0.5)


def line_light(scales, kind="absorption", line=LINE, samples=1024, zpd=512.3):
    opd = np.asarray(scales)[..., None] * (np.arange(samples) - zpd) * STEP
    if kind == "laser":
        return 20000 + 3000 * np.cos(2 * np.pi * line * opd + 1)
    centre, width = line + 400, 350
    light = 20000 + band(centre, width, 30, opd)
    if kind == "emission":
        return light + 400 * np.exp(-20 * np.abs(opd)) * np.cos(2 * np.pi * line * opd + 0.5)
    # The line takes a share of a sloping continuum, and a product of Gaussians is a Gaussian.
    own = 5
    share = own**2 / (own**2 + width**2)
    depth = 0.8 * 30 * np.exp(-((line - centre) ** 2) / (2 * (own**2 + width**2)))
    return light - band(line + share * (centre - line), width * share**0.5, depth, opd)


def cosines(shape=(12, 16), axis=(4.2, 9.7), focal_length=120):
    rows, columns = np.indices(shape)
    return focal_length / np.sqrt(
        focal_length**2 + (rows - axis[0]) ** 2 + (columns - axis[1]) ** 2
    )


# The nonlinearity


def test_the_coefficient_mends_a_calibration(shop, backend):
    a2, kelvin = 1.3e-6, np.broadcast_to(np.linspace(265, 320, 8), (8, 8))
    views = {"cube": kelvin, "hot": np.full((8, 8), 330), "cold": np.full((8, 8), 280)}
    shop.write_arrays(
        **{
            name: noisy(reading(thermal_light(view), a2), 0.02, seed)
            for seed, (name, view) in enumerate(views.items())
        }
    )
    calibration = (
        "calibration: {hot: {dataset: /hot, kelvin: 330}, cold: {dataset: /cold, kelvin: 280}, "
        "result: brightness_temperature}"
    )
    stages = "dc_removal", "apodization", "fft", "crop: {min: 850, max: 1300}", calibration

    def error(*first):
        configure(shop, (*first, *stages))
        return abs(shop.spectra().mean(axis=-1) - kelvin).max()

    before = error()
    found = characterize(shop, "--backend", backend)
    assert_near(found.nonlinearity["a2"], a2, 0.01 * a2)
    assert "192 interferograms" in found.nonlinearity["text"]
    after = error(printed_stage(found, "nonlinearity"))
    print(f"{before:.3f} K falls to {after:.4f} K: {found.nonlinearity['a2']}")
    assert before > 0.3
    assert after < 0.01
    assert characterize(shop).nonlinearity["status"] == "skipped"


def test_the_coefficient_is_for_the_readings_after_dark_and_flat_field(shop):
    random = np.random.default_rng(2)
    dark, gain = random.uniform(2000, 9000, (4, 5)), random.uniform(1.5, 2.5, (4, 5))
    counts = reading(thermal_light(np.full((4, 5), 310)), 3e-6)
    cube = noisy(counts * gain[..., None] + dark[..., None], 1)
    shop.write_arrays(cube=cube, dark=dark, gain=gain)
    maps = "dark: {frame: {dataset: dark}}", "flat_field: {gain: {dataset: gain}}"
    configure(shop, (*maps, *PLAIN))
    found = characterize(shop)
    assert_near(found.nonlinearity["a2"], 3e-6, 3e-8)
    assert "right after flat_field" in found.keys


def test_ac_coupled_readings_get_the_curvature_at_their_level(shop):
    counts = reading(thermal_light(np.full(6, 310)), 3e-6)
    level = np.median(counts)
    shop.write_arrays(cube=noisy(counts - level, 0.5))
    configure(shop)
    found = characterize(shop)
    assert_near(found.nonlinearity["a2"], 3e-6 / (1 + 6e-6 * level), 3e-8)
    assert "AC coupling" in found.warnings[0]


@pytest.mark.parametrize(
    "trouble", ["slips", "drift", "spikes", "aliases", "overlap", "single_sided", "clipping"]
)
@pytest.mark.parametrize("a2", [0, 4e-6, -2e-6])
def test_trouble_neither_spoils_nor_invents_a_coefficient(shop, trouble, a2):
    random = np.random.default_rng(3)
    changes = {
        "aliases": {"band": (2300, 3300)},
        "overlap": {"band": (600, 2400)},
        "single_sided": {"zpd": 128},
    }.get(trouble, {})
    slips = random.uniform(-9, 9, 4) * (trouble == "slips")
    kelvin = random.uniform(295, 320, (3, 4))
    light = np.stack([thermal_light(kelvin, slip, samples=1024, **changes) for slip in slips])
    if trouble == "drift":
        light *= 1 + 0.03 * np.sin(np.arange(1024) / 200)
    cube = noisy(reading(light, a2), 1)
    if trouble == "spikes":
        cube[::2, :, :, 400] += 6000
    level = np.quantile(cube.max(axis=-1), 0.5) if trouble == "clipping" else 1e9
    shop.write_arrays(cube=np.minimum(cube, level))
    configure(shop, axes="sweep_axis: 0", instrument=f"saturation_level: {level}")
    found = characterize(shop)
    assert not found.maps["bad_pixels"].any()
    if a2:
        assert_near(found.nonlinearity["a2"], a2, 0.03 * abs(a2))
    else:
        assert found.nonlinearity["status"] == "not_needed"
        assert "stages" not in found.keys


def test_no_coefficient_comes_from_a_tail_of_the_band_or_from_noise(shop):
    opd = (np.arange(1024) - 512) * STEP
    configure(shop)
    for width in (400, 500, 700):
        shop.write_arrays(cube=noisy(np.tile(20000 + band(1600, width, 20, opd), (16, 1)), 0.3))
        assert "a2" not in characterize(shop).nonlinearity
    assert_refused(characterize(shop).nonlinearity, "filter")
    shop.write_arrays(cube=noisy(reading(thermal_light(np.full(16, 300)), 4e-6), 2000))
    assert_refused(characterize(shop).nonlinearity, "above its noise")


@pytest.mark.skipif(not MEASURED.is_dir(), reason="no measured data; set CENTERBURST_MEASURED")
def test_comes_near_the_coefficient_that_opus_stored(shop):
    shop.config = MEASURED / "vertex70_opus.yaml"
    a1, a2 = json.loads(re.search(r"coefficients: (\[.*\])", shop.config.read_text())[1])
    found = characterize(shop, "--set", "stages=[dc_removal, phase_correction, fft]")
    print(f"{found.nonlinearity['a2']} against {a2 / a1}")
    assert_near(found.nonlinearity["a2"], a2 / a1, 0.03 * abs(a2 / a1))
    assert_refused(found.bad_pixels, "neighbours")


# The wavenumber scale


@pytest.mark.parametrize("zpd", [512.3, 100.6])
@pytest.mark.parametrize("kind", ["absorption", "emission", "laser"])
def test_a_line_gives_the_scale_and_the_optics(shop, kind, zpd):
    truth = 1.0002 * cosines()
    cube = noisy(line_light(truth, kind, zpd=zpd), 0.05)
    cube[3, 3], cube[7, 0, 5] = 100, np.nan
    shop.write_arrays(cube=cube)
    configure(shop)
    found = characterize(shop, "--line", LINE)
    error = abs(found.maps["scale"] - truth)
    print(f"{error.max() * 1e6:.2f} ppm: {found.optics['text']}")
    assert error.max() < 5e-6
    assert (error < 4 * found.maps["scale_uncertainty"]).all()
    assert np.argwhere(np.isnan(found.maps["measured_scale"])).tolist() == [[3, 3], [7, 0]]
    for estimate, coordinate in zip(found.optics["optical_axis"], (4.2, 9.7), strict=True):
        assert_near(estimate, coordinate, 0.01)
    assert_near(found.optics["focal_length"], 120, 0.1)
    assert_near(found.optics["axial_scale"], 1.0002, 5e-6)
    divisor = re.search(r"laser_wavenumber divided by ([\d.]+)", found.keys)[1]
    assert float(divisor) == pytest.approx(1.0002, abs=5e-6)


@pytest.mark.parametrize("binning", [(), ("binning: {size: 2}",)])
def test_the_printed_keys_put_the_line_in_its_place(shop, binning):
    shop.write_arrays(cube=noisy(line_light(cosines(focal_length=300), "laser"), 0.05))
    fixed = "zpd: {index: 512}", "apodization", "phase_correction: {method: magnitude}"
    stages = *binning, "dc_removal", *fixed, "fft: {zero_fill: 4}"
    configure(shop, stages)
    found = characterize(shop, "--line", LINE, output='new/odd "name": #1.h5')
    assert found.optics["focal_length"]["value"] == pytest.approx(300, rel=2e-3)
    for stage in printed_stage(found, "off_axis"), found.keys.split("# - ")[1]:
        configure(shop, (*stages, stage, "resample: {min: 1499, max: 1501, step: 0.02}"))
        assert (abs(shop.spectra().argmax(axis=-1) - 50) <= 2).all()
    assert characterize(shop, "--line", LINE).scale["status"] == "skipped"


def test_the_uncertainty_of_a_scale_is_its_scatter(shop):
    # No lens gives these, so each pixel keeps its own.
    truth = np.random.default_rng(4).uniform(0.998, 1, (16, 16))
    shop.write_arrays(cube=noisy(line_light(np.stack([truth, truth]), "emission"), 5))
    configure(shop, axes="sweep_axis: 0")
    found = characterize(shop, "--line", LINE)
    scaled = (found.maps["scale"] - truth) / found.maps["scale_uncertainty"]
    assert np.sqrt(np.mean(scaled**2)) == pytest.approx(1, abs=0.2)
    assert_refused(found.optics, "do not follow a lens")


@pytest.mark.parametrize(
    ("shape", "cause"), [((), "too few"), ((2, 2), "too few"), ((8, 8), "flat")]
)
def test_a_small_or_flat_image_has_a_scale_and_no_optics(shop, shape, cause):
    shop.write_arrays(cube=noisy(line_light(np.full(shape, 0.9997), "emission"), 0.2))
    configure(shop)
    found = characterize(shop, "--line", LINE)
    np.testing.assert_allclose(found.maps["scale"], 0.9997, atol=5e-6)
    assert_refused(found.optics, cause)
    configure(shop, (*PLAIN, printed_stage(found, "off_axis")))
    assert np.isfinite(shop.spectra()).all()


def test_a_line_that_is_not_there_is_refused_and_the_rest_is_given(shop):
    shop.write_arrays(cube=noisy(reading(line_light(cosines(), line=2000), 4e-6), 1))
    configure(shop)
    for line, cause in (2400, "no narrow line"), (2100, "too far"):
        found = characterize(shop, "--line", line)
        assert_refused(found.scale, cause)
        assert "scale" not in found.maps
        assert "off_axis" not in found.keys
        assert_near(found.nonlinearity["a2"], 4e-6, 1e-7)


# Bad pixels


def structured_scene():
    """Vignetting, a dark block, a dark wire with an end, a bright point, and photon noise."""
    rows, columns = np.indices((20, 24))
    flux = 1 - 0.8 * ((rows - 10) ** 2 + (columns - 12) ** 2) / 250
    flux[2:7, 3:9] = 0
    flux[12, 10:20] *= 0.02
    flux[16, 4] *= 8
    return flux


def exposure(flux, sweeps=4, seed=5):
    light = flux[..., None] * thermal_light(300) + 100
    light = np.stack([light] * sweeps)
    return noisy(light, np.sqrt(4 + light / 100), seed)


def test_the_mask_has_each_fault_and_no_part_of_the_scene(shop):
    cube = exposure(structured_scene())
    shop.write_arrays(cube=cube)
    configure(shop, axes="sweep_axis: 0")
    sound = characterize(shop)
    assert sound.bad_pixels["status"] == "not_needed"
    assert not sound.maps["bad_pixels"].any()

    truth = np.zeros((20, 24), int)
    cube[:, 0, 0], cube[:, 4, 5], truth[[0, 4], [0, 5]] = 7, np.nan, 1
    cube[:, 9, 14:16], truth[9, 14:16] = exposure(np.array([0, 0.05])), 2
    cube[2, 17, 17, 60:150] += 150
    cube[1, 8, 2] += 300
    truth[[17, 8], [17, 2]] = 3
    cube[:, 15, 12], truth[15, 12] = noisy(cube[:, 15, 12], 40), 4
    # A sweep that is lost, and cosmic rays, are no faults of a pixel.
    cube[3], cube[:2, 10, 10, [30, 90, 420]] = np.nan, 60000
    shop.write_arrays(cube=cube)
    found = characterize(shop)
    np.testing.assert_array_equal(found.maps["bad_pixels"], truth)
    counts = [found.bad_pixels[name] for name in ("dead", "unresponsive", "blinking", "noisy")]
    assert counts == [2, 2, 2, 1]
    source = f'{{path: "{shop.folder}/instrument.h5", dataset: /bad_pixels}}'
    assert f"\ninstrument:\n  bad_pixels: {source}\n" in found.keys


def test_a_view_tells_a_dark_point_from_a_cluster_of_bad_pixels(shop):
    response, scene = np.ones((20, 24)), structured_scene()
    response[14:17, 18:21], scene[9, 3] = 0.2, 0
    view = exposure(response, 1)[0]
    shop.write_arrays(cube=exposure(scene * response), background=view)
    ratio = "ratio: {background: {dataset: background}}"
    configure(shop, (*PLAIN, "average_sweeps", ratio), "sweep_axis: 0")
    np.testing.assert_array_equal(characterize(shop).maps["bad_pixels"], 2 * (response < 1))


@pytest.mark.parametrize(("samples", "rms"), [(64, 3), (256, 0.2), (256, 50), (256, 5000)])
def test_sound_noisy_pixels_give_an_empty_mask(shop, samples, rms):
    light = thermal_light(np.full((64, 64), 300), samples=samples, zpd=samples // 2)
    shop.write_arrays(cube=noisy(light, rms).round().astype("i4"))
    configure(shop)
    assert not characterize(shop).maps["bad_pixels"].any()


# The program


def test_layout_tiles_and_budget_change_nothing(shop):
    cube = noisy(reading(line_light(np.stack([cosines()] * 2), "emission"), 4e-6), 1).astype("f4")
    cube[:, 5, 5] = 0
    shop.write_arrays(cube=cube)
    configure(shop, axes="sweep_axis: 0")
    first = characterize(shop, "--line", LINE)
    with h5py.File(shop.cube, "w") as file:
        file.create_dataset("cube", data=cube.transpose(3, 1, 0, 2), compression="gzip")
    configure(shop, axes="opd_axis: 0, sweep_axis: 2")
    settings = "--set=run.memory_mb=8", "--set=run.tile_pixels=7", "--set=run.threads=3"
    second = characterize(shop, "--line", LINE, *settings)
    assert second.nonlinearity["a2"] == pytest.approx(first.nonlinearity["a2"], rel=1e-6)
    for name in "bad_pixels", "scale":
        np.testing.assert_allclose(second.maps[name], first.maps[name], rtol=1e-9)


def test_bad_requests_are_refused_and_files_are_safe(shop):
    def refusal(code, output, *flags):
        before = shop.snapshot()
        command = "characterize", "--config", shop.config, "--output", output, *flags
        message = shop.run(*command, code=code).stderr
        assert shop.snapshot() == before
        return message

    shop.write_arrays(cube=noisy(line_light(cosines()), 1), short=np.ones((4, 32)))
    configure(shop)
    (shop.folder / "notes.txt").write_text("mine")
    for output in "cube.h5", "cube.yaml":
        assert "an input or output" in refusal(4, output, "--force")
    assert "--force" in refusal(4, "notes.txt")
    assert "must name a file" in refusal(4, ".", "--force")
    assert "an input or output" in refusal(4, "new.h5", "--json", "new.h5")
    for line in "4001", "-5", "nan":
        assert "between 0 and 4000" in refusal(2, "new.h5", f"--line={line}")
    assert "pattern" in refusal(2, "new.h5", "--set", "input.path=*.h5")
    assert "memory_mb" in refusal(2, "new.h5", "--set", "run.memory_mb=0.1")
    assert "32 samples" in refusal(3, "new.h5", "--set", "input.dataset=short")
    assert characterize(shop, "--force", output="notes.txt").maps["bad_pixels"].shape == (12, 16)


def characterize_simulated(shop, flags, *more):
    """With the simulator's config, less what is to be estimated and what is not needed for it."""
    shop.run("simulate", "--output", "sim.h5", "--force", *flags.split())
    lines = (shop.folder / "sim.yaml").read_text().splitlines(keepends=True)
    wanted = re.compile("nonlinearity|off_axis|bad_pixels|replace_flagged|sweep_directions")
    shop.config.write_text("".join(line for line in lines if not wanted.search(line)))
    return characterize(shop, *more)


def test_finds_the_simulators_defects_together(shop):
    flags = (
        "--pixels 20x24 --scene line --sweeps 2 --frame-first --slips 5 --nonlinearity 0.1 "
        "--dark 500 --spikes 0.1 --focal-length 200 --optical-axis 6,15 --dead-pixels 0.01 "
        "--unresponsive-pixels 0.01 --noisy-pixels 0.01 --blinking-pixels 0.01"
    )
    found = characterize_simulated(shop, flags, "--line", 1579.8)
    with h5py.File(shop.folder / "sim.h5") as cube:
        np.testing.assert_array_equal(found.maps["bad_pixels"], cube["truth/bad_pixels"])
        np.testing.assert_allclose(found.maps["scale"], cube["scale"], atol=5e-6)
    assert set(found.maps["bad_pixels"].flat) == {0, 1, 2, 3, 4}
    assert_near(found.nonlinearity["a2"], 0.1 / 20000, 1e-7)
    assert_near(found.optics["focal_length"], 200, 0.5)


@pytest.mark.parametrize(
    "flags",
    ["", "--scene difference", "--wobble 3 --jitter 0.2", "--drift 0.2 --spikes 0.3 --sweeps 2"],
)
def test_a_sound_simulated_camera_needs_nothing(shop, flags):
    assert "nothing to add" in characterize_simulated(shop, f"--pixels 16x16 {flags}").keys


def test_a_scan_tells_only_the_nonlinearity(shop):
    flags = "--scan 1 --pixels 16x16 --samples 512 --nonlinearity 0.1"
    found = characterize_simulated(shop, flags, "--line", 1263.8)
    assert_near(found.nonlinearity["a2"], 0.1 / 20000, 5e-7)
    assert_refused(found.bad_pixels, "moves")
    assert_refused(found.scale, "moves")
