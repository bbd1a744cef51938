"""These tests run the built program as a user would, on files that h5py writes and reads."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import h5py
import numpy as np
import pytest
from browser import Browser
from viewer import Viewer

ROOT = Path(__file__).parents[2]
RESTORE = Path(os.environ.get("CENTERBURST_RESTORE", ROOT / "build/restore"))
BUILD = RESTORE.parent
sys.path.insert(0, str(BUILD / "python"))
sys.path.append(str(BUILD / "python-tools"))

CONFIG = """\
input: {path: cube.h5}
instrument: {opd_step_cm: 1.25e-4}
stages:
  - dc_removal
  - apodization
  - phase_correction
  - fft: {zero_fill: 2}
output: {path: spectra.h5}
"""


def interferograms(pixels=(5, 7), samples=96):
    """Whole numbers from 0 to 120, which every numeric type holds exactly."""
    t = np.arange(samples) - samples // 4
    burst = 50 * np.exp(-(t**2) / 9) * np.cos(1.3 * t + 0.2)
    noise = np.random.default_rng(1).integers(0, 9, (*pixels, samples))
    return (60 + burst + noise).astype(np.uint16)


def failed_checks(summary):
    return [check["name"] for check in summary["checks"] if check["status"] == "failed"]


class Workshop:
    """A folder with cube.yaml in it, and the means to run `restore` there."""

    def __init__(self, folder):
        self.folder = folder
        self.cube = folder / "cube.h5"
        self.config = folder / "cube.yaml"
        self.output = folder / "spectra.h5"
        self.settings = []
        self.config.write_text(CONFIG)

    def write_cube(self, data=None, **options):
        with h5py.File(self.cube, "w") as file:
            file.create_dataset("cube", data=interferograms() if data is None else data, **options)

    def write_arrays(self, **arrays):
        with h5py.File(self.cube, "w") as file:
            file.update(arrays)

    def result(self, stages, *settings):
        """Runs the stages on /cube, validating every pixel, and returns the output's arrays."""
        chosen = ("input.dataset=cube", f"stages=[{stages}]", "run.validate=all")
        self.summary = self.restore(*chosen, *self.settings, *settings)
        assert (self.summary["validation"]["largest_error"] or 0) < 2e-5
        with h5py.File(self.output) as file:
            arrays = {name: item for name, item in file.items() if isinstance(item, h5py.Dataset)}
            return SimpleNamespace(**{name: item[...] for name, item in arrays.items()})

    def simulate(self, *arguments):
        """Replaces the cube, and keeps the config."""
        self.run("simulate", "--output", "simulated.h5", "--no-truth", "--force", *arguments)
        (self.folder / "simulated.h5").replace(self.cube)
        (self.folder / "simulated.yaml").unlink()

    def command(self, *settings):
        return [RESTORE, "--config", self.config, *(f"--set={setting}" for setting in settings)]

    def execute(self, command, code=0, **options):
        result = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, **options)
        assert result.returncode == code, result.stdout + result.stderr
        return result

    def run(self, *arguments, code=0):
        return self.execute([RESTORE, *arguments], code)

    def restore(self, *settings):
        """Returns the summary."""
        return json.loads(self.execute([*self.command(*settings), "--json", "-"]).stdout)

    def spectra(self, *settings):
        self.restore(*settings)
        with h5py.File(self.output) as file:
            return file["spectra"][...]

    def snapshot(self):
        return {path: path.read_bytes() for path in self.folder.iterdir() if path.is_file()}

    def refusal(self, code, *settings, flags=(), **options):
        """Returns the message of a run that must fail briefly and leave every file as it was."""
        before = self.snapshot()
        message = self.execute([*self.command(*settings), *flags], code, **options).stderr
        assert self.snapshot() == before
        assert message.startswith("restore: error: ")
        assert message.count("\n") < 8
        assert "HDF5-DIAG" not in message
        return message


@pytest.fixture
def shop(tmp_path):
    return Workshop(tmp_path)


