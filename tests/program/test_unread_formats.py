"""Files of a kind that we know and do not read."""

import pytest


@pytest.mark.parametrize(
    ("name", "start", "kind", "way"),
    [
        ("a.SPC", b"\x00\x4b", "SPC", "numpy.save"),
        ("a.spg", b"Spectral Data File\r\n", "OMNIC group", ".spa"),
        ("a.srs", b"Spectral Exte File\r\n", "OMNIC series", ".spa"),
        ("a.map", b"Spectral Exte File\r\n", "map (.map)", ".spa"),
        ("a.txt", b"# www.neaspec.com\r\n# Scan:\t\xa0\tFourier Scan\r\n", "neaspec", "numpy.save"),
        ("a.txt", b"\xef\xbb\xbf# www.neaspec.com\n", "neaspec", "numpy.save"),
        ("a.nea", b"Row\tColumn\tRun\tChannel\t\n0\t0\t0\tO0A\t1\n", "neaspec", "numpy.save"),
        ("a O2A raw.gsf", b"Gwyddion Simple Field 1.0\n", "neaspec", "numpy.save"),
        ("a.sp", b"PEPE2D constant interval", "PerkinElmer", "CSV"),
        ("a.jdx", b"##TITLE=a\n", "JCAMP-DX", "numpy.save"),
        ("a.txt", b"##TITLE=a\n##JCAMP-DX=4.24\n", "JCAMP-DX", "numpy.save"),
    ],
)
def test_a_kind_that_is_known_and_not_read_is_named(shop, name, start, kind, way):
    (shop.folder / name).write_bytes(start + bytes(600))
    for message in (shop.run("init", name, code=3).stderr, shop.refusal(3, f"input.path={name}")):
        assert kind in message
        assert way in message
