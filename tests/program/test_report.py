"""The page of --report, as headless Chromium shows it."""

import json
import re

import h5py
import numpy as np
import pytest
from conftest import CONFIG, interferograms

MERTZ = "dc_removal, apodization, phase_correction, fft"
IMAGE = "#band-image canvas"
BLANK = (0xE4, 0xE7, 0xEC)


def write_report(shop, *settings):
    """Returns the page's path, and leaves the summary and the output's arrays in `shop`."""
    page = shop.folder / "report.html"
    run = shop.execute([*shop.command(*settings), "--report", page, "--json=-"], errors="replace")
    shop.summary = json.loads(run.stdout)
    with h5py.File(shop.summary["output"]["path"]) as file:
        shop.arrays = {
            name: item[...] for name, item in file.items() if isinstance(item, h5py.Dataset)
        }
    assert page.read_text(encoding="utf-8").startswith("<!doctype html>")
    assert page.stat().st_size < 10_000_000
    return page


@pytest.fixture
def show(shop, browser):
    def run_and_open(*settings):
        browser.open(write_report(shop, *settings))
        assert browser.text("#config pre").startswith("input: ")
        assert not re.search(
            "NaN|Infinity|undefined", " ".join(browser.each("path", "node.outerHTML"))
        )
        return browser

    return run_and_open


def numbers_in(text):
    found = re.findall(r"NaN|-?\d[\d.]*(?:e[-+]?\d+)?", text.replace("\N{MINUS SIGN}", "-"))
    return [float(number) for number in found]


def picks(page):
    """The indices and the values of each row in the table of picked pixels."""
    rows = page.each("#picks tr:has(td)", "Array.from(node.cells, (cell) => cell.textContent)")
    indices = (numbers_in(row[0].partition("]")[0]) for row in rows)
    return [
        (tuple(map(int, at)), numbers_in(row[1])) for at, row in zip(indices, rows, strict=True)
    ]


def assert_picks_match(page, spectra):
    """The table has the file's values at the slider, or their extremes if bins are joined."""
    (band,) = page.each("#band", "node.valueAsNumber")
    joined = re.search(r"each band joins (\d+)", page.text("#thinning"))
    group = int(joined[1]) if joined else 1
    assert picks(page)
    for pixel, shown in picks(page):
        bins = spectra[pixel][band * group : (band + 1) * group]
        extremes = [np.fmin.reduce(bins), np.fmax.reduce(bins)]
        slack = 1e-4 * np.abs(np.nan_to_num(spectra[pixel])).max()
        np.testing.assert_allclose([shown[0], shown[-1]], extremes, atol=slack)


def colours(page, canvas, shape):
    """The red, green and blue in the middle of each pixel."""
    rows, columns = shape
    place = f"(i % {columns} + 0.5) / {columns} * node.width, "
    place += f"(Math.floor(i / {columns}) + 0.5) / {rows} * node.height"
    read = f"[...node.getContext('2d').getImageData({place}, 1, 1).data]"
    (values,) = page.each(canvas, f"Array.from({{length: {rows * columns}}}, (_, i) => {read})")
    return np.reshape(values, (rows, columns, 4))[..., :3]


def curve(page, description):
    """The abscissae, lowest and highest values of a stored curve."""
    points = page.evaluate(f"readCurve({description}).parts[0].map(Object.values)")
    return np.array(points, float).T


def test_the_slider_and_a_click_show_the_files_values(shop, show):
    shop.write_cube()
    page = show()
    spectra = shop.arrays["spectra"]
    page.click(IMAGE, 6.5 / 7, 1.5 / 5)
    assert [pixel for pixel, _ in picks(page)] == [(2, 3), (1, 6)]
    assert len(page.each("#spectra .curve", "1")) == 2

    page.press("#band", "Home", *["ArrowRight"] * 9)
    (wavenumber,) = numbers_in(page.text("#band-controls output"))
    assert wavenumber == pytest.approx(shop.arrays["wavenumber"][9], rel=1e-4)
    assert_picks_match(page, spectra)
    # The colour map's green rises all the way.
    green = colours(page, IMAGE, (5, 7))[..., 1].ravel()[np.argsort(spectra[..., 9], axis=None)]
    assert (np.diff(green) >= 0).all() and green[-1] - green[0] > 200

    page.click(IMAGE, 3.5 / 7, 2.5 / 5)
    page.press("#band-image svg", "ArrowDown", "ArrowLeft", "Enter")
    assert [pixel for pixel, _ in picks(page)] == [(1, 6), (3, 2)]
    assert_picks_match(page, spectra)
    page.click("#picks tr:last-child button")
    assert [pixel for pixel, _ in picks(page)] == [(1, 6)]


