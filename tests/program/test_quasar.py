"""The output for Quasar. SciPy reads it here, and Quasar itself in scripts/release-check.sh."""

import json
import os
import shutil
import signal
from types import SimpleNamespace
from urllib.parse import unquote

import h5py
import numpy as np
import pytest
from conftest import interferograms
from formulas import bursts
from test_resume import interrupt, resume

IN_QUASAR = "CENTERBURST_QUASAR" in os.environ
OUTPUT = "output.path=map.quasar.mat"
X = np.array([-3.5, 0, 0.1, 11, 12, 40, 1e6 + 0.001])
Y = np.array([50, 40, 30, 20, 10])
loadmat = pytest.importorskip("scipy.io").loadmat


def from_orange(table):
    from orangecontrib.spectroscopy.util import getx

    columns = {meta.name: table.get_column(meta) for meta in table.domain.metas}
    return SimpleNamespace(spectra=table.X, axis=getx(table), columns=columns)


def open_table(path):
    if IN_QUASAR:
        import Orange.data
        import orangecontrib.spectroscopy  # noqa: F401 (It registers its readers.)

        return from_orange(Orange.data.Table(str(path)))
    found = {name: value for name, value in loadmat(path).items() if not name.startswith("__")}
    # Quasar breaks ties between shapes by the names.
    assert (min(found), max(found)) == ("axis", "spectra")
    spectra, (axis,), _ = (found.pop(name) for name in ("spectra", "axis", "provenance"))
    assert all(column.shape == (len(spectra), 1) for column in found.values())
    columns = {name: column[:, 0] for name, column in found.items()}
    return SimpleNamespace(spectra=spectra, axis=axis, columns=columns)


def write_map(shop, cube, **axes):
    with h5py.File(shop.cube, "w") as file:
        file["cube"] = cube
        for number, (name, coordinates) in enumerate(axes.items()):
            file[name] = coordinates
            file[name].attrs["units"] = "µm"
            file[name].make_scale(name)
            file["cube"].dims[number].attach_scale(file[name])


def positions(shop, *settings, name="map.quasar.mat"):
    """The table's columns in the pixels' shape, once all else is as in the HDF5 output."""
    spectra = shop.spectra(*settings)
    shop.restore(*settings, f"output.path={name}")
    table = open_table(shop.folder / name)
    with h5py.File(shop.output) as file:
        np.testing.assert_array_equal(table.axis, file["spectra"].dims[spectra.ndim - 1][0])
        np.testing.assert_array_equal(table.columns.pop("flags"), np.ravel(file["flags"]))
    np.testing.assert_array_equal(table.spectra, spectra.reshape(-1, spectra.shape[-1]))
    return {name: column.reshape(spectra.shape[:-1]) for name, column in table.columns.items()}


def assert_positions(found, **expected):
    assert found.keys() == expected.keys()
    for name, column in found.items():
        np.testing.assert_array_equal(column, np.broadcast_to(expected[name], column.shape))


# Quasar takes a name with a digit after a dot for an OPUS file, unless another reader comes first.
@pytest.mark.parametrize("name", ["map.quasar.mat", "map_5.5um.Quasar.mat"])
def test_a_map_has_its_own_coordinates_and_flags(shop, name):
    cube = interferograms().astype("f4")
    cube[1, 2, 5] = np.nan
    cube[3, 6] = 7
    write_map(shop, cube, y=Y, x=X)
    assert_positions(positions(shop, name=name), map_x=X, map_y=Y[:, None])


@pytest.mark.parametrize(("x", "y"), [("Stage X", "y_um"), ("stageX", "YAxis"), ("xpos", "yPos")])
def test_names_decide_which_axis_is_x(shop, x, y):
    write_map(shop, interferograms((7, 5, 2)), **{x: X, y: Y, "index é": [3, 9]})
    assert_positions(
        positions(shop), map_x=X[:, None, None], map_y=Y[:, None], map_index_=np.array([3, 9])
    )


def test_binned_pixels_lie_at_their_means(shop):
    write_map(shop, interferograms((4, 6)), row=Y[:4], column=X[:6])
    found = positions(shop, "stages=[binning: {size: 2}, phase_correction, fft]")
    assert_positions(found, map_x=X[:6].reshape(3, 2).mean(1), map_y=[[45], [25]])


@pytest.mark.parametrize(
    ("pixels", "expected"),
    [
        ((), {"map_x": 0, "map_y": 0}),
        ((3,), {"map_x": [0, 1, 2], "map_y": 0}),
        ((2, 1, 3), {"map_x": [0, 1, 2], "map_y": 0, "map_axis_0": [[[0]], [[1]]]}),
    ],
)
@pytest.mark.parametrize("crop", ["", ", crop: {min: 990, max: 1010}"])
def test_any_number_of_axes_and_bins(shop, pixels, expected, crop):
    shop.write_cube(interferograms(pixels))
    assert_positions(positions(shop, f"stages=[phase_correction, fft{crop}]"), **expected)


