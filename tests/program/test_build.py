"""What differs between builds: the nvcc and the GPUs that CMake finds, and the version of HDF5."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest
from conftest import BUILD, ROOT, interferograms, output_of

NVCC = shutil.which("nvcc")
WITHOUT = "Building without the CUDA backend"

PROJECT = f"""\
cmake_minimum_required(VERSION 3.25)
project(small CXX)
option(CENTERBURST_CUDA "" ON)
include("{ROOT}/cmake/Cuda.cmake")
add_library(small STATIC host.cpp)
if(CENTERBURST_HAVE_CUDA)
  target_sources(small PRIVATE kernel.cu)
  target_link_libraries(small PRIVATE CUDA::cudart_static)
endif()
"""

# In place of the program that lists the GPUs, it writes one that prints $GPUS.
MOCK_NVCC = """\
case "$*" in
  --version) {version} ;;
  --list-gpu-arch) printf 'compute_%s\\n' {known} ;;
  *list_gpus)
    {compile}
    for program; do :; done
    printf '#!/bin/sh\\necho "$GPUS"\\n' >"$program"
    chmod +x "$program" ;;
  *) {otherwise} ;;
esac
"""


class Machine:
    """A folder of mock programs at the head of PATH, and a project that has only Cuda.cmake."""

    def __init__(self, folder):
        self.folder = folder
        self.bin = folder / "bin"
        self.bin.mkdir()
        (folder / "CMakeLists.txt").write_text(PROJECT)
        (folder / "host.cpp").touch()
        (folder / "kernel.cu").touch()
        self.environment = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("CUDA", "NVCC"))
        }
        self.environment["PATH"] = f"{self.bin}:{os.environ['PATH']}"
        self.set_gpus()

    def script(self, name, text):
        (self.bin / name).write_text(f"#!/bin/sh\n{text}\n")
        (self.bin / name).chmod(0o755)

    def set_gpus(self, *gpus):
        self.script("nvidia-smi", "echo 'GPU 0: Mock (UUID: GPU-0)'" if gpus else "exit 9")
        self.environment["GPUS"] = "".join(f"{gpu};" for gpu in gpus)

    def mock_nvcc(self, release="12.4", known="50 61 70 75 80 86 90", compile="", real=None):
        """What the mock does not answer goes to `real`, without which CMake cannot enable CUDA."""
        otherwise = f'exec "{real}" "$@"' if real else "exit 1"
        version = otherwise if real else f"echo 'Cuda compilation tools, release {release}, V0'"
        parts = {"version": version, "known": known, "compile": compile, "otherwise": otherwise}
        self.script("nvcc", MOCK_NVCC.format(**parts))

    def configure(self, *arguments, source=".", code=0):
        """Returns what scripts/build.sh would show, without CMake's line breaks."""
        options = ["-Bbuild", "--log-level=WARNING", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"]
        result = subprocess.run(
            ["cmake", "-S", source, *options, *arguments],
            cwd=self.folder,
            env=self.environment,
            capture_output=True,
            text=True,
        )
        assert result.returncode == code, result.stdout + result.stderr
        return " ".join(result.stderr.split())

    def commands(self):
        entries = json.loads((self.folder / "build/compile_commands.json").read_text())
        return {Path(entry["file"]).name: entry["command"] for entry in entries}

    def device_code(self):
        """Machine code is sm_, and PTX is compute_."""
        lists = re.findall(r"code=\[(.*?)\]", self.commands()["kernel.cu"])
        return ",".join(lists).split(",")

    def obstacle(self, *arguments):
        """Returns the warning of a configuration that must succeed without the backend."""
        warning = self.configure(*arguments)
        assert WITHOUT in warning
        assert list(self.commands()) == ["host.cpp"]
        return warning


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


@pytest.fixture(scope="module")
def nvcc():
    version = subprocess.check_output([NVCC, "--version"], text=True) if NVCC else "release 0"
    if int(re.search(r"release (\d+)", version)[1]) < 12:
        pytest.skip("no nvcc of CUDA 12 or later")
    return NVCC


def test_cuda_switched_off_is_quiet(machine):
    machine.mock_nvcc(release="11.8")
    assert machine.configure("-DCENTERBURST_CUDA=OFF") == ""
    assert list(machine.commands()) == ["host.cpp"]


def test_no_nvcc_is_quiet(machine):
    folders = [*os.get_exec_path(), "/usr/local/bin", "/usr/bin", "/bin"]
    hidden = [folder for folder in folders if shutil.which("nvcc", path=folder)]
    if "/usr/bin" in hidden:
        pytest.skip("nvcc cannot be hidden without the other compilers")
    assert machine.configure(f"-DCMAKE_IGNORE_PATH={';'.join(hidden)}") == ""
    assert list(machine.commands()) == ["host.cpp"]


def test_the_project_goes_on_without_an_old_nvcc(machine):
    machine.mock_nvcc(release="11.8")
    warning = machine.configure("-DCENTERBURST_PROGRAM=OFF", "-DCENTERBURST_UNITY=OFF", source=ROOT)
    assert f"{WITHOUT}: it needs CUDA 12 or later" in warning
    assert "is from CUDA 11.8" in warning
    assert "without_cuda.cpp" in machine.commands()
    assert not any(name.endswith(".cu") for name in machine.commands())


@pytest.mark.parametrize(
    ("archive", "complaint"),
    [("", "there is no libyaml-cpp.a"), ("/absent/libyaml-cpp.a", "cannot hold")],
)
def test_the_project_goes_on_without_an_archive_of_yaml_cpp(machine, archive, complaint):
    options = "-DCENTERBURST_PROGRAM=OFF", "-DCENTERBURST_CUDA=OFF"
    warning = machine.configure(*options, f"-DYAML_CPP_ARCHIVE={archive}", source=ROOT)
    assert "Building without libcenterburst_standalone" in warning
    assert complaint in warning


def test_an_nvcc_that_does_not_run(machine):
    machine.script("nvcc", "exit 127")
    assert "does not run" in machine.obstacle()


def test_cudacxx_comes_before_the_path(machine):
    machine.mock_nvcc()
    machine.script("older", "echo 'release 10.2'")
    machine.environment["CUDACXX"] = f"{machine.bin}/older -w"
    assert "older is from CUDA 10.2" in machine.obstacle()


@pytest.mark.parametrize(
    ("argument", "complaint"),
    [
        ("-std=c++20", "The -std=c++20 flag is not supported with the configured host compiler"),
        ("-ccbin=/opt/g++-99", "unsupported GNU version!"),
        ("--from-cudaflags", "Unknown option"),
        ("list_gpus.cu", "ld: cannot find -lcudart_static"),
    ],
)
def test_nvcc_is_quoted_if_it_cannot_compile_or_link(machine, argument, complaint):
    machine.environment.update(CUDAHOSTCXX="/opt/g++-99", CUDAFLAGS="--from-cudaflags")
    machine.mock_nvcc(compile=f"case $* in *{argument}*) echo '{complaint}' >&2; exit 1; esac")
    assert complaint in machine.obstacle()


@pytest.mark.parametrize(
    ("gpu", "known", "oldest", "arguments"),
    [
        (61, "50 61 70 75 90", 70, []),
        (61, "75 80 100", 75, ["-DCMAKE_CUDA_ARCHITECTURES=native"]),
        (75, "100 80 90", 80, []),
    ],
)
def test_a_gpu_too_old_for_the_kernels_or_for_nvcc(machine, gpu, known, oldest, arguments):
    machine.mock_nvcc(known=known)
    machine.set_gpus(gpu)
    warning = machine.obstacle(*arguments)
    assert f"is sm_{gpu};" in warning
    assert f"needs sm_{oldest} or later" in warning


def test_an_architecture_that_nvcc_rejects_is_an_error(machine):
    machine.mock_nvcc()
    error = machine.configure("-DCMAKE_CUDA_ARCHITECTURES=80;120-real", code=1)
    assert "cannot compile for 120. Set CMAKE_CUDA_ARCHITECTURES" in error
    assert "70;75;80;86;90" in error


def test_each_gpu_gets_its_machine_code_or_else_ptx(machine, nvcc):
    machine.mock_nvcc(known="70 75 80 90 86", real=nvcc)
    for gpus, code in [
        ([], ["compute_75", "sm_75"]),
        ([90, 90], ["sm_90"]),
        ([70], ["sm_70"]),
        ([120], ["compute_90"]),
        ([80, 89], ["sm_80", "compute_86"]),
    ]:
        machine.set_gpus(*gpus)
        assert machine.configure() == ""
        assert machine.device_code() == code

    machine.set_gpus(61, 86)
    assert "is sm_61;" in machine.configure()
    assert machine.device_code() == ["sm_86"]


def test_a_listed_gpu_that_cuda_does_not_find(machine, nvcc):
    machine.set_gpus(90)
    machine.environment["CUDA_VISIBLE_DEVICES"] = "-1"
    assert re.search(r"CUDA finds no GPU .* CUDA says: .*(device|driver)", machine.obstacle())
    assert machine.configure("-DCMAKE_CUDA_ARCHITECTURES=90-real") == ""
    assert machine.device_code() == ["sm_90"]


def test_the_real_gpu_gets_its_machine_code(machine, nvcc, gpu):
    (machine.bin / "nvidia-smi").unlink()
    query = ["nvidia-smi", "--query-gpu=compute_cap", "--format=csv,noheader"]
    present = subprocess.check_output(query, text=True).replace(".", "").split()
    known = subprocess.check_output([nvcc, "--list-gpu-code"], text=True).split()
    expected = {f"sm_{number}" for number in present} & set(known)
    if not expected:
        pytest.skip("nvcc does not know this GPU")
    machine.configure()
    assert expected & set(machine.device_code())


def test_a_rejected_nvcc_is_not_remembered(machine, nvcc):
    machine.mock_nvcc(release="11.8")
    machine.obstacle()
    (machine.bin / "nvcc").unlink()
    assert machine.configure() == ""
    assert "-std=c++20" in machine.commands()["kernel.cu"]


def test_a_toolkit_without_the_header_of_cufft(machine, nvcc):
    home = Path(nvcc).resolve().parents[1]
    if not (home / "bin/nvcc.profile").exists() or not (home / "include/cufft.h").exists():
        pytest.skip("the toolkit is not in a folder of its own")
    toolkit = machine.folder / "toolkit"
    for part in ("bin", "include", "lib", "lib64", "nvvm", "targets"):
        if (home / part).exists():
            ignore = shutil.ignore_patterns("cufft.h")
            shutil.copytree(home / part, toolkit / part, ignore=ignore, copy_function=os.symlink)
    assert "has no cufft.h" in machine.obstacle(f"-DCMAKE_CUDA_COMPILER={toolkit}/bin/nvcc")


def test_the_output_has_the_oldest_format_with_any_hdf5(shop):
    shop.write_cube()
    shop.restore()
    with h5py.File(shop.output) as file:
        assert file.id.get_create_plist().get_version()[0] == 0


@pytest.mark.parametrize("settings", [[], ["input.dataset=cube"]])
def test_a_dataset_of_a_later_hdf5_is_not_passed_over(shop, settings):
    shop.write_arrays(cube=interferograms(), dark=interferograms((1, 7)))
    with h5py.File(shop.cube) as file:
        address = file["cube"].id.get_offset().to_bytes(8, "little")
    # The message for the layout starts with its version, its class and the address.
    content = shop.cube.read_bytes()
    shop.cube.write_bytes(content.replace(b"\3\1" + address, b"\77\1" + address))
    assert re.search(r"cannot open /?cube in .* needs a later HDF5", shop.refusal(3, *settings))


# In a process of its own, since h5py brings another HDF5.
WRITE_COMPLEX = """\
import ctypes as c, sys
library, kind, chunked = c.CDLL(sys.argv[1]), sys.argv[2], sys.argv[3] == "True"
def call(name, *arguments):
    function = getattr(library, name)
    function.restype = c.c_int64
    return c.c_int64(function(*arguments))
call("H5open")
default, shape = c.c_int64(0), (c.c_uint64 * 3)(5, 7, 96)
kind = c.c_int64.in_dll(library, f"H5T_COMPLEX_IEEE_{kind}_g")
layout = call("H5Pcreate", c.c_int64.in_dll(library, "H5P_CLS_DATASET_CREATE_ID_g"))
if chunked:
    call("H5Pset_chunk", layout, 3, (c.c_uint64 * 3)(2, 3, 96))
    call("H5Pset_shuffle", layout)
    call("H5Pset_deflate", layout, 1)
file = call("H5Fcreate", b"cube.h5", 2, default, default)
space = call("H5Screate_simple", 3, shape, None)
cube = call("H5Dcreate2", file, b"cube", kind, space, default, layout, default)
given = c.c_int64.in_dll(library, "H5T_COMPLEX_IEEE_F64LE_g")
call("H5Dwrite", cube, given, default, default, default, open("values", "rb").read())
call("H5close")
"""


@pytest.mark.parametrize("chunked", [False, True])
@pytest.mark.parametrize("kind", ["F16LE", "F32LE", "F64BE"])
def test_the_complex_numbers_of_hdf5_2(shop, kind, chunked):
    if "CENTERBURST_HDF5_2" not in os.environ:
        pytest.skip("set CENTERBURST_HDF5_2 to the folder of the HDF5 2 that restore links")
    library = next(Path(os.environ["CENTERBURST_HDF5_2"]).glob("lib*/libhdf5.so"))
    values = interferograms() + 1j * interferograms()[::-1]
    values.astype("<c16").tofile(shop.folder / "values")
    shop.execute([sys.executable, "-c", WRITE_COMPLEX, library, kind, str(chunked)])
    native = shop.spectra("stages=[fft]")
    shop.write_cube(values)
    np.testing.assert_array_equal(native, shop.spectra("stages=[fft]"))


def test_code_for_wide_vectors_cannot_be_linked_in_place_of_the_baselines():
    objects = list(BUILD.glob("kernels/CMakeFiles/centerburst_simd_avx*.dir/**/*.o"))
    if not objects:
        pytest.skip("no objects for AVX beside the program")
    lines = output_of("nm", "--demangle", *objects).splitlines()
    shared = [line for line in lines if " W " in line and "centerburst::" in line]
    assert [line for line in shared if "::avx" not in line] == []
