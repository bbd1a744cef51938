"""restore characterize on push-broom frames of a laser, against the map that made them."""

import json
import re

import h5py
import numpy as np
import pytest
from ground_model import interferograms, spectral_error
from test_characterize import PLAIN, assert_refused, characterize

STEP = 1.25e-4
ROWS, COLUMNS = 32, 192
ROW, COLUMN = np.mgrid[:ROWS, :COLUMNS].astype(float)
Y, X = 2 * ROW / (ROWS - 1) - 1, 2 * COLUMN / (COLUMNS - 1) - 1
LIGHT = 1000 * np.exp(-0.5 * (X - 0.1) ** 2 - 0.3 * Y**2)
VISIBILITY = 0.8 - 0.25 * X**2 + 0.1 * Y
LASER = 1 / (6.3 * STEP)


def true_opd(line=LASER):
    """Tilted by four fringes, curved, fanned out and unevenly spaced."""
    columns = COLUMN - 40 + 1.5 * X**2 - 0.8 * X**3
    return STEP * columns + (2 * Y + 0.7 * Y**2 + 0.3 * X * Y) / line


def laser_frames(opd, line=LASER, phases=(0.4,)):
    phases = np.reshape(phases, (-1, 1, 1))
    return LIGHT * (1 + VISIBILITY * np.cos(2 * np.pi * line * opd + phases))


