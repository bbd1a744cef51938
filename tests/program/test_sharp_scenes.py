"""Assembly and steadying against the truth of ground_model.py, with SciPy's spline as the peer."""

import h5py
import numpy as np
import pytest
from ground_model import Ground, interferograms, spectral_error
from scipy import ndimage
from test_measured import MEASURED

ROWS, COLUMNS = 32, 64
OPD = np.arange(COLUMNS) - 31.7
FLAT_FRINGES = np.tile(OPD, (ROWS, 1))
GIVEN = "instrument.scan={offsets: {dataset: path}}"


@pytest.fixture(scope="module", params=["fields", "indian_pines"])
def ground(request):
    if request.param == "fields":
        return Ground.of_fields()
    if not MEASURED.is_dir():
        pytest.skip("no measured data; set CENTERBURST_MEASURED to its folder")
    with h5py.File(MEASURED / "indian_pines.h5") as file:
        return Ground.of_scene(file["scene"][...])


@pytest.fixture(params=["cpu", "cuda"])
def backend(request):
    """The reference validates every pixel of these."""
    if request.param == "cuda":
        request.getfixturevalue("gpu")
    return request.param


def flight(speed, roll=0):
    time = np.arange(int((COLUMNS + 40) / speed))
    return speed * time + 1j * roll * (np.sin(time / 7) + time / 100)


def as_table(offsets, *more):
    return np.column_stack([offsets.real, offsets.imag, *more])


def error_at_edges(ground, found, places):
    """Of the pixels that stay on the detector."""
    errors = spectral_error(found, ground.seen(places[..., None], OPD))[ground.is_edge(places)]
    assert np.isnan(errors).mean() < 0.3
    return np.nanmedian(errors)


def error_of_lines(ground, lines, speed):
    line, row = np.indices(lines.shape[:2])
    return error_at_edges(ground, lines, -speed * line + 1j * row)


def by_spline(readings, positions):
    return ndimage.map_coordinates(readings, positions, order=3, mode="nearest")


def lines_by_spline(frames, offsets, speed, like):
    line, row = np.indices(like.shape[:2])
    lines = np.empty(like.shape)
    for column in range(COLUMNS):
        moment = line + column / speed
        drift = by_spline(offsets.imag, moment[None])
        lines[..., column] = by_spline(frames[..., column], [moment, row + drift])
    return np.where(np.isnan(like), np.nan, lines)


@pytest.mark.parametrize(("speed", "roll"), [(0.7, 0), (1.3, 0), (1, 1.5)])
def test_edges_are_as_good_as_a_cubic_splines(lab, ground, speed, roll):
    offsets = flight(speed, roll)
    frames = ground.frames(offsets, FLAT_FRINGES)
    lab.write_arrays(cube=frames, path=as_table(offsets))
    scan = GIVEN if roll else f"instrument.scan={{columns_per_frame: {speed}}}"
    lines = {
        kind: lab.result(f"assemble: {{{kind}}}", scan).spectra
        for kind in ("", "interpolation: linear", "interpolation: sinc")
    }
    cubic, linear, sinc = (error_of_lines(ground, own, speed) for own in lines.values())
    peer = error_of_lines(ground, lines_by_spline(frames, offsets, speed, lines[""]), speed)

    assert cubic < 1.2 * peer
    assert linear > 1.5 * peer
    assert sinc < peer


def test_steady_is_as_good_as_a_cubic_spline(lab, ground):
    jitter = np.random.default_rng(1).normal(0, 0.4, (COLUMNS, 2)).clip(-1, 1)
    row, column = np.indices((ROWS, ROWS))
    places = column + 1j * row
    cube = ground.seen(places[..., None] - jitter @ [1j, 1], OPD)
    lab.write_arrays(cube=cube, path=jitter)
    found = lab.result("steady: {offsets: {dataset: path}}").spectra
    peer = [by_spline(cube[..., i], [row + dy, column + dx]) for i, (dy, dx) in enumerate(jitter)]
    peer = np.where(np.isnan(found), np.nan, np.stack(peer, axis=-1))

    assert error_at_edges(ground, found, places) < 1.2 * error_at_edges(ground, peer, places)


@pytest.mark.parametrize("speed", [0.7, 1])
def test_a_given_rotation_costs_little(lab, ground, speed):
    offsets = flight(speed, roll=1)
    turns = np.radians(1) * offsets.real / COLUMNS

    def error(turns, *given):
        frames = ground.frames(offsets, FLAT_FRINGES, turns)
        lab.write_arrays(cube=frames, path=as_table(offsets, *given))
        return error_of_lines(ground, lab.result("assemble", GIVEN).spectra, speed)

    followed, straight, ignored = error(turns, turns), error(0), error(turns)

    assert followed < 2 * straight < ignored


def bent_fringes():
    y, x = np.meshgrid(np.linspace(-1, 1, ROWS), np.linspace(-1, 1, COLUMNS), indexing="ij")
    return OPD * (1 + 0.01 * y) + 0.6 * y + 0.3 * y**2 + 0.2 * x**2


