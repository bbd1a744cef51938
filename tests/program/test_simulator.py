import h5py
import numpy as np
import pytest
from conftest import ROOT


@pytest.mark.parametrize("workload", ["pushbroom", "camera", "microscope"])
def test_each_workloads_config_recovers_the_truth(shop, backend, workload):
    shop.run("simulate", "--workload", workload, "--pixels", "6x9", "--output", "sim.h5")
    shop.config = ROOT / f"configs/{workload}.yaml"
    spectra = shop.spectra("input.path=sim.h5", "output.path=spectra.h5", f"run.backend={backend}")
    with h5py.File(shop.folder / "sim.h5") as cube, h5py.File(shop.output) as result:
        truth = cube["truth/spectra"][...]
        np.testing.assert_array_equal(result["wavenumber"], cube["truth/wavenumber"])
        assert cube["interferogram"].dtype == "u2"
        assert len(np.unique(result["zpd"])) >= 3
    error = np.linalg.norm(spectra - truth, axis=-1) / np.linalg.norm(truth, axis=-1)
    assert error.max() < 0.01


def test_its_own_config_runs_and_the_noise_is_as_asked(shop):
    name = 'odd "name": #1'
    shop.run("simulate", "--output", f"{name}.h5", "--pixels", "3x4x5", "--noise", "30")
    shop.run("--config", f"{name}.yaml")
    assert h5py.is_hdf5(shop.folder / f"{name}_spectra.h5")
    with h5py.File(shop.folder / f"{name}.h5") as cube:
        assert cube["interferogram"][..., :500].std() == pytest.approx(30, rel=0.02)


def simulated(shop, flags):
    shop.run("simulate", "--output", "sim.h5", *flags.split())
    with h5py.File(shop.folder / "sim.h5") as cube:
        names = [*cube, *(f"truth/{name}" for name in cube["truth"])]
        return {name: cube[name][...] for name in names if name != "truth"}


def test_defects_do_not_depend_on_the_layout(shop):
    # Large enough to be written in several pieces, which the two layouts cut differently.
    flags = (
        "--pixels 24x24 --sweeps 3 --background --drift 0.1 --gain-spread 0.1 --nonlinearity 0.1 "
        "--dark 500 --spikes 0.5 --clip 30000 --dead-pixels 0.1 --wobble 2 --jitter 0.1"
    )
    rows, frames = simulated(shop, flags), simulated(shop, f"{flags} --frame-first")
    for view in ("interferogram", "background"):
        assert rows[view].shape == (3, 24, 24, 2000)
        np.testing.assert_array_equal(np.moveaxis(frames[view], 1, -1), rows[view])


def test_every_view_and_sweep_has_its_own_noise(shop):
    cube = simulated(shop, "--pixels 2 --sweeps 4 --scene thermal --noise 30")
    assert cube["hot"].shape == (2, 2, 2000)
    wings = [cube[view][..., :800].reshape(-1, 800) for view in ("interferogram", "hot", "cold")]
    assert abs(np.corrcoef(np.concatenate(wings)) - np.eye(16)).max() < 0.2


def shifted(images, offset, axis):
    """Band-limited interpolation at index - offset, which is good away from the edges."""
    index = np.arange(images.shape[axis])
    distance = index[:, None] - offset - index
    weights = np.sinc(distance) * np.exp(-(distance**2) / 18)
    return np.moveaxis(np.tensordot(weights, images, (1, axis)), 0, axis)


def error_of_restoring(shop, interferograms, truth):
    shop.write_cube(interferograms)
    spectra = shop.spectra(f"instrument.opd_step_cm={1 / 7899}")
    return (np.linalg.norm(spectra - truth, axis=-1) / np.linalg.norm(truth, axis=-1)).max()


