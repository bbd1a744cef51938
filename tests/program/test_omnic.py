"""Thermo's files, from `restore init` to OMNIC's own spectrum."""

import json

import h5py
import numpy as np
import pytest
from formulas import assert_close
from test_formats import needs_measured
from test_inspect import init, uncomment_ratio
from test_measured import MEASURED
from test_opus import restored
from vendor_files import LASER, measured_sweep, omnic_single_beam, write_omnic

POLYETHYLENE = MEASURED / "vendor/omnic/polyethylene.spa"
DOUBLE_SIDED = dict(zpd=1024, length=2048, half_width=1024)
LIT = slice(64, -64)


@needs_measured
def test_init_gives_the_reflectance_that_omnic_stored(lab):
    lab.config.write_text(lab.run("init", POLYETHYLENE).stdout.replace("# - ", "- "))
    summary = lab.restore(*lab.settings, "output.path=spectra.h5")
    assert summary["warnings"] == []
    percent = np.fromfile(POLYETHYLENE, "<f4", count=1738, offset=1192)[::-1]
    with h5py.File(lab.output) as file:
        ours, wavenumber = 100 * file["spectra"][...], file["wavenumber"][...]
        assert file.attrs["title"] == "Parafilm Test"
    np.testing.assert_allclose(wavenumber, np.linspace(649.9207, 3999.8086, 1738), rtol=1e-7)
    assert np.linalg.norm(ours - percent) / np.linalg.norm(percent) < 3e-5


@needs_measured
def test_inspect_tells_of_both_interferograms(shop):
    found = json.loads(shop.run("inspect", POLYETHYLENE, "--json", "-").stdout)
    assert found["format"] == "Thermo OMNIC"
    sample, background = found["datasets"]
    assert (sample["name"], background["name"]) == ("/sample", "/background")
    assert sample["sample"]["zpd"]["median"] == 8192
    assert sample["opd_step_cm"] == pytest.approx(1 / (2 * 15798.666))


@pytest.mark.parametrize(
    ("samples", "scan", "code", "window", "spacing"),
    [
        (2048, DOUBLE_SIDED, 0, "HG", 1),
        (2336, DOUBLE_SIDED, 0, "HG", 2),
        (2304, dict(zpd=256, length=8192, half_width=2048), 5, "NBS", 1),
    ],
)
def test_init_follows_each_rule(lab, samples, scan, code, window, spacing):
    x = measured_sweep(samples, scan["zpd"], 0)
    path = lab.folder / "A.SPA"
    write_omnic(path, {102: x}, **scan, window=code, gains=(4, 0), spacing=spacing)
    expected = omnic_single_beam(x / 4, **scan, window=window, step=spacing / (2 * LASER))
    lit = slice(len(expected) // 16, -len(expected) // 16)
    assert_close(restored(lab, path)[lit], expected[lit], 2e-6)


@pytest.mark.parametrize(("y_unit", "expected"), [(17, -np.log10(0.25)), (16, 0.25)])
def test_each_interferogram_is_divided_by_its_own_gain(shop, y_unit, expected):
    x = measured_sweep(2048, 1024, 0)
    blocks = {3: np.zeros(10), 102: x, 103: x / 2}
    init(
        shop,
        write_omnic(shop.folder / "a.spa", blocks, **DOUBLE_SIDED, gains=(8, 1), y_unit=y_unit),
    )
    uncomment_ratio(shop)
    np.testing.assert_allclose(shop.spectra("output.path=spectra.h5")[LIT], expected, rtol=1e-5)


@pytest.mark.parametrize("blocks", [dict(key=3, x_unit=2), dict(key=103, x_unit=1)])
def test_an_interferogram_may_be_the_result_or_a_background_alone(shop, blocks):
    x = measured_sweep(2048, 1024, 0)
    path = shop.folder / "a.spa"
    write_omnic(path, {blocks["key"]: x}, **DOUBLE_SIDED, gains=(2, 0), x_unit=blocks["x_unit"])
    assert_close(restored(shop, path)[LIT], omnic_single_beam(x / 2, **DOUBLE_SIDED)[LIT], 2e-6)


def test_a_gain_that_is_missing_is_warned_of(shop):
    x = measured_sweep(2048, 1024, 0)
    init(shop, write_omnic(shop.folder / "a.spa", {102: x, 103: x}, **DOUBLE_SIDED, gains=(2, 0)))
    uncomment_ratio(shop)
    assert any("gain" in warning for warning in shop.restore()["warnings"])


def test_an_unknown_window_is_left_to_the_user(shop):
    x = measured_sweep(2048, 1024, 0)
    init(shop, write_omnic(shop.folder / "a.spa", {102: x}, **DOUBLE_SIDED, window=3))
    text = shop.config.read_text()
    assert text.count("window: FILL_IN  # recorded as window code 3") == 2
    assert ".window" in shop.refusal(2)
    shop.config.write_text(text.replace("FILL_IN", "happ_genzel"))
    spectrum = shop.spectra("output.path=spectra.h5")
    assert_close(spectrum[LIT], omnic_single_beam(x, **DOUBLE_SIDED)[LIT], 2e-6)


def test_a_file_without_interferograms_says_how_to_save_them(shop):
    path = write_omnic(shop.folder / "a.spa", {3: np.ones(100)}, **DOUBLE_SIDED)
    for command in ("inspect", "init"):
        assert "Save interferograms" in shop.run(command, path, code=3).stderr
    assert "Save interferograms" in shop.refusal(3, "input.path=a.spa")


def test_a_background_with_another_zpd_is_warned_of(shop):
    scan = dict(length=4096, half_width=2048)
    write_omnic(shop.folder / "b.spa", {102: measured_sweep(2400, 300, 0)}, 300, **scan)
    init(shop, write_omnic(shop.folder / "a.spa", {102: measured_sweep(2400, 256, 0)}, 256, **scan))
    ratio = "  - ratio: {background: {path: b.spa}, result: transmittance}\noutput:"
    shop.config.write_text(shop.config.read_text().replace("output:", ratio))
    assert any("ZPD at sample 300" in warning for warning in shop.restore()["warnings"])
    assert shop.restore("stages.zpd.index=")["warnings"] == []
    repeats = (
        "input={sweeps: '?.spa'}",
        "stages=[dc_removal, phase_correction, fft: {zero_fill: 2}]",
    )
    assert shop.restore(*repeats)["warnings"] == []
    warnings = shop.restore(*repeats, "stages.zpd.index=256")["warnings"]
    assert any("b.spa: It records another ZPD" in text for text in warnings)
