"""The checks notice bad measurements, and leave sound ones alone."""

import json
import os
import sys

import h5py
import numpy as np
import pytest
from conftest import ROOT, failed_checks
from test_formats import needs_measured
from test_measured import MEASURED
from test_ranks import mpirun, summary_of  # noqa: F401

sys.path.insert(0, str(ROOT / "benchmarks"))
import check_cases

THERMAL = "dc_removal, apodization, fft: {zero_fill: 2}, crop: {min: 850, max: 1200}"
USUAL = "dc_removal, apodization, phase_correction, fft: {zero_fill: 2}"
# Instruments with short scans and little noise. check_rates.py gives the rates over many.
SEEDS = 1, 11


def counts(shape=(4, 4), height=8000, seed=0, samples=512):
    t = np.arange(samples) - samples / 2 - 0.2
    fringes = height * np.exp(-((t / 3) ** 2)) * np.cos(1.4 * t + 0.3)
    noise = np.random.default_rng(seed).normal(0, 2, (*shape, samples))
    return (20000 + fringes + noise).round().astype("u2")


def changed(array, where, value):
    array[where] = value
    return array


def add_opd(path, positions, units="cm", dataset="cube", axis=-1):
    with h5py.File(path, "a") as file:
        file["opd"] = positions
        file["opd"].attrs["units"] = units
        file["opd"].make_scale("opd")
        file[dataset].dims[axis % file[dataset].ndim].attach_scale(file["opd"])


@pytest.fixture
def findings(backend):
    if "CENTERBURST_SANITIZED" in os.environ:
        pytest.skip("Python cannot load a sanitized library")
    import check_rates

    return lambda make, seed: check_rates.findings(make(check_cases.Instrument(seed)), backend)


@pytest.mark.parametrize("name", check_cases.SOUND)
def test_sound_measurements_raise_no_alarm(findings, name):
    for seed in SEEDS:
        flags = {"no_burst"} if "dark" in name else set()
        assert findings(check_cases.SOUND[name], seed) == flags


@pytest.mark.parametrize("name", check_cases.DEFECTS)
def test_each_defect_is_noticed(findings, name):
    make, expected = check_cases.DEFECTS[name]
    for seed in SEEDS:
        assert findings(make, seed) & expected