@pytest.fixture(scope="session")
def gpu_obstacle(tmp_path_factory):
    """Why the cuda backend cannot run, or None."""
    shop = Workshop(tmp_path_factory.mktemp("gpu"))
    shop.write_cube()
    result = subprocess.run(shop.command("run.backend=cuda"), capture_output=True, text=True)
    return result.stderr.strip() if "the cuda backend cannot run" in result.stderr else None


@pytest.fixture
def gpu(gpu_obstacle):
    if gpu_obstacle:
        (pytest.fail if os.environ.get("CENTERBURST_REQUIRE_GPU") else pytest.skip)("no GPU")


@pytest.fixture(params=["reference", "cpu", "cuda"])
def backend(request):
    if request.param == "cuda":
        request.getfixturevalue("gpu")
    return request.param


@pytest.fixture
def lab(shop, backend):
    """A workshop whose `result` comes from each backend in turn."""
    shop.settings.append(f"run.backend={backend}")
    return shop


needs_plain_library = pytest.mark.skipif(
    "CENTERBURST_SANITIZED" in os.environ, reason="other programs cannot load a sanitized library"
)


def output_of(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    """An installed copy, with the Python package in site/ and the examples beside it."""
    folder = tmp_path_factory.mktemp("prefix")
    output_of("cmake", "--install", BUILD, "--prefix", folder)
    output_of("cmake", "--install", BUILD, "--prefix", folder / "site", "--component", "python")
    shutil.copytree(ROOT / "examples", folder / "examples")
    return folder


def build_examples(sources, prefix, folder):
    warnings = "-Wall -Wextra -Wpedantic -Werror"
    flags = f"-DCMAKE_C_FLAGS={warnings} -std=c99", f"-DCMAKE_CXX_FLAGS={warnings}"
    output_of("cmake", "-S", sources, "-B", folder, f"-DCMAKE_PREFIX_PATH={prefix}", *flags)
    output_of("cmake", "--build", folder, "--parallel", "2")
    return folder


@pytest.fixture(scope="session")
def octave(prefix):
    if not shutil.which("mkoctfile"):
        pytest.skip("no Octave")

    def run(code):
        path = f"--path={prefix}/share/centerburst/matlab"
        return output_of(
            "octave", "--no-gui", "--norc", "--quiet", path, "--eval", code, cwd=prefix
        )

    run("centerburst_build")
    return run


@pytest.fixture(scope="session")
def libtiff(tmp_path_factory):
    path = tmp_path_factory.mktemp("libtiff") / "one.tif"
    pytest.importorskip("tifffile").imwrite(path, interferograms()[0])
    message = subprocess.run([RESTORE, "inspect", path], capture_output=True, text=True).stderr
    if "without libtiff" in message:
        assert "one.tif is a TIFF" in message
        assert "libtiff-dev" in message
        pytest.skip("built without libtiff")


@pytest.fixture(scope="session")
def viewer_is_built():
    result = subprocess.run([RESTORE, "view", "absent.yaml"], capture_output=True, text=True)
    if "without cpp-httplib" in result.stderr:
        assert "libcpp-httplib-dev" in result.stderr
        pytest.skip("built without cpp-httplib")


@pytest.fixture
def view(shop, viewer_is_built):
    """Starts `restore view` in the workshop, with its settings and on its config by default."""
    started = []

    def start(*settings, file=shop.config, flags=("--no-browser",), before=(), **options):
        changes = (f"--set={setting}" for setting in (*shop.settings, *settings))
        command = [*before, RESTORE, "view", file, *flags, *changes]
        started.append(Viewer(command, cwd=shop.folder, **options))
        return started[-1]

    yield start
    for viewer in started:
        if viewer.process.poll() is None or viewer.process.returncode != 0:
            viewer.close()


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    program = shutil.which("chromium")
    if not program:
        pytest.skip("Chromium is not installed")
    browser = Browser(program, tmp_path_factory.mktemp("chromium"))
    yield browser
    browser.close()
