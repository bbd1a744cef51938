"""Calibration of flawed data, from a forward model that shares nothing with the simulator."""

import json
from dataclasses import replace

import h5py
import numpy as np
import pytest
from conftest import failed_checks
from thermal_model import Spectrometer, kelvin_of, planck

CAMERA = Spectrometer()
KELVIN = np.linspace(220, 320, 6)
IN_PLACE = [0] * 8
FRONT = "dc_removal, apodization, fft, crop: {min: 800, max: 1200}"
HOT, COLD = "{dataset: hot, kelvin: 330}", "{dataset: cold, kelvin: 280}"
SWEEPS = "input.sweep_axis=0"
ALTERNATING = SWEEPS, "input.sweep_directions=2"
NOT_REAL = 1024


def chain(hot=HOT, cold=COLD, result="brightness_temperature", more=""):
    return f"{FRONT}, calibration: {{hot: {hot}, cold: {cold}, result: {result}, {more}}}"


def views(scene=IN_PLACE, hot=IN_PLACE, cold=IN_PLACE, kelvin=KELVIN, camera=CAMERA):
    pixels = len(kelvin)
    return {
        "cube": camera.view(kelvin, scene, pixels),
        "hot": camera.view(330, hot, pixels),
        "cold": camera.view(280, cold, pixels),
    }


def noisy(arrays, rms, seed=1):
    chance = np.random.default_rng(seed)
    return {name: chance.normal(values, rms).astype("f4") for name, values in arrays.items()}


def worst(result, kelvin=KELVIN):
    return np.abs(result.spectra - np.reshape(kelvin, (-1, 1))).max()


def one(slip, count=8):
    return [slip if sweep == 3 % count else 0 for sweep in range(count)]


@pytest.mark.parametrize("slip", [1, -0.4, 17.3, -64])
@pytest.mark.parametrize("where", ["scene", "hot", "cold"])
def test_one_sweep_slips(lab, where, slip):
    lab.write_arrays(**views(**{where: one(slip)}))
    for settings in ([SWEEPS], ALTERNATING):
        result = lab.result(chain(), *settings)
        assert worst(result) < 0.05
        assert not result.flags.any()
        expected = one(slip) if where == "scene" else IN_PLACE
        np.testing.assert_allclose(result.slips, expected, atol=0.01)
        assert lab.summary["sweeps"]["slips"] == pytest.approx(expected, abs=0.01)
    assert worst(lab.result(chain(more="align: none"), SWEEPS)) > 0.5


@pytest.mark.parametrize("front", ["", "co_add, "])
@pytest.mark.parametrize("seed", range(3))
def test_every_sweep_slips_and_the_views_have_their_own_counts(lab, front, seed):
    slips = np.split(np.random.default_rng(seed).uniform(-20, 20, 19).round(2), [8, 14])
    lab.write_arrays(**views(*slips))
    assert worst(lab.result(front + chain(), *ALTERNATING)) < 0.05


@pytest.mark.parametrize("kelvin", [220, 250, 280, 288, 295, 320])
@pytest.mark.parametrize("phase", [0, 0.6, 2.2])
def test_a_single_pixel_on_either_side_of_the_instrument(shop, kelvin, phase):
    camera = replace(CAMERA, emission_phase=phase)
    shop.write_arrays(**views([0, 5, -0.3, 0], [0, 0], [0, -7], [kelvin], camera))
    assert worst(shop.result(chain(), *ALTERNATING), kelvin) < 0.05


@pytest.mark.parametrize("seed", range(4))
def test_whole_slips_stay_whole_when_each_sweep_has_its_own_phase_error(shop, seed):
    camera = Spectrometer(2048, 1024, 7.85e-5, emission_phase=0, emissivity=1, kelvin=303)
    chance = np.random.default_rng(seed)
    x = np.clip((np.fft.rfftfreq(2048, camera.step_cm) - 1000) / 300, -2, 2)
    aligned, slipped = {}, {}
    for name, sweeps in views(kelvin=[250 + 20 * seed], camera=camera).items():
        error = np.polyval(chance.normal(0, 0.01, (3, 8, 1, 1)), x) * (x > -2)
        aligned[name] = chance.normal(np.fft.irfft(np.fft.rfft(sweeps) * np.exp(1j * error)), 5)
        lags = chance.integers(-8, 9, 8)
        slipped[name] = np.array(
            [np.roll(*pair, -1) for pair in zip(aligned[name], lags, strict=True)]
        )
    shop.settings.append(f"instrument.opd_step_cm={camera.step_cm}")
    shop.write_arrays(**aligned)
    expected = shop.result(chain(result="radiance", more="align: none"), SWEEPS).spectra
    shop.write_arrays(**slipped)
    found = shop.result(chain(result="radiance"), SWEEPS).spectra
    assert np.linalg.norm(found - expected) < 2e-3 * np.linalg.norm(expected)


