"""What `restore bench` reports. How long anything takes is for the benchmarks to say."""

import json
from xml.etree import ElementTree

import numpy as np
import pytest
from conftest import interferograms


def plotted_lines(path):
    return len(ElementTree.parse(path).findall("{*}polyline"))


def test_the_pass_study(shop, gpu_obstacle):
    shop.write_cube(np.moveaxis(interferograms((20, 30)), -1, 0))
    arguments = "--set input.opd_axis=0 --passes 10,1 --repeats 3 --json a.json --plot a.svg"
    table = shop.run("bench", "--config", "cube.yaml", *arguments.split()).stdout
    study = json.loads((shop.folder / "a.json").read_text())

    backends = ["cpu", "reference"] if gpu_obstacle else ["cuda", "cpu", "reference"]
    assert [(row["backend"], row["passes"]) for row in study["results"]] == [
        (backend, passes) for backend in backends for passes in (1, 10)
    ]
    for row in study["results"]:
        assert 0 < row["fastest_seconds"] <= row["seconds"] <= row["slowest_seconds"]
        assert row["spectra_per_second"] == pytest.approx(600 / row["seconds"])
        assert (row["transfer_seconds"] > 0) == (row["backend"] == "cuda")
        assert row["setup_seconds"] > 0
    assert ("No GPU was timed" if gpu_obstacle else "overtake") in table
    assert plotted_lines(shop.folder / "a.svg") == (2 if gpu_obstacle else 4)
    assert not shop.output.exists()


def test_a_cube_beyond_the_budget_is_studied_in_part(shop):
    shop.write_cube(interferograms((100, 100)))
    arguments = "--backend cpu --set run.memory_mb=3 --set run.threads=1 --passes 1 --json -"
    result = shop.run("bench", "--config", "cube.yaml", *arguments.split())
    assert 0 < json.loads(result.stdout)["pixels"] < 10000
    assert "raise run.memory_mb" in result.stderr


def test_the_length_sweep(shop):
    result = shop.run("bench", "--lengths", "1000,4096,10007", "--json", "-", "--plot", "a.svg")
    rows = [row for row in json.loads(result.stdout)["results"] if row["backend"] == "cpu"]
    assert {(row["length"], row["signal"]) for row in rows} == {
        (length, signal)
        for length in (1000, 4096, 10007)
        for signal in ("sine", "linear_chirp", "nonlinear_chirp")
    }
    assert all(0 < row["error"] < 2e-6 for row in rows)
    assert plotted_lines(shop.folder / "a.svg") >= 1


def test_refusals(shop):
    shop.write_cube()
    shop.run("bench", code=2)
    for arguments in (["--passes", "0"], ["--passes", "1000001"], ["--passes", "x"], ["--sweep"]):
        shop.run("bench", "--config", "cube.yaml", *arguments, code=2)
    for name in ("cube.h5", "cube.yaml", "spectra.h5"):
        shop.run("bench", "--config", "cube.yaml", "--plot", name, code=4)
