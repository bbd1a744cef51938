"""What worked with release 0.1.0 still does. tests/releases/0.1.0 has that release's files."""

import hashlib
import json
import os
import re
import shutil
import sys
from pathlib import Path
from urllib.parse import unquote

import h5py
import numpy as np
import pytest
from conftest import ROOT, build_examples, needs_plain_library, output_of

RELEASE = ROOT / "tests/releases/0.1.0"
SONAME = "libcenterburst.so.0.1"
# What the frozen files record: their folder, their inputs' time of change and their processor.
FOLDER = "/data/release"
CHANGED = 1_700_000_000
PROCESSOR = "run.backend=cpu", "run.simd=baseline"
# Of the largest value. The release's own backends and instruction sets differ by up to 1e-6.
TOLERANCE = 5e-6

OUTPUTS = {
    "camera": "camera_spectra.h5",
    "field_camera_radiance": "field_radiance.h5",
    "laboratory": "laboratory_transmittance.h5",
    "microscope": "microscope_spectra.h5",
    "microscope_absorbance": "mosaic_absorbance.h5",
    "pushbroom": "pushbroom_spectra.h5",
    "pushbroom_frames": "pushbroom_frames_spectra.h5",
}
ENVI = "pushbroom", "pushbroom_spectra.hdr"
CSV = "camera", "camera_spectra.csv"
# The release interpolated linearly, which is no longer the default.
AS_RELEASED = {"pushbroom_frames_spectra.h5": ["stages.assemble.interpolation=linear"]}


def test_the_frozen_files_are_untouched():
    # A renaming or reformatting of the whole tree would otherwise carry them along unseen.
    digest = hashlib.sha256()
    for path in sorted(RELEASE.rglob("*")):
        if path.is_file() and path.name != "README.md":
            digest.update(str(path.relative_to(RELEASE)).encode() + path.read_bytes())
    assert digest.hexdigest() == "80cbefc6af47c86d9ecc3abcd8aaedc6b3490719c8ce2aa4f95e1cef9410e6cc"


@pytest.fixture(scope="module")
def examples(prefix, tmp_path_factory):
    return build_examples(RELEASE / "examples", prefix, tmp_path_factory.mktemp("built"))


@needs_plain_library
def test_its_examples_in_cpp_and_c(examples):
    assert output_of(examples / "absorbance") == "301.0 milli-absorbance at 2000 cm-1\n"
    assert output_of(examples / "line_in_c") == "a line at 1500 cm-1\n"
    text = output_of(examples / "live_camera", "cpu", "1")
    assert "1 cubes delivered and 0 dropped, with their peak at 1000 cm-1" in text


@needs_plain_library
def test_its_example_in_python(prefix):
    environment = os.environ | {"PYTHONPATH": str(prefix / "site")}
    text = output_of(sys.executable, RELEASE / "examples/transmittance.py", env=environment)
    assert text.splitlines() == [
        "a band at 2000 cm-1, with its ZPD at 512",
        *(f"transmittance {share}" for share in ("0.500", "0.250", "0.125")),
    ]


def test_its_comparison_with_the_truth_reads_new_files(shop):
    shop.run("simulate", "--output=new.h5", "--pixels=2x3")
    shop.run("--config=new.yaml")
    script = RELEASE / "examples/compare_with_truth.py"
    text = output_of(sys.executable, script, "new.h5", "new_spectra.h5", cwd=shop.folder)
    (percent,) = re.findall(r"Over 6 pixels .* and ([\d.]+)% at most", text)
    assert float(percent) < 3


@needs_plain_library
def test_its_example_in_octave(octave):
    assert octave(f"source('{RELEASE}/examples/line_and_echo.m')").splitlines() == [
        "a band at 2000 cm-1, with its ZPD at 200",
        "an echo of 0.50 after 300 samples",
    ]


@pytest.fixture(scope="module")
def library(prefix):
    (path,) = prefix.glob(f"lib*/**/{SONAME}")
    return path


def symbols(kind, file):
    names = output_of("nm", "--dynamic", kind, "--format=just-symbols", file).split()
    return {name.partition("@")[0] for name in names}


def run_as_if_compiled_then(library, program, source, *compiler):
    """No header but the frozen ones is in reach, and the loader finds the library by its soname."""
    source = Path(__file__).with_name(source)
    output_of(*compiler, "-I", RELEASE / "include", source, library, "-lm", "-o", program)
    needed = re.findall(r"NEEDED\s+(libcenterburst\S*)", output_of("objdump", "-p", program))
    assert needed == [SONAME]
    return output_of(program, env=os.environ | {"LD_LIBRARY_PATH": str(library.parent)})


