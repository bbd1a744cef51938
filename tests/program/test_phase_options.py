"""The options of the phase correction and the ZPD that vendors' recipes need."""

import numpy as np
import pytest
from formulas import Pixel, assert_close, bursts, each

CHAIN = "dc_removal, apodization, phase_correction: {{{}}}, fft: {{length: 256}}"


def coarse_phase(x, nodes=32, **options):
    angles = np.unwrap(np.angle(Pixel(x, nodes, **options).segment()))
    return np.exp(1j * np.interp(np.arange(129) * nodes / 256, range(len(angles)), angles))


@pytest.fixture
def cube(lab):
    cube = bursts((3, 2))
    lab.write_arrays(cube=cube, bright=bursts((3, 2), seed=1))
    return cube


# Without its mean the first node is next to 0, and its angle 0 or pi by chance.
LIT = np.s_[..., 8:]


def test_the_phase_that_is_written_is_the_coarse_one(lab, cube):
    result = lab.result(CHAIN.format("length: 32, write_phase: true") + ", crop: {min: 270}")
    first = 129 - result.spectra.shape[-1]
    expected = each(lambda x: Pixel(x, 256).mertz(coarse_phase(x)), cube)
    assert_close(result.spectra, expected[..., first:])
    assert_close(np.exp(1j * result.phase), each(coarse_phase, cube)[..., first:])


def test_a_stored_phase_may_be_coarse(lab, cube):
    stored = "method: stored, reference: {dataset: bright}, length: 32"
    result = lab.result(CHAIN.format(stored), "stages.zpd.index=30")
    expected = each(
        lambda x, bright: Pixel(x, 256, zpd=30).mertz(coarse_phase(bright, zpd=30)),
        cube,
        bursts((3, 2), seed=1),
    )
    assert_close(result.spectra[LIT], expected[LIT])


def test_a_signed_projection_takes_its_sign_from_the_coarse_phase(lab):
    t = np.arange(120) - 30
    cube = np.exp(-((t / 6) ** 2)) * (np.cos(0.8 * t + 0.3) - 0.5 * np.cos(2.2 * t + 0.2))
    lab.write_arrays(cube=np.array([cube, -cube]))
    result = lab.result(CHAIN.format("method: mertz_signed, length: 64"), "stages.zpd.index=30")
    phase = coarse_phase(cube, 64, zpd=30)
    expected = Pixel(cube, 256, zpd=30).mertz(phase) * np.sign(phase.real)
    bands = np.r_[20:45, 78:102]
    assert expected[90] < -0.4 * expected[33] < 0
    assert_close(result.spectra[:, bands], np.array([expected, expected])[:, bands])


def test_a_folded_band_has_the_same_nodes(lab, cube):
    result = lab.result(CHAIN.format("length: 32"), "instrument.folding_order=1")
    expected = each(lambda x: Pixel(x, 256).mertz(coarse_phase(x)), cube)
    assert_close(result.spectra[..., ::-1][LIT], expected[LIT])


def test_a_length_that_leaves_no_bin_out_changes_nothing(lab, cube):
    plain = lab.result(CHAIN.format("")).spectra
    np.testing.assert_array_equal(lab.result(CHAIN.format("length: 512")).spectra, plain)


@pytest.mark.parametrize(
    "settings", [(), ("run.tile_pixels=1",), ("stages.dc_removal.method=linear",)]
)
@pytest.mark.parametrize("search", ["", "search: [28, 32],"])
def test_backward_sweeps_are_centred_beside_their_peaks(lab, settings, search):
    cube = bursts((3, 4, 2))
    lab.write_arrays(cube=cube)
    zpd = f"zpd: {{{search} backward_offset: -1}}, apodization"
    result = lab.result(
        CHAIN.format("").replace("apodization", zpd), "input.sweep_axis=1", *settings
    )
    peaks = cube.argmax(axis=-1)
    centres = np.maximum(peaks - np.array([0, 1, 0, 1])[:, None], 28 if search else 0)
    np.testing.assert_array_equal(result.zpd, centres)
    at_edge = np.isin(peaks, (28, 32)).any(axis=1) & bool(search)
    np.testing.assert_array_equal(result.flags & 8, 8 * at_edge)
    if "linear" not in str(settings):
        expected = each(lambda x, z: Pixel(x, 256, zpd=z[0]).mertz(), cube, centres[..., None])
        assert_close(result.spectra[LIT], expected.mean(axis=1)[LIT])


def test_a_single_sided_scan_without_a_ramp_is_warned_of(shop):
    shop.write_cube(bursts((2,)))
    (warning,) = shop.restore("stages.phase_correction.ramp=none")["warnings"]
    assert "counts twice" in warning
    narrow = "stages.apodization.half_width=28"
    assert shop.restore("stages.phase_correction.ramp=none", narrow)["warnings"] == []


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        (["stages.phase_correction.length=48"], "divide the 256 points"),
        (["stages.zpd.backward_offset=-1"], "input.sweep_axis"),
        (["stages.zpd={index: 3, backward_offset: 1}", "input.sweep_axis=0"], "index gives it"),
        (["stages.phase_correction={ramp: none, ramp_half_width: 9}"], "needs a ramp"),
        (
            [
                "stages.zpd.backward_offset=-1",
                "input.sweep_axis=0",
                "stages.phase_correction.method=mertz_signed",
            ],
            "off the peak",
        ),
    ],
)
def test_options_that_cannot_work_are_refused(shop, settings, named):
    shop.write_cube(bursts((2,)))
    assert named in shop.refusal(2, *settings)
