"""Bruker's files, from `restore init` to the spectrum that OPUS gives."""

import sys

import h5py
import numpy as np
import pytest
from conftest import ROOT
from formulas import assert_close
from test_formats import OPUS, needs_measured
from test_inspect import init, uncomment_ratio
from vendor_files import (
    BACKGROUND,
    SAMPLE,
    SECOND_DETECTOR,
    measured_sweep,
    opus_series,
    opus_settings,
    opus_single,
    opus_single_beam,
    write_opus,
)

sys.path.insert(0, str(ROOT / "scripts"))
import compare_with_vendors as vendors

# The window reaches 887 samples, and the phase 110.
DOUBLE_SIDED = 1778, (889, 888)
LIT = slice(60, 960)


def sweeps_of(samples, zpds, seed=0, height=1.0):
    return np.array([measured_sweep(samples, z, seed + n, height) for n, z in enumerate(zpds)])


def restored(lab, path, *arguments):
    init(lab, path, *arguments)
    summary = lab.restore(*lab.settings, "output.path=spectra.h5", "run.validate=all")
    assert summary["warnings"] == []
    if summary["backend"] != "reference":
        assert summary["validation"]["largest_error"] < 2e-5
    with h5py.File(lab.output) as file:
        return file["spectra"][...]


def as_read(shop, path, dataset):
    shop.config.write_text(
        f"{{input: {{path: {path}, dataset: {dataset}}}, instrument: {{opd_step_cm: 1}}, "
        "stages: [nonlinearity: {coefficients: [1]}], output: {path: spectra.h5}}"
    )
    return shop.spectra()


@needs_measured
@pytest.mark.parametrize(
    ("name", "block", "limit"),
    [
        ("file.0", vendors.SAMPLE, 2e-6),
        ("polystyrene.0", vendors.SAMPLE, 3e-6),
        ("background_only.2", vendors.BACKGROUND, 1e-5),
        ("629266_1TP_A-1_C1.0", vendors.SAMPLE, 1e-6),
        ("MMP_2107_Test1.001", vendors.SAMPLE, 1e-6),
    ],
)
def test_init_gives_the_single_beam_that_opus_stored(lab, name, block, limit):
    ours = restored(lab, OPUS / name).astype(float)
    vendor = vendors.read_opus(OPUS / name, block)
    with h5py.File(lab.output) as file:
        bins = vendor.wavenumber / file["wavenumber"][1]
    np.testing.assert_allclose(bins, np.rint(bins), atol=1e-4)
    ours = ours[np.rint(bins).astype(int)]
    ours *= ours @ vendor.values / (ours @ ours)
    assert np.linalg.norm(ours - vendor.values) / np.linalg.norm(vendor.values) < limit


