import json

import h5py
import numpy as np
import pytest

Y, X = np.mgrid[-7:8, -8:9]
TARGET = np.exp(-((np.hypot(Y, X) - 4.5) ** 2) / 2) + np.exp(-((Y - 1) ** 2 + (X + 1) ** 2) / 3)
PARTICLE = np.exp(-(Y**2 + X**2) / 14)
# At two corners, side by side, and across the seams between the pieces of a large image.
CORNERS = [(0, 0), (585, 683), (40, 50), (40, 67), (490, 100), (497, 495), (200, 490), (300, 300)]
CORNERS += [(120, 600), (560, 20), (410, 222), (77, 333)]


def scene(pattern, corners, seed=0, shape=(600, 700)):
    """The light varies fourfold, and the noise is a tenth to a quarter of a copy's height."""
    image = np.ones(shape)
    for top, left in corners:
        image[top : top + 15, left : left + 17] += pattern
    y, x = np.indices(shape)
    light = 1.25 + 0.4 * np.sin(y / 70) + 0.35 * np.cos(x / 110)
    return 1000 * (light * image + np.random.default_rng(seed).normal(0, 0.12, shape))


def match(shop, *flags, file="cube.h5"):
    return json.loads(shop.run("match", file, *flags, "--json", "-").stdout)


def corners_of(result):
    return sorted((found["top"], found["left"]) for found in result["matches"])


@pytest.mark.parametrize("pattern", [TARGET, PARTICLE], ids=["target", "particle"])
def test_twelve_copies_count_as_twelve_and_none_as_none(shop, backend, pattern):
    image = scene(pattern, CORNERS)
    shop.write_arrays(image=image, empty=scene(pattern, [], 1), pattern=pattern)
    flags = "--template-dataset=pattern", f"--backend={backend}"
    result = match(shop, "--dataset=image", *flags)
    assert result["count"] == 12
    np.testing.assert_allclose(
        corners_of(result), sorted(CORNERS), atol=0 if pattern is TARGET else 1
    )
    for found in result["matches"]:
        top, left = found["top"], found["left"]
        part = image[top : top + 15, left : left + 17]
        assert found["score"] == pytest.approx(np.corrcoef(part.flat, pattern.flat)[0, 1], abs=1e-5)
        assert (found["row"], found["column"]) == (top + 7, left + 8)
    scores = [found["score"] for found in result["matches"]]
    assert scores == sorted(scores, reverse=True)
    assert match(shop, "--dataset=empty", *flags)["count"] == 0


def test_lines_flat_parts_and_gaps_are_no_matches(shop):
    image = scene(PARTICLE, [(20, 30), (60, 150)], shape=(150, 200))
    image += 2000 * np.exp(-((np.arange(200) - 100) ** 2) / 14)
    image[100:, :60] = 0
    image[110:140, 150:180] = image[27, 38] = np.nan
    shop.write_arrays(image=image, pattern=PARTICLE)
    result = match(shop, "--dataset=image", "--template-dataset=pattern")
    np.testing.assert_allclose(corners_of(result), [(20, 30), (60, 150)], atol=1)


def test_a_small_template_does_not_find_itself_in_noise(shop):
    shop.write_arrays(image=scene(PARTICLE, []), pattern=PARTICLE[3:12:2, 4:13:2])
    assert match(shop, "--dataset=image", "--template-dataset=pattern")["count"] == 0


def test_bands_of_a_restored_cube(shop):
    t = np.arange(128) - 64
    low, high = (np.exp(-(t**2) / 200) * np.cos(2 * np.pi * f * t) for f in (0.125, 0.375))
    here, there = [(3, 4), (30, 40)], [(28, 2)]
    shop.write_cube(
        scene(TARGET, here, 0, (50, 60))[..., None] * low
        + scene(TARGET, there, 1, (50, 60))[..., None] * high
    )
    shop.restore()
    with h5py.File(shop.folder / "target.h5", "w") as file:
        file["target"] = TARGET
    for band, corners in [("1000", here), ("2900,3100", there), ("1100,900", here)]:
        found = match(shop, "--template=target.h5", "--band", band, file="spectra.h5")
        assert corners_of(found) == corners
    assert found["band"] == [906.25, 1093.75]
    table = shop.run("match", "--cut", "3,4,15,17", "--band", "1000", "spectra.h5").stdout
    assert table.startswith("2 matches")
    assert table.splitlines()[2].split() == ["10", "12", "3", "4", "1.000"]


@pytest.mark.parametrize(
    ("code", "flags", "words"),
    [
        (2, "--dataset=image", "needs --template"),
        (3, "--cut=0,0,5,5", "Set --dataset to one of these"),
        (2, "--dataset=image --cut=18,0,5,5", "does not lie within"),
        (2, "--dataset=image --cut=1,2,3", "four numbers"),
        (2, "--dataset=image --cut=0,0,5,5 --band=3", "has no bands"),
        (2, "--dataset=cube --cut=0,0,5,5 --band=9", "run from 0 to 3"),
        (2, "--dataset=cube --cut=0,0,5,5 --threshold=60", "--threshold"),
        (3, "--dataset=image --template-dataset=flat", "flat"),
        (3, "--dataset=flat --template-dataset=image", "does not fit"),
        (3, "--dataset=row --template-dataset=flat", "must be a real image"),
        (3, "--dataset=image --template=absent.h5", "absent.h5"),
        (4, "--dataset=image --cut=0,0,5,5 --json=cube.h5", "would replace"),
    ],
)
def test_a_search_that_cannot_work_is_refused(shop, code, flags, words):
    cube = np.random.default_rng(0).random((20, 20, 4))
    shop.write_arrays(cube=cube, image=cube[..., 0], flat=np.ones((4, 4)), row=np.ones(9))
    assert words in shop.run("match", "cube.h5", *flags.split(), code=code).stderr