@pytest.mark.parametrize(("speed", "frames"), [(1, 261), (-1, 261), (0.5, 516), (-0.25, 1026)])
def test_unsheared_frames_give_the_true_spectra(shop, speed, frames):
    defects = "--dark 900 --gain-spread 0.2 --nonlinearity 0.1"
    cube = simulated(shop, f"--scan={speed} --pixels 6x5 --samples 256 --zpd 64 {defects}")
    assert cube["interferogram"].shape == (frames, 5, 256)
    assert cube["dark"].shape == cube["gain"].shape == (5, 256)
    np.testing.assert_array_equal(cube["truth/offsets"], np.outer(range(frames), [speed, 0]))
    config = (shop.folder / "sim.yaml").read_text()
    assert f"scan: {{frame_axis: 0, columns_per_frame: {speed}}}" in config

    counts = cube["interferogram"] - cube["dark"]
    light = (counts + 0.1 * counts**2 / 20000) / cube["gain"]
    columns = np.arange(256)
    delays = ((columns if speed > 0 else 255 - columns) / abs(speed)).astype(int)
    lines = np.stack([light[line + delays, :, columns].T for line in range(6)])
    assert error_of_restoring(shop, lines, cube["truth/spectra"]) < 0.01


@pytest.mark.parametrize("speed", [0.7, -1.6])
def test_an_uneven_scan_moves_by_its_offsets(shop, speed):
    flags = f"--scan={speed} --speed-error 0.05 --shake 0.3 --noise 0 --float"
    cube = simulated(shop, f"{flags} --pixels 20x40 --samples 256 --zpd 16")
    assert "columns_per_frame: auto" in (shop.folder / "sim.yaml").read_text()
    assert "steady" not in (shop.folder / "sim.yaml").read_text()
    offsets, truth = cube["truth/offsets"], cube["truth/spectra"]
    assert not offsets[0].any()
    errors = offsets - np.outer(range(len(offsets)), [1.05 * speed, 0])
    np.testing.assert_allclose(errors.std(axis=0), 0.3, rtol=0.25)
    mean_speed = offsets[-1, 0] / (len(offsets) - 1)
    assert len(truth) == (abs(offsets[:, 0]).max() + 0.05 - 255) // abs(mean_speed) + 1 == 20

    # Away from the ZPD a frame is a picture of the brightness.
    pictures = cube["interferogram"][..., 150:] / 20000
    for frame in (1, 50, len(offsets) - 1):
        along, across = offsets[frame] - offsets[frame - 1]
        moved = shifted(shifted(pictures[frame - 1], across, 0), along, 1)
        assert abs(moved - pictures[frame])[12:-12, 12:-12].max() < 1e-3

    # No gas absorbs in this bin. Each line is looked up as it passes the pictures' middle.
    continuum = truth[..., 26] / truth[..., 26].mean()
    columns = (0 if speed > 0 else 255) - np.arange(20)[:, None] * mean_speed + offsets[:, 0] - 150
    seen = np.array(
        [
            shifted(shifted(pictures[f], -offsets[f, 1], 0), 50 - columns[line, f], 1)[:, 50]
            for line, f in enumerate(abs(columns - 50).argmin(axis=1))
        ]
    )
    assert (seen / continuum)[:, 12:-12].std() < 3e-3


def test_a_shaking_camera_moves_by_its_offsets(shop):
    flags = "--pixels 40x70 --samples 400 --zpd 16 --sweeps 2 --noise 0 --float --dark 900"
    still = simulated(shop, f"{flags} --texture 0.15")
    assert "steady" not in (shop.folder / "sim.yaml").read_text()
    frames = simulated(shop, f"{flags} --shake 0.5 --frame-first")
    cube = simulated(shop, f"{flags} --shake 0.5")
    assert "/dark}}\n  - steady\n  - dc_removal" in (shop.folder / "sim.yaml").read_text()
    np.testing.assert_array_equal(
        np.moveaxis(frames["interferogram"], 1, -1), cube["interferogram"]
    )
    np.testing.assert_array_equal(cube["truth/spectra"], still["truth/spectra"])
    offsets = cube["truth/offsets"]
    assert offsets.shape == (2, 400, 2)
    assert not offsets[0, 0].any()
    np.testing.assert_allclose(offsets.std(axis=(0, 1)), 0.5, rtol=0.15)

    ground = still["interferogram"][0, ..., -1] - cube["dark"]
    for sweep, sample in [(0, 300), (0, 399), (1, 300)]:
        rows, columns = offsets[sweep, sample]
        picture = cube["interferogram"][sweep, ..., sample] - cube["dark"]
        moved = shifted(shifted(ground, rows, 0), columns, 1)
        assert abs(moved - picture)[12:-12, 12:-12].max() < 1e-3 * 20000


