"""The program starts on any machine, and `auto` does without a GPU that cannot do the job."""

import json
import os

import h5py
import numpy as np
from conftest import BUILD, RESTORE, output_of

# So many passes that `auto` wants a GPU even beside a fast core, at a length that needs cuFFT.
HEAVY = "stages.fft={length: 1009}", "run.fft_passes=20000", "run.threads=1"


def run_heavy(shop, *settings, code=0, **environment):
    command = [*shop.command(*HEAVY, *settings), "--json=-"]
    result = shop.execute(command, code, env=os.environ | environment)
    return result.stderr if code else json.loads(result.stdout)


def assert_falls_back(shop, words, **environment):
    shop.write_cube()
    expected = shop.spectra(HEAVY[0], "run.backend=cpu")
    summary = run_heavy(shop, **environment)
    assert summary["backend"] == "cpu"
    assert words in summary["backend_reason"]
    with h5py.File(shop.output) as file:
        np.testing.assert_array_equal(file["spectra"], expected)
    assert words in run_heavy(shop, "run.backend=cuda", code=5, **environment)


def test_no_library_of_cuda_is_needed_to_start():
    for file in RESTORE, *BUILD.glob("bindings/libcenterburst.so"), *BUILD.glob("python/*/*.so"):
        needed = output_of("ldd", file)
        assert "libc.so" in needed
        assert "libcufft" not in needed
        assert "libcuda" not in needed


def test_auto_says_that_there_is_no_gpu(shop, gpu_obstacle):
    cause = gpu_obstacle and gpu_obstacle.split("cannot run: ")[1].split(". Use")[0]
    assert_falls_back(shop, cause or "no usable GPU", CUDA_VISIBLE_DEVICES="" if not cause else "0")


def test_auto_takes_a_gpu_that_works(shop, gpu):
    shop.write_cube()
    assert run_heavy(shop)["backend"] == "cuda"


def test_auto_does_without_cufft(shop, gpu):
    assert_falls_back(shop, "needs cuFFT", CENTERBURST_CUFFT="absent/libcufft.so")


def test_the_fused_kernel_does_not_load_cufft(shop, gpu):
    shop.write_cube()
    settings = "run.backend=cuda", "stages.fft={length: 1024}"
    assert run_heavy(shop, *settings, CENTERBURST_CUFFT="absent/libcufft.so")["backend"] == "cuda"


def test_auto_does_without_a_gpu_for_which_the_build_has_no_code(shop, gpu):
    # Together these hide all code from the driver, as from a GPU that is too old for it.
    assert_falls_back(shop, "the GPU failed", CUDA_FORCE_PTX_JIT="1", CUDA_DISABLE_PTX_JIT="1")
