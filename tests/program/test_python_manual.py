"""The Python of the manual runs as it stands. The tutorials have a test of their own."""

import os
import re
import sys

import h5py
import pytest
import python_package  # noqa: F401
from conftest import BUILD, RESTORE, ROOT, output_of
from vendor_files import SAMPLE, measured_sweep, opus_settings, opus_single, write_opus

ENVIRONMENT = os.environ | {
    "PYTHONPATH": str(BUILD / "python"),
    "PATH": f"{BUILD}:{os.environ['PATH']}",
    "MPLBACKEND": "agg",
}


@pytest.fixture
def follow(tmp_path):
    """Runs a page's script, and returns what it prints."""
    output_of(sys.executable, ROOT / "scripts/snippets.py", tmp_path)
    return lambda page: output_of(sys.executable, f"{page}_page.py", cwd=tmp_path, env=ENVIRONMENT)


def test_every_page_with_python_is_run(follow, tmp_path):
    pages = {path.stem.removesuffix("_page") for path in tmp_path.glob("*.py")}
    assert pages == {"readme", "python", "live", "outputs", "tutorial", "pushbroom"}


def test_the_page_on_python_the_readme_and_the_page_on_outputs(follow, tmp_path):
    for needed in ("dask", "zarr", "matplotlib"):
        pytest.importorskip(needed)
    sweeps = [measured_sweep(2000, 1000, seed) for seed in (1, 2)]
    write_opus(tmp_path / "sample.0", opus_settings(), opus_single(SAMPLE, sweeps))
    (command,) = re.findall(r"^restore (.*)", (ROOT / "docs/python.md").read_text(), re.MULTILINE)
    output_of(RESTORE, *command.split(), cwd=tmp_path)
    assert follow("python").startswith("(24, 32, ")
    with h5py.File(tmp_path / "absorbance.h5") as file:
        assert file["spectra"].attrs["long_name"] == "absorbance"
    follow("readme")
    (tmp_path / "absorbance.h5").replace(tmp_path / "spectra.h5")
    follow("outputs")


def test_the_page_on_live_frames(follow):
    (shown,) = re.findall(r"```text\n(.*?)```", (ROOT / "docs/live.md").read_text(), re.DOTALL)
    printed = follow("live")
    assert printed.startswith(shown)
    assert "recipe" in printed


def test_the_reference_is_current():
    made = output_of(sys.executable, ROOT / "scripts/api_reference.py")
    assert made == (ROOT / "docs/python_api.md").read_text()


def test_the_notebook(tmp_path, monkeypatch):
    nbformat, nbclient = pytest.importorskip("nbformat"), pytest.importorskip("nbclient")
    for name in ("PYTHONPATH", "PATH"):
        monkeypatch.setenv(name, ENVIRONMENT[name])
    notebook = nbformat.read(ROOT / "examples/tour.ipynb", as_version=4)

    def printed():
        outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
        return [output.text for output in outputs if output.output_type == "stream"]

    shown = printed()
    nbclient.NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    assert printed() == shown
