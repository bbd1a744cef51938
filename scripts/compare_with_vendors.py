"""Prints the figures of the table of vendors' spectra in docs/accuracy.md.

Usage: compare_with_vendors.py RESTORE MEASURED_FOLDER
"""

import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

# The types of OPUS's blocks. Each has a block of parameters, whose type is higher by STATUS.
SAMPLE, BACKGROUND, ABSORBANCE, STATUS = 0x407, 0x40B, 0x100F, 0x10
KIND_BITS, BEFORE_EDITING = 0x3FFFFF, 0x40000000
# The keys of OMNIC's blocks.
OMNIC_HEADER, OMNIC_RESULT = 2, 3
RATIOS = "absorbance", "reflectance"


@dataclass(frozen=True)
class Spectra:
    wavenumber: Floats
    values: Floats


@dataclass(frozen=True)
class Case:
    file: str
    # "single beam", "background", "absorbance" or "reflectance".
    result: str
    # A block of that OPUS or OMNIC file, or an HDF5 file with a copy of the vendor's result.
    vendor: int | str
    fitted_configs: tuple[str, ...] = ()


CASES = (
    Case(
        "agilent/background_agg256.seq",
        "single beam",
        "agilent_fpa_background_8x8.h5",
        ("agilent_single_beam_plain",),
    ),
    Case(
        "agilent/4_noimage_agg256.seq",
        "absorbance",
        "agilent_fpa_sample_8x8.h5",
        ("agilent_absorbance",),
    ),
    Case(
        "agilent/5_mosaic_agg1024.dmt",
        "absorbance",
        "agilent_fpa_mosaic_8x4.h5",
        ("agilent_mosaic_absorbance",),
    ),
    Case("opus/MMP_2107_Test1.001", "single beam", SAMPLE, ("tango_plain",)),
    Case("opus/MMP_2107_Test1.001", "background", BACKGROUND),
    Case("opus/MMP_2107_Test1.001", "absorbance", ABSORBANCE),
    Case("opus/file.0", "single beam", SAMPLE, ("vertex80v_opus", "vertex80v_plain")),
    Case("opus/file.0", "background", BACKGROUND),
    Case("opus/file.0", "absorbance", ABSORBANCE),
    Case("opus/629266_1TP_A-1_C1.0", "single beam", SAMPLE, ("vertex70_opus",)),
    Case("opus/629266_1TP_A-1_C1.0", "background", BACKGROUND),
    Case("opus/629266_1TP_A-1_C1.0", "absorbance", ABSORBANCE),
    Case("opus/polystyrene.0", "single beam", SAMPLE),
    Case("opus/polystyrene.0", "background", BACKGROUND),
    Case("opus/polystyrene.0", "absorbance", ABSORBANCE),
    Case("opus/background_only.2", "background", BACKGROUND),
    Case("omnic/polyethylene.spa", "reflectance", OMNIC_RESULT),
)


def read_opus(path: Path, kind: int) -> Spectra:
    """A spectrum as OPUS first computed it, before any later editing."""
    data = path.read_bytes()
    directory, _, count = struct.unpack_from("<3i", data, 12)
    entries = [struct.unpack_from("<Iii", data, directory + 12 * i) for i in range(count)]

    def offset_of(wanted: int) -> int:
        found = {code: at for code, _, at in entries if code & KIND_BITS == wanted}
        return int(found.get(wanted | BEFORE_EDITING) or found[wanted])

    def parameter(key: bytes, layout: str) -> float:
        at = data.index(key + b"\0", offset_of(kind + STATUS))
        return float(struct.unpack_from(layout, data, at + 8)[0])

    points = int(parameter(b"NPT", "<i"))
    wavenumber = np.linspace(parameter(b"FXV", "<d"), parameter(b"LXV", "<d"), points)
    values = np.frombuffer(data, "<f4", points, offset_of(kind))
    return Spectra(wavenumber.astype(float), values.astype(float))


def read_omnic(path: Path) -> Spectra:
    """A result in percent, as a fraction."""
    data = path.read_bytes()
    (count,) = struct.unpack_from("<H", data, 294)
    offsets = dict(struct.unpack_from("<BxI", data, 304 + 16 * i) for i in range(count))
    points, first, last = struct.unpack_from("<4xI8x2f", data, offsets[OMNIC_HEADER])
    values = np.frombuffer(data, "<f4", points, offsets[OMNIC_RESULT])
    return Spectra(
        np.linspace(first, last, points).astype(float), np.divide(values, 100, dtype=float)
    )


def read_hdf5(path: Path, wavenumber: str, values: str) -> Spectra:
    with h5py.File(path) as file:
        return Spectra(file[wavenumber][...], file[values][...].astype(float))


def run(program: Path, config: Path, folder: Path) -> Spectra:
    output = folder / "spectra.h5"
    command = [program, "--config", config, "--backend", "cpu", f"--set=output.path={output}"]
    subprocess.run([str(word) for word in command], check=True, stdout=subprocess.DEVNULL)
    return read_hdf5(output, "wavenumber", "spectra")


def initial_config(program: Path, path: Path, result: str, folder: Path) -> Path:
    """What `restore init` prints. For a ratio, that stage is taken out of the comment."""
    dataset = ["--dataset", "background"] if result == "background" else []
    text = subprocess.check_output([program, "init", path, *dataset], text=True)
    config = folder / "config.yaml"
    config.write_text(text.replace("# - ratio", "- ratio") if result in RATIOS else text)
    return config


def difference(ours: Spectra, vendor: Spectra, fits_scale: bool) -> str:
    step = ours.wavenumber[1] - ours.wavenumber[0]
    bins = np.rint((vendor.wavenumber - ours.wavenumber[0]) / step).astype(int)
    if np.abs(ours.wavenumber[bins] - vendor.wavenumber).max() > 0.01 * step:
        return "the vendor's wavenumbers are not on our grid"
    values = ours.values[..., bins]
    if values.ndim > vendor.values.ndim:
        values = values.mean(axis=0)  # the forward and the backward sweep
    has_value = np.isfinite(values)
    values, wanted = values[has_value], vendor.values[has_value]
    if fits_scale:
        values *= np.vdot(values, wanted) / np.vdot(values, values)
    text = f"{np.linalg.norm(values - wanted) / np.linalg.norm(wanted):.1e}"
    if not fits_scale:
        text += f"; the median bin differs by {np.median(np.abs(values - wanted)):.1e}"
    missing = np.count_nonzero(~has_value)
    return f"{text}; {missing} of {has_value.size} bins are NaN" if missing else text


def compare(program: Path, measured: Path, case: Case, folder: Path) -> Iterator[str]:
    path = measured / "vendor" / case.file
    if path.suffix == ".spa":
        vendor = read_omnic(path)
    elif isinstance(case.vendor, int):
        vendor = read_opus(path, case.vendor)
    else:
        vendor = read_hdf5(measured / case.vendor, "vendor/wavenumber", "vendor/spectrum")
    configs = {"init": initial_config(program, path, case.result, folder)}
    configs |= {name: measured / f"{name}.yaml" for name in case.fitted_configs}
    for name, config in configs.items():
        if "FILL_IN" in config.read_text():
            error = "the config has gaps to fill in"
        else:
            error = difference(run(program, config, folder), vendor, case.result not in RATIOS)
        yield f"{case.file:32}{case.result:13}{name:27}{error}"


def main(program: Path, measured: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for case in CASES:
            print(*compare(program, measured, case, Path(folder)), sep="\n")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve())
