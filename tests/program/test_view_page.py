"""The page of `restore view` in headless Chromium, against the program's output."""

import json
import re
import time

import h5py
import numpy as np
import pytest
from conftest import CONFIG, interferograms
from test_report import BLANK, colours, numbers_in
from test_view_answers import arrays_of, restored, simulate

IMAGE = "#image canvas"
SHAPE = (12, 16)


def settle(page):
    page.wait_until("document.body.ariaBusy === 'false'")
    assert page.text("#trouble") == ""
    assert not re.search("NaN|Infinity|undefined", " ".join(page.each("path", "node.outerHTML")))
    return page


@pytest.fixture
def show(shop, view, browser):
    shop.settings.append("run.backend=cpu")
    gains = np.linspace(1, 3, np.prod(SHAPE)).reshape(*SHAPE, 1)
    shop.write_cube(interferograms(SHAPE) * gains)

    def start(*settings, **options):
        browser.resize(1500, 900)
        browser.visit(view(*settings, **options).address)
        return settle(browser)

    yield start
    browser.navigate("about:blank")


def at(row, column, shape=SHAPE):
    return (column + 0.5) / shape[1], (row + 0.5) / shape[0]


def table(page):
    """The name and the numbers of each row."""
    rows = settle(page).each(
        "#picks tr:has(td)", "Array.from(node.cells, (cell) => cell.textContent)"
    )
    return {name: numbers_in(" ".join(rest)) for name, *rest in rows}


def value_at(page, row, column, shape=SHAPE):
    settle(page).hover(IMAGE, *at(row, column, shape))
    place, _, value = page.text("#image .readout").rpartition(": ")
    assert place.endswith(f"{row}, {column}]")
    return numbers_in(value)[0]


def saved(page, shop, button, at_once=False):
    folder = shop.folder / f"downloads{len(list(shop.folder.iterdir()))}"
    folder.mkdir()
    page.call("Page.setDownloadBehavior", behavior="allow", downloadPath=str(folder))
    (page if at_once else settle(page)).click(button)
    for _ in range(3000):
        if files := [path for path in folder.iterdir() if path.suffix in (".csv", ".yaml", ".png")]:
            return files[0]
        time.sleep(0.01)
    raise AssertionError("nothing was saved")


def saved_spectra(page, shop):
    head, *lines = saved(page, shop, "#save-spectra").read_text().splitlines()
    return dict(zip(json.loads(f"[{head}]"), np.loadtxt(lines, delimiter=",").T, strict=True))


def test_the_pointer_picks_pixels_and_a_region_and_moves_the_band(shop, show):
    page = show()
    output = restored(shop)
    spectra, x = output["spectra"], output["wavenumber"]
    page.click(IMAGE, *at(2, 13))
    page.drag(IMAGE, at(9, 5), at(7, 1), with_shift=True)
    settle(page).click("#spectra-plot", 0.4, 0.5)
    (band,) = page.each("#band", "node.valueAsNumber")
    assert 30 < band < 50
    mean = spectra[7:10, 1:6].mean(axis=(0, 1))
    expected = {"[6, 8]": spectra[6, 8], "[2, 13]": spectra[2, 13], "mean of 15 pixels": mean}
    assert table(page) == {
        name: pytest.approx([own[band]], rel=1e-4) for name, own in expected.items()
    }
    assert value_at(page, 11, 0) == pytest.approx(spectra[11, 0, band], rel=1e-5)
    green = colours(page, IMAGE, SHAPE)[..., 1].ravel()[np.argsort(spectra[..., band], axis=None)]
    assert (np.diff(green) >= 0).all() and green[-1] - green[0] > 200

    columns = saved_spectra(page, shop)
    np.testing.assert_allclose(columns["wavenumber cm-1"], x)
    np.testing.assert_array_equal(np.float32(columns["pixel [2, 13]"]), spectra[2, 13])
    np.testing.assert_allclose(columns["mean of 15 pixels"], mean, atol=1e-7)
    assert "[2, 13]" in page.text("#interferogram-key")
    page.click("#pick-0")
    assert "[6, 8]" in settle(page).text("#interferogram-key")
    assert "windowrampphase window" in page.text("#interferogram-key")
    assert f"ZPD at {output['zpd'][6, 8]}" in page.text("#interferogram-key")
    page.click(IMAGE, *at(6, 8))
    settle(page).click("#drop-1")
    assert list(table(page)) == ["[2, 13]"]


