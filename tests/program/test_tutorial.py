"""Follows the tutorials, whose output must be what the program prints."""

import doctest
import os
import re
import subprocess

import numpy as np
import pytest
from conftest import BUILD, ROOT

TUTORIAL = (ROOT / "docs/tutorial.md").read_text()
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.DOTALL | re.MULTILINE)
# What differs from one machine to the next.
VARYING = re.compile(
    r"^(backend|time|compute|motion) .*|largest error \S+|\d+(?= bins with)", re.MULTILINE
)


def printed_by(command, folder):
    environment = os.environ | {"PATH": f"{BUILD}:{os.environ['PATH']}"}
    output = subprocess.run(
        command,
        shell=True,
        cwd=folder,
        env=environment,
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    ).stdout
    return output.replace(str(folder), "/data")


def follow(page, folder):
    """Returns the names that its Python has set."""
    names = {}
    for language, text in BLOCK.findall(page):
        first, _, rest = text.partition("\n")
        if language == "console":
            found = printed_by(first.removeprefix("$ "), folder)
            assert VARYING.sub("", found) == VARYING.sub("", rest)
        elif language == "yaml":
            (folder / first.removeprefix("# ")).write_text(text)
        elif language == "pycon":
            session = doctest.DocTestParser().get_doctest(text, names, first, None, 0)
            assert not doctest.DocTestRunner(verbose=False).run(session, clear_globs=False).failed
            names = session.globs
        else:
            exec(text, names)
    return names


def test_the_tutorial(tmp_path, monkeypatch):
    pytest.importorskip("matplotlib").use("agg")
    monkeypatch.chdir(tmp_path)
    names = follow(TUTORIAL, tmp_path)

    np.testing.assert_allclose(names["absorbance"][24, 32], names["truth"], atol=0.02)
    pictures = re.findall(r"\(plots/(.*)\)", TUTORIAL)
    assert sorted(pictures) == sorted(path.name for path in tmp_path.glob("*.png"))


def test_the_tutorial_on_radiance(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    follow((ROOT / "docs/radiance.md").read_text(), tmp_path)


def test_the_tutorial_on_push_broom_frames(tmp_path, monkeypatch, libtiff):
    monkeypatch.chdir(tmp_path)
    follow((ROOT / "docs/pushbroom.md").read_text(), tmp_path)