def speckle(rng, count, contrast):
    """With grains of two pixels."""
    grains = rng.gamma(contrast**-2, contrast**2, (count, ROWS // 2, COLUMNS // 2))
    return grains.repeat(2, axis=1).repeat(2, axis=2)


def configure(shop, stages=(), opd=f"opd_step_cm: {STEP}", axes=(0, 2), **arrays):
    shop.write_arrays(**arrays)
    shop.config.write_text(
        f"input: {{path: cube.h5, dataset: /cube, opd_axis: {axes[1]}}}\n"
        f"instrument: {{{opd}, scan: {{frame_axis: {axes[0]}, columns_per_frame: auto}}}}\n"
        "output: {path: spectra.h5}\n"
        "stages:\n" + "".join(f"  - {stage}\n" for stage in (*stages, *PLAIN))
    )


def errors(found, opd, line=LASER):
    """In wavelengths, but for a constant."""
    assert found.opd["status"] == "estimated", found.opd["text"]
    difference = line * (found.maps["opd_positions"] - opd)
    difference = np.abs(difference - difference.mean())
    print(f"rms {rms(difference):.1e}, at worst {difference.max():.1e} wavelengths")
    return difference


def rms(values):
    return np.sqrt(np.mean(values**2))


def refusal(shop, line=LASER):
    """Of frames that are too few to serve as a scene instead."""
    flags = "--config", shop.config, "--output", "instrument.h5", "--line", str(line)
    result = shop.run("characterize", *flags, code=3)
    assert not (shop.folder / "instrument.h5").exists()
    assert "opd_positions:" not in result.stdout
    return result.stderr


def test_one_frame_gives_the_map_and_its_key(shop):
    configure(shop, cube=laser_frames(true_opd()))
    found = characterize(shop, "--line", LASER)
    assert errors(found, true_opd()).max() < 1e-4
    assert found.maps["opd_positions"][ROWS // 2, 0] == 0
    assert found.opd["residual"] < 1e-3
    assert found.opd["step_cm"] == pytest.approx(np.diff(true_opd()[ROWS // 2]).mean(), 1e-5)
    assert not found.warnings
    assert "In place of opd_step_cm" in found.keys
    source = re.search(r"^  opd_positions: {path: (.*), dataset: (.*)}$", found.keys, re.MULTILINE)
    with h5py.File(json.loads(source[1])) as file:
        assert file[source[2]].dtype == np.float64
        assert file[source[2]].attrs["units"] == "cm"


@pytest.mark.parametrize("columns_a_fringe", [2.5, 3, 4, 30])
def test_narrow_and_wide_fringes_with_a_harmonic(shop, columns_a_fringe):
    line = 1 / (columns_a_fringe * STEP)
    light = laser_frames(true_opd(line), line)
    configure(shop, cube=light - 5e-5 * light**2)
    assert errors(characterize(shop, "--line", line), true_opd(line), line).max() < 1e-3


@pytest.mark.parametrize("columns_a_fringe", [3, 4])
def test_straight_fringes_on_which_a_harmonic_is_aliased(shop, columns_a_fringe):
    line = 1 / (columns_a_fringe * STEP)
    configure(shop, cube=laser_frames(STEP * COLUMN, line).round().astype(np.uint16))
    assert errors(characterize(shop, "--line", line), STEP * COLUMN, line).max() < 1e-3


@pytest.mark.parametrize(
    "columns",
    [0.5 * np.sin(COLUMN / 8), 12 * X**2, np.random.default_rng(1).uniform(-0.1, 0.1, COLUMNS)],
    ids=["wobble", "chirp", "jitter"],
)
def test_uneven_columns(shop, columns):
    opd = true_opd() + STEP * columns
    configure(shop, cube=laser_frames(opd))
    assert errors(characterize(shop, "--line", LASER), opd).max() < 1e-3


def test_positions_in_the_config_give_the_direction_and_the_start(shop):
    positions = 1e4 * STEP * (150 - COLUMN[0])
    opd = "opd_positions: {dataset: /positions, unit: um}"
    configure(shop, opd=opd, cube=laser_frames(true_opd()), positions=positions)
    found = characterize(shop, "--line", LASER)
    assert errors(found, -true_opd()).max() < 1e-4
    assert found.maps["opd_positions"][ROWS // 2, 0] == pytest.approx(150 * STEP)


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0)])
def test_the_detectors_stages_act_first_in_any_order_of_the_axes(shop, order):
    rng = np.random.default_rng(2)
    dark, gain = rng.uniform(100, 900, X.shape), rng.uniform(0.5, 1.5, X.shape)
    gain[5, 7] = 0
    light = laser_frames(true_opd(), phases=(0, 1, 3))
    stages = "dark: {frame: {dataset: /dark}}", "flat_field: {gain: {dataset: /gain}}"
    maps = {"dark": dark, "gain": gain} if order[0] == 0 else {"dark": dark.T, "gain": gain.T}
    cube = (dark + gain * light).transpose(order)
    configure(shop, stages, axes=(order.index(0), order.index(2)), cube=cube, **maps)
    found = characterize(shop, "--line", LASER)
    assert errors(found, true_opd() if order[0] == 0 else true_opd().T).max() < 1e-4
    assert found.opd["residual"] < 1e-3


@pytest.mark.parametrize("phases", [(0.4,), (0, 1, 2.5, 4, 5)], ids=["one", "drifting"])
def test_bad_pixels_and_saturation(shop, phases):
    rng = np.random.default_rng(3)
    cube = np.minimum(3 * laser_frames(true_opd(), phases=phases), 4095)
    for value in 0, 4095, np.nan:
        cube[:, rng.random(X.shape) < 0.005] = value
    cube[:, 11] = cube[:, :, 100] = 0
    configure(shop, cube=cube)
    assert errors(characterize(shop, "--line", LASER), true_opd()).max() < 1e-3


def test_speckle_averages_out_over_frames_whose_phase_drifts(shop):
    rng = np.random.default_rng(4)
    light = laser_frames(true_opd(), phases=0.5 * np.arange(100)) * speckle(rng, 100, 0.2)
    cube = rng.poisson(light).astype(np.uint16)
    cube[:3] = 0
    cube[:, rng.random(X.shape) < 0.003] = 60000
    for frames, limit in (cube[3:4], 8e-3), (cube, 1e-3):
        configure(shop, cube=frames)
        found = characterize(shop, "--line", LASER)
        error = rms(errors(found, true_opd()))
        assert error < limit
        assert 0.4 < error / rms(LASER * found.maps["opd_uncertainty"]) < 2.5


def test_coarse_speckle_is_not_taken_for_uneven_columns(shop):
    rng = np.random.default_rng(7)
    near = [np.exp(-((np.arange(n) - np.arange(n)[:, None]) ** 2) / 18) for n in X.shape]
    waves = rng.normal(size=(32, ROWS, COLUMNS, 2)) @ [1, 1j]
    grains = np.abs(near[0] @ waves @ near[1]) ** 2
    configure(shop, cube=laser_frames(true_opd()) * grains)
    assert rms(errors(characterize(shop, "--line", LASER), true_opd())) < 4e-3


def test_fringes_that_narrow_to_two_rows_are_refused(shop):
    configure(shop, cube=laser_frames(STEP * COLUMN + 0.009 * ROW**2 / LASER))
    assert "no map of the OPD" in refusal(shop)


def band_frames(wavenumbers, weights):
    fringes = np.cos(2 * np.pi * true_opd()[..., None] * wavenumbers) @ weights / np.sum(weights)
    return (LIGHT * (1 + 0.8 * fringes))[None]


NO_LASER = {
    "white": band_frames(LASER * np.linspace(0.6, 1.4, 200), np.hanning(200)),
    "box": band_frames(LASER * np.linspace(0.9, 1.1, 200), np.ones(200)),
    "two lines": band_frames(LASER * np.array([0.98, 1.02]), np.ones(2)),
    "speckle": LIGHT * speckle(np.random.default_rng(5), 3, 0.3),
    "edges": LIGHT * np.random.default_rng(6).uniform(1, 2, (1, 4, 16)).repeat(8, 1).repeat(12, 2),
    "shading": LIGHT[None],
    "blank": np.zeros((2, ROWS, COLUMNS)),
}


@pytest.mark.parametrize("light", NO_LASER)
def test_other_light_gives_no_map(shop, light):
    configure(shop, cube=NO_LASER[light])
    assert "no fringes of a laser" in refusal(shop)


def test_a_flight_line_gives_no_map_and_its_other_findings(shop):
    shop.run("simulate", "--output", "scan.h5", "--scan", "1", "--pixels", "16x16", "--samples=128")
    shop.config = shop.folder / "scan.yaml"
    found = characterize(shop, "--line", LASER)
    assert_refused(found.opd, "no fringes of a laser")
    assert "opd_positions" not in found.maps
    assert found.nonlinearity["status"] != "skipped"
    assert not hasattr(characterize(shop), "opd")


def test_a_line_that_does_not_fit_the_step_is_refused(shop):
    configure(shop, cube=laser_frames(true_opd()))
    assert "Check both" in refusal(shop, 1.2 * LASER)
    for fringes_a_column in 0.01, 0.499, 1.2:
        assert "2.5 to 30 columns" in refusal(shop, fringes_a_column / STEP)
    assert "--line is wrong" in characterize(shop, "--line", 1.05 * LASER).warnings[0]


def test_the_map_restores_a_rolling_flight(shop):
    opd = COLUMN - 90 + 1.5 * X**2 + 3 * Y + Y**2
    frames = laser_frames(STEP * opd, phases=np.zeros(8))
    configure(shop, cube=np.random.default_rng(7).normal(frames, 5))
    characterize(shop, "--line", LASER)

    time = np.arange(300)
    frames = np.tile(interferograms(opd).sum(axis=-1), (len(time), 1, 1))
    shop.write_arrays(cube=frames, path=np.column_stack([0.8 * time, 1.5 * np.sin(time / 7)]))
    positions = "opd_positions: {path: instrument.h5, dataset: /opd_positions}"
    instrument = f"instrument={{{positions}, scan: {{offsets: {{dataset: path}}}}}}"
    lines = shop.result("assemble, resample_opd", instrument).spectra[:, 4:-4]
    shared = np.linspace(opd[:, 0].max(), opd[:, -1].min(), COLUMNS)
    assert spectral_error(lines, interferograms(shared).sum(axis=-1)).max() < 3e-3