def test_the_keyboard_does_the_same(shop, show):
    page = show()
    spectra = restored(shop)["spectra"]
    page.press("#image svg", "ArrowUp", "ArrowLeft", "Enter", "r", "ArrowRight", "ArrowDown", "r")
    page.press("#band", "Home", *["ArrowRight"] * 50)
    assert table(page)["[5, 7]"] == pytest.approx([spectra[5, 7, 50]], rel=1e-4)
    assert table(page)["mean of 4 pixels"] == pytest.approx(
        [spectra[5:7, 7:9, 50].mean()], rel=1e-4
    )
    page.press("#apodization-window", "Home")
    page.press("#fft-zero_fill", "ArrowUp")
    wanted = restored(shop, "stages.apodization.window=boxcar", "stages.fft.zero_fill=3")["spectra"]
    np.testing.assert_array_equal(
        np.float32(saved_spectra(page, shop)["pixel [5, 7]"]), wanted[5, 7]
    )
    unnamed = "node.labels?.length || node.ariaLabel || node.textContent.trim()"
    assert all(page.each("input, button", f"Boolean({unnamed})"))


def test_zoom_and_pan_keep_each_pixel_under_the_pointer(shop, show):
    page = show()

    def pixel_under(across, down):
        page.hover(IMAGE, across, down)
        return tuple(numbers_in(page.text("#image .readout").partition("]")[0]))

    page.press("#image svg", "+", "+")
    assert pixel_under(0.01, 0.5)[1] >= 4
    held = pixel_under(0.5, 0.5)
    page.drag(IMAGE, (0.5, 0.5), (0.8, 0.6))
    assert pixel_under(0.8, 0.6) == held
    assert len(table(page)) == 1
    page.wheel(IMAGE, 0.8, 0.6, 2)
    assert pixel_under(0.8, 0.6) == held
    page.click("#zoom-all")
    assert pixel_under(0.01, 0.01) == (0, 0)

    def ticks():
        return numbers_in(page.text("#spectra-plot text[text-anchor=middle]:not(.title)"))

    page.wheel("#spectra-plot", 0.5, 0.5, 8)
    assert 1000 < min(ticks()) < max(ticks()) < 3000
    page.press("#spectra-plot", "0")
    assert min(ticks()) == 0


def test_integrals_ratios_and_maps(shop, show):
    cube = interferograms(SHAPE).astype(np.float32)
    cube[3, 4] = 5
    shop.write_cube(cube)
    page = show()
    output = restored(shop)
    spectra = output["spectra"][8, 2].astype(float)
    page.choose("#layer", "integral")
    for end, typed in (("from", "3000"), ("to", "3500"), ("from", "1000"), ("to", "2000")):
        page.type(f"#range-0-{end}", typed)
        assert page.each(f"#range-0-{end}", "node.value") == [typed]
    integral = (spectra[32:64] + spectra[33:65]).sum() / 2 * 31.25
    assert value_at(page, 8, 2) == pytest.approx(integral, rel=1e-5)
    page.choose("#layer", "ratio")
    page.type("#range-1-from", "1500")
    page.type("#range-1-to", "1500")
    assert value_at(page, 8, 2) == pytest.approx(integral / spectra[48], rel=1e-5)
    page.choose("#layer", "scatter")
    settle(page).drag("#spectra-plot", (0.75, 0.5), (0.95, 0.5))
    first, last = (round(float(end) / 31.25) for end in page.each("[id^=range-0]", "node.value"))
    assert last > first + 20 > 100
    squares = np.polyfit(np.arange(first, last + 1), spectra[first : last + 1], 1, full=True)[1][0]
    assert value_at(page, 8, 2) == pytest.approx(np.sqrt(squares / (last - first - 1)), rel=1e-4)
    page.choose("#layer", "zpd")
    assert value_at(page, 8, 2) == output["zpd"][8, 2]
    page.choose("#layer", "flags")
    marked = (colours(settle(page), IMAGE, SHAPE) != BLANK).any(axis=-1)
    np.testing.assert_array_equal(marked, output["flags"] != 0)
    assert "constant: 1" in page.text("#picture-key")