@pytest.mark.parametrize(
    ("settings", "scan"),
    [
        ({}, DOUBLE_SIDED),
        ({"APF": "BX"}, DOUBLE_SIDED),
        ({"APF": "NBM", "ZFF": "1"}, DOUBLE_SIDED),
        ({"APF": "HG", "ZFF": "16"}, DOUBLE_SIDED),
        ({"ZFF": "32", "PHZ": "PW"}, DOUBLE_SIDED),
        ({"PHR": 32.1}, DOUBLE_SIDED),
        ({"AQM": "DN", "APF": "BX"}, (1778, (889,))),
        ({"AQM": "SN"}, (1200, (300,))),
        ({"AQM": "SF", "APF": "BX"}, (1020, (120,))),
        ({"AQM": "SD", "APF": "NBM"}, (1200, (300, 900))),
        ({"AQM": "SN", "RES": 4.0, "ZFF": "8"}, (7500, (380,))),
    ],
)
def test_init_follows_each_rule(lab, settings, scan):
    sweeps = sweeps_of(*scan)
    path = write_opus(lab.folder / "a.0", opus_settings(**settings), opus_single(SAMPLE, sweeps))
    ours, expected = restored(lab, path), opus_single_beam(sweeps, **settings)
    lit = slice(len(expected) // 16, -len(expected) // 16)
    assert_close(ours[lit], expected[lit], 2e-6)


def test_a_background_that_was_saved_alone_has_the_samples_blocks(shop):
    sweeps = sweeps_of(*DOUBLE_SIDED)
    path = write_opus(shop.folder / "a.0", opus_settings(), opus_single(BACKGROUND, sweeps, 0.5))
    assert_close(restored(shop, path)[LIT], opus_single_beam(0.5 * sweeps)[LIT], 2e-6)


@pytest.mark.parametrize("is_series", [False, True])
@pytest.mark.parametrize(("row", "scans"), [(0, (4, 0)), (1, (0, 4))])
def test_a_sample_of_one_sweep_takes_the_backgrounds_like_one(shop, row, scans, is_series):
    sweeps = sweeps_of(*DOUBLE_SIDED)
    if is_series:
        sample = opus_settings() | opus_series(SAMPLE, sweeps[None, row], scans=scans)
    else:
        sample = opus_settings(GFW=scans[0], GBW=scans[1]) | opus_single(SAMPLE, sweeps[row])
    background = opus_settings(8) | opus_single(BACKGROUND, sweeps, 10.0)
    init(shop, write_opus(shop.folder / "a.0", sample, background))
    uncomment_ratio(shop)
    np.testing.assert_allclose(shop.spectra("output.path=spectra.h5")[..., LIT], 1, atol=1e-5)
    for directions in (1, 2):
        both = "stages.ratio.background.dataset=background", f"input.sweep_directions={directions}"
        assert any("forward and backward" in text for text in shop.restore(*both)["warnings"])


@pytest.fixture
def two_detectors(shop):
    kinds = SAMPLE, SAMPLE + SECOND_DETECTOR, BACKGROUND, BACKGROUND + SECOND_DETECTOR
    arrays = [sweeps_of(*DOUBLE_SIDED, seed=2 * n) for n in range(4)]
    blocks = [opus_single(kind, arrays[n], 0.5**n) for n, kind in enumerate(kinds)]
    curve = dict(NLI=1, NLA=1.1, NLB=-0.2)
    settings = opus_settings(**curve), opus_settings(8, **curve)
    path = write_opus(shop.folder / "sun.0001", *settings, *blocks)
    return path, [0.5**n * array.astype(float) for n, array in enumerate(arrays)]


def test_the_second_detector_has_its_own_scale_and_background(shop, two_detectors):
    path, (sample, sample_2, _, background_2) = two_detectors
    assert_close(as_read(shop, path, "sample"), 1.1 * (sample - 0.2 * sample**2), 1e-7)
    assert_close(as_read(shop, path, "Sample_2"), sample_2, 1e-7)
    assert_close(as_read(shop, path, "background_2"), background_2, 1e-7)

    init(shop, path, "--dataset", "sample_2")
    uncomment_ratio(shop)
    expected = -np.log10(opus_single_beam(sample_2)[LIT] / opus_single_beam(background_2)[LIT])
    absorbance = shop.spectra("output.path=spectra.h5")[LIT]
    # The sweeps' quotients are averaged, or their spectra: these differ only in the lines.
    assert np.median(np.abs(absorbance - expected)) < 1e-5


def test_a_run_that_names_no_detector_is_told_of_the_second(shop, two_detectors):
    path, _ = two_detectors
    assert "/sample_2" in shop.run("inspect", path).stdout
    init(shop, path)
    (warning,) = shop.restore("input={path: sun.0001, sweep_axis: 0}")["warnings"]
    assert "another detector" in warning
    assert "/sample_2" in warning


def test_the_other_detectors_background_is_warned_of(shop, two_detectors):
    init(shop, two_detectors[0], "--dataset", "sample_2")
    uncomment_ratio(shop)
    warnings = shop.restore("stages.ratio.background.dataset=background")["warnings"]
    assert any("from detector 1, and the input from detector 2" in text for text in warnings)


def members_of(count, zpds=DOUBLE_SIDED[1]):
    one = sweeps_of(DOUBLE_SIDED[0], zpds)
    return np.array([one * np.float32(1 + n / 8) for n in range(count)])


def test_brukeropus_reads_the_same_numbers(shop):
    brukeropus = pytest.importorskip("brukeropus")
    members, single = members_of(5), sweeps_of(*DOUBLE_SIDED, seed=7)
    blocks = (
        opus_series(SAMPLE, members),
        opus_series(SAMPLE + SECOND_DETECTOR, -members, scales=np.arange(1, 6) / 4),
        opus_single(BACKGROUND, single, 0.25),
        opus_single(BACKGROUND + SECOND_DETECTOR, single, 0.5),
    )
    path = write_opus(shop.folder / "run.0", opus_settings(), opus_settings(8), *blocks)
    theirs = brukeropus.read_opus(str(path))
    for dataset, numbers in {
        "sample": theirs.igsm.y,
        # It leaves a member's scale to its caller.
        "sample_2": theirs.igsm_2ch.y * theirs.igsm_2ch.csf[:, None],
        "background": theirs.igrf.y,
        "background_2": theirs.igrf_2ch.y,
    }.items():
        ours = as_read(shop, path, dataset)
        np.testing.assert_array_equal(ours.reshape(numbers.shape), numbers.astype(np.float32))
        if dataset == "sample":
            with h5py.File(shop.output) as file:
                np.testing.assert_array_equal(file["time"], theirs.igsm.ert)


@pytest.mark.parametrize("count", [1, 2, 4, 5])
def test_a_time_resolved_run_is_divided_by_its_one_background(lab, count):
    members = members_of(count)
    blocks = opus_series(SAMPLE, members), opus_single(BACKGROUND, members[0], 2.0)
    path = write_opus(lab.folder / "run.0", opus_settings(), opus_settings(8), *blocks)
    expected = np.array([opus_single_beam(member) for member in members])
    assert_close(restored(lab, path)[:, LIT], expected[:, LIT], 2e-6)

    uncomment_ratio(lab)
    absorbance = lab.spectra(*lab.settings, "output.path=spectra.h5", "run.tile_pixels=3")
    expected = -np.log10((1 + np.arange(count) / 8) / 2)
    np.testing.assert_allclose(absorbance[:, LIT] - expected[:, None], 0, atol=1e-5)


def test_a_map_has_its_rows_columns_and_positions(shop):
    members = members_of(6)
    grid = dict(NPX=3, NPY=2, AOX=100.0, AOY=-50.0, DDX=2.5, DDY=-4.0)
    path = write_opus(shop.folder / "map.0", opus_settings(), opus_series(SAMPLE, members, **grid))
    expected = np.array([opus_single_beam(member) for member in members]).reshape(2, 3, -1)
    assert_close(restored(shop, path)[..., LIT], expected[..., LIT], 2e-6)
    with h5py.File(shop.output) as file:
        assert file["x"][...].tolist() == [100, 102.5, 105]
        assert file["y"][...].tolist() == [-50, -54]


@pytest.mark.parametrize(("zpds", "scans", "good"), [((889,), (1, 0), 4), ((889, 888), (4, 4), 0)])
def test_a_series_counts_its_sweeps_by_its_own_records(shop, zpds, scans, good):
    members = members_of(3, zpds)
    blocks = opus_series(SAMPLE, members, scans=scans)
    path = write_opus(shop.folder / "run.0", opus_settings(GFW=good, GBW=good), blocks)
    np.testing.assert_array_equal(as_read(shop, path, "sample"), members)


def test_a_series_is_corrected_after_its_scales(shop):
    members, scales = members_of(3), np.array([0.5, 2, 0])
    blocks = opus_series(SAMPLE, members, scales, scale=0.25)
    path = write_opus(shop.folder / "run.0", opus_settings(NLI=1, NLA=1.1, NLB=-0.2), blocks)
    # A member without a scale has the block's.
    y = members * np.array([0.5, 2, 0.25])[:, None, None]
    assert_close(as_read(shop, path, "sample"), 1.1 * (y - 0.2 * y**2), 1e-7)


def test_a_map_that_was_stopped_early_is_a_list_with_a_warning(shop):
    blocks = opus_series(SAMPLE, members_of(5), planned=6, NPX=3, NPY=2)
    path = write_opus(shop.folder / "map.0", opus_settings(), blocks)
    init(shop, path)
    (warning,) = shop.restore()["warnings"]
    assert "only 5 of 6" in warning
    assert "without positions" in warning


def test_a_truncated_series_is_refused(shop):
    series = opus_series(SAMPLE, members_of(5))
    path = write_opus(shop.folder / "run.0", opus_settings(), dict(reversed(series.items())))
    path.write_bytes(path.read_bytes()[:-2000])
    assert "is truncated" in shop.refusal(3, "input.path=run.0")