@pytest.mark.parametrize("rms", [0, 3, 100, 1e5])
def test_no_slip_is_invented(lab, rms):
    lab.write_arrays(**noisy(views(), rms))
    for settings in ([SWEEPS], ALTERNATING):
        result = lab.result(chain(result="radiance"), *settings)
        plain = lab.result(chain(result="radiance", more="align: none"), *settings)
        assert not result.slips.any()
        assert result.spectra.tobytes() == plain.spectra.tobytes()
        assert not hasattr(plain, "slips")


@pytest.mark.parametrize("where", ["scene", "hot", "cold"])
@pytest.mark.parametrize("phase", [-0.6, 0.6, 2.2])
def test_in_noise_the_other_sweeps_show_a_slip(lab, where, phase):
    alike = {"kelvin": np.full(16, 220), "camera": replace(CAMERA, emission_phase=phase)}
    stages = chain(result="radiance")
    lab.write_arrays(**noisy(views(**alike), 40))
    expected = lab.result(stages, SWEEPS).spectra.mean()
    lab.write_arrays(**noisy(views(**{where: one(1)}, **alike), 40))
    assert lab.result(stages, SWEEPS).spectra.mean() == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize("slip", [0, 2.5])
@pytest.mark.parametrize("fault", ["fire", "spike", "noise"])
def test_one_odd_pixel_does_not_sway_the_others(lab, fault, slip):
    kelvin = np.full(20, 250)
    arrays = views([0, slip], [0, 0], [0, 0], kelvin)
    odd = arrays["cube"][:, 7]
    if fault == "fire":
        odd[...] = np.minimum(CAMERA.view(900, [0, slip], 1)[:, 0], 40000)
    elif fault == "spike":
        odd[:, 530] += 60000
    else:
        odd += np.random.default_rng(1).normal(0, 400, odd.shape)
    lab.write_arrays(**arrays)
    result = lab.result(chain(), SWEEPS)
    np.testing.assert_allclose(result.slips, [0, slip], atol=0.01)
    assert abs(np.delete(result.spectra, 7, 0) - 250).max() < 0.05


def test_a_small_slip_of_all_sweeps_is_told_of_as_it_could_be_a_drift(shop):
    shop.write_arrays(**views([0.3] * 4, [0, 0], [0, 0]))
    assert worst(shop.result(chain(), SWEEPS)) < 0.05
    assert any("drift" in warning for warning in shop.summary["warnings"])


def test_what_cannot_be_aligned_is_flagged_or_left_out(lab):
    lab.write_arrays(**views(one(150)))
    assert (lab.result(chain(), SWEEPS).flags & NOT_REAL).all()
    assert "slips" in failed_checks(lab.summary)
    assert any("sweep 3" in warning for warning in lab.summary["warnings"])
    assert worst(lab.result(chain() + ", average_sweeps: {reject_outliers: true}", SWEEPS)) < 0.05
    assert lab.summary["sweeps"]["rejected"] == [3]


def test_a_slip_that_takes_much_of_the_short_wing_is_warned_of(shop):
    camera = replace(CAMERA, zpd=128)
    for slip in (40, -20, -40):
        shop.write_arrays(**views([slip, 0], [0, 0], [0, 0], camera=camera))
        is_right = worst(shop.result(chain(), SWEEPS)) < 0.05
        assert is_right == (slip != -40)
        assert set(failed_checks(shop.summary)) == (set() if is_right else {"short_wing"})


def test_slips_do_not_depend_on_tiles_or_the_files_layout(lab):
    kelvin = np.linspace(220, 320, 9 * 14)
    arrays = noisy(views([0, 2.6, -9, 0], [0, 1], [4.2, 0], kelvin), 1)
    arrays = {name: values.reshape(-1, 9, 14, 1024) for name, values in arrays.items()}
    lab.write_arrays(**arrays)
    whole = lab.result(chain(), *ALTERNATING)
    tiled = lab.result(chain(), *ALTERNATING, "run.tile_pixels=7")
    with h5py.File(lab.cube, "w") as file:
        for name, values in arrays.items():
            frames = np.moveaxis(values, -1, 1)
            file.create_dataset(name, data=frames, chunks=(1, 1, 9, 14), compression="gzip")
    by_frame = lab.result(chain(), *ALTERNATING, "input.opd_axis=1")
    assert abs(whole.spectra.mean(-1).ravel() - kelvin).max() < 0.05
    for other in (tiled, by_frame):
        assert other.slips.tobytes() == whole.slips.tobytes()
        assert other.spectra.tobytes() == whole.spectra.tobytes()