def test_the_maps_and_the_facts_are_the_runs(shop, show):
    cube = interferograms().astype(np.float32)
    cube[0, 1] = np.roll(cube[0, 1], 5)
    cube[2, 3, 9] = np.nan
    cube[4, 0] = 1
    shop.write_cube(cube)
    page = show("run.backend=cpu", "run.tile_pixels=4")
    is_marked = (colours(page, "#flags canvas", (5, 7)) != BLANK).any(axis=-1)
    np.testing.assert_array_equal(is_marked, shop.arrays["flags"] != 0)
    page.click("#flags canvas", 0.5 / 7, 4.5 / 5)
    assert page.text("#flags .readout") == "[4, 0]: constant"
    page.click("#zpd canvas", 1.5 / 7, 0.5 / 5)
    assert page.text("#zpd .readout") == f"[0, 1]: sample {shop.arrays['zpd'][0, 1]}"
    assert "Pixel [2, 3]" not in page.text("#stages-note")

    error = numbers_in(page.text("#validation tr:first-child"))[0]
    assert error == pytest.approx(shop.summary["validation"]["largest_error"], rel=0.06)
    assert page.text("#compute tr:first-child") == "GPUnot used"
    with h5py.File(shop.output) as file:
        assert page.text("#config pre") == np.bytes_(file.attrs["config"]).decode()


def test_the_stages_and_the_phase_follow_their_formulas(shop, show):
    t = np.arange(256) - 100
    signal = 7 + np.exp(-(t**2) / 9) * np.cos(1.3 * t + 0.2)
    shop.write_cube(signal)
    page = show("stages=[dc_removal, apodization: {window: triangle}, phase_correction, fft]")
    stages = ["input", "dc_removal", "zpd", "apodization", "phase_correction"]
    assert page.each("#stages h3", "node.textContent") == stages
    centred = signal - signal.mean()
    for step, expected in {0: signal, 1: centred, 3: centred * (1 - abs(t) / 155)}.items():
        shown = curve(page, f"report.trace.steps[{step}].curve")[1]
        np.testing.assert_allclose(shown, expected, atol=1e-6)
    wavenumber, phase, _ = curve(page, "report.trace.phase")
    in_band = abs(wavenumber * 1.25e-4 * 2 * np.pi - 1.3) < 0.5
    np.testing.assert_allclose(phase[in_band], 0.2, atol=0.01)
    assert np.isnan(phase[-1])

    page.press("#stage-view", "End")
    labels = page.each("#stages div:first-child text[text-anchor=middle]", "node.textContent")
    ticks = numbers_in(" ".join(labels))
    assert (min(ticks), max(ticks)) == (60, 140)


def test_a_stored_phase_is_the_references(shop, show):
    t = np.arange(256) - 100
    cube, reference = (np.exp(-(t**2) / 9) * np.cos(1.3 * t + phase) for phase in (0.2, -0.3))
    shop.write_arrays(cube=cube, reference=reference)
    stored = "phase_correction: {method: stored, reference: {dataset: reference}}"
    page = show("input.dataset=cube", f"stages=[{stored}, apodization, fft]")
    assert page.text("#stages h3") == "input zpd phase_correction apodization"
    assert curve(page, "report.trace.phase")[1][53] == pytest.approx(-0.3, abs=0.01)


def test_thinning_hides_no_flag_and_no_narrow_line(shop, show):
    cube = np.tile(np.arange(8, dtype=np.uint8), (601, 523, 1))
    cube[301, 262] = 0
    shop.write_cube(cube)
    page = show("stages=[dc_removal]")
    assert "pixels are thinned" in page.text("#thinning")
    (marked,) = np.argwhere((colours(page, "#flags canvas", (51, 51)) != BLANK).any(axis=-1))
    assert tuple(marked) == (25, 25)

    samples = np.zeros(100_005, np.float32)
    samples[[77_777, -2]] = 5, -3
    shop.write_cube(samples)
    page = show("stages=[zpd]")
    assert "bins are thinned" in page.text("#thinning")
    assert picks(page) == [((), [0, 5])]
    page.press("#band", "End")
    assert picks(page) == [((), [-3, 0])]
    _, low, high = curve(page, "report.trace.steps[0].curve")
    assert len(low) < len(samples) and (low.min(), high.max()) == (-3, 5)


def test_64_stages_and_a_long_config(shop, show):
    shop.write_arrays(**{"<" * 50_000: interferograms((2, 2), 1500)})
    page = show(f"stages=[{'dc_removal, ' * 63} zpd]")
    assert len(page.each("#stages h3", "1")) == 65
    assert "cut short" in page.text("#config")


