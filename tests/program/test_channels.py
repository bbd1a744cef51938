"""An oscilloscope's channels, from the text and the arrays that users save."""

import h5py
import numpy as np
import pytest
from test_paths import CHAIN, WITH_LASER, fringes, light, paths

OPD = paths(1, 13, 200)[0]
TABLE = np.column_stack([np.arange(OPD.size) / 1e6, light(OPD), fringes(OPD)]).round(6)


def rows(separator, table=TABLE, end="\n"):
    return "".join(separator.join(map(str, row)) + end for row in table)


def spectrum(shop, detector, laser):
    settings = f"input={{{detector}}}", WITH_LASER, f"instrument.laser_signal={{{laser}}}"
    return shop.spectra(f"stages=[{CHAIN}]", *settings)


@pytest.fixture
def expected(shop):
    shop.write_arrays(cube=TABLE[:, 1], laser=TABLE[:, 2])
    return spectrum(shop, "path: cube.h5, dataset: cube", "dataset: laser")


@pytest.mark.parametrize(
    ("text", "detector", "laser"),
    [
        ("Model,A 1,\nLength,2600\n\nTIME,CH1,CH2\n" + rows(",", end="\r\n"), "CH1", "CH2"),
        ("x-axis,1,2\nsecond,Volt,Volt\n" + rows(", ", end=",\n") + ",,\n", "1", "2"),
        ("Zeit;Kanal A;Kanal B\n\n" + rows(";").replace(".", ","), "Kanal A", "Kanal B"),
        ("# time detector laser\n" + rows("   ") + "# end", "detector", "laser"),
        ('\ufeff"t"\t"I/µA"\t"HeNe"\n' + rows("\t"), "I/µA", "channel_2"),
        (",ir,hene\n" + rows(","), "ir", "hene"),
        ("\ufeff" + rows(","), "channel_1", "channel_2"),
        (
            "X,CH1,CH2,Start,Increment,\nSequence,Volt,Volt,0,1,\n" + rows(",", end=",,\n"),
            "CH1",
            "CH2",
        ),
        ("Time,Channel A,Channel B\n(ms),(V),(mV)\n\n" + rows(","), "Channel A", "Channel B"),
        ("Source,CH1,CH2\nScale,0.5,1\nSecond,V,mV\n" + rows(","), "CH1", "CH2"),
        ("t,a,b\n-2,,\n-1,,\n" + rows(",") + "8,,\n9,,\n", "a", "b"),
        ("t\ta\tb\n" + "-1\t\t\n" * 120 + rows("\t") + "8\t\t\n", "a", "b"),
        ("Length,2600,," + rows(",", end=",\n,,,"), "channel_1", "channel_2"),
    ],
    ids=[
        *("header", "units", "decimal commas", "savetxt", "quoted", "pandas", "bare"),
        *(
            "longer header",
            "line of units",
            "line of scales",
            "times alone",
            "tabs",
            "settings beside",
        ),
    ],
)
def test_columns_of_text(shop, expected, text, detector, laser):
    (shop.folder / "scope.CSV").write_bytes(text.encode())
    found = spectrum(shop, f"path: scope.CSV, dataset: '{detector}'", f"dataset: '{laser}'")
    np.testing.assert_array_equal(found, expected)


def test_a_file_for_each_channel(shop, expected):
    for column in (1, 2):
        header = "SCOPE,123,Waveform\nSegments,1,SegmentSize,2600\nAmpl\n"
        (shop.folder / f"C{column}.txt").write_text(header + rows("", TABLE[:, [column]]))
    np.testing.assert_array_equal(spectrum(shop, "path: C1.txt", "path: C2.txt"), expected)


@pytest.mark.parametrize("table", [TABLE, TABLE.T.copy()], ids=["columns", "rows"])
def test_channels_of_an_array(shop, expected, table):
    np.save(shop.folder / "scope.npy", table)
    found = spectrum(shop, "path: scope.npy, dataset: channel_1", "dataset: channel_2")
    np.testing.assert_array_equal(found, expected)


def test_a_clipped_channel_is_still_flagged(shop):
    detector = np.clip((TABLE[:, 1] - 9000) / 4, -128, 127)
    np.save(shop.folder / "scope.npy", np.array([detector, 40 * TABLE[:, 2]], np.int8))
    spectrum(shop, "path: scope.npy, dataset: channel_0", "dataset: channel_1")
    with h5py.File(shop.output) as file:
        assert file["flags"][()] & 4


def test_an_overload_mark_is_no_reading(shop):
    table = TABLE.copy()
    table[1000, 1] = 9.9e37
    (shop.folder / "scope.csv").write_text("t,a,b\n" + rows(",", table))
    assert np.isnan(spectrum(shop, "path: scope.csv, dataset: a", "dataset: b")).all()


def test_init_finds_the_detectors_column(shop):
    opd = paths(1, 13)[0]
    table = np.column_stack([np.arange(opd.size), fringes(opd), light(opd)])
    (shop.folder / "scope.csv").write_text("t,HeNe,IR\n" + rows(",", table))
    assert 'dataset: "/IR"' in shop.run("init", "scope.csv").stdout


@pytest.mark.parametrize(
    ("text", "dataset", "phrase"),
    [
        (b"t,a\n0,1\n1,2\n", "", "one of these: /t, /a"),
        (b"t,a\n0,1\n1,2\n", "b", "no column b"),
        (b"t,a\n0,1\n\n1,\n2,3\n", "a", '"1," in line 4'),
        (b"t,a\n0,1\n1,2,3\n", "a", "line 3"),
        (b"t,a\n0,1\n1,****\n", "a", "line 3"),
        ("t,a\n0,1\n1,2\n".encode("utf-16"), "a", "ASCII or UTF-8"),
        (b"0,25\n0,5\n", "", "decimal"),
        (b"# columns: t a\n0 1\n1 2\n", "t", "no column t"),
        (b"1," * 100, "", "a row for each sample"),
    ],
)
def test_text_that_is_no_table_is_refused(shop, text, dataset, phrase):
    (shop.folder / "scope.csv").write_bytes(text)
    assert phrase in shop.refusal(3, "input.path=scope.csv", f"input.dataset={dataset}")