@needs_plain_library
def test_a_c_program_with_its_header_runs_on_this_library(prefix, library, tmp_path):
    program = tmp_path / "program"
    version = run_as_if_compiled_then(library, program, "release_0_1.c", "cc", "-std=gnu99")
    assert f'"{version.strip()}"' in (prefix / "include/centerburst/version.hpp").read_text()
    header = (RELEASE / "include/centerburst/centerburst.h").read_text()
    called = {name for name in symbols("--undefined-only", program) if "centerburst" in name}
    assert called == set(re.findall(r"\b(centerburst_\w+)\(", header))


@needs_plain_library
def test_a_cpp_program_written_for_it_builds_and_runs(prefix, library, tmp_path):
    source, program = Path(__file__).with_name("release_0_1.cpp"), tmp_path / "program"
    output_of("c++", "-std=c++20", "-I", prefix / "include", source, library, "-o", program)
    version = output_of(program, env=os.environ | {"LD_LIBRARY_PATH": str(library.parent)})
    assert f'"{version.strip()}"' in (prefix / "include/centerburst/version.hpp").read_text()


@needs_plain_library
def test_all_its_c_functions_are_still_exported(library):
    frozen = set(re.findall(r"^centerburst_\w+", (RELEASE / "symbols.txt").read_text(), re.M))
    assert len(frozen) > 20
    assert frozen - symbols("--defined-only", library) == set()


@pytest.fixture
def shop(shop):
    """With the release's configs, inputs and outputs, as it left them."""
    for name in ("configs", "data"):
        shutil.copytree(RELEASE / name, shop.folder / name)
    for path in (shop.folder / "data").iterdir():
        os.utime(path, (CHANGED, CHANGED))
    return shop


def restore(shop, config, *settings, flags=()):
    """Returns the summary."""
    shop.config = shop.folder / f"configs/{config}.yaml"
    return json.loads(shop.execute([*shop.command(*settings), *flags, "--json=-"]).stdout)


def envi_field(path, key):
    (value,) = re.findall(rf"^{key} = (\{{[^}}]*|.*)", path.read_text(), re.MULTILINE)
    return value.lstrip("{")


def contents(path):
    """An output's arrays, and the words that say how to read them."""
    if path.suffix == ".csv":
        table = np.loadtxt(path, delimiter=",", skiprows=1)
        titles = path.read_text().splitlines()[0]
        return {"wavenumber": table[:, 0], "spectra": table[:, 1:]}, {"titles": titles}
    if path.suffix == ".hdr":
        keys = "samples", "lines", "bands", "data type", "interleave", "wavelength units"
        arrays = {
            "wavenumber": np.array(envi_field(path, "wavelength").split(","), float),
            "spectra": np.fromfile(path.with_suffix(".img"), "<f4"),
        }
        return arrays, {key: envi_field(path, key) for key in keys}
    with h5py.File(path) as file:
        arrays = {name: item[...] for name, item in file.items() if isinstance(item, h5py.Dataset)}
        return arrays, {key: file["spectra"].attrs.get(key) for key in ("long_name", "units")}


def assert_as_frozen(path):
    """Later releases may round differently, and may add arrays."""
    found, found_words = contents(path)
    frozen, frozen_words = contents(RELEASE / "data" / path.name)
    assert found_words == frozen_words
    # The noise is a difference of spectra, and has their rounding errors.
    rounding = TOLERANCE * np.nanmax(abs(frozen["spectra"]))
    for name, expected in frozen.items():
        assert (found[name].shape, found[name].dtype) == (expected.shape, expected.dtype), name
        if expected.dtype.kind == "f":
            atol = {"spectra": rounding, "noise": rounding, "offsets": 1e-4}.get(name, 0)
            np.testing.assert_allclose(found[name], expected, rtol=1e-12, atol=atol, err_msg=name)
        else:
            np.testing.assert_array_equal(found[name], expected, err_msg=name)


@pytest.mark.parametrize("kind", ["cpu", "reference"])
@pytest.mark.parametrize("config", OUTPUTS)
def test_its_configs_give_the_same_spectra(shop, config, kind):
    output = shop.folder / "data" / OUTPUTS[config]
    output.unlink()
    restore(shop, config, f"run.backend={kind}", *AS_RELEASED.get(output.name, []))
    assert_as_frozen(output)


