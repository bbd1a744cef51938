"""What `restore view` answers its page, against the program's output and closed forms."""

import json
import re
import shutil

import h5py
import numpy as np
import pytest
from conftest import ROOT, interferograms
from test_measured import MEASURED
from viewer import RefusalError, curve, image_in, messages_in

MERTZ = "dc_removal, apodization, phase_correction, fft"


def arrays_of(path):
    with h5py.File(path) as file:
        return {name: item[...] for name, item in file.items() if isinstance(item, h5py.Dataset)}


def restored(shop, *settings):
    shop.summary = shop.restore(*shop.settings, *settings)
    return arrays_of(shop.summary["output"]["path"])


def simulate(shop, flags, size="--pixels=24x20 --samples=128"):
    shop.run("simulate", "--output=cube.h5", "--no-truth", "--force", *f"{size} {flags}".split())


def assert_same(shown, expected, share=1e-6):
    scale = np.abs(np.nan_to_num(expected)).max()
    np.testing.assert_allclose(np.squeeze(shown), np.squeeze(expected), atol=share * scale)


def assert_shows(viewer, output):
    """A pixel, a band, the maps and a region."""
    spectra, pixels = output["spectra"], viewer.pixels()
    spectra = spectra.reshape(*pixels, -1)
    last = [length - 1 for length in pixels]
    np.testing.assert_array_equal(viewer.spectrum(*last), spectra[tuple(last)])
    facts = viewer.facts()
    bin_ = facts["length"] // 3
    axis = output[facts["axis_name"]]
    assert facts["start"] + bin_ * facts["step"] == pytest.approx(axis[bin_])
    band = viewer.image("band", range=[axis[bin_]], component=1)
    np.testing.assert_array_equal(band, spectra[..., bin_].real)
    flags = output["flags"].reshape(pixels)
    np.testing.assert_array_equal(viewer.image("flags"), flags)
    zpds = output["zpd"].reshape(-1, *pixels)[0]
    np.testing.assert_array_equal(viewer.image("zpd"), np.where(flags & 3, np.nan, zpds))
    usable = spectra[(flags & 3 == 0) | (flags & 64 != 0)]
    assert_same(viewer.mean([0] * len(pixels), pixels), np.nanmean(usable, axis=0), 1e-5)


@pytest.mark.filterwarnings("ignore:Mean of empty slice")
@pytest.mark.parametrize(
    "flags",
    [
        "--dead-pixels 0.02 --frame-first --dark 9 --gain-spread 0.1 --background",
        "--background-pixels 12x10 --sweeps 2",
        "--scene thermal --sweeps 4 --slips 3",
        "--complex",
        "--scan 1 --shake 0.2 --dark 9",
        "--shake 0.2",
        "--wobble 0.3 --focal-length 100",
    ],
)
def test_it_shows_the_programs_bits_and_warnings(lab, view, flags):
    simulate(lab, flags)
    output = restored(lab)
    viewer = view()
    assert_shows(viewer, output)
    findings = viewer.ask("checks").contents
    assert [warning["text"] for warning in findings["warnings"]] == lab.summary["warnings"]
    assert findings["checks"] == lab.summary["checks"]
    assert findings["validation"]["result"] == "passed"
    # By now the spectra are kept.
    assert_shows(viewer, output)
    assert_shows(view(file=lab.summary["output"]["path"]), output)


@pytest.mark.filterwarnings("ignore:Mean of empty slice")
@pytest.mark.parametrize("storage", [{}, {"chunks": (1, 96, 80), "compression": "gzip"}])
def test_neither_the_cube_nor_its_background_has_room(lab, view, storage):
    simulate(lab, "--background --dark 9 --frame-first", "--pixels=96x80 --samples=512")
    with h5py.File(lab.cube, "a") as file:
        for name in ("interferogram", "background"):
            file.create_dataset(name, data=file.pop(name)[...], **storage)
    output = restored(lab, "run.validate=none")
    viewer = view("run.memory_mb=6", "run.threads=2")
    assert viewer.subject["place"] == ("gpu" if "cuda" in lab.settings[0] else "file")
    assert_shows(viewer, output)
    assert viewer.ask("checks").contents["validation"]["result"] == "passed"


