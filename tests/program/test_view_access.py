"""`restore view` lets no one else in, and stays within its files and its memory."""

import copy
import gzip
import os
import re
import shutil
import signal
import socket
import time
from pathlib import Path

import h5py
import numpy as np
import pytest
from conftest import interferograms
from viewer import RefusalError


@pytest.fixture
def viewer(shop, view):
    shop.write_cube()
    return view()


def exchange(viewer, head, filler=b"", most_bytes=0):
    """Sends `head`, and then `filler` until it is cut off. Returns the answer and what was sent."""
    with socket.create_connection(("127.0.0.1", viewer.port), timeout=20) as connection:
        sent = 0
        try:
            connection.sendall(head.encode())
            while sent < most_bytes:
                sent += connection.send(filler)
            return connection.recv(4096), sent
        except (ConnectionResetError, BrokenPipeError):
            return b"", sent


def peak_mb(viewer):
    status = Path(f"/proc/{viewer.process.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1024


def test_it_listens_on_loopback_alone_with_a_token_of_its_own(viewer, view, shop):
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/[0-9a-f]{32}/", viewer.address)
    assert view().root != viewer.root
    tables = "".join(path.read_text() for path in Path("/proc/net").glob("tcp*"))
    assert re.findall(rf"(\w+):{viewer.port:04X} \w+:0000 0A", tables) == ["0100007F"]
    taken = shop.run("view", shop.config, "--no-browser", f"--port={viewer.port}", code=4)
    assert "--port" in taken.stderr and not taken.stdout
    viewer.close()
    assert view(flags=("--no-browser", f"--port={viewer.port}")).port == viewer.port


def test_every_request_needs_the_token(viewer):
    nearly = viewer.root[:-2] + ("0" if viewer.root[-2] != "0" else "1") + "/"
    for root in ("/", nearly, viewer.root[:-2] + "/", "/x" + viewer.root, "/favicon.ico"):
        for method, body in (("GET", None), ("POST", "{}"), ("OPTIONS", None)):
            response = viewer.request(method, root + ("subject" if body else ""), body)
            assert response.status == 403
            assert viewer.root.encode() not in response.read()
    page = viewer.request("GET", viewer.root)
    assert page.status == 200
    assert "default-src 'none'" in page.headers["Content-Security-Policy"]
    assert "Access-Control-Allow-Origin" not in page.headers
    assert not re.search(r"https?://(?!www\.w3\.org/2000/svg)", page.read().decode())
    assert viewer.request("GET", viewer.root[:-1]).headers["Location"] == viewer.root
    assert viewer.request("GET", viewer.root + "../../etc/passwd").status == 404


def test_the_host_and_the_origin_are_its_own(viewer):
    def status(**headers):
        return viewer.request("POST", viewer.root + "subject", "{}", **headers).status

    own = f"127.0.0.1:{viewer.port}"
    for host in (
        "example.org",
        f"example.org:{viewer.port}",
        "127.0.0.1.example.org",
        "localhost.org:1",
        "",
    ):
        assert status(Host=host) == status(Host=host, Origin=f"http://{host}") == 403
    for origin in ("http://example.org", "null", "http://127.0.0.1:1", f"https://{own}"):
        assert status(Origin=origin) == 403
    # The others come through ssh -L.
    for host in (own, "localhost:9000", "[::1]:9000"):
        assert status(Host=host, Origin=f"http://{host}") == 200


def test_requests_past_the_limit_are_refused_unread(viewer):
    before = peak_mb(viewer)
    start = f"POST {viewer.root}pixels HTTP/1.1\r\nHost: localhost\r\n"
    for framing in (
        f"Content-Length: {2**18 + 1}",
        f"Content-Length: {2**64 + 5}",
        "Transfer-Encoding: chunked",
        "Accept: */*",
    ):
        answer, _ = exchange(viewer, f"{start}{framing}\r\n\r\n")
        assert answer.startswith(b"HTTP/1.1 413")
    bomb = gzip.compress(b" " * 2**26)
    assert exchange(
        viewer, f"{start}Content-Encoding: gzip\r\nContent-Length: {len(bomb)}\r\n\r\n"
    )[0].startswith(b"HTTP/1.1 413")
    for head, filler in (("GET /", b"a"), (start, b"a: b\r\n"), (start + "a: ", b"b")):
        _, sent = exchange(viewer, head, filler * 2**14, 2**28)
        assert sent < 2**27
    for ranges in ("0-1," * 2000, "1" * 8000):
        exchange(viewer, f"GET / HTTP/1.1\r\nHost: localhost\r\nRange: bytes={ranges}0-1\r\n\r\n")
    assert peak_mb(viewer) - before < 100
    assert viewer.pixels() == [5, 7]


@pytest.mark.parametrize(
    ("question", "request_", "words"),
    [
        ("pixels", {"picks": [{}] * 9}, "up to 8"),
        ("pixels", {"picks": [{"position": [1], "among": [1]}]}, "2 numbers"),
        ("pixels", {"recipe": [[[]]]}, "recipe"),
        ("pixels", {"recipe": None}, "input"),
        ("region", {"region": {"start": [9, 9], "extent": [2**53, 2**53]}}, "outside"),
        (
            "image",
            {"image": {"layer": "band", "start": [0, 0], "extent": [1, 1], "steps": [0, 1]}},
            "steps",
        ),
        ("other", {}, "no such question"),
    ],
)
def test_senseless_requests_get_a_message(viewer, question, request_, words):
    with pytest.raises(RefusalError, match=words):
        viewer.ask(question, **request_)


def test_it_reads_no_other_file_and_writes_none(shop, view):
    if not shutil.which("strace"):
        pytest.skip("no strace")
    secret = shop.folder / "secret.h5"
    with h5py.File(secret, "w") as file:
        file["cube"] = interferograms()
    with h5py.File(shop.cube, "w") as file:
        for name in ("cube", "background"):
            # Packed frames and a large table, for which a run would take scratch files.
            frames = np.tile(interferograms((8, 8), 256), (8, 8, 1)).T
            file.create_dataset(name, data=frames, chunks=(1, 64, 64), compression="gzip")
        file["link"] = h5py.ExternalLink("secret.h5", "cube")
    log = shop.folder / "calls"
    tracing = ("strace", "-D", "-f", "-o", log, "-e", "trace=%file,listen")
    settings = ("input.dataset=cube", "input.opd_axis=0", "run.memory_mb=7", "run.backend=cpu")
    # LeakSanitizer cannot run under strace.
    viewer = view(*settings, before=tracing, env={**os.environ, "ASAN_OPTIONS": "detect_leaks=0"})
    assert [own["dataset"] for own in viewer.subject["form"]["arrays"]] == ["cube", "/background"]

    good = copy.deepcopy(viewer.recipe)
    for source in (
        str(secret),
        {"path": "secret.h5"},
        {"dataset": "link"},
        {"path": 2},
        {"path": -1},
        {"path": "0/../secret.h5"},
    ):
        viewer.recipe = {**good, "stages": [*good["stages"], {"ratio": {"background": source}}]}
        for question in ("pixels", "yaml"):
            with pytest.raises(RefusalError, match="none of the arrays"):
                viewer.ask(question)
    for change in (
        {"input": {"path": str(secret)}},
        {"input": {"Frames": str(secret)}},
        {"input": {"dataset": "link"}},
        {"instrument": {**good["instrument"], "scan": {"offsets": str(secret)}}},
        {"run": {"memory_mb": 1e6}},
        {"output": {"path": str(secret)}},
    ):
        with pytest.raises(RefusalError):
            viewer.ask("pixels", recipe={**good, **change})
    viewer.recipe = {**good, "stages": [*good["stages"], {"ratio": {"background": {"path": 1}}}]}
    assert (viewer.image("band", range=[1600]) == 0).all()
    viewer.ask("checks")
    viewer.close()

    calls = log.read_text()
    assert not re.search("O_WRONLY|O_RDWR|O_CREAT|O_TMPFILE|mkdir|rename|unlink", calls)
    assert "secret" not in calls.partition("listen(")[2]


@pytest.mark.skipif("CENTERBURST_SANITIZED" in os.environ, reason="a sanitizer takes memory")
def test_no_recipe_takes_it_past_its_budget(shop, view):
    cube = np.tile(interferograms((16, 16), 1024), (12, 12, 1))
    shop.write_arrays(cube=cube, background=cube)
    budget_mb, program_mb = 60, 64
    viewer = view(
        "input.dataset=cube", f"run.memory_mb={budget_mb}", "run.backend=cpu", "run.threads=4"
    )
    viewer.recipe["stages"].append({"ratio": {"background": {"path": 1}}})
    for zero_fill in (1, 2, 4):
        viewer.options_of("fft")["zero_fill"] = zero_fill
        viewer.picks((0, 0), (9, 9), pick=0)
        viewer.image("band", range=[0, 4000])
        viewer.mean([0, 0], [192, 192])
    viewer.ask("checks")
    for zero_fill in (2**8, 2**10, 2**12, 2**17):
        viewer.options_of("fft")["zero_fill"] = zero_fill
        try:
            viewer.picks(*[(row, 0) for row in range(8)], pick=0)
        except RefusalError as refusal:
            assert "run.memory_mb" in str(refusal)
    assert peak_mb(viewer) < budget_mb + program_mb


def test_the_browser_gets_a_ticket_that_serves_once(shop, view):
    shop.write_cube()
    opener = shop.folder / "xdg-open"
    opener.write_text('#!/bin/sh\necho "$1" > given; mv given opened\n')
    opener.chmod(0o755)
    viewer = view(
        flags=(), env={**os.environ, "DISPLAY": ":9", "PATH": f"{shop.folder}:{os.environ['PATH']}"}
    )
    while not (shop.folder / "opened").exists():
        time.sleep(0.01)
    ticket = (
        (shop.folder / "opened").read_text().strip().removeprefix(f"http://127.0.0.1:{viewer.port}")
    )
    assert ticket[1:] not in viewer.root
    assert viewer.request("GET", ticket).headers["Location"] == viewer.root
    assert viewer.request("GET", ticket).status == 403
    viewer.process.send_signal(signal.SIGTERM)
    assert viewer.process.wait(60) == 0


def test_what_cannot_be_viewed_says_why(shop, viewer_is_built):
    shop.write_cube()
    shop.restore("output.path=spectra.csv")
    shop.restore("output.path=spectra.quasar.mat")
    for name, code, words in (
        ("cube.h5", 3, "restore init cube.h5"),
        ("spectra.csv", 3, "HDF5 or ENVI output"),
        ("spectra.quasar.mat", 3, "only HDF5 and ENVI"),
        ("absent.h5", 3, "absent.h5"),
        ("absent.yaml", 2, "absent.yaml"),
    ):
        refused = shop.run("view", name, "--no-browser", code=code)
        assert words in refused.stderr and not refused.stdout