@pytest.mark.parametrize("texture", [0, 0.15, 0.3])
def test_the_texture_is_as_strong_as_asked(shop, texture):
    cube = simulated(shop, f"--texture {texture} --pixels 200x200 --samples 128")
    counts, truth = cube["interferogram"], cube["truth/spectra"]
    assert counts.min() > 0 and counts.max() < 65535
    assert truth.min() >= 0
    assert counts[..., 0].std() / 20000 == pytest.approx(texture, rel=0.1, abs=2e-4)
    gas_over_continuum = truth[..., 32] / truth[..., 13]
    assert gas_over_continuum.std() / gas_over_continuum.mean() == pytest.approx(
        0.8 * texture, rel=0.2, abs=1e-4
    )


def test_a_still_texture_is_restored_by_its_config(shop):
    truth = simulated(shop, "--texture 0.2 --pixels 6x9 --gain-spread 0.1")["truth/spectra"]
    shop.run("--config", "sim.yaml")
    with h5py.File(shop.folder / "sim_spectra.h5") as result:
        np.testing.assert_allclose(result["spectra"], truth, atol=0.01 * truth.max())


CLEAN = "--pixels 2x8 --samples 512 --noise 0 --float"
WAVENUMBER = np.fft.rfftfreq(512, 1 / 7899)
BAND = (WAVENUMBER > 800) & (WAVENUMBER < 1250)


def planck(kelvin):
    sigma = WAVENUMBER[BAND]
    return 1.191042972e-8 * sigma**3 / np.expm1(1.438776878 * sigma / kelvin)


def in_band(interferograms):
    return np.fft.rfft(interferograms.astype(float) - 20000)[..., BAND]


def kelvin_error(cube, hot, cold, hot_radiance, cold_radiance):
    quotient = (in_band(cube["interferogram"]) - cold) / (hot - cold)
    radiance = quotient.real * (hot_radiance - cold_radiance) + cold_radiance
    sigma = WAVENUMBER[BAND]
    kelvin = 1.438776878 * sigma / np.log1p(1.191042972e-8 * sigma**3 / radiance)
    return abs(kelvin - cube["truth/kelvin"][..., None]).max()


def config_of(shop):
    return (shop.folder / "sim.yaml").read_text()


@pytest.mark.parametrize("whole", ["", "--whole-slips"])
def test_each_sweep_of_each_view_slips_by_its_truth(shop, whole):
    flags = f"{CLEAN} --scene thermal --sweeps 6 --view-sweeps 4"
    steady, slipped = simulated(shop, flags), simulated(shop, f"{flags} --slips 40 {whole}")
    assert "sweep_directions: 2" in config_of(shop)
    assert not slipped["truth/hot_slips"][:2].any()
    for view, name, sweeps in ("interferogram", "", 6), ("hot", "hot_", 4), ("cold", "cold_", 4):
        slips = slipped[f"truth/{name}slips"]
        assert len(slips) == len(slipped[view]) == sweeps
        assert 1 < abs(slips).max() <= 40
        assert (slips == slips.round()).all() == bool(whole)
        delay = np.exp(-2j * np.pi * slips[:, None, None, None] * WAVENUMBER[BAND] / 7899)
        expected = in_band(steady[view]) * delay
        assert abs(in_band(slipped[view]) - expected).max() < 1e-5 * abs(expected).max()


def test_views_with_more_sweeps_than_the_scene_have_their_own_noise(shop):
    cube = simulated(shop, "--pixels 1 --sweeps 2 --view-sweeps 7 --scene thermal --noise 30")
    wings = [cube[view][:, 0, :800] for view in ("interferogram", "hot", "cold")]
    assert abs(np.corrcoef(np.concatenate(wings)) - np.eye(16)).max() < 0.2