def test_integrals_ratios_and_noise_follow_their_formulas(lab, view):
    lab.write_cube()
    output = restored(lab)
    spectra, x = output["spectra"].astype(float), output["wavenumber"]
    viewer = view()

    def integral(first, last, baseline=False):
        part = spectra[..., first : last + 1]
        chord = (part[..., 0] + part[..., -1]) / 2 * (x[last] - x[first])
        return ((part[..., 1:] + part[..., :-1]) / 2 * (x[1] - x[0])).sum(-1) - baseline * chord

    # The ends may lie between bins, in either order.
    for first, last in ((21.25, 90.5), (40.25, 40.75)):
        places = np.arange(4 * first, 4 * last + 1) / 4
        fine = np.apply_along_axis(
            lambda row, at: np.interp(at, np.arange(129), row), -1, spectra, places
        )
        area = (fine[..., 1:] + fine[..., :-1]).sum(-1) / 8 * x[1]
        assert_same(viewer.image("band", range=[last * x[1], first * x[1]]), area)
        assert_same(viewer.image("band", range=[first * x[1]]), fine[..., 0])
    assert_same(viewer.image("band", range=[-1e9, 1e9]), integral(0, 128))
    assert_same(viewer.image("band", range=[x[40], x[70]], baseline=True), integral(40, 70, True))
    ratio = viewer.image("ratio", range=[x[50]], divisor=[x[30], x[33]])
    assert_same(ratio, spectra[..., 50] / integral(30, 33))
    rows = spectra[..., 88:128].reshape(-1, 40)
    squares = np.polyfit(np.arange(40), rows.T, 1, full=True)[1]
    scatter = viewer.image("scatter", range=[x[88] - 9, x[127] - 9])
    assert_same(scatter, np.sqrt(squares / 38).reshape(5, 7), 1e-5)

    del viewer.recipe["stages"][3]
    complex_spectra = restored(lab, "stages=[dc_removal, apodization, fft: {zero_fill: 2}]")
    for component, part in enumerate((np.abs, np.real, np.imag)):
        shown = viewer.image("band", range=[x[50]], component=component)
        assert_same(shown, part(complex_spectra["spectra"][..., 50]))


def test_the_noise_and_the_uncertainty_are_the_outputs(lab, view):
    simulate(lab, "--background --sweeps 4")
    wishes = (f"stages.average_sweeps.write_{name}=true" for name in ("noise", "uncertainty"))
    output = restored(lab, *wishes)
    viewer = view("stages.average_sweeps.write_noise=false")
    with pytest.raises(RefusalError, match="not among the results"):
        viewer.image("noise", range=[0])
    place = viewer.facts()["stages"].index("average_sweeps")
    viewer.recipe["stages"][place] = {
        "average_sweeps": {"write_noise": True, "write_uncertainty": True}
    }
    for own in (viewer, view(file=lab.summary["output"]["path"])):
        for layer in ("noise", "uncertainty"):
            shown = own.image(layer, range=[output["wavenumber"][9]])
            np.testing.assert_array_equal(shown[0], output[layer][..., 9])


def test_only_the_shown_part_travels_and_hides_no_flag(lab, view):
    cube = interferograms((3, 20, 30))
    cube[1, 8, 13] = 0
    lab.write_cube(cube)
    output = restored(lab, "run.tile_pixels=7")
    viewer = view("run.tile_pixels=7")
    window = {"start": [1, 4, 3], "extent": [1, 11, 99], "steps": [1, 3, 4]}
    band = viewer.image("band", range=[output["wavenumber"][50]], **window)
    np.testing.assert_array_equal(band[0], output["spectra"][1, 4:15:3, 3::4, 50])
    assert np.argwhere(viewer.image("flags", **window)).tolist() == [[0, 1, 2]]


