"""`input.processing: recorded` runs each file as `restore init` would have it run."""

import json
import shutil

import h5py
import numpy as np
import pytest
from conftest import ROOT
from formulas import assert_close
from test_formats import AGILENT, OPUS, needs_measured
from test_inspect import init
from test_omnic import POLYETHYLENE
from test_opus import DOUBLE_SIDED, LIT, sweeps_of
from vendor_files import (
    BACKGROUND,
    SAMPLE,
    measured_sweep,
    omnic_single_beam,
    opus_settings,
    opus_single,
    opus_single_beam,
    write_omnic,
    write_opus,
)

CAMPAIGN = """\
input: {path: soil.*, processing: recorded}
output: {path: "{name}.h5"}
"""


def spectra_of(path):
    with h5py.File(path) as file:
        return file["spectra"][...]


def write_soil(shop, number, scan=DOUBLE_SIDED, **settings):
    sweeps = sweeps_of(*scan, seed=number)
    blocks = opus_single(SAMPLE, sweeps), opus_single(BACKGROUND, sweeps, 4.0)
    parameters = opus_settings(**settings), opus_settings(8, **settings)
    write_opus(shop.folder / f"soil.{number}", *parameters, *blocks)
    return sweeps


def test_each_file_of_a_pattern_has_its_own_processing(lab):
    cases = [
        ({}, DOUBLE_SIDED),
        ({"APF": "BX"}, DOUBLE_SIDED),
        ({"APF": "NBM", "PHZ": "PW", "ZFF": "4"}, DOUBLE_SIDED),
        ({"AQM": "SN"}, (1200, (300,))),
        ({}, DOUBLE_SIDED),
    ]
    expected = {
        f"soil.{n}": opus_single_beam(write_soil(lab, n, scan, **settings), **settings)
        for n, (settings, scan) in enumerate(cases)
    }
    x, scan = measured_sweep(2048, 1024, 0), dict(zpd=1024, length=2048, half_width=1024)
    write_omnic(lab.folder / "soil.spa", {102: x}, **scan)
    expected["soil.spa"] = omnic_single_beam(x, **scan)
    lab.config = lab.folder / "soil.yaml"
    lab.config.write_text(CAMPAIGN)

    assert lab.restore(*lab.settings)["done"] == 6
    for name, spectrum in expected.items():
        lit = slice(len(spectrum) // 16, -len(spectrum) // 16)
        assert_close(spectra_of(lab.folder / f"{name}.h5")[lit], spectrum[lit], 2e-6)
    assert "6 skipped" in lab.execute([*lab.command(*lab.settings), "--resume"]).stdout


def test_the_schema_lets_only_such_a_config_leave_its_stages_out():
    schema = json.loads((ROOT / "configs/schema.json").read_text())
    validator = pytest.importorskip("jsonschema").Draft7Validator(schema)
    config = {"input": {"path": "soil.*", "processing": "recorded"}}
    assert validator.is_valid(config)
    assert not validator.is_valid({"input": {"path": "soil.*"}})


@needs_measured
@pytest.mark.parametrize("path", [OPUS / "file.0", POLYETHYLENE, AGILENT / "background_agg256.seq"])
def test_it_gives_the_bits_of_init_and_stores_a_config_that_runs(shop, path):
    init(shop, path)
    expected = shop.spectra("output.path=spectra.h5")
    shop.config.write_text(
        f"{{input: {{path: {path}, processing: recorded}}, output: {{path: spectra.h5}}}}"
    )
    np.testing.assert_array_equal(shop.spectra(), expected)
    with h5py.File(shop.output) as file:
        shop.config.write_text(file.attrs["config"])
    assert "recorded" not in shop.config.read_text().replace(str(shop.folder), "")
    np.testing.assert_array_equal(shop.spectra(), expected)


def test_the_configs_stages_change_the_recorded_ones_and_add_to_them(shop):
    sweeps = write_soil(shop, 0).astype(float)
    shop.config.write_text(CAMPAIGN)
    one = "input.path=soil.0", "output.path=spectra.h5"
    added = "crop: {max: 15000}, nonlinearity: {coefficients: [1, 0.1]}"
    spectrum = shop.spectra(*one, f"stages=[apodization: {{window: happ_genzel}}, {added}]")
    assert len(spectrum) == 15000 * 1024 // 15798 + 1
    assert_close(spectrum[LIT], opus_single_beam(sweeps + 0.1 * sweeps**2, APF="HG")[LIT], 2e-6)

    # The samples fit 2048 points, as the window's half-width does 1024.
    longer = shop.spectra(*one, "stages=[fft: {zero_fill: 2}]")
    assert_close(longer[120:1920], opus_single_beam(sweeps, ZFF="4")[120:1920], 2e-6)
    ratio = "stages=[ratio: {background: {dataset: background}}]"
    quotient = shop.spectra(*one, ratio, "stages.ratio.result=transmittance")
    np.testing.assert_allclose(quotient[LIT], 0.25, rtol=1e-5)


@pytest.mark.parametrize(
    ("setting", "dropped"),
    [
        ("stages=[zpd: {index: 889}]", "backward_offset"),
        ("stages.phase_correction.method=mertz_signed", "backward_offset"),
        ("input.sweep_directions=1", "backward_offset"),
        ("stages=[fft: {length: 2000}]", "length: 256"),
        ("stages=[phase_correction: {length: null}]", "length: 256"),
        ("stages.fft.zero_fill=4", "length: 2048"),
        (
            "stages=[calibration: {hot: {dataset: background, kelvin: 330}, cold: {kelvin: 280}}]",
            "phase_correction",
        ),
    ],
)
def test_what_is_recorded_yields_to_the_config(shop, setting, dropped):
    write_soil(shop, 0)
    shop.config.write_text(CAMPAIGN.replace("soil.*", "soil.0"))

    def resolved(*settings):
        return shop.run("check", *shop.command(*settings)[1:]).stdout

    assert dropped in resolved()
    assert dropped not in resolved(setting)


def test_co_adding_keeps_the_recorded_directions_apart(shop):
    expected = opus_single_beam(write_soil(shop, 0))
    shop.config.write_text(CAMPAIGN)
    spectrum = shop.spectra("input.path=soil.0", "output.path=spectra.h5", "stages=[co_add]")
    assert_close(spectrum[LIT], expected[LIT], 2e-6)


def test_repeats_are_averaged_as_they_were_recorded(shop):
    spectra = [opus_single_beam(write_soil(shop, n, APF="HG"), APF="HG") for n in range(3)]
    shop.config.write_text(CAMPAIGN.replace("path: soil", "sweeps: soil"))
    assert_close(shop.spectra("output.path=spectra.h5")[LIT], np.mean(spectra, axis=0)[LIT], 2e-6)


def test_a_file_that_leaves_something_open_fails_alone(shop):
    write_soil(shop, 0)
    write_soil(shop, 1, APF="US1")
    shop.write_cube()
    shutil.copy(shop.cube, shop.folder / "soil.2")
    shop.config.write_text(CAMPAIGN)
    files = json.loads(shop.execute([*shop.command(), "--json", "-"], code=3).stdout)["files"]
    assert [file["status"] for file in files] == ["done", "failed", "failed"]
    assert "US1" in files[1]["error"]
    assert "- apodization: {window: ...}" in files[1]["error"]
    assert "records no processing" in files[2]["error"]
    assert shop.restore("input.path=soil.[01]", "stages.apodization.window=hann")["done"] == 2
