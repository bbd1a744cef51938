"""Writes OPUS and OMNIC files, and restores their interferograms by the vendors' rules in NumPy."""

import struct

import numpy as np

LASER = 15798.0
SAMPLE, BACKGROUND, SECOND_DETECTOR, SERIES, STATUS = 0x807, 0x80B, 0x8000, 0x100000, 0x10


def measured_sweep(samples, zpd, seed, height=1.0):
    """Two bands with narrow lines, a phase that bends, a pedestal and noise, in float32."""
    random = np.random.default_rng(seed)
    cycles = np.fft.rfftfreq(4 * samples)
    light = np.exp(-(((cycles - 0.15) / 0.12) ** 2)) + 0.5 * np.exp(-(((cycles - 0.35) / 0.1) ** 2))
    light[random.integers(0, len(cycles), 30)] *= 0.1
    phase = 0.4 * cycles + 0.3 * np.sin(25 * cycles + seed)
    fringes = np.roll(np.fft.irfft(light * np.exp(1j * phase)), zpd)[:samples] / light.mean()
    return (height * (fringes + 0.3 + random.normal(0, 1e-4, samples))).astype(np.float32)


def opus_parameters(**values):
    block = b""
    for key, value in values.items():
        if isinstance(value, str):
            kind, packed = 3, value.encode().ljust(len(value) // 4 * 4 + 4, b"\0")
        else:
            kind, packed = (
                (0, struct.pack("<i", value))
                if isinstance(value, int)
                else (1, struct.pack("<d", value))
            )
        block += struct.pack("<4sHH", key.encode(), kind, len(packed) // 2) + packed
    return block + b"END" + bytes(5)


def opus_settings(owner=0, **changes):
    """The blocks of the instrument, the acquisition, the transform and the optics."""
    blocks = {
        0x20: dict(HFL=LASER, LFL=0.0, LWN=LASER, GFW=4, GBW=4, NLA=0.0, NLB=0.0),
        0x30: dict(AQM="DD", RES=32.0),
        0x40: dict(APF="B3", HFQ=600.0, LFQ=15000.0, NLI=0, PHR=256.0, PHZ="ML", ZFF="2"),
        0x60: dict(VEL="10"),
    }
    assert set(changes) <= {key for block in blocks.values() for key in block}
    return {
        kind + owner: opus_parameters(**{key: changes.get(key, block[key]) for key in block})
        for kind, block in blocks.items()
    }


def opus_status(points, scale=1.0, **more):
    ends = dict(FXV=0.0, LXV=points - 1.0, MXY=1.0, MNY=-1.0)
    return opus_parameters(DPF=1, NPT=points, CSF=scale, **ends, DXU="PNT", **more)


def opus_single(kind, sweeps, scale=1.0):
    stored = np.asarray(sweeps, "<f4")
    return {kind: stored.tobytes(), kind + STATUS: opus_status(stored.size, scale)}


def opus_series(kind, members, scales=1.0, scans=(4, 4), planned=None, **status):
    """`members` has the axes member, sweep and OPD. Member n ends after 0.5 + n / 4 seconds."""
    stored = np.asarray(members, "<f4").reshape(len(members), -1)
    count, points = stored.shape
    # OPUS leaves room after the header and after each member's numbers.
    block = struct.pack("<8i", 0, planned or count, 64, 4 * points + 8, 152, 1, 0, count - 1)
    block = block.ljust(64, b"\0")
    for n, scale in enumerate(np.broadcast_to(scales, count)):
        counts = sum(scans), 0, n, points, *scans, 0, 0
        sizes = 0, points - 1, stored[n].min(), stored[n].max(), scale, 0, 0
        record = *counts, LASER, 0, 0, 0, 0, 0, *sizes, 0, 0, 0.25 + n / 4, 0.5 + n / 4
        block += stored[n].tobytes() + bytes(8) + struct.pack("<8i4d2i7d2i2d", *record)
    return {kind + SERIES: block, kind + SERIES + STATUS: opus_status(points, **status)}


def write_opus(path, *groups):
    blocks = {kind: block for group in groups for kind, block in group.items()}
    room = 40
    directory = struct.pack("<3i", 0x3400, 3 * room, 24)
    contents = b""
    for kind, block in blocks.items():
        directory += struct.pack("<3i", kind, len(block) // 4, 24 + 12 * room + len(contents))
        contents += block
    header = b"\n\n\xfe\xfe" + struct.pack("<d3i", 920622.0, 24, room, len(blocks) + 1)
    path.write_bytes(header + directory.ljust(12 * room, b"\0") + contents)
    return path


def write_omnic(path, blocks, zpd, length, half_width, window=0, gains=(1, 1), **more):
    """`blocks` maps keys to float32 arrays. `gains` are the sample's and the background's."""
    x_unit, y_unit, spacing = more.get("x_unit", 1), more.get("y_unit", 17), more.get("spacing", 1)
    header = bytearray(140)
    struct.pack_into("<3I2f", header, 4, len(blocks.get(3, ())), x_unit, y_unit, 4000, 650)
    struct.pack_into("<I", header, 32, zpd)
    struct.pack_into("<2I4xfI", header, 44, length, half_width, gains[1], window)
    struct.pack_into("<2f", header, 80, LASER, spacing)
    packed = {2: bytes(header), 106: struct.pack("<44xf8x", gains[0])}
    packed |= {key: np.asarray(values, "<f4").tobytes() for key, values in blocks.items()}
    start = b"Spectral Data File\r\n".ljust(30, b"\0") + more.get("title", b"A film")
    table, contents = start.ljust(294, b"\0") + struct.pack("<H8x", len(packed)), b""
    for key, block in packed.items():
        table += struct.pack("<H2I6x", key, 304 + 16 * len(packed) + len(contents), len(block))
        contents += block
    path.write_bytes(table + contents)
    return path


def shape_of(name, u):
    cosines = np.cos(np.pi * np.multiply.outer(u, np.arange(3)))
    p = 1 - u**2
    shape = {
        "BX": np.ones_like(u),
        "HG": cosines @ [0.54, 0.46, 0],
        "B3": cosines @ [0.42323, 0.49755, 0.07922],
        "NBM": 0.152442 - 0.136176 * p + 0.983734 * p**2,
        "NBS": 0.045335 + 0.554883 * p**2 + 0.399782 * p**4,
    }[name]
    return np.where(u <= 1, shape, 0)


def transform(x, t, length, step):
    return 2 * step * np.fft.rfft(np.bincount(t % length, x, length))


def power_of_two(least):
    return 2 ** int(np.ceil(np.log2(least)))


def opus_single_beam(sweeps, AQM="DD", APF="B3", PHZ="ML", ZFF="2", RES=32.0, PHR=256.0):
    step = 1 / (2 * LASER)
    half_width, phase_width = (int(0.9 / (value * step)) - 1 for value in (RES, PHR))
    length, nodes = max(int(ZFF), 2) * power_of_two(half_width), 2 * power_of_two(phase_width)

    def windowed(x, t, name, width):
        u = np.abs(t) / width
        return x * shape_of(name, u) * (1 if name == "BX" else np.clip(64 * (1 - u), 0, 1))

    spectra = []
    for is_backward, sweep in enumerate(np.asarray(sweeps, float)):
        x = sweep - sweep.mean()
        t = np.arange(len(x)) - (np.abs(x).argmax() - is_backward)
        if PHZ == "PW":
            spectra.append(np.abs(transform(windowed(x, t, APF, half_width), t, length, step)))
            continue
        coarse = np.unwrap(np.angle(transform(windowed(x, t, "B3", phase_width), t, nodes, step)))
        phase = np.interp(np.arange(length // 2 + 1) * nodes / length, range(len(coarse)), coarse)
        if AQM.startswith("S"):
            q = np.minimum(np.abs(t) / phase_width, 1)
            x = x * (1 + np.sign(t) * np.sign(t[0] + t[-1]) * (2.5 * q**3 - 1.5 * q**5))
        bins = transform(windowed(x, t, APF, half_width), t, length, step)
        spectra.append((bins * np.exp(-1j * phase)).real)
    return np.mean(spectra, axis=0)


def omnic_single_beam(x, zpd, length, half_width, window="HG", step=1 / (2 * LASER)):
    x = np.asarray(x, float) - np.mean(x, dtype=float)
    t = np.arange(len(x)) - zpd
    phase = np.angle(transform(x * shape_of(window, np.abs(t) / 128), t, length, step))
    ramp = 1 + np.clip(t / zpd, -1, 1) if zpd < half_width else 1
    bins = transform(x * ramp * shape_of(window, np.abs(t) / half_width), t, length, step)
    return (bins * np.exp(-1j * phase)).real