def test_a_pinned_recipe_shows_under_the_next_with_their_difference(shop, show):
    page = show()
    before = restored(shop)["spectra"]
    page.click("#pin")
    page.choose("#apodization-window", "boxcar")
    page.type("#fft-zero_fill", "4")
    after = restored(shop, "stages.apodization.window=boxcar", "stages.fft.zero_fill=4")["spectra"]
    page.type("#band-at", "1250")
    difference = after[..., 80] - before[..., 40]
    assert table(page)["[6, 8]"] == pytest.approx([after[6, 8, 80], difference[6, 8]], rel=5e-3)
    assert len(page.each("#spectra-plot .pinned, #difference-plot .curve", "1")) == 2
    assert page.each("#changes li", "node.textContent") == [
        "apodization.window: blackman_harris_3 → boxcar",
        "fft.zero_fill: 2 → 4",
    ]
    for choice, expected in (("difference", difference), ("pinned", before[..., 40])):
        page.choose("#comparison", choice)
        assert value_at(page, 1, 2) == pytest.approx(expected[1, 2], rel=1e-4)
    np.testing.assert_array_equal(
        np.float32(saved_spectra(page, shop)["pixel [6, 8] pinned"][::2]), before[6, 8]
    )

    page.type("#band-at", "1265.625")
    page.choose("#comparison", "difference")
    between = after[1, 2, 81] - before[1, 2, 40:42].mean()
    assert value_at(page, 1, 2) == pytest.approx(between, rel=1e-3)
    page.type("#band-at", "1250")

    page.choose("#new-stage", "binning")
    page.click("#add-stage")
    page.type("#binning-size", "2")
    assert list(table(page)) == ["[3, 4]"]
    assert "other pixels" in page.text("#picture-key")
    page.click("#revert")
    assert table(page) == {"[6, 8]": pytest.approx([before[6, 8, 40], 0], rel=1e-4)}


def test_pinning_again_compares_anew_and_only_like_with_like(shop, show):
    shop.write_arrays(cube=interferograms(SHAPE) * 0.9, background=interferograms(SHAPE))
    ratio = "ratio: {background: {dataset: background}}"
    page = show("input.dataset=cube", f"stages=[dc_removal, phase_correction, fft, {ratio}]")
    for _ in range(2):
        page.click("#pin")
        page.choose("#comparison", "difference")
        assert value_at(page, 1, 2) == 0
        assert table(page)["[6, 8]"][1] == 0
        page.click("#pin")
        page.click("#drop-0")
        page.click(IMAGE, *at(6, 8))
    settle(page).click("#pin")
    page.choose("#comparison", "pinned")
    settle(page).choose("#ratio-result", "transmittance")
    assert value_at(page, 1, 2) == pytest.approx(0.9, rel=1e-4)
    assert (
        page.text("#picture-key") == "The pinned recipe gives absorbance. This is the present one."
    )
    assert table(page) == {"[6, 8]": pytest.approx([0.9], rel=1e-4)}
    page.click("#revert")
    assert settle(page).text("#changes").startswith("Pinned.")


def test_what_is_saved_waits_for_the_present_recipe(shop, show):
    page = show("run.fft_passes=5000", "run.memory_mb=50")
    page.drag(IMAGE, at(0, 0), at(11, 15), with_shift=True)
    settle(page).choose("#apodization-window", "boxcar")
    page.wait_until("document.querySelector('#picks').textContent.includes('mean of the region')")
    head, *lines = saved(page, shop, "#save-spectra", at_once=True).read_text().splitlines()
    spectra = restored(shop, "stages.apodization.window=boxcar")["spectra"]
    assert head.endswith('"mean of 192 pixels"')
    np.testing.assert_allclose(
        np.loadtxt(lines, delimiter=",")[:, 2], spectra.mean(axis=(0, 1)), atol=1e-7
    )


def test_the_form_has_the_order_that_the_engine_runs(shop, show):
    page = show()
    assert page.each("#zpd-remove", "node.disabled") == [True]
    for button in ("#dc_removal-down", "#zpd-remove", "#apodization-remove"):
        page.press(button, "Enter")
        stages = re.findall(r"^  - (\w+)", saved(page, shop, "#save-recipe").read_text(), re.M)
        assert page.each("#form b", "node.textContent")[:-2] == stages
    assert stages == ["dc_removal", "zpd", "phase_correction", "fft"]


