"""The Python package on the device arrays of CuPy, PyTorch and JAX."""

import gc
import os
from contextlib import nullcontext
from types import SimpleNamespace

import numpy as np
import pytest
from formulas import STEP, bursts

os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"

CUBE = bursts((40, 50), 500, zpd=250).astype(np.int16)


@pytest.fixture
def centerburst(gpu):
    return pytest.importorskip("centerburst")


@pytest.fixture(params=["cupy", "torch", "jax.numpy"])
def library(request, gpu):
    """`late` gives its argument after much other work on the current stream."""
    xp = pytest.importorskip(request.param)

    def upload(array):
        return xp.asarray(array, device="cuda") if request.param == "torch" else xp.asarray(array)

    def late(array):
        busy = upload(np.zeros((4096, 4096), np.float32))
        for _ in range(10):
            busy = busy @ busy
        return array + (busy[0, 0] > 1)

    def new_stream():
        if request.param == "cupy":
            return xp.cuda.Stream(non_blocking=True)
        return xp.cuda.stream(xp.cuda.Stream()) if request.param == "torch" else nullcontext()

    def download(array):
        return np.array(array.tolist())

    return SimpleNamespace(
        name=request.param, upload=upload, download=download, late=late, new_stream=new_stream
    )


def test_results_stay_in_the_library_and_in_stream_order(centerburst, library):
    plan = centerburst.Plan(library.upload(CUBE), opd_step_cm=STEP)
    for shift in range(3):
        cube = np.roll(CUBE, shift, axis=0)
        expected = centerburst.restore(cube, opd_step_cm=STEP, backend="cuda")
        with library.new_stream() if shift else nullcontext():
            samples = library.late(library.upload(cube))
            result = plan(samples)
            assert type(result.spectra) is type(samples)
            del samples
            doubled, zpd, flags = 2 * result.spectra, result.zpd, result.flags
            del result
            gc.collect()
            plan(library.upload(CUBE[::-1].copy()))
            np.testing.assert_array_equal(library.download(doubled), 2 * expected.spectra)
            np.testing.assert_array_equal(library.download(zpd), expected.zpd)
            np.testing.assert_array_equal(library.download(flags), expected.flags)


def test_sources_and_filters_may_be_on_the_device(centerburst, library):
    cube = library.upload(CUBE.astype(np.float32))
    stages = ["phase_correction", "fft", {"ratio": {"background": cube, "result": "transmittance"}}]
    result = centerburst.restore(cube, opd_step_cm=STEP, stages=stages)
    np.testing.assert_allclose(library.download(result.spectra), 1, rtol=1e-6)
    matched = centerburst.MatchedFilter(library.upload(np.array([2], np.float32)), 500)
    np.testing.assert_allclose(library.download(matched(cube)), CUBE / 2, rtol=1e-5)


def test_nothing_is_copied_and_strides_are_refused(centerburst, library):
    if library.name == "jax.numpy":
        pytest.skip("JAX has no views")
    samples = library.upload(CUBE.ravel())[1 : 1 + 7 * 500].reshape(7, 500)
    plan = centerburst.Plan(samples, opd_step_cm=STEP)
    first = plan(samples)
    expected = library.download(first.spectra)
    np.testing.assert_array_equal(
        expected, plan(CUBE.ravel()[1 : 1 + 7 * 500].reshape(7, 500)).spectra
    )
    first.spectra[...] = 0
    plan(samples, out=first)
    np.testing.assert_array_equal(library.download(first.spectra), expected)
    with pytest.raises(ValueError, match="strides"):
        plan(library.upload(CUBE)[:7, 0])
    with pytest.raises(ValueError, match="cuda backend"):
        centerburst.restore(samples, opd_step_cm=STEP, backend="cpu")


@pytest.mark.parametrize("validate", ["none", "sample"])
def test_validation_and_warnings_are_those_of_host_arrays(centerburst, library, validate):
    options = {"opd_step_cm": STEP, "backend": "cuda", "validate": validate}
    cube = library.upload(CUBE)
    stages = ["dc_removal", "phase_correction", {"fft": {"length": 256}}]
    plan = centerburst.Plan(cube, stages=stages, **options)
    expected = plan(CUBE)
    with library.new_stream():
        result = plan(library.late(cube))
    assert len(expected.warnings) == 1
    assert result.warnings == expected.warnings
    assert result.validation["pixels"] == expected.validation["pixels"]
    assert result.validation["pixels"] == (256 if validate == "sample" else 0)
