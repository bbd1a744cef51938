"""Live frames from Python. The C++ tests cover the collecting of frames in depth."""

import threading

import numpy as np
import pytest
import xarray as xr
from formulas import STEP, bursts
from python_package import centerburst
from test_python_processes import run_script
from thermal_model import Spectrometer

INSTRUMENT = Spectrometer(256, 128)
FRAMES = np.moveaxis(bursts((3, 4), zpd=60, pedestal=1000), -1, 0).astype(np.uint16).copy()


def frames_of(kelvin, gain=1):
    """Two sweeps of frames with six pixels."""
    return gain * INSTRUMENT.view(kelvin, [0, 0]).transpose(0, 2, 1).copy()


def thermal_live(handler, **options):
    views = {"hot": {"path": "hot", "kelvin": 330}, "cold": {"path": "cold", "kelvin": 270}}
    calibration = {**views, "result": "brightness_temperature"}
    stages = [
        "dc_removal",
        "apodization",
        "fft",
        {"crop": {"min": 900, "max": 1100}},
        {"calibration": calibration},
    ]
    return centerburst.Live(
        np.empty(6),
        handler=handler,
        frames=256,
        sweeps=2,
        stages=stages,
        sources={"hot": frames_of(330), "cold": frames_of(270)},
        opd_step_cm=STEP,
        sweep_directions=2,
        **options,
    )


def kelvins(deliveries):
    return [
        "gap" if each.flags.all() else round(float(each.spectra.mean()), 1) for each in deliveries
    ]


def test_a_lost_frame_costs_one_cube(backend):
    seen = []
    with thermal_live(seen.append, backend=backend) as live:
        for number, frame in enumerate(np.tile(frames_of(311).reshape(-1, 6), (3, 1))):
            if number != 600:
                assert live.push(frame, number=number, time=number / 1000)
    assert kelvins(seen) == [311, "gap", 311]
    assert (seen[1].flags & centerburst.Flag.gap).all()
    assert "1 frame was lost" in seen[1].warnings[0]
    assert (seen[2].first_frame, seen[2].first_time, seen[2].last_time) == (1024, 1.024, 1.535)
    assert live.counts() == centerburst.Counts(1535, 3, 0, live.counts().blocked, 1)
    assert seen[0].to_xarray().spectra.units == "K"


@pytest.mark.parametrize(
    ("deliver", "expected"), [("sweeps", [311, 311, 290, 290]), ("running_mean", [311, 301, 290])]
)
def test_sweeps_and_running_means(backend, deliver, expected):
    seen = []
    with thermal_live(seen.append, deliver=deliver, backend=backend) as live:
        live.push(frames_of(311), number=7)
        live.push(frames_of(250)[0, :99])
        live.abandon_sweep()
        live.push(frames_of(290), number=0)
    np.testing.assert_allclose(kelvins(seen), expected, atol=0.2)


def test_an_update_changes_only_what_it_is_given(backend):
    seen = []
    with thermal_live(seen.append, backend=backend) as live:
        live.push(frames_of(311))
        views = {"hot": frames_of(330, 2), "cold": frames_of(270, 2)}
        views["cold"] = xr.DataArray(views["cold"], dims=("sweep", "opd", "x")).T
        assert live.update(sources=views).result() == 1
        views["hot"][...] = 0
        live.push(frames_of(300, 2))
        assert live.update(set={"stages.crop.max": 1000}, wait=False).result() == 2
        with pytest.raises(ValueError, match="lies above max"):
            live.update(set={"stages.crop.max": 1})
        live.push(frames_of(305, 2))
        assert live.axis[-1] == 1000
    assert kelvins(seen) == [311, 300, 305]
    assert [(each.recipe, each.wavenumber[-1]) for each in seen] == [
        (0, 1093.75),
        (1, 1093.75),
        (2, 1000),
    ]