def test_the_window_the_ramp_and_the_phase_follow_their_formulas(lab, view):
    t = np.arange(256) - 60
    signal = 7 + np.exp(-(t**2) / 9) * np.cos(1.3 * t + 0.2)
    lab.write_arrays(cube=signal, background=2 * signal)
    mertz = "phase_correction: {ramp: linear, window: boxcar, half_width: 20}"
    stages = f"dc_removal, apodization: {{window: triangle}}, {mertz}, fft"
    ratio = "ratio: {background: {dataset: background}}"
    answer = view("input.dataset=cube", f"stages=[{stages}, {ratio}]").picks((), pick=0)
    trace = answer.contents["trace"]
    curves = {name: curve(answer, own) for name, own in trace["curves"].items()}
    assert trace["zpd"] == 60
    assert_same(curves["stored"], signal)
    assert_same(curves["corrected"], signal - signal.mean())
    assert_same(curves["window"], 1 - abs(t) / 195)
    assert_same(curves["ramp"], np.clip(1 + t / 60, 0, 2))
    assert trace["curves"]["phase_window"]["layout"]["start"] == 40
    assert_same(curves["phase_window"], np.ones(41))
    assert curves["phase"][53] == pytest.approx(0.2, abs=0.01)
    single_beam = restored(lab, "input.dataset=cube", f"stages=[{stages}]")["spectra"]
    assert_same(curves["scene"], single_beam, 1e-5)
    assert_same(curves["background"], 2 * single_beam, 1e-5)


def test_each_sweep_has_its_trace_and_its_blackbodies(shop, view):
    simulate(shop, "--scene thermal --sweeps 4")
    viewer = view()
    cube = arrays_of(shop.cube)["interferogram"]
    for sweep in (0, 3):
        answer = viewer.picks((0, 5, 6), pick=0, sweep=sweep)
        curves = answer.contents["trace"]["curves"]
        np.testing.assert_array_equal(curve(answer, curves["stored"]), cube[sweep, 5, 6])
        hot, cold = (np.abs(curve(answer, curves[name])).sum() for name in ("hot", "cold"))
        assert hot > cold


def test_the_saved_recipe_runs_to_what_is_shown(lab, view):
    simulate(lab, "--background")
    viewer = view(f"stages=[{MERTZ}]")
    datasets = [array["dataset"] for array in viewer.subject["form"]["arrays"]]
    viewer.options_of("apodization").update(window="hann", half_width="40")
    viewer.recipe["stages"].insert(0, {"binning": {"size": ["2"]}})
    viewer.recipe["stages"].append(
        {"ratio": {"background": {"path": datasets.index("/background")}}}
    )
    saved = lab.folder / "elsewhere" / "saved.yaml"
    saved.parent.mkdir()
    saved.write_bytes(viewer.ask("yaml").payload)
    summary = json.loads(lab.run("--config", saved, "--json=-").stdout)
    assert summary["output"]["shape"][:2] == [12, 10]
    np.testing.assert_array_equal(
        viewer.spectrum(3, 4), arrays_of(summary["output"]["path"])["spectra"][3, 4]
    )


@pytest.mark.parametrize(
    "config", sorted((ROOT / "tests/releases/0.1.0/configs").iterdir()), ids=lambda path: path.stem
)
def test_released_configs_come_back_as_they_resolve(shop, view, config):
    shutil.copytree(config.parents[1], shop.folder / "release")
    config = shop.folder / "release/configs" / config.name
    resolved = shop.run("check", "--config", config, "--force").stdout
    assert view(file=config).ask("yaml").payload.decode() == resolved.rpartition("\n\n")[2]


@pytest.mark.parametrize(
    "output",
    sorted((ROOT / "tests/releases/0.1.0/data").glob("*_*.h5")),
    ids=lambda path: path.stem,
)
def test_released_outputs_open(view, shop, output):
    arrays = arrays_of(output)
    if "spectra" not in arrays:
        assert "restore init" in shop.run("view", output, code=3).stderr
        return
    viewer = view(file=output)
    pixels = viewer.pixels()
    first = (0,) * len(pixels)
    np.testing.assert_array_equal(
        viewer.spectrum(*first), arrays["spectra"].reshape(*pixels, -1)[first]
    )


def test_an_envi_output_and_a_single_spectrum(shop, view):
    shop.write_cube()
    output = restored(shop)
    shop.restore("output.path=spectra.hdr")
    for name in ("spectra.hdr", "spectra.img"):
        viewer = view(file=name)
        np.testing.assert_array_equal(viewer.spectrum(4, 2), output["spectra"][4, 2])
        facts = viewer.facts()
        assert (facts["quantity"], facts["units"]) == ("single-beam spectrum", "counts cm")
        assert facts["step"] == pytest.approx(output["wavenumber"][1])
        assert viewer.subject["config"].startswith("input: {path: ")

    shop.write_cube(interferograms(()))
    output = restored(shop, "instrument.saturation_level=100")
    (pick,) = view(file=shop.output).picks(()).contents["picks"]
    assert pick["flags"] == output["flags"] == 4


