"""The dry run, and the schema with which editors check a config."""

import json

import pytest
from conftest import CONFIG, ROOT, interferograms

SCHEMA = json.loads((ROOT / "configs/schema.json").read_text())


def test_check_shows_the_plan_and_writes_nothing(shop):
    shop.write_cube()
    before = shop.snapshot()
    text = shop.run("check", "--config=cube.yaml", "--set=output.path=new/spectra.h5").stdout
    for phrase in ("5 x 7 x 96", "5 x 7 x 129", "0 to 4000 cm-1", "memory", "- zpd:"):
        assert phrase in text
    checked = json.loads(shop.run("check", "--config=cube.yaml", "--json=-").stdout)
    assert shop.snapshot() == before
    assert not (shop.folder / "new").exists()
    done = shop.restore()
    assert checked["status"] == "checked"
    for key in ("output", "backend", "tile_pixels", "memory_bytes"):
        assert checked[key] == done[key]


def test_check_refuses_what_a_run_would(shop):
    shop.write_cube(interferograms((2,)))
    for code, setting in [
        (2, "run.memory_mb=0.01"),
        (3, "input.dataset=x"),
        (4, "output.path=cube.h5"),
    ]:
        assert shop.run(
            "check", "--config=cube.yaml", "--set", setting, code=code
        ).stderr == shop.refusal(code, setting)


def test_check_does_not_measure_the_motion(shop):
    shop.write_cube()
    text = shop.run(
        "check", "--config=cube.yaml", "--set=instrument.scan.columns_per_frame=auto"
    ).stdout
    assert "as many pixels as the motion allows" in text


def test_a_config_as_windows_saves_it(shop):
    shop.write_cube()
    expected = shop.spectra()
    shop.cube.rename(shop.folder / "Würfel 測定.h5")
    typed = (
        CONFIG.replace("cube.h5", "Würfel 測定.h5").replace("fft", "FFT").replace(": 2}", ": '2'}")
    )
    for encoding in ("utf-8-sig", "utf-16"):
        shop.config.write_text(typed, encoding=encoding, newline="\r\n")
        assert (shop.spectra() == expected).all()


def errors_in(text):
    validator = pytest.importorskip("jsonschema").Draft7Validator
    validator.check_schema(SCHEMA)
    return list(validator(SCHEMA).iter_errors(pytest.importorskip("yaml").safe_load(text)))


def test_the_schema_is_current(shop):
    assert json.loads(shop.run("schema").stdout) == SCHEMA


def test_the_schema_takes_our_configs(shop):
    shop.write_cube()
    resolved = shop.run("check", "--config=cube.yaml").stdout.partition("\n\n")[2]
    for text in [resolved, *(path.read_text() for path in ROOT.glob("configs/*.yaml"))]:
        assert errors_in(text) == []


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("apodization", "apodisation"),
        ("zero_fill", "zerofill"),
        (": 2}", ": 0}"),
        (": 2}", ": 2.5}"),
        ("1.25e-4", "'1,25'"),
        ("output", "ouput"),
    ],
)
def test_the_schema_refuses_what_restore_does(shop, right, wrong):
    shop.write_cube()
    shop.config.write_text(CONFIG.replace(right, wrong))
    shop.refusal(2)
    assert errors_in(shop.config.read_text())
