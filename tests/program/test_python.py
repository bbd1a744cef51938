"""The Python package on host arrays."""

import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from formulas import STEP, Pixel, assert_close, bursts, each
from python_package import centerburst
from test_defects import Trial

CUBE = bursts((3, 4), zpd=60).astype(np.uint16)


def restore(samples=CUBE, **options):
    return centerburst.restore(samples, opd_step_cm=STEP, **options)


def test_one_call_gives_spectra_wavenumbers_zpd_and_flags(backend):
    cube = CUBE.copy()
    cube[1, 2, 100] = 65535
    result = restore(cube, backend=backend)
    assert_close(result.spectra[0], each(lambda x: Pixel(x, 128).mertz(), cube[0]))
    np.testing.assert_allclose(result.wavenumber, np.arange(65) / (128 * STEP))
    np.testing.assert_array_equal(result.zpd, cube.argmax(axis=-1))
    assert np.argwhere(result.flags & 4).tolist() == [[1, 2]]


def test_validation_and_warnings_are_those_of_the_program(lab, backend):
    stages = ["dc_removal", "apodization", "phase_correction", "fft"]
    single_sided = bursts((3, 4), zpd=25).astype(np.uint16)
    lab.write_cube(single_sided)
    lab.result(", ".join(stages))
    with pytest.warns(UserWarning, match="half-width of 9") as issued:
        result = restore(single_sided, stages=stages, backend=backend, validate="all")
    assert result.warnings == lab.summary["warnings"] == [str(each.message) for each in issued]
    assert result.validation == lab.summary["validation"]


def test_validation_is_off_unless_asked_for():
    config = "{instrument: {opd_step_cm: 1}, stages: [fft], run: {tolerance: 1e-10}}"
    assert centerburst.restore(CUBE, config).validation["pixels"] == 0
    with pytest.raises(RuntimeError, match="validation failed"):
        centerburst.restore(CUBE, config, validate="sample")
    with pytest.raises(ValueError, match="'none', 'sample' or 'all'"):
        restore(validate=True)


@pytest.mark.parametrize(
    "flags",
    [
        "--background-pixels 2x3 --sweeps 2 --frame-first --nonlinearity 0.1",
        "--scene thermal --sweeps 4",
        "--scene difference --dark 500 --gain-spread 0.1 --spikes 0.3 --drift 0.1",
        "--wobble 2 --focal-length 30 --background",
        "--complex",
        "--scan -0.8 --dark 200 --gain-spread 0.1",
        "--scan 1 --speed-error 0.03 --shake 0.1",
        "--shake 0.4 --sweeps 2 --dark 200",
    ],
)
def test_the_bits_are_those_of_the_program(shop, backend, flags):
    trial = Trial(
        shop, backend, f"--samples 256 --zpd 100 {flags}", "24x24" if "shake" in flags else "4x6", 2
    )
    trial.config = trial.config.replace("mertz}", "mertz, write_phase: true}")
    expected = trial.restore()
    sources = {f"/{name}": array for name, array in trial.cube.items() if array.dtype != object}
    config = trial.config + "run: {tile_pixels: 5}"
    result = centerburst.restore(
        sources["/interferogram"], config, sources=sources, backend=backend
    )
    for name in ("spectra", "zpd", "flags", "noise", "phase", "wavenumber"):
        np.testing.assert_array_equal(getattr(result, name), expected.get(name), name)
    if "offsets" in expected:
        np.testing.assert_array_equal(result.offsets, expected["offsets"].reshape(-1, 2))


def test_arrays_stand_for_sources_and_lists():
    hot, cold = bursts((), zpd=60, height=2000), bursts((), zpd=60, height=500)
    views = {
        "hot": {"array": hot, "kelvin": np.float32(330)},
        "cold": {"array": cold, "kelvin": 270},
    }
    stages = [
        {"nonlinearity": {"coefficients": np.array([2.0])}},
        "dc_removal",
        "fft",
        {"crop": {"min": 500}},
        {"calibration": {**views, "result": "brightness_temperature"}},
    ]
    result = restore(np.stack([hot, cold]), stages=stages)
    np.testing.assert_allclose(result.spectra.mean(axis=-1), [330, 270], rtol=1e-5)
    assert result.units == "K"


@pytest.mark.parametrize(
    "change",
    [
        np.asfortranarray,
        np.ndarray.tolist,
        lambda x: x.astype(">u2"),
        lambda x: np.repeat(x, 2, -1)[..., ::2],
        np.ma.array,
    ],
)
def test_any_host_array_serves(change):
    assert_close(restore(change(CUBE)).spectra, restore().spectra)


