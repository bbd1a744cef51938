import numpy as np
import pytest
from formulas import assert_close, each

FILTER = "matched_filter: {reference: {dataset: pulse}}"


def numbers(shape, is_complex, seed):
    real, imaginary = np.random.default_rng(seed).normal(size=(2, *shape))
    return real + 1j * imaginary if is_complex else real


@pytest.mark.parametrize("complex_pulse", [False, True])
@pytest.mark.parametrize("complex_signal", [False, True])
def test_the_stage_is_the_direct_sum(lab, complex_signal, complex_pulse):
    cube, pulse = numbers((3, 4, 90), complex_signal, 0), numbers((17,), complex_pulse, 1)
    lab.write_arrays(cube=cube, pulse=pulse)
    found = lab.result(FILTER, "instrument={}", "run.fft_passes=2")
    energy = np.vdot(pulse, pulse).real
    assert_close(found.spectra, each(lambda x: np.correlate(x, pulse, "full") / energy, cube), 1e-6)
    assert np.iscomplexobj(found.spectra) == (complex_signal or complex_pulse)
    np.testing.assert_array_equal(found.lag, np.arange(-16, 90))


def test_circular_lags_under_a_window_after_other_stages(lab):
    cube, pulse = 900 + 50 * numbers((5, 61), False, 0), numbers((21,), False, 1)
    cube[2, 9] = np.nan
    lab.write_arrays(cube=cube.T, pulse=pulse)
    stages = (
        "dc_removal, matched_filter: {reference: {dataset: pulse}, mode: circular, window: hann}"
    )
    found = lab.result(stages, "input.opd_axis=0")
    weighted = np.hanning(21) * pulse / np.sum(np.hanning(21) * pulse**2)
    x = cube - cube.mean(axis=-1, keepdims=True)
    expected = np.stack([np.roll(x, -lag, -1)[:, :21] @ weighted for lag in range(61)], axis=-1)
    assert_close(found.spectra, expected, 1e-6)
    assert found.flags.tolist() == [0, 0, 1, 0, 0]


def test_a_chirp_compresses_at_its_delay(lab):
    chirp = np.exp(1j * np.pi * (np.arange(16384) - 8192) ** 2 / (16 * 16384))
    lab.write_arrays(cube=np.pad(chirp, (700, 300)).astype(np.complex64), pulse=chirp)
    found = lab.result(FILTER)
    size = np.abs(found.spectra)
    assert found.lag[size.argmax()] == 700
    assert 20 * np.log10(size[size.argmax() + 16 :].max()) == pytest.approx(-13.26, abs=0.05)
    assert (
        "samples of lag"
        in lab.run(
            "--config=cube.yaml", "--set=input.dataset=cube", f"--set=stages=[{FILTER}]"
        ).stdout
    )


@pytest.mark.parametrize(
    ("code", "stages", "words"),
    [
        (2, f"{FILTER}, fft", "takes the place of fft"),
        (2, f"{FILTER}, dc_removal", "dc_removal must come before matched_filter"),
        (2, "matched_filter", "reference"),
        (3, "matched_filter: {reference: {dataset: cube}}", "one waveform"),
        (3, "matched_filter: {reference: {dataset: zeros}}", "not all 0"),
        (3, "matched_filter: {reference: {dataset: ends}, window: hann}", "not all 0"),
    ],
)
def test_a_filter_that_cannot_work_is_refused(shop, code, stages, words):
    cube = numbers((3, 40), False, 0)
    shop.write_arrays(cube=cube, pulse=np.ones(5), zeros=np.zeros(5), ends=[0.0, 1, 2, 0])
    assert words in shop.refusal(code, "input.dataset=cube", f"stages=[{stages}]")