def test_the_latest_word_on_a_key_counts_and_a_source_must_be_in_use():
    with thermal_live(print) as live:
        live.update(set={"instrument.opd_step_cm": 1e-4})
        live.update(opd_step_cm=STEP)
        assert live.axis[1] - live.axis[0] == pytest.approx(31.25)
        with pytest.raises(ValueError, match=r"no source 'hott', but only \['cold', 'hot'\]"):
            live.update(sources={"hott": frames_of(330)})
        live.push(frames_of(311)[0, :3].tobytes())
    assert live.counts().frames == 3


def test_an_update_that_nobody_waits_for_warns_if_it_fails():
    with pytest.warns(UserWarning, match="old recipe stays"), thermal_live(print) as live:
        assert live.update(opd_step_cm=0, wait=False).exception()


def test_packed_buffers_go_in_as_they_are():
    even, odd = FRAMES[..., ::2], FRAMES[..., 1::2]
    packed = np.stack([even & 255, even >> 8 | (odd & 15) << 4, odd >> 4], -1).astype(np.uint8)
    buffers = np.pad(packed.reshape(120, 3, 6), ((0, 0), (1, 0), (0, 2)))
    seen = []
    options = {"packing": "Mono12p", "row_pitch": 8, "header_rows": 1, "opd_step_cm": STEP}
    with centerburst.Live(FRAMES[0], handler=seen.append, frames=120, **options) as live:
        live.push(buffers[:100])
        for buffer in buffers[100:]:
            live.push(buffer.tobytes())
    expected = centerburst.Plan(FRAMES, opd_step_cm=STEP, opd_axis=0)(FRAMES)
    np.testing.assert_array_equal(seen[0].spectra, expected.spectra)


@pytest.mark.parametrize("wrap", [bytes, memoryview])
def test_plain_frames_may_come_as_bytes(wrap):
    seen = []
    with centerburst.Live(FRAMES[0], handler=seen.append, frames=120, opd_step_cm=STEP) as live:
        live.push(FRAMES)
        live.push(wrap(FRAMES.tobytes()))
        with pytest.raises(ValueError, match="a frame has 24 bytes, and this buffer has 23"):
            live.push(wrap(bytes(23)))
    np.testing.assert_array_equal(seen[1].spectra, seen[0].spectra)


def test_a_full_queue_drops_while_python_is_in_the_handler():
    may_go = threading.Event()
    options = {"frames": 120, "queue": 1, "overflow": "drop", "opd_step_cm": STEP}
    with centerburst.Live(FRAMES[0], handler=lambda _: may_go.wait(), **options) as live:
        assert [live.push(FRAMES) for _ in range(3)] == [True, True, False]
        may_go.set()
    assert live.counts()[:3] == (360, 2, 1)


def test_the_handlers_error_is_raised_by_every_later_call():
    live = centerburst.Live(FRAMES[0], handler=lambda _: 1 / 0, frames=120, opd_step_cm=STEP)
    live.push(FRAMES)
    for call in (live.finish, lambda: live.push(FRAMES), live.close):
        with pytest.raises(ZeroDivisionError):
            call()
    with pytest.raises(ValueError, match="closed"):
        live.push(FRAMES)


def test_mistakes_are_named():
    with pytest.raises(ValueError, match="'none', 'mono12p' or 'mono12packed'"):
        thermal_live(print, packing="Mono10")
    with thermal_live(print) as live:
        with pytest.raises(ValueError, match="must end in 6"):
            live.push(np.zeros(5))
        with pytest.raises(ValueError, match="a time for each"):
            live.push(np.zeros((3, 6)), time=1)


def test_one_that_is_never_closed_delivers_its_queue_at_exit(tmp_path):
    script = """
import time, numpy as np, centerburst
def handler(delivery):
    time.sleep(0.1)
    print(delivery.number, end=" ")
stages = [lambda view: None, "fft"]
live = centerburst.Live(np.empty(3), handler=handler, frames=8, opd_step_cm=1, stages=stages)
live.push(np.ones((24, 3)))
"""
    done = run_script(tmp_path, script)
    assert (done.returncode, done.stdout, done.stderr) == (0, "0 1 2 ", "")