def test_a_file_that_records_its_processing_needs_no_config(shop, view):
    shop.settings.append("run.backend=cpu")
    files = sorted(MEASURED.glob("**/*.0"))
    if not files:
        pytest.skip("no measured files")
    shutil.copy(files[0], shop.folder / "sample.0")
    viewer = view(file="sample.0")
    shop.config.write_text(
        "input: {path: sample.0, processing: recorded}\noutput: {path: spectra.h5}"
    )
    spectrum = restored(shop)["spectra"]
    np.testing.assert_array_equal(viewer.spectrum(*[0] * len(viewer.pixels())), spectrum)
    shop.config.write_bytes(viewer.ask("yaml").payload)
    np.testing.assert_array_equal(restored(shop)["spectra"], spectrum)
    assert shop.summary["output"]["path"].endswith("sample_spectra.h5")


def test_files_of_sweeps_and_a_campaigns_first_file(shop, view):
    shop.settings.append("run.backend=cpu")
    for number in range(3):
        np.save(shop.folder / f"scan_{number}.npy", interferograms() + number * np.arange(96) % 3)
    shop.config.write_text(shop.config.read_text().replace("path: cube.h5", "sweeps: scan_*.npy"))
    viewer = view()
    assert_shows(viewer, restored(shop))
    shop.config.write_bytes(viewer.ask("yaml").payload)
    assert_shows(viewer, restored(shop))
    first = view("input={path: scan_*.npy}", "stages=[dc_removal]", "output.path={stem}.h5")
    assert first.subject["name"] == "scan_0.npy"


def test_each_warning_has_its_pixels(lab, view):
    def warning_on(cube, words):
        lab.write_cube(cube)
        viewer = view()
        (warning,) = (
            own for own in viewer.ask("checks").contents["warnings"] if words in own["text"]
        )
        viewer.close()
        return warning

    t = np.arange(512) - 128
    noise = np.random.default_rng(2).normal(0, 3, (6, 8, 512))
    sound = 2000 + 900 * np.exp(-(t**2) / 9) * np.cos(1.3 * t) + noise
    stray, lossy, dark = sound.copy(), sound.copy(), sound.copy()
    stray[4, 5] = np.roll(sound[4, 5], 100)
    assert warning_on(stray, "lies far from the others")["pixels"] == [[4, 5]]
    lossy[:2, :, 300:330] = 0
    rows = [[row, column] for row in range(2) for column in range(8)]
    assert warning_on(lossy, "frames were lost")["pixels"] == rows
    dark[1:] = noise[1:]
    burstless = warning_on(dark, "no centre burst")
    assert (burstless["flags"], burstless["pixels"]) == (256, [[1, 0]])
    clipped = np.round(sound)
    clipped[3] = np.minimum(2000 + 4 * (clipped[3] - 2000), 4095)
    assert warning_on(clipped, "clips")["pixels"] == [[3, column] for column in range(8)]


def test_a_wrong_setting_names_its_place_and_leaves_the_viewer_as_it_was(shop, view):
    shop.write_cube()
    viewer = view()
    before = viewer.spectrum(1, 1)
    viewer.options_of("apodization")["edge_taper"] = "0,5"
    with pytest.raises(RefusalError, match=r"^stage 3: apodization.edge_taper .* decimal point"):
        viewer.facts()
    viewer.options_of("apodization").clear()
    viewer.options_of("fft")["zero_fill"] = 2**17
    with pytest.raises(RefusalError, match="--set run.memory_mb=") as refusal:
        viewer.facts()
    advice = re.search(r"run.memory_mb=\d+", str(refusal.value))[0]
    assert view(advice).ask("pixels", recipe=viewer.recipe).contents["facts"]["length"] > 2**20
    viewer.options_of("fft")["zero_fill"] = 2
    np.testing.assert_array_equal(viewer.spectrum(1, 1), before)


def test_every_option_of_every_stage_is_described(shop, view):
    shop.write_cube()
    schema = json.loads(shop.run("schema").stdout)["properties"]
    stages = schema["stages"]["items"]["anyOf"][-1]["properties"]
    expected = {name: list(own["properties"]) for name, own in stages.items() if name != "callback"}
    form = view().subject["form"]
    names = {
        own["name"]: [option["name"] for option in own["options"]] for own in form["stage_types"]
    }
    assert names == expected
    assert [option["name"] for option in form["instrument"]] == list(
        schema["instrument"]["properties"]
    )