def test_a_cube_that_fills_the_page(shop, show):
    shop.write_cube(np.tile(interferograms((16, 16), 700), (8, 8, 1)))
    page = show("run.tile_pixels=100")
    assert "block of 2 \N{MULTIPLICATION SIGN} 2" in page.text("#thinning")
    page.click(IMAGE, 101 / 128, 7 / 128)
    assert picks(page)[1][0] == (6, 100)
    assert_picks_match(page, shop.arrays["spectra"])


@pytest.mark.parametrize(
    ("pixels", "settings", "words"),
    [
        ((), [], "Of the only pixel: sample 24"),
        ((9,), ["run.validate=none"], "Skipped: run.validate is none"),
        ((3, 2, 4, 5), ["run.backend=reference"], "axis_1"),
        ((4, 3, 5), ["input.sweep_axis=1"], "first sweep"),
        ((4, 3, 5), ["input.sweep_axis=1", "stages=[zpd]"], "OPD (cm)"),
        ((6, 7), [f"stages=[binning: {{size: 2}}, {MERTZ}]"], "Before binning"),
        ((4, 5), [f"stages=[{MERTZ}, resample: {{unit: um, min: 3, max: 9, step: 0.1}}]"], "(µm)"),
        ((4, 5), ["stages=[dc_removal]"], "No stage of this run needs a ZPD"),
        ((4, 5), ["stages=[matched_filter: {reference: {dataset: pulse}}]"], "lag (samples)"),
        ((4, 5), [f"stages=[{MERTZ}, crop: {{min: 990, max: 1010}}]"], "1000 cm"),
    ],
)
def test_every_shape_of_run(shop, show, pixels, settings, words):
    shop.write_arrays(cube=interferograms(pixels), pulse=[1.0, 3, 2])
    page = show("input.dataset=cube", *settings)
    assert words in page.text("main")
    if pixels:
        page.click(IMAGE, 0.05, 0.05)
    assert_picks_match(page, shop.arrays["spectra"])


def test_other_axes_have_sliders_and_complex_values_a_menu(shop, show):
    cube = interferograms((3, 4, 5))
    cube[2, 3, 1] = 0
    shop.write_cube(cube)
    page = show("stages=[dc_removal, fft]")
    assert page.text("#flags output") == "index 2"
    spectra = shop.arrays["spectra"]
    page.press("#band-axis-0", "End")
    page.click(IMAGE, 0.05, 0.05)
    assert [pixel for pixel, _ in picks(page)] == [(1, 2, 2), (2, 0, 0)]
    for part in (np.abs, np.real, np.imag):
        assert_picks_match(page, part(spectra))
        page.press("#part", "ArrowDown")


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--background --sweeps 2", "absorbance"),
        ("--scene thermal", "radiance (W/(m² sr cm⁻¹))"),
        ("--complex", "imaginary part"),
        ("--scan 1 --shake 0.2 --dark 9", "across the track"),
        ("--shake 0.2", "Before steady there are only frames"),
    ],
)
def test_simulated_instruments(shop, show, flags, words):
    size = ("--pixels=24x24", "--samples=128", "--no-truth", "--force")
    shop.run("simulate", "--output=cube.h5", *size, *flags.split())
    page = show()
    assert words in page.text("main")
    page.click(IMAGE, 0.3, 0.7)
    assert_picks_match(page, shop.arrays["spectra"])
    if "offsets" in shop.arrays:
        shown = curve(page, "report.offsets[1]")[1]
        np.testing.assert_allclose(shown, shop.arrays["offsets"][:, 1], atol=1e-6)


def test_a_pixel_too_long_for_the_reference_keeps_its_spectrum(shop, show):
    shop.write_cube(interferograms((), 400_000))
    page = show("run.validate=none")
    assert page.text("#stages-note").startswith("Left out")
    assert_picks_match(page, shop.arrays["spectra"])


def test_a_cube_without_any_value(shop, show):
    shop.write_cube(np.full((3, 4, 64), np.nan))
    page = show()
    assert "every value of the result is NaN" in page.text("#warnings")
    assert "no values" in page.text("#spectra")
    assert page.text("#stages-note") == "No pixel has a usable interferogram."
    assert "not_finite: 12" in page.text("#flags")