@pytest.mark.parametrize("name", [*OUTPUTS.values(), ENVI[1]])
def test_the_config_in_its_outputs_gives_the_same_spectra(shop, name):
    output = shop.folder / "data" / name
    if output.suffix == ".hdr":
        stored = unquote(envi_field(output, "config"))
        output.with_suffix(".img").unlink()
    else:
        with h5py.File(output) as file:
            stored = file.attrs["config"]
    output.unlink()
    (shop.folder / "configs/stored.yaml").write_text(stored.replace(FOLDER, str(shop.folder)))
    restore(shop, "stored", *AS_RELEASED.get(name, []))
    assert_as_frozen(output)


@pytest.mark.parametrize(("config", "name"), [("camera", OUTPUTS["camera"]), ENVI, CSV])
def test_its_outputs_are_replaced_without_force(shop, config, name):
    output = shop.folder / "data" / name
    assert restore(shop, config, f"output.path={output}")["status"] == "done"
    assert output.stat().st_mtime > CHANGED
    assert_as_frozen(output)


@pytest.mark.parametrize(("config", "name"), [*OUTPUTS.items(), ENVI])
def test_resuming_skips_its_complete_outputs(shop, config, name):
    output = shop.folder / "data" / name
    summary = restore(shop, config, *PROCESSOR, f"output.path={output}", flags=["--resume"])
    assert summary["status"] == "skipped"
    assert output.read_bytes() == (RELEASE / "data" / name).read_bytes()


@pytest.mark.parametrize(
    ("config", "name", "partial", "pixels"),
    [
        ("microscope_absorbance", "mosaic_absorbance.h5", "mosaic_absorbance.h5.partial", 5),
        (*ENVI, "pushbroom_spectra.img.partial", 5),
        # It was stopped in its second pass, for the noise.
        ("laboratory", "laboratory_transmittance.h5", "laboratory_transmittance.h5.partial", 3),
    ],
)
def test_resuming_goes_on_from_its_checkpoints(shop, config, name, partial, pixels):
    shutil.copy(RELEASE / "partial" / partial, shop.folder)
    settings = *PROCESSOR, f"output.path={name}", "run.tile_pixels=1"
    summary = restore(shop, config, *settings, flags=["--resume"])
    assert (summary["status"], summary["resumed_pixels"]) == ("done", pixels)
    assert_as_frozen(shop.folder / name)
    assert not (shop.folder / partial).exists()
    if name.endswith(".hdr"):
        assert "0.1.0" in envi_field(shop.folder / name, "earlier versions")
    else:
        with h5py.File(shop.folder / name) as file:
            assert file.attrs["earlier_versions"] == "0.1.0"


@pytest.mark.parametrize(
    ("asked", "pixels"), [([], 5), (["stages.assemble.interpolation=cubic"], 0)]
)
def test_its_scan_is_finished_with_linear_interpolation_unless_another_is_named(
    shop, asked, pixels
):
    name = OUTPUTS["pushbroom_frames"]
    shutil.copy(RELEASE.with_name("0.1.0-scan") / f"{name}.partial", shop.folder)
    shop.config = shop.folder / "configs/pushbroom_frames.yaml"
    settings = *PROCESSOR, f"output.path={name}", "run.tile_pixels=1", *asked
    result = shop.execute([*shop.command(*settings), "--resume", "--json=-"])
    assert json.loads(result.stdout)["resumed_pixels"] == pixels
    assert ("keeps the linear interpolation" in result.stderr) == (not asked)
    if not asked:
        assert_as_frozen(shop.folder / name)


@pytest.mark.parametrize("name", [OUTPUTS["pushbroom"], ENVI[1]])
def test_inspect_and_match_open_its_outputs(shop, name):
    spectra = contents(RELEASE / "data" / OUTPUTS["pushbroom"])[0]["spectra"]
    survey = json.loads(shop.run("inspect", f"data/{name}", "--json=-").stdout)
    (main,) = (item for item in survey["datasets"] if item["name"] == survey["main_dataset"])
    assert (main["shape"], main["type"]) == ([3, 4, 129], "float32")
    assert main["sample"]["highest"] == pytest.approx(spectra.max())

    found = json.loads(shop.run("match", f"data/{name}", "--cut=1,2,2,2", "--json=-").stdout)
    assert found["band"] == [0, 3949.5]
    best = found["matches"][0]
    assert (best["top"], best["left"], best["score"]) == (1, 2, pytest.approx(1, abs=1e-4))