@pytest.mark.parametrize("direction", [1, -1])
@pytest.mark.parametrize("path", ["even", "rolling", "shaking"])
def test_tilted_and_curved_fringes_on_uniform_ground(lab, path, direction):
    opd = direction * bent_fringes()
    offsets = flight(0.8, roll=1.5 * (path != "even"))
    if path == "shaking":
        offsets[1:] += 1j * np.random.default_rng(2).uniform(-0.5, 0.5, len(offsets) - 1)
    frames = np.tile(interferograms(opd).sum(axis=-1), (len(offsets), 1, 1))
    lab.write_arrays(cube=frames, path=as_table(offsets), opd=opd, middle=opd[ROWS // 2])

    def error(positions, even_steps):
        instrument = f"opd_positions: {{dataset: {positions}, unit: um}}, scan: "
        instrument += "{columns_per_frame: 0.8}" if path == "even" else "{offsets: {dataset: path}}"
        settings = f"instrument={{{instrument}}}", "run.tile_pixels=100"
        lines = lab.result("assemble, resample_opd", *settings).spectra[:, 4:-4]
        return spectral_error(lines, interferograms(even_steps).sum(axis=-1)).max()

    shared = np.linspace(opd.min(axis=1).max(), opd.max(axis=1).min(), COLUMNS)

    assert error("opd", shared) < 3e-3
    assert error("middle", np.linspace(*np.sort(opd[ROWS // 2, [0, -1]]), COLUMNS)) > 0.1


@pytest.mark.parametrize(
    ("tilt", "roll", "warns"), [(0.4, 1, False), (0.7, 1, True), (0.7, 0, False)]
)
def test_steep_fringes_draw_a_warning_if_the_rows_move(shop, tilt, roll, warns):
    opd, offsets = OPD + tilt * (np.arange(ROWS)[:, None] - ROWS / 2), flight(0.8, roll)
    cube = np.tile(interferograms(opd).sum(axis=-1), (len(offsets), 1, 1))
    shop.write_arrays(cube=cube, path=as_table(offsets), opd=opd)
    shop.result(
        "assemble, resample_opd", "instrument={opd_positions: {dataset: opd, unit: um}}", GIVEN
    )
    assert any("0.70 columns a row" in text for text in shop.summary["warnings"]) == warns
    assert any("tilted" in text for text in shop.summary["warnings"]) == warns


def test_a_background_frame_has_the_fringes_of_its_rows(lab):
    frame, offsets = interferograms(bent_fringes()).sum(axis=-1), flight(0.8, roll=1.5)
    cube = np.tile(frame / 2, (len(offsets), 1, 1))
    lab.write_arrays(cube=cube, white=frame, path=as_table(offsets), opd=bent_fringes())
    stages = (
        "resample_opd, binning: {size: 2}, dc_removal, apodization, phase_correction, fft, "
        "crop: {min: 1200, max: 2800}, ratio: {background: {dataset: white}, result: transmittance}"
    )
    settings = "instrument={opd_positions: {dataset: opd, unit: um}}", GIVEN
    np.testing.assert_allclose(lab.result(stages, *settings).spectra[:, 2:-2], 0.5, rtol=2e-3)


def test_samples_that_a_jolt_throws_together_lose_their_pixel(lab):
    opd = OPD + 0.4 * np.arange(ROWS)[:, None]
    offsets = flight(1) - 3j * (np.arange(COLUMNS + 40) >= 80)
    cube = np.tile(interferograms(opd).sum(axis=-1), (len(offsets), 1, 1))
    lab.write_arrays(cube=cube, path=as_table(offsets), opd=opd)
    settings = "instrument={opd_positions: {dataset: opd, unit: um}}", GIVEN
    flags = lab.result("assemble, resample_opd", *settings).flags[:, 4:]
    assert (flags == (np.arange(len(flags)) + COLUMNS > 80)[:, None]).all()


@pytest.mark.parametrize(
    ("code", "positions", "stages", "words"),
    [
        (3, "folded", "fft", "in row 5 after column 9"),
        (3, "apart", "fft", "one origin"),
        (3, "half", "fft", "all the rows of a scan"),
        (2, "opd", "binning: {size: 2}, fft", "List resample_opd before binning"),
        (2, "opd", "resample_opd: {method: spline}", "offers no choice"),
        (
            2,
            "opd",
            "phase_correction, fft, ratio: {background: {dataset: one_row}}",
            "lacks the rows",
        ),
    ],
)
def test_fringes_that_cannot_be_followed_are_refused(shop, code, positions, stages, words):
    opd = bent_fringes()
    folded = opd.copy()
    folded[5, 10] = folded[5, 8]
    apart = opd + 2 * np.arange(ROWS)[:, None]
    cube = np.ones((80, ROWS, COLUMNS))
    shop.write_arrays(cube=cube, opd=opd, folded=folded, apart=apart, half=opd[::2], one_row=OPD)
    instrument = (
        f"opd_positions: {{dataset: {positions}, unit: um}}, scan: {{columns_per_frame: 1}}"
    )
    settings = "input.dataset=cube", f"instrument={{{instrument}}}", f"stages=[{stages}]"
    assert words in shop.refusal(code, *settings)
