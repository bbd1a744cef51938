"""The installed package, as programs outside the checkout see it."""

import os
import re
import shutil
import sys

import pytest
from conftest import BUILD, ROOT, build_examples, needs_plain_library, output_of

pytestmark = needs_plain_library


@pytest.fixture(scope="module")
def examples(prefix, tmp_path_factory):
    return build_examples(prefix / "examples", prefix, tmp_path_factory.mktemp("built"))


def test_the_examples_in_cpp_and_c(examples):
    assert output_of(examples / "absorbance") == "301.0 milli-absorbance at 2000 cm-1\n"
    assert output_of(examples / "line_in_c") == "a line at 1500 cm-1\n"


def test_the_live_camera(examples):
    text = output_of(examples / "live_camera", "cpu", "2")
    assert "2 cubes delivered and 0 dropped, with their peak at 1000 cm-1" in text
    assert re.search(
        r"\d+ frames a second; delay [\d.]+ ms in the median, [\d.]+ ms at the 99th", text
    )


def test_the_example_in_python(prefix):
    environment = os.environ | {"PYTHONPATH": str(prefix / "site")}
    assert output_of(
        sys.executable, prefix / "examples/transmittance.py", env=environment
    ).splitlines() == [
        "a band at 2000 cm-1, with its ZPD at 512",
        *(f"transmittance {share}" for share in ("0.500", "0.250", "0.125")),
    ]
    assert (prefix / "site/centerburst/py.typed").exists()


def test_the_example_in_octave(octave):
    assert octave("run examples/line_and_echo.m").splitlines() == [
        "a band at 2000 cm-1, with its ZPD at 200",
        "an echo of 0.50 after 300 samples",
    ]


def test_the_gateway(octave):
    assert octave(f"source('{ROOT}/tests/gateway_test.m')") == "passed\n"


def symbols(kind, *files):
    return output_of("nm", "-C", kind, "--format=just-symbols", *files).splitlines()


def test_the_gateway_needs_no_cpp_runtime(octave, prefix):
    (gateway,) = prefix.glob("share/centerburst/matlab/centerburst_mex.mex")
    loaded = re.findall(r"=> (/\S+)", output_of("ldd", gateway))
    (library,) = [path for path in loaded if "libcenterburst" in path]
    for file in gateway, *loaded:
        assert not re.search(
            r"libstdc\+\+|libgcc_s|GLIBCXX", output_of("objdump", "-p", file)
        ), file
    # Whatever else it exported, the loader would take from MATLAB's libstdc++.
    header = (prefix / "include/centerburst/centerburst.h").read_text()
    exported = symbols("--defined-only", "--dynamic", library)
    assert set(exported) == set(re.findall(r"\b(centerburst_\w+)\(", header))


def test_the_gateway_does_without_the_standalone_library(octave, prefix, tmp_path):
    copy = tmp_path / "prefix"
    shutil.copytree(
        prefix, copy, symlinks=True, ignore=shutil.ignore_patterns("*standalone*", "*.mex")
    )
    code = (
        f"addpath {copy}/share/centerburst/matlab; centerburst_build; run examples/line_and_echo.m"
    )
    assert "a band at 2000 cm-1" in octave(code)
    assert "libcenterburst.so" in output_of("objdump", "-p", next(copy.rglob("*.mex")))


def test_only_public_symbols_are_exported(prefix):
    (library,) = prefix.glob("lib*/**/libcenterburst.so")
    members = r"(Plan|Runner|Live|Transform|MatchedFilter)::[~\w=]+"
    allowed = (
        rf"centerburst(_\w+$|::({members}|make_recipe|is_available)[(\[])|.* centerburst::Error$"
    )
    exported = symbols("--defined-only", "--dynamic", library)
    assert [name for name in exported if not re.match(allowed, name)] == []
    header = (prefix / "include/centerburst/centerburst.h").read_text()
    assert set(re.findall(r"\b(centerburst_\w+)\(", header)) <= set(exported)
    assert "hdf5" not in output_of("ldd", library)


def called_by_the_library():
    # nvcc's stubs for device functions name exit, and are never called.
    folders = "core", "stages", "kernels", "pipeline", "bindings"
    objects = [
        file
        for name in folders
        for file in BUILD.glob(f"{name}/CMakeFiles/**/*.o")
        if not file.name.endswith(".cu.o")
    ]
    called = "\n".join(symbols("--undefined-only", *objects))
    assert "memcpy" in called
    return called


def test_the_library_has_no_means_to_print_exit_or_handle_signals():
    banned = (
        r"_?exit|abort|signal|sigaction|stdout|stderr|puts|printf|std::c(out|err)|fmt::\w+::vprint"
    )
    assert not re.search(rf"^({banned})\b", called_by_the_library(), re.MULTILINE)


def test_the_engine_has_no_file_code():
    banned = r"f?open(64)?|p?read(64)?|p?write(64)?|H5\w+|std::basic_(filebuf|[io]?fstream)"
    assert not re.search(rf"^({banned})\b", called_by_the_library(), re.MULTILINE)