def test_grey_blackbodies_reflect_their_surroundings(shop):
    cube = simulated(shop, f"{CLEAN} --scene thermal --emissivity 0.96")
    assert config_of(shop).count("emissivity: 0.96, surroundings_kelvin: 295}") == 2
    views = in_band(cube["hot"]), in_band(cube["cold"])
    grey = [0.96 * planck(kelvin) + 0.04 * planck(295) for kelvin in (330, 280)]
    assert kelvin_error(cube, *views, *grey) < 0.005
    assert kelvin_error(cube, *views, planck(330), planck(280)) > 2


def test_a_drift_is_undone_between_the_views_before_and_after(shop):
    cube = simulated(shop, f"{CLEAN} --scene thermal --instrument-drift 0.05")
    assert "  time: {attribute: seconds}\n" in config_of(shop)
    later = "- {dataset: /hot_after, kelvin: {attribute: kelvin}, time: {attribute: seconds}}"
    assert later in config_of(shop)
    with h5py.File(shop.folder / "sim.h5") as file:
        seconds = {name: file[name].attrs.get("seconds") for name in file}
        kelvin = {name: file[name].attrs.get("kelvin") for name in file}

    def error(share):
        def between(value):
            views = "hot", "cold"
            return [(1 - share) * value(view) + share * value(f"{view}_after") for view in views]

        spectra = between(lambda view: in_band(cube[view]))
        return kelvin_error(cube, *spectra, *between(lambda view: planck(kelvin[view])))

    elapsed = seconds["interferogram"] - seconds["hot"]
    assert error(elapsed / (seconds["hot_after"] - seconds["hot"])) < 0.02
    assert error(0) > 1


def test_bad_sweeps_spare_the_others(shop):
    flags = f"{CLEAN} --sweeps 6 --background"
    sound = simulated(shop, flags)
    assert "reject_outliers" not in config_of(shop)
    cube = simulated(shop, f"{flags} --bad-sweep 0:dead,2:dim --bad-sweep 3:nan,5:disturbed")
    assert "reject_outliers: true" in config_of(shop)
    assert cube["truth/bad_sweeps"].tolist() == [1, 0, 2, 3, 0, 4]
    np.testing.assert_array_equal(cube["background"], sound["background"])
    fringes, due = cube["interferogram"] - 20000, sound["interferogram"] - 20000
    np.testing.assert_array_equal(fringes[[1, 4]], due[[1, 4]])
    assert not fringes[0].any()
    np.testing.assert_allclose(fringes[2], due[2] / 2, atol=0.01)
    assert np.isnan(fringes[3]).all()
    assert abs(fringes[5] - due[5]).max() == pytest.approx(1000, rel=0.01)


def test_faulty_pixels_are_as_their_truth_says(shop):
    flags = "--pixels 12x12 --scene thermal --float --dead-pixels 0.1"
    sound = simulated(shop, flags)
    faults = "--unresponsive-pixels 0.1 --blinking-pixels 0.1 --noisy-pixels 0.1"
    cube = simulated(shop, f"{flags} {faults}")
    assert "bad_pixels: {dataset: /bad_pixels}" in config_of(shop)
    truth = cube["truth/bad_pixels"]
    np.testing.assert_array_equal(truth == 1, sound["truth/dead"])
    np.testing.assert_array_equal(cube["bad_pixels"], truth > 0)
    for view in "interferogram", "hot":
        fringes, due = cube[view] - 20000, sound[view] - 20000
        np.testing.assert_array_equal(fringes[truth < 2], due[truth < 2])
        np.testing.assert_allclose(fringes[truth == 2], due[truth == 2] / 20, atol=8)
        assert set((fringes - due)[truth == 3].round().flat) == {0, 500}
        assert fringes[truth == 4][:, :800].std() == pytest.approx(20, rel=0.05)