def test_labels_give_indices(shop):
    write_map(shop, interferograms((2, 7)), well=["A1", "B1"], x=X)
    assert_positions(positions(shop), map_x=X, map_y=[[0], [1]])


def test_sweeps_are_no_direction_of_the_map(shop):
    write_map(shop, interferograms((5, 7, 2)), row=Y, column=X)
    found = positions(shop, "input.sweep_axis=2", "stages=[dc_removal]")
    assert_positions(found, map_x=X[:, None], map_y=Y[:, None, None], map_sweep=[0, 1])
    found = positions(shop, "input.sweep_axis=2")
    assert_positions(found, map_x=X, map_y=Y[:, None])


def test_a_map_of_several_blocks_on_a_grid_of_wavelengths(shop):
    shop.write_cube(interferograms((23, 29)))
    resample = "resample: {unit: um, min: 3, max: 10, step: 0.01}"
    found = positions(shop, f"stages=[phase_correction, fft, {resample}]")
    assert_positions(found, map_x=np.arange(29), map_y=np.arange(23)[:, None])


@pytest.mark.parametrize("pixels", [(), (5, 7)])
def test_the_users_text_stays_text(shop, pixels):
    text = "é 😀 \"'\n%s\\"
    shop.write_cube(interferograms(pixels))
    with h5py.File(shop.cube, "a") as file:
        file.attrs.update(spectra=text, map_x=[1.0, 2.0])
    assert positions(shop).keys() == {"map_x", "map_y"}
    about = loadmat(shop.folder / "map.quasar.mat", simplify_cells=True)["provenance"]
    assert json.loads(unquote(about["input_attributes"])) == {"spectra": text, "map_x": [1, 2]}
    assert (about["units"], about["axis_units"]) == ("counts cm", "cm-1")
    assert "- zpd:" in about["config"]


def test_what_quasar_cannot_take_is_refused(shop):
    shop.write_cube()
    assert "complex" in shop.refusal(2, OUTPUT, "stages=[fft]")
    assert "needs an HDF5" in shop.refusal(2, OUTPUT, "stages.phase_correction.write_phase=true")
    shop.write_cube(interferograms((128, 128)))
    assert "under 4 GiB" in shop.refusal(2, OUTPUT, "stages.fft.zero_fill=1024")


def test_it_goes_on_after_ctrl_c(shop):
    shop.write_cube(bursts((40, 30)))
    interrupt(shop, OUTPUT, stop=signal.SIGINT)
    assert resume(shop, OUTPUT, "run.tile_pixels=1")[0]["resumed_pixels"] > 0
    spectra = open_table(shop.folder / "map.quasar.mat").spectra
    np.testing.assert_array_equal(spectra, shop.spectra().reshape(1200, -1))
    assert resume(shop, OUTPUT)[0]["status"] == "skipped"


def test_octave_loads_it(shop):
    if not shutil.which("octave"):
        pytest.skip("no Octave")
    write_map(shop, interferograms(), y=Y, x=X)
    spectra = shop.spectra()
    shop.restore(OUTPUT)
    code = "m = load('map.quasar.mat'); disp(m.provenance.map_axes);"
    code += "printf('%.17g\\n', m.spectra(9, 20), m.axis(20), m.map_y(9))"
    axes, *numbers = shop.execute(["octave", "--norc", "-q", "--eval", code]).stdout.splitlines()
    assert json.loads(unquote(axes))["map_x"] == {"units": "µm", "name": "x"}
    assert list(map(float, numbers)) == [spectra[1, 1, 19], 19 * 31.25, Y[1]]


@pytest.mark.skipif(not IN_QUASAR, reason="Quasar is in the release check")
def test_the_file_widget_opens_it(shop):
    import orangecontrib.spectroscopy  # noqa: F401 (It registers its readers.)
    from AnyQt.QtWidgets import QApplication
    from Orange.widgets.data.owfile import OWFile

    write_map(shop, interferograms(), y=Y, x=X)
    spectra = shop.spectra()
    shop.restore(OUTPUT)
    application = QApplication([])
    widget = OWFile()
    widget.add_path(str(shop.folder / "map.quasar.mat"))
    widget.load_data()
    application.processEvents()
    table = from_orange(widget.data)
    np.testing.assert_array_equal(table.spectra, spectra.reshape(35, -1))
    np.testing.assert_array_equal(table.axis, np.arange(129) * 31.25)
    np.testing.assert_array_equal(table.columns["map_x"], np.tile(X, 5))
    np.testing.assert_array_equal(table.columns["map_y"], np.repeat(Y, 7))