def test_a_wrong_setting_shows_the_engines_words_and_keeps_the_picture(shop, show):
    page = show()
    before = table(page), page.each(IMAGE, "node.toDataURL()")
    page.events.clear()
    page.type("#apodization-edge_taper", "1,5")
    engine = shop.refusal(2, "stages.apodization.edge_taper='1,5'")
    message = settle(page).text("[data-control=apodization-edge_taper] .message")
    assert message and engine.strip().endswith(message)
    assert page.each("[aria-invalid]", "node.id") == ["apodization-edge_taper"]
    assert (table(page), page.each(IMAGE, "node.toDataURL()")) == before
    asked = {
        sent["request"]["url"].rpartition("/")[2] for sent in page.seen("Network.requestWillBeSent")
    }
    assert asked == {"pixels"}
    page.click(IMAGE, *at(0, 0))
    assert len(table(page)) == 2 and page.text(".message") == message
    assert "edge_taper: 0.0" in saved(page, shop, "#save-recipe").read_text()
    page.type("#apodization-edge_taper", "")
    assert settle(page).text(".message") == ""

    page.click("#fft-up")
    assert "must come before fft" in settle(page).text("#phase_correction .message")
    page.click("#fft-down")
    settle(page).choose("#new-stage", "ratio")
    page.click("#add-stage")
    assert "is missing" in settle(page).text("[data-control=ratio-background] .message")
    page.click("#ratio-remove")
    assert settle(page).text(".message") == ""


def test_a_recipe_made_on_the_page_runs_to_the_same_spectra(shop, show):
    simulate(shop, "--background --dark 9", "--pixels=12x16 --samples=128")
    page = show("stages=[dc_removal, fft]")
    for stage in ("ratio", "phase_correction", "crop", "dark", "apodization"):
        settle(page).choose("#new-stage", stage)
        page.click("#add-stage")
    options = page.each("#dark-frame option", "[node.text.split(' ')[0], node.value]")
    page.choose("#dark-frame", dict(options)["/dark"])
    page.choose("#ratio-background", dict(options)["/background"])
    page.type("#crop-min", "900")
    page.type("#crop-max", "3000")
    page.type("#fft-length", "512")
    page.press("#apodization-edge_taper-knob", *["ArrowRight"] * 20)
    order = "dark dc_removal zpd apodization phase_correction fft crop ratio instrument input"
    assert settle(page).text("#form b") == order
    assert page.text(".message") == ""
    assert page.text("#sources-key") == "this pixelbackground"

    summary = json.loads(shop.run("--config", saved(page, shop, "#save-recipe"), "--json=-").stdout)
    output = arrays_of(summary["output"]["path"])
    assert summary["output"]["quantity"] == "absorbance"
    np.testing.assert_array_equal(
        np.float32(saved_spectra(page, shop)["pixel [6, 8]"]), output["spectra"][6, 8]
    )

    picture = np.array(pytest.importorskip("PIL.Image").open(saved(page, shop, "#save-picture")))
    corner = colours(page, IMAGE, SHAPE)[0, 0]
    assert (picture[..., :3] == corner).all(axis=-1).sum() > 1000
    assert (picture[..., :3].max(axis=-1) < 60).sum() > 200, "the axes' titles"


def test_every_stage_can_be_added_with_all_its_controls(shop, show):
    page = show()
    schema = json.loads(shop.run("schema").stdout)["properties"]["stages"]["items"]["anyOf"][-1]
    present = page.each("#form details", "node.id")
    for stage, described in schema["properties"].items():
        if stage == "callback":
            continue
        if stage not in present:
            page.choose("#new-stage", stage)
            page.press("#add-stage", "Enter")
        controls = page.each(f"#{stage} > .field", "node.querySelector('input, select').id")
        assert controls == [f"{stage}-{option}" for option in described["properties"]]
        if stage not in present:
            page.press(f"#{stage}-remove", "Enter")
    assert settle(page).text(".message") == ""


def test_a_warning_leads_to_its_pixels(shop, show):
    t = np.arange(512) - 128
    noise = np.random.default_rng(2).normal(0, 3, (2, *SHAPE, 512))
    cube = 2000 + 900 * np.exp(-(t**2) / 9) * np.cos(1.3 * t) + noise
    cube[0, 4, 5] = np.roll(cube[0, 4, 5], 100)
    shop.write_cube(cube)
    page = show()
    (warning,) = shop.restore()["warnings"]
    assert page.text("#warnings").startswith(warning)
    assert page.text("#slice-controls output") == "index 1"
    page.click("#warning-0")
    assert list(table(page))[-1] == "[0, 4, 5]"
    assert np.argwhere((colours(page, IMAGE, SHAPE) != BLANK).any(axis=-1)).tolist() == [[4, 5]]
    assert "ZPD at 228" in page.text("#interferogram-key")
    page.click("#zpd summary b")
    page.type("#zpd-search", "100, 150")
    assert "lies far" not in settle(page).text("#warnings")
    assert page.each("#zpd-remove", "node.disabled") == [False]