def test_a_changed_config_is_kept(shop):
    simulated(shop, "--pixels 2 --sweeps 2 --dark 100")
    simulated(shop, "--pixels 2 --scene thermal")
    with open(shop.folder / "sim.yaml", "a") as config:
        config.write("# mine\n")
    assert "sim.yaml exists" in shop.run("simulate", "--output", "sim.h5", code=4).stderr


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--scene therml", "thermal"),
        ("--sweeps 0", "--sweeps must"),
        ("--sweeps 2 --pixels 1x1x1x1x1x1x1", "1 to 6 lengths"),
        ("--nonlinearity nan", "--nonlinearity must"),
        ("--jitter 0.5", "--jitter must"),
        ("--clip 0", "--clip must"),
        ("--line-depth 0.5", "needs --scene thermal"),
        ("--background-pixels 3x4", "must divide"),
        ("--background-pixels 4", "must divide"),
        ("--background-pixels 0x4", "must divide"),
        ("--focal-length 20", "--focal-length must"),
        ("--focal-length=-1000", "--focal-length must"),
        ("--focal-length 1000 --optical-axis 3", "a row and a column"),
        ("--optical-axis 3,4", "--focal-length"),
        ("--scene thermal --samples 4", "Raise --samples"),
        ("--scene thermal --background", "--background does not go with --scene thermal"),
        ("--background-pixels 1x1 --dark 10", "does not go with --dark"),
        ("--folding-order 1 --wobble 1", "does not go with --wobble"),
        ("--complex --drift 0.1", "does not go with --drift"),
        ("--samples 100 --spikes 1", "does not go with --spikes"),
        ("--texture 0.31", "--texture must"),
        ("--texture 0.3 --gain-spread 0.2", "more than 16 bits"),
        ("--scan 0", "--scan must"),
        ("--scan nan", "--scan must"),
        ("--scan 0.01 --samples 20000", "frames"),
        ("--scan 1 --speed-error=-1", "--speed-error must"),
        ("--speed-error 0.1", "needs --scan"),
        ("--shake=-1", "--shake must"),
        ("--scan 1 --pixels 8", "two lengths"),
        ("--scan 1 --frame-first", "--scan does not go with --frame-first"),
        ("--scan 1 --sweeps 2", "--scan does not go with --sweeps"),
        ("--shake 1 --dead-pixels 0.1", "--shake does not go with --dead-pixels"),
        ("--texture 0 --background", "--texture does not go with --background"),
        ("--slips 3", "--slips needs --sweeps"),
        ("--sweeps 2 --slips nan", "--slips must"),
        ("--sweeps 2 --slips 20 --zpd 30", "half of the short wing"),
        ("--sweeps 2 --slips 0.5 --whole-slips", "--slips of 1 or more"),
        ("--sweeps 2 --slips 1 --shake 1", "does not go with --slips"),
        ("--sweeps 2 --view-sweeps 4", "needs a second view"),
        ("--sweeps 2 --view-sweeps 1 --background", "--view-sweeps must"),
        ("--emissivity 0.9", "needs --scene thermal"),
        ("--scene thermal --emissivity 1.1", "--emissivity must"),
        ("--instrument-drift 0.1", "needs --scene thermal"),
        ("--sweeps 2 --bad-sweep 2:dim", "the last sweep"),
        ("--sweeps 2 --bad-sweep 1", "such as 3:dim"),
        ("--sweeps 2 --bad-sweep 1:dull", "unknown fault"),
        ("--sweeps 2 --bad-sweep 1:dim,1:dead", "twice"),
        ("--sweeps 2 --bad-sweep 1:nan", "needs --float"),
        ("--noisy-pixels 0.6 --dead-pixels 0.6", "more than 1"),
        ("--noisy-pixels 0.1 --noise 0", "--noise above 0"),
    ],
)
def test_bad_flags_are_refused(shop, flags, words):
    before = shop.snapshot()
    assert words in shop.run("simulate", "--output", "sim.h5", *flags.split(), code=2).stderr
    assert shop.snapshot() == before