@pytest.mark.parametrize(
    ("cube", "settings", "check", "words"),
    [
        (counts(height=0), [], "centre_burst", "in 16 of 16 pixels"),
        (changed(counts(), np.s_[..., 400], 0), [], "lost_frames", "in place of sample 400,"),
        (changed(counts(), np.s_[..., 300:], 0), [], "lost_frames", "the samples 300 to 511"),
        (np.minimum(counts() - 10000, 16383), [], "clipping", "saturation_level to 16383"),
        (np.minimum(counts() // 8 + 900, 4095) * 16, [], "clipping", "stop at 65520"),
        (
            changed(counts((4, 4, 4)), 2, counts(height=0)),
            ["input.sweep_axis=0"],
            "sweeps",
            "sweep 2 ",
        ),
        (
            changed(counts((4, 4, 4)), np.s_[2:], counts(height=4800)),
            ["input.sweep_axis=0"],
            "sweeps",
            "sweeps 2, 3 ",
        ),
        (changed(counts((1,)) - 2e4, (0, 256), 0), [], "lost_frames", "of sample 256,"),
        (
            changed(np.minimum(counts() - 10000, 16383), (0, 0, 256), 18000),
            [],
            "clipping",
            "stop at 16383",
        ),
        (
            np.minimum(counts((1,)), 20500) - 0.37,
            [],
            "clipping",
            "saturation_level to 20499.63.",
        ),
        (changed(counts(), np.s_[..., 40:42], [35000, 8000]), [], "second_burst", "a ZPD at 40"),
        (counts(height=300) + 2000 * np.exp(-np.arange(512) / 3), [], "second_burst", "a ZPD at 0"),
        (changed(counts() // 8, np.s_[..., 258:], 2400), [], "lost_frames", "258 to 511"),
        (counts((64, 2, 2), height=3), ["input.sweep_axis=0"], "phase_noise", "method: stored"),
    ],
)
def test_a_run_and_a_dry_run_say_what_they_saw(lab, cube, settings, check, words):
    lab.write_cube(cube)
    options = [f"--set={setting}" for setting in [*lab.settings, *settings]]
    for command in ([], ["check"]):
        result = lab.run(*command, "--config=cube.yaml", *options, "--json=-")
        summary = json.loads(result.stdout)
        assert check in failed_checks(summary)
        assert any(words in warning for warning in summary["warnings"])
        assert words in result.stderr.partition("restore: warning: ")[2]
        assert check in result.stderr.partition("\nchecks ")[2].splitlines()[0]
    with h5py.File(lab.output) as file:
        stored = json.loads(file.attrs["checks"])
    assert all(list(entry) == ["name", "status", "value", "limit"] for entry in stored)
    assert check in failed_checks({"checks": stored})


def test_normalised_samples_and_side_bursts_raise_no_alarm(shop):
    fringes = counts() - 2e4
    echoes = 0.3 * (np.roll(fringes, 90, axis=-1) + np.roll(fringes, -90, axis=-1))
    for cube in (fringes / fringes.max(axis=-1, keepdims=True), fringes + echoes):
        shop.write_cube(cube)
        assert failed_checks(shop.restore()) == []


def test_a_repeated_frame_in_the_burst(shop):
    cube = counts()
    cube[..., 254] = cube[..., 253]
    shop.write_cube(cube)
    assert failed_checks(shop.restore()) == ["lost_frames"]


def test_a_frame_that_despike_repairs_is_not_lost(shop):
    shop.write_cube(changed(counts(), np.s_[..., 400], 0))
    assert failed_checks(shop.restore(f"stages=[despike, {USUAL}]")) == []


def test_clipping_that_is_flagged_needs_no_warning(shop):
    shop.write_cube(np.minimum(counts() - 10000, 16383))
    summary = shop.restore("instrument.saturation_level=16383")
    assert (summary["flagged"]["saturated"], summary["warnings"]) == (16, [])


def test_one_stray_zpd_is_found_among_many_pixels(shop):
    cube = counts((50, 50))
    cube[33, 17] = np.roll(cube[33, 17], 150)
    shop.write_cube(cube)
    (warning,) = shop.restore("run.validate=none")["warnings"]
    assert "the ZPD of 1 of 2500 pixels lies far" in warning


def test_without_validation_those_that_need_the_sample_are_skipped(shop):
    shop.write_cube(counts())
    status = {
        check["name"]: check["status"] for check in shop.restore("run.validate=none")["checks"]
    }
    assert (status["centre_burst"], status["lost_frames"]) == ("passed", "skipped")


def test_the_checks_do_not_depend_on_tiles_or_ranks(shop, mpirun):  # noqa: F811
    shop.write_cube(changed(counts((4, 20, 20)), 1, counts((20, 20), height=5000)))
    expected = shop.restore("input.sweep_axis=0")
    assert failed_checks(expected) == ["sweeps"]
    command = shop.command("input.sweep_axis=0", "run.tile_pixels=7", "run.validate=all")
    for summary in (summary_of(shop, command), summary_of(shop, mpirun(3, command))):
        assert (summary["checks"], summary["warnings"]) == (
            expected["checks"],
            expected["warnings"],
        )


def test_on_warning_fail_publishes_nothing(shop):
    shop.write_cube(counts())
    assert shop.restore("run.on_warning=fail", "stages.fft={length: 256}")["warnings"]
    shop.write_cube(counts(height=0))
    flags = "--json=summary.json", "--report=report.html"
    message = shop.refusal(
        7, "run.on_warning=fail", "run.checkpoint_seconds=0", "run.tile_pixels=2", flags=flags
    )
    assert "centre_burst: no centre burst" in message
    shop.run("check", "--config=cube.yaml", "--set=run.on_warning=fail", code=7)


def test_in_a_campaign_only_that_file_fails(shop):
    for name, height in (("a", 8000), ("b", 0), ("c", 8000)):
        np.save(shop.folder / name, counts(height=height))
    command = shop.command("input.path=*.npy", "output.path={stem}.h5", "run.on_warning=fail")
    files = json.loads(shop.execute([*command, "--json=-"], 7).stdout)["files"]
    assert [file.get("exit_code") for file in files] == [None, 7, None]
    assert failed_checks(files[0]) == []
    assert sorted(path.name for path in shop.folder.glob("*.h5*")) == ["a.h5", "c.h5"]


def test_a_source_is_checked_too_but_may_have_dark_pixels(shop):
    ratio = "crop: {min: 1200, max: 2400}, ratio: {background: {dataset: empty}}"
    stages = f"stages=[{USUAL}, {ratio}]"
    shop.write_arrays(cube=counts(), empty=changed(counts(seed=1), (1, 2), counts((), height=0)))
    summary = shop.restore("input.dataset=cube", stages)
    assert (summary["flagged"]["no_burst"], summary["warnings"]) == (1, [])
    shop.write_arrays(cube=counts(), empty=np.minimum(counts(seed=1) - 10000, 16383))
    (warning,) = shop.restore("input.dataset=cube", stages)["warnings"]
    assert warning.startswith("in ratio.background, 16 of 16 sampled interferograms stop at 16383")


def test_a_zpd_that_a_source_takes_from_a_spike_is_flagged(lab):
    lab.write_arrays(cube=counts(), lamp=changed(counts(seed=1), (1, 2, 100), 40000))
    result = lab.result("dc_removal, zpd: {from: {dataset: lamp}}, phase_correction, fft")
    assert np.argwhere(result.flags == 256).tolist() == [[1, 2]]


@pytest.mark.parametrize("source", ["{}", "{path: link.h5}", "{path: copy.h5}"])
def test_a_background_that_is_the_input(shop, source):
    shop.write_cube(counts())
    (shop.folder / "link.h5").symlink_to(shop.cube)
    (shop.folder / "copy.h5").write_bytes(shop.cube.read_bytes())
    stages = f"stages=[{USUAL}, ratio: {{background: {source}}}]"
    assert len(shop.restore(stages)["warnings"]) == 1
    by_name = failed_checks(shop.restore(stages, "run.validate=none"))
    assert by_name == ([] if "copy" in source else ["background"])


@pytest.mark.parametrize(
    ("positions", "units", "failed"),
    [
        (1.25e-4 * np.arange(512), "cm", []),
        (-1.25 * np.arange(512, dtype="f4"), "Microns", []),
        (1.2 * np.arange(512), "um", ["opd_step"]),
        (1.25e-4 * np.delete(np.arange(513), 100), "cm", ["even_steps", "opd_step"]),
    ],
)
def test_a_step_is_held_against_the_files_own(shop, positions, units, failed):
    shop.write_cube(counts())
    add_opd(shop.cube, positions, units)
    assert failed_checks(shop.restore()) == failed


def test_a_source_with_another_step_and_an_opd_on_another_axis(shop):
    shop.write_cube(counts(seed=1))
    add_opd(shop.cube, 1.2e-4 * np.arange(512))
    shop.cube.rename(shop.folder / "empty.h5")
    shop.write_cube(counts())
    (warning,) = shop.restore(f"stages=[{USUAL}, ratio: {{background: empty.h5}}]")["warnings"]
    assert "empty.h5 records an OPD step of 0.00012 cm" in warning
    add_opd(shop.cube, 1.25e-4 * np.arange(4), axis=0)
    assert failed_checks(shop.restore()) == ["opd_axis"]


@pytest.mark.parametrize(
    ("hot", "cold", "failed"),
    [
        ("hot", "cold", []),
        ("cold", "hot", ["blackbodies"]),
        ("toh", "dloc", ["imaginary_part", "slips"]),
    ],
)
def test_the_views_of_a_calibration(lab, hot, cold, failed):
    lab.simulate("--scene=thermal", "--pixels=8x8", "--samples=1024", "--sweeps=2", "--noise=0.5")
    with h5py.File(lab.cube, "a") as file:
        file["toh"], file["dloc"] = file["hot"][...][::-1], file["cold"][...][::-1]
    views = f"hot: {{dataset: {hot}, kelvin: 330}}, cold: {{dataset: {cold}, kelvin: 280}}"
    settings = [
        "input={path: cube.h5, dataset: interferogram, sweep_axis: 0}",
        "instrument={laser_wavenumber: 15798, sample_spacing: 4}",
        f"stages=[{THERMAL}, calibration: {{{views}}}]",
        *lab.settings,
    ]
    summary = lab.restore(*settings)
    assert failed_checks(summary) == failed
    assert summary["flagged"]["not_real"] == (64 if hot == "toh" else 0)
    options = [f"--set={setting}" for setting in settings]
    assert (
        failed_checks(
            json.loads(lab.run("check", "--config=cube.yaml", *options, "--json=-").stdout)
        )
        == failed
    )


@needs_measured
def test_the_measured_files_raise_no_alarm(shop):
    vendors = ["agilent/4_noimage_agg256.seq", "agilent/5_mosaic_agg1024.dmt"]
    configs = [
        path.read_text().replace("path: ", f"path: {MEASURED.resolve()}/")
        for path in MEASURED.glob("*.yaml")
    ]
    for path in [
        *(MEASURED / "vendor" / name for name in vendors),
        *MEASURED.glob("vendor/opus/*.[01]"),
    ]:
        config = shop.run("init", path.resolve()).stdout
        configs += [
            config,
            config.replace("# - ratio", "- ratio"),
            config.replace("- zpd", "# - zpd"),
        ]
    for config in configs:
        shop.config.write_text(config)
        assert failed_checks(shop.restore("output.path=spectra.h5")) == [], config
