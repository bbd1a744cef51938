"""Times `restore view` from a change of the window to the redrawn page.

With Chromium it times the page itself. Without, it times the page's two requests, to which the
browser's share from another machine can be added.
"""

import argparse
import importlib
import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from harness import (
    BUILD,
    CASES,
    Case,
    Cube,
    milliseconds,
    print_header,
    print_row,
    simulated,
    timed,
)

sys.path.insert(0, str(Path(__file__).parents[1] / "tests/program"))
WINDOWS = ("hann", "happ_genzel", "triangle", "norton_beer_medium", "blackman_harris_4") * 3
WITH_SOURCES = (
    (Case("absorbance", (128, 128), 4096, 512), "--background"),
    (Case("radiance", (256, 320), 2000, 1000), "--scene=thermal --sweeps=4 --slips=2"),
)
PICKS = ((0.25, 0.25), (0.75, 0.6))

# Gives the milliseconds from the change to the frame that shows each panel's answer.
TIMED_CHANGE = """
(async (window_) => {
  const shown = (id) => new Promise((resolve) => {
    const panel = document.getElementById(id);
    const observer = new MutationObserver(() => {
      if (panel.ariaBusy === 'true') return;
      observer.disconnect();
      // A message that is posted in an animation frame arrives after that has been painted.
      requestAnimationFrame(() => {
        const {port1, port2} = new MessageChannel();
        port1.onmessage = () => resolve(performance.now() - start);
        port2.postMessage(null);
      });
    });
    observer.observe(panel, {attributeFilter: ['aria-busy']});
  });
  const start = performance.now();
  const panels = [shown('spectra'), shown('picture')];
  const menu = document.getElementById('apodization-window');
  menu.value = window_;
  menu.dispatchEvent(new Event('change'));
  return Promise.all(panels);
})"""


def medians(pairs: list[Any]) -> list[float]:
    return [statistics.median(column) for column in zip(*pairs, strict=True)]


def time_requests(viewer: Any) -> list[float]:
    """The seconds until the picked spectra are there, and until the image is."""
    among = viewer.pixels()
    picks: list[dict[str, list[int]]] = [{}]
    for shares in PICKS:
        position = [int(share * length) for share, length in zip(shares, among[-2:], strict=True)]
        position = [0] * (len(among) - 2) + position
        picks.append({"position": position, "among": among})
    image = viewer.image_request("band", range=[1200])
    pairs = []
    for window in ("boxcar", *WINDOWS):
        viewer.options_of("apodization")["window"] = window
        spectra = timed(lambda: viewer.ask("pixels", picks=picks, trace={"pick": 2}))
        pairs.append((spectra, spectra + timed(lambda: viewer.ask("image", image=image))))
        viewer.ask("checks")
    return medians(pairs[1:])


def time_page(viewer: Any, chromium: str) -> list[float]:
    with tempfile.TemporaryDirectory() as profile:
        page = importlib.import_module("browser").Browser(chromium, profile)
        page.resize(1500, 900)
        page.visit(viewer.address)
        is_idle = "document.body.ariaBusy === 'false'"
        page.wait_until(is_idle)
        for shares in PICKS:
            page.click("#image canvas", *shares)
        pairs = []
        for window in WINDOWS:
            page.wait_until(is_idle)
            time.sleep(0.1)
            pairs.append([ms / 1e3 for ms in page.evaluate(f"{TIMED_CHANGE}('{window}')")])
        page.close()
    return medians(pairs)


def resident_seconds(cube: Cube) -> float:
    """The CPU's, from memory to memory."""
    flags = ["--backend=cpu", "--passes=1", "--set=run.memory_mb=1e6", "--json=-"]
    command = [str(BUILD / "restore"), "bench", f"--config={cube.config}", *flags]
    study = json.loads(subprocess.check_output(command, stderr=subprocess.DEVNULL))
    return float(study["results"][0]["seconds"])


def start_viewer(cube: Cube, backend: str) -> Any:
    command = [BUILD / "restore", "view", cube.config, "--no-browser", "--backend", backend]
    return importlib.import_module("viewer").Viewer(command)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("backends", nargs="+", choices=("cpu", "cuda"))
    parser.add_argument("--folder", type=Path, default=tempfile.gettempdir(), help="for the cube")
    given = parser.parse_args()
    chromium = shutil.which("chromium")
    (camera,) = (case for case in CASES if case.name == "camera")
    with simulated(camera, given.folder) as cube:
        print(f"Resident on the CPU: {milliseconds(resident_seconds(cube))[0]} ms\n")
        print_header("backend", "what is timed", "picked spectra", "whole image")
        for backend in given.backends:
            viewer = start_viewer(cube, backend)
            requests = time_requests(viewer)
            print_row(viewer.subject["device"], "requests", *milliseconds(*requests))
            if chromium:
                page = time_page(viewer, chromium)
                shares = (whole - part for whole, part in zip(page, requests, strict=True))
                print_row(viewer.subject["device"], "page", *milliseconds(*page))
                print_row(viewer.subject["device"], "the browser's share", *milliseconds(*shares))
            viewer.close()
    for case, options in WITH_SOURCES:
        with simulated(case, given.folder, *options.split()) as cube:
            for backend in given.backends:
                viewer = start_viewer(cube, backend)
                times = milliseconds(*time_requests(viewer))
                print_row(viewer.subject["device"], f"requests for {case.name}", *times)
                viewer.close()


if __name__ == "__main__":
    main()