def test_names_stay_text(shop, show):
    markup = "</script><img src=x onerror=document.write(1)><!--\"'&amp;é"
    name = markup.replace("/", "")
    with h5py.File(shop.folder / f"{name}.h5", "w") as file:
        cube = file.create_dataset(markup, data=interferograms())
        file["rows"] = np.array([b"<b>\xff\xc3"] * 5)
        file["columns"] = np.arange(7) / 2
        file["columns"].attrs["units"] = markup
        for axis, scale in enumerate(("rows", "columns")):
            file.move(scale, f"{name}{axis}")
            file[f"{name}{axis}"].make_scale()
            cube.dims[axis].attach_scale(file[f"{name}{axis}"])
    source = json.dumps({"path": f"{name}.h5", "dataset": markup})
    shop.config.write_text(CONFIG.replace("{path: cube.h5}", source))
    page = show()
    assert page.each("img, b", "1") == []
    assert page.text("h1") == f"{name}.h5"
    assert markup in page.text("#facts")
    assert f"{name}1 ({markup})" in page.text("#band-image")
    assert "<b>\xff\xc3" in page.text("#picks")


def test_the_examples_keep_every_bin_where_the_others_are_thinned(shop, show):
    shop.write_cube(np.tile(interferograms((8, 8), 700), (16, 16, 1)))
    page = show()
    assert "each band joins 3" in page.text("#thinning")
    assert len(page.each("#band-image .ring", "1")) == 9
    page.click("#example")
    # Beside the pixel, but within its ring.
    page.click(IMAGE, 105 / 128, 21 / 128)
    assert [pixel for pixel, _ in picks(page)] == [(64, 64), (20, 20), (20, 106)]
    for pixel, _ in picks(page):
        kept = page.evaluate(f"[...examples.get('{pixel[0]},{pixel[1]}').values]")
        np.testing.assert_array_equal(np.float32(kept), shop.arrays["spectra"][pixel])
    corners = page.each("#spectra .curve", "node.getAttribute('d').split('L').length")
    assert corners == [1025] * 3


def test_a_plot_that_looks_like_the_last_is_folded_away(shop, show):
    t = np.arange(512) - 256
    shop.write_cube(1000 * np.exp(-(t**2) / 9) * np.cos(1.3 * t) + 5 * np.sin(t))
    page = show("stages=[dc_removal, apodization, fft]")
    assert page.each("#stages summary", "node.textContent") == [
        f"{stage} looks like input" for stage in ("dc_removal", "zpd", "apodization")
    ]
    page.press("#stages details:nth-child(2) summary", "Enter")
    # The window shows in the wings.
    page.press("#stage-view", "ArrowDown")
    assert page.text("#stages summary h3") == "dc_removal zpd"
    assert page.each("#stages svg", "node.checkVisibility()") == [True, True, False, True]


@pytest.mark.parametrize(
    "flags", ["--dead-pixels 0.1 --sweeps 2", "--scan 1 --shake 0.2", "--complex", "--pixels=1x1"]
)
def test_the_report_of_an_output_shows_what_that_of_its_run_does(shop, show, flags):
    size = ["--pixels=24x24"] * ("--pixels" not in flags)
    shop.run(
        "simulate",
        "--output=cube.h5",
        *size,
        "--samples=128",
        "--no-truth",
        "--force",
        *flags.split(),
    )
    page = show()

    def contents():
        texts = ("#zpd", "#flags", "#validation", "#checks", "#motion", "#config")
        return [
            *(page.text(own).replace(" (index)", "") for own in texts),
            page.each(".halves canvas", "node.toDataURL()"),
        ]

    of_run = contents()
    assert "cube_spectra.html" in shop.run("report", "cube_spectra.h5").stdout
    page.open(shop.folder / "cube_spectra.html")
    assert contents() == of_run
    spectra = np.squeeze(shop.arrays["spectra"])
    assert_picks_match(page, np.abs(spectra) if "complex" in flags else spectra)
    assert page.each("section[hidden]", "node.id")[:3] == ["interferograms", "phase", "compute"]


def test_the_report_of_an_output_tells_of_failed_checks_and_replaces_no_other_file(shop, browser):
    shop.write_cube()
    shop.restore("stages=[fft]", "output.path=spectra.hdr")
    shop.run("report", "spectra.hdr", "--output=page.html")
    browser.open(shop.folder / "page.html")
    assert "the check dc_level failed" in browser.text("#warnings")
    assert "has no flags" in browser.text("#flags")
    before = shop.snapshot()
    assert "--force" in shop.run("report", "spectra.hdr", "--output=cube.yaml", code=4).stderr
    shop.run("report", "spectra.hdr", "--output=spectra.img", "--force", code=4)
    assert "no HDF5 or ENVI output" in shop.run("report", "cube.h5", code=3).stderr
    assert shop.snapshot() == before


def test_a_report_changes_no_result_and_needs_no_other_file(shop):
    shop.write_cube()
    alone = shop.spectra()
    page = write_report(shop).read_text(encoding="utf-8")
    np.testing.assert_array_equal(shop.arrays["spectra"], alone)
    assert not re.search(r"\b(src|href)=|url\(|@import", page)