def grey_views(emissivity):
    def radiance(sigma, kelvin):
        return emissivity(sigma) * (planck(sigma, kelvin) - planck(sigma, 295)) + planck(sigma, 295)

    return {
        "cube": CAMERA.view(KELVIN, [0, 0]),
        "hot": CAMERA.view(330, [0, 0], radiance=radiance),
        "cold": CAMERA.view(280, [0, 0], radiance=radiance),
    }


def grey_chain(emissivity):
    grey = f", emissivity: {emissivity}, surroundings_kelvin: 295}}"
    return chain(HOT.replace("}", grey), COLD.replace("}", grey))


def test_grey_blackbodies(lab):
    lab.write_arrays(**grey_views(lambda sigma: 0.96))
    assert worst(lab.result(chain(), SWEEPS)) > 2
    assert worst(lab.result(grey_chain(0.96), SWEEPS)) < 0.05


@pytest.mark.parametrize("form", ["cm-1", "um", "rows"])
def test_an_emissivity_that_depends_on_the_wavenumber(shop, form):
    def emissivity(sigma):
        return 0.95 + 0.03 * np.sin(sigma / 150)

    sigma = np.linspace(1400, 600, 81)
    shop.write_arrays(**grey_views(emissivity))
    with h5py.File(shop.folder / "paint.h5", "w") as file:
        if form == "rows":
            file["e"] = np.c_[sigma, emissivity(sigma)]
        else:
            file.update(e=emissivity(sigma), x=sigma if form == "cm-1" else 1e4 / sigma)
            file["x"].attrs["units"] = form
            file["x"].make_scale("x")
            file["e"].dims[0].attach_scale(file["x"])
    assert worst(shop.result(grey_chain("{path: paint.h5, dataset: e}"), SWEEPS)) < 0.05
    assert not any("emissivity" in warning for warning in shop.summary["warnings"])


def drifted(seconds):
    return replace(CAMERA, emissivity=0.9 + 5e-4 * seconds)


def write_day(shop, stem, seconds, slips=(0, 0, 0, 0)):
    """Each view has another number of sweeps, and the later ones have slipped."""
    for folder in ("day", "views"):
        (shop.folder / folder).mkdir(exist_ok=True)
    with h5py.File(shop.folder / f"day/{stem}.h5", "w") as file:
        file["cube"] = drifted(seconds).view(KELVIN, slips)
        file.attrs["seconds"] = seconds
    for name, time, late, warmer in (("before", 0, [0] * 2, 0), ("after", 100, [3] * 5, 0.7)):
        with h5py.File(shop.folder / f"views/{stem}_{name}.h5", "w") as file:
            for view, kelvin in (("hot", 330 + warmer), ("cold", 280 - warmer)):
                file[view] = drifted(time).view(kelvin, late)
                file[view].attrs["t"] = kelvin - 273.15
            file.attrs["seconds"] = time


def day_chain():
    def both(view):
        read = "kelvin: {attribute: t, unit: celsius}, time: {attribute: seconds}"
        paths = (f'"views/{{stem}}_{name}.h5"' for name in ("after", "before"))
        return "[" + ", ".join(f"{{path: {path}, dataset: {view}, {read}}}" for path in paths) + "]"

    return chain(both("hot"), both("cold"))


DAY = *ALTERNATING, "input.time={attribute: seconds}"


@pytest.mark.parametrize("seconds", [0, 40, 100])
def test_views_before_and_after_a_drift(lab, seconds):
    write_day(lab, "a", seconds, [0, 0, 2.5, -1])
    assert worst(lab.result(day_chain(), *DAY, "input.path=day/a.h5")) < 0.05
    assert not failed_checks(lab.summary)


def test_outside_the_views_the_nearest_serves_with_a_warning(shop):
    write_day(shop, "a", 100)
    assert worst(shop.result(day_chain(), *DAY, "input.path=day/a.h5", "input.time=130")) < 0.05
    assert any("outside the times" in warning for warning in shop.summary["warnings"])


