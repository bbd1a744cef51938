"""Follows docs/tutorial.md, whose output must be what the program prints."""

import os
import re
import subprocess

import numpy as np
import pytest
from conftest import BUILD, ROOT

TUTORIAL = (ROOT / "docs/tutorial.md").read_text()
BLOCKS = re.findall(r"^```(\w+)\n(.*?)^```", TUTORIAL, re.DOTALL | re.MULTILINE)
# What differs from one machine to the next.
VARYING = re.compile(
    r"^(backend|time|compute) .*|largest error \S+|\d+(?= bins with)", re.MULTILINE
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


def test_the_tutorial(tmp_path, monkeypatch):
    pytest.importorskip("matplotlib").use("agg")
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, text in BLOCKS:
        first, _, rest = text.partition("\n")
        if language == "console":
            found = printed_by(first.removeprefix("$ "), tmp_path)
            assert VARYING.sub("", found) == VARYING.sub("", rest)
        elif language == "yaml":
            (tmp_path / first.removeprefix("# ")).write_text(text)
        else:
            exec(text, names)

    np.testing.assert_allclose(names["absorbance"][24, 32], names["truth"], atol=0.02)
    pictures = re.findall(r"\(plots/(.*)\)", TUTORIAL)
    assert sorted(pictures) == sorted(path.name for path in tmp_path.glob("*.png"))