def test_a_newer_change_cancels_a_slow_image_which_shows_its_progress(shop, show):
    shop.write_cube(np.tile(interferograms((64, 1), 256), (1, 64, 1)))
    page = show("run.memory_mb=900", "run.threads=1", "run.tile_pixels=8", "run.fft_passes=30")
    page.type("#fft-zero_fill", "256")
    page.wait_until("document.querySelector('#picture-key').textContent.includes('draft')")
    page.wait_until("!document.querySelector('#progress').hidden")
    assert re.fullmatch(r"restoring \d+%", page.text("#progress"))
    page.type("#fft-zero_fill", "1")
    assert "129" in settle(page).text("#facts")
    assert page.text("#picture-key") == "" and page.each("#progress", "node.hidden") == [True]
    assert any(failure["canceled"] for failure in page.seen("Network.loadingFailed"))


def test_a_huge_image_is_thinned_until_it_is_zoomed(shop, show):
    rows, columns = np.mgrid[:1100, :1300]
    shop.write_cube(np.stack([rows, columns], axis=-1).astype(np.uint16))
    page = show("stages=[nonlinearity: {coefficients: [1]}]")
    assert "One pixel of each 2 \N{MULTIPLICATION SIGN} 2" in page.text("#picture-key")
    page.press("#band", "End")
    settle(page).press("#image svg", "ArrowRight")
    assert page.text("#image .readout") == "the block from [550, 650]: 650"
    page.press("#image svg", "+", "+")
    assert settle(page).text("#picture-key") == ""
    assert page.text("#image .readout") == "[550, 651]: 651"


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--scene thermal --sweeps 4", "hot viewcold view"),
        ("--complex", "phase"),
        ("--scan 1 --shake 0.2", "assemble"),
        ("--pixels=1x1", "the only one"),
    ],
)
def test_simulated_instruments_and_their_outputs(shop, show, flags, words):
    simulate(shop, flags, "--samples=128" + " --pixels=24x24" * ("--pixels" not in flags))
    page = show()
    assert words in page.text("body")
    tuned = saved_spectra(page, shop)
    restored(shop)
    page = show(file="cube_spectra.h5")
    assert page.each("#form input, #pin", "1") == []
    assert page.text("#verdict").endswith("validated")
    for (name, values), (stored_name, stored) in zip(
        tuned.items(), saved_spectra(page, shop).items(), strict=True
    ):
        assert name == stored_name
        np.testing.assert_allclose(stored, values, rtol=1e-7)


def test_an_image_that_cannot_be_made_is_neither_shown_nor_saved(shop, show):
    shop.restore()
    page = show(file=shop.output)
    shop.restore("stages.apodization.window=boxcar")
    page.choose("#layer", "zpd")
    page.wait_until("document.body.ariaBusy === 'false'")
    assert "Start it again" in page.text("#trouble")
    assert (colours(page, IMAGE, SHAPE) == BLANK).all()
    page.click("#save-picture")
    page.wait_until("document.querySelector('#trouble').textContent.includes('no picture')")


def test_names_stay_text(shop, show):
    markup = "=1+1</script><img src=x onerror=document.write(1)><!--\"'&amp;é"
    name = markup.replace("/", "")
    with h5py.File(shop.folder / f"{name}.h5", "w") as file:
        cube = file.create_dataset(name, data=interferograms())
        file[f"{name}1"] = np.array([b"<b>\xff"] * 7)
        file[f"{name}1"].attrs["units"] = markup
        file[f"{name}1"].make_scale()
        cube.dims[1].attach_scale(file[f"{name}1"])
    shop.config.write_text(
        CONFIG.replace("{path: cube.h5}", json.dumps({"path": f"{name}.h5", "dataset": name}))
    )
    page = show()
    assert page.text("h1") == f"{name}.h5"
    assert f"{name}1 ({markup})" in page.text("#image")
    assert "<b>\xff" in page.text("#picks")
    assert name in page.text("#phase_correction-reference")
    assert page.each("img, #picks b", "1") == []
    assert list(saved_spectra(page, shop)) == ["wavenumber cm-1", "pixel [2, 3]"]
    shop.run("--config", saved(page, shop, "#save-recipe"))
    page = show(file=shop.output)
    assert name.replace('"', '\\"') in page.text("#form pre")
    assert page.each("img, #picks b", "1") == []