def test_a_slow_image_comes_coarse_first_and_a_hang_up_cancels_it(shop, view):
    shop.write_cube(np.tile(interferograms((64, 1), 256), (1, 64, 1)))
    slow = ("run.backend=cpu", "run.memory_mb=4", "run.threads=1", "run.tile_pixels=64")
    viewer = view(*slow, "run.fft_passes=3000")
    response = viewer.begin("image", image=viewer.image_request("band", range=[1600]))
    fractions = []
    for message in messages_in(response):
        assert message.kind in ("progress", "draft")
        if message.kind == "progress":
            fractions.append(message.contents["fraction"])
        elif len(rows := np.flatnonzero(np.isfinite(image_in(message)).all(axis=1))) >= 8:
            break
    assert fractions == sorted(fractions) and 0 < fractions[-1] < 1
    assert len(rows) < 64 and np.diff([0, *rows, 63]).max() <= 8
    response.close()

    # At this pace the first would take an hour, and the second has to wait for it.
    viewer = view(*slow[:-1], "run.tile_pixels=1", "run.fft_passes=300000")
    endless = viewer.begin("image", image=viewer.image_request("band", range=[1600]))
    assert any(message.contents.get("activity") for message in messages_in(endless))
    endless.close()
    assert viewer.image("band", range=[1600], extent=[1, 1]) > 0


def test_a_file_that_changes_under_the_viewer_is_not_shown(shop, view):
    shop.settings += ["run.backend=cpu", "input.dataset=cube"]
    shop.write_arrays(cube=interferograms(), background=interferograms())
    on_file, held = view("run.memory_mb=50"), view()
    assert (on_file.subject["place"], held.subject["place"]) == ("file", "memory")
    before = held.image("band", range=[1600])
    request = on_file.image_request("flags")
    with h5py.File(shop.cube, "r+", locking=False) as file:
        file["background"][...] += 1
    for question in ({"picks": [{}]}, {"image": request}):
        with pytest.raises(RefusalError, match="changed since restore view was started"):
            on_file.ask("image" if "image" in question else "pixels", **question)
    np.testing.assert_array_equal(held.image("band", range=[1600]), before)
    held.recipe["stages"].append({"ratio": {"background": {"path": 1}}})
    with pytest.raises(RefusalError, match="changed"):
        held.spectrum(0, 0)


def test_another_blackbody_brings_its_own_temperature(shop, view):
    shop.settings.append("run.backend=cpu")
    simulate(shop, "--scene thermal")
    with h5py.File(shop.cube, "a") as file:
        file["other"] = file["hot"][...]
        file["hot"].attrs["t"], file["other"].attrs["t"] = 330, 350
    by_attribute = "stages.calibration.hot.kelvin={attribute: t}"
    viewer = view(by_attribute)
    datasets = [array["dataset"] for array in viewer.subject["form"]["arrays"]]
    viewer.options_of("calibration")["hot"][0]["path"] = datasets.index("/other")
    expected = restored(shop, by_attribute, "stages.calibration.hot.dataset=other")["spectra"]
    np.testing.assert_array_equal(viewer.spectrum(3, 4), expected[3, 4])
    assert b'attribute: "t"' in viewer.ask("yaml").payload


def test_the_saved_recipe_runs_for_spectra_as_input_and_outgrows_an_envi_output(shop, view):
    shop.settings.append("run.backend=cpu")
    simulate(shop, "--sweeps 2")
    viewer = view("output.path=spectra.hdr")
    viewer.recipe["stages"][viewer.facts()["stages"].index("average_sweeps")] = {
        "average_sweeps": {"write_noise": True}
    }
    shop.config.write_bytes(viewer.ask("yaml").payload)
    assert "noise" in restored(shop)

    shop.config.write_text(
        "input: {path: spectra.h5, dataset: spectra}\n"
        "instrument: {wavenumber: {dataset: wavenumber}}\n"
        "stages: [crop: {min: 1000, max: 2000}]\n"
    )
    viewer = view()
    shop.config.write_bytes(viewer.ask("yaml").payload)
    np.testing.assert_array_equal(viewer.spectrum(3, 4), restored(shop)["spectra"][3, 4])