def test_a_campaign_reads_each_files_own_and_goes_on_past_a_missing_attribute(shop):
    for stem, seconds in zip("abcde", (10, 20, 50, 70, 90), strict=True):
        write_day(shop, stem, seconds)
    with h5py.File(shop.folder / "views/a_after.h5", "a") as file:
        del file["cold"].attrs["t"]
    with h5py.File(shop.folder / "day/c.h5", "a") as file:
        del file.attrs["seconds"]
    many = "input.path=day/*.h5", "output.path=out/{stem}.h5", f"stages=[{day_chain()}]"
    result = shop.execute([*shop.command(*DAY, *many), "--json=-"], code=3)
    files = json.loads(result.stdout)["files"]
    assert [file["status"] for file in files] == ["failed", "done", "failed", "done", "done"]
    assert all(word in files[0]["error"] for word in ("a_after.h5", "kelvin", '"t"'))
    assert all(word in files[2]["error"] for word in ("c.h5", "input.time", '"seconds"'))
    for stem in "bde":
        with h5py.File(shop.folder / f"out/{stem}.h5") as file:
            assert abs(file["spectra"][...] - KELVIN[:, None]).max() < 0.05


TWO_HOT = "[{dataset: hot, kelvin: 330, time: 0}, {dataset: hot, kelvin: 331, %s}]"


@pytest.mark.parametrize(
    ("hot", "settings", "code", "words"),
    [
        ("{dataset: hot, kelvin: 330, emissivity: 96}", [], 2, "emissivity"),
        ("{dataset: hot, kelvin: 330, emissivity: -0.1}", [], 2, "emissivity"),
        ("{dataset: hot, kelvin: 330, emissivity: 0.9}", [], 2, "surroundings_kelvin"),
        ("{dataset: hot, kelvin: 330, emissivity: {dataset: percent}}", [], 3, "from 0 to 1"),
        ("{dataset: hot, kelvin: {attribute: t}}", [], 3, "cube.h5"),
        (TWO_HOT % "", ["input.time=3"], 2, "time is missing"),
        (TWO_HOT % "time: 9", [], 2, "input.time is missing"),
        (TWO_HOT % "time: 0", ["input.time=3"], 2, "time is 0"),
    ],
)
def test_mistakes_name_their_key(shop, hot, settings, code, words):
    shop.write_arrays(**views([0], [0], [0]), percent=[[700, 96], [1300, 97.0]])
    assert words in shop.refusal(code, "input.dataset=cube", f"stages=[{chain(hot)}]", *settings)


def test_the_temperature_is_that_of_the_mean_radiance(lab):
    kelvin = np.full(6, 230)
    arrays = views([0] * 64, [0, 0], [0, 0], kelvin)
    lab.write_arrays(**arrays | noisy({"cube": arrays["cube"]}, 400))
    radiance = lab.result(chain(result="radiance"), SWEEPS)
    found = lab.result(chain(), SWEEPS).spectra
    np.testing.assert_allclose(found, kelvin_of(radiance.wavenumber, radiance.spectra), rtol=1e-5)
    assert abs(found.mean() - 230) < 0.3


@pytest.mark.parametrize(("sweeps", "settings"), [(2, [SWEEPS]), (8, [SWEEPS]), (5, ALTERNATING)])
@pytest.mark.parametrize("result", ["radiance", "brightness_temperature"])
def test_the_uncertainty_is_the_true_error(lab, sweeps, settings, result):
    kelvin = np.repeat([240, 300, 345], 30)
    clean = views(IN_PLACE, [0] * sweeps, [0] * sweeps, kelvin)
    stages = chain(result=result) + ", average_sweeps: {write_uncertainty: true}"
    lab.write_arrays(**clean)
    truth = lab.result(stages, *settings).spectra
    # The views' noise is not the scene's.
    lab.write_arrays(**noisy(clean, 5) | noisy({"cold": clean["cold"]}, 8, seed=2))
    found = lab.result(stages, *settings)
    error, promised = (
        np.sqrt(np.mean(values.reshape(3, -1) ** 2, axis=1))
        for values in (found.spectra - truth, found.uncertainty)
    )
    np.testing.assert_allclose(promised, error, rtol=0.1)


@pytest.mark.parametrize(
    "flags",
    [
        "--sweeps 8 --view-sweeps 5 --slips 30",
        "--sweeps 4 --slips 12 --whole-slips",
        "--emissivity 0.96",
        "--sweeps 2 --instrument-drift 0.03",
        "--sweeps 8 --bad-sweep 1:dead,4:disturbed --slips 3",
    ],
)
def test_the_simulators_defects_with_the_config_that_it_writes(lab, flags):
    plain = "--scene thermal --pixels 2x8 --samples 1024 --float --noise 0 --force"
    lab.run("simulate", *plain.split(), *flags.split())
    radiance = lab.spectra(*lab.settings, "output.path=spectra.h5")
    with h5py.File(lab.cube) as file, h5py.File(lab.output) as output:
        sigma, kelvin = output["wavenumber"][...], file["truth/kelvin"][...]
    band = (sigma > 800) & (sigma < 1250)
    assert abs(kelvin_of(sigma[band], radiance[..., band]) - kelvin[..., None]).max() < 0.05