def test_a_masked_sample_is_a_missing_one():
    result = restore(np.ma.masked_equal(CUBE, CUBE.max()))
    np.testing.assert_array_equal(result.flags, (CUBE.max() == CUBE).any(axis=-1))


def test_a_plan_serves_loops_and_threads():
    plan = centerburst.Plan(CUBE, opd_step_cm=STEP)
    cubes = [bursts((3, 4), zpd=60, seed=seed).astype(np.uint16) for seed in range(12)]
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(plan, cubes))
    for cube, result in zip(cubes, results, strict=True):
        np.testing.assert_array_equal(result.spectra, restore(cube).spectra)
    assert plan(cubes[1], out=results[0]).spectra is results[0].spectra
    np.testing.assert_array_equal(results[0].spectra, results[1].spectra)
    assert "zpd" in plan.config


def endless_plan():
    """It would take minutes."""
    cube = np.tile(CUBE, (1000, 1, 1))
    config = "{instrument: {opd_step_cm: 1}, stages: [fft], run: {fft_passes: 100000}}"
    return centerburst.Plan(cube, config, threads=1), cube


def test_other_threads_run_meanwhile_and_ctrl_c_stops_it():
    plan, cube = endless_plan()
    # A job in the background starts with the signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        plan(cube)


def test_progress_may_raise_to_stop():
    plan, cube = endless_plan()
    with pytest.raises(ZeroDivisionError):
        plan(cube, progress=lambda done: 1 / (done == 1))
    reports = []
    restore(progress=reports.append)
    assert reports[-1] == 1


def test_advice_comes_as_warnings():
    stages = [
        "dc_removal",
        {"phase_correction": {"method": "magnitude"}},
        {"fft": {"zero_fill": 2}},
    ]
    with pytest.warns(UserWarning, match="single-sided"):
        restore(CUBE[..., 40:], stages=stages)


@pytest.mark.parametrize("circular", [False, True])
def test_the_matched_filter(backend, circular):
    random = np.random.default_rng(0)
    signals, pulse = random.normal(size=(3, 50)), random.normal(size=9) * np.exp(1j * np.arange(9))
    matched = centerburst.MatchedFilter(pulse, 50, circular=circular, backend=backend)
    padded = np.pad(signals, ((0, 0), (0, 0 if circular else 9)))
    expected = [np.roll(padded, -lag, -1)[:, :9] @ pulse.conj() for lag in matched.lags]
    assert_close(matched(signals), np.transpose(expected) / np.vdot(pulse, pulse), 1e-6)
    assert matched.lags[0] == (0 if circular else -8)


@pytest.mark.parametrize(
    ("kind", "words", "mistake"),
    [
        (ValueError, "opd_step_cm", lambda _: centerburst.restore(CUBE)),
        (ValueError, "opd_axis", lambda _: restore(opd_axis=5)),
        (ValueError, "sample_spacing", lambda _: restore(sample_spaceing=4)),
        (ValueError, "backend", lambda _: restore(backend="gpu")),
        (ValueError, "length 0", lambda _: restore(CUBE[:0])),
        (
            ValueError,
            "does not fit",
            lambda _: restore(stages=[{"dark": {"frame": np.ones((2, 2))}}]),
        ),
        (TypeError, "either a config", lambda _: restore(config="stages: [fft]")),
        (TypeError, "float16", lambda _: restore(CUBE.astype(np.float16))),
        (TypeError, "object", lambda _: restore(None)),
        (ValueError, "must be 3 x 4 x 120", lambda plan: plan(CUBE[:2])),
        (ValueError, "must be uint16", lambda plan: plan(CUBE.astype(float))),
        (ValueError, "must be 3 x 4 x 65", lambda plan: plan(CUBE, out=restore(CUBE[0]))),
        (
            ValueError,
            "strides",
            lambda _: centerburst.MatchedFilter([1], 4)(np.ones(4), out=np.ones(8, "f4")[::2]),
        ),
        (AttributeError, "opd", lambda _: restore(stages=["dc_removal"]).wavenumber),
    ],
)
def test_mistakes_raise_ordinary_exceptions(kind, words, mistake):
    with pytest.raises(kind, match=words):
        mistake(centerburst.Plan(CUBE, opd_step_cm=STEP))


def test_a_missing_gpu_is_a_runtime_error(gpu_obstacle):
    assert centerburst.is_available("cuda") == (gpu_obstacle is None)
    if gpu_obstacle:
        with pytest.raises(RuntimeError, match="cannot run"):
            restore(backend="cuda")
