"""A cube in a file."""

import errno
import glob
import os
import warnings
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core
from ._labels import even_step_cm, in_wavenumbers, is_out_of_place
from ._messages import Rewording
from ._plain import coordinate_values

if TYPE_CHECKING:
    import xarray

ERRORS = Rewording(None, (r"\binput\.(?=path\b|dataset\b)", ""))


class Cube:
    """Interferograms in a file, from `open`. They are read when it is indexed or restored.

    It is indexed as a NumPy array is, and `numpy.asarray` reads all of it.
    """

    path: Path
    dataset: str
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    dims: tuple[str, ...]
    """The names of the axes, with `opd` and `sweep` where the file tells of those."""
    coords: dict[str, NDArray[Any]]
    """For the axes that have them."""
    attrs: dict[str, Any]
    """What the file says of itself."""
    opd_step_cm: float | None
    """If the file records even steps, and its band is not folded."""
    records_processing: bool
    """Whether `restore` can take the stages from the file."""

    def __init__(self, path: str | os.PathLike[str], dataset: str | None = None) -> None:
        self.path = Path(path).expanduser().absolute()
        if not self.path.exists() and glob.escape(str(self.path)) == str(self.path):
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), str(path))
        with ERRORS:
            self._reader: _core.Cube | None = _core.Cube(self.path, dataset)
            self._process = os.getpid()
            facts = self._reader.describe()
        self.dataset = facts["dataset"]
        self._has_named_dataset = dataset is not None
        self.shape = facts["shape"]
        self.dtype = np.dtype(facts["dtype"])
        self.attrs = dict(facts["attributes"])
        self.records_processing = facts["records_processing"]
        self._doubts: list[str] = facts["doubts"]
        self.dims = names_of_axes(facts)
        axes = dict(zip(self.dims, facts["axes"], strict=True))
        self.coords = {name: coordinate_values(axis) for name, axis in axes.items() if axis[2]}
        self._axis_attributes = {name: dict(axis[1]) for name, axis in axes.items()}
        self.opd_step_cm = None if facts["folding_order"] else facts["opd_step_cm"]
        if "opd" in self.coords and not facts["opd_step_cm"]:
            self.opd_step_cm = even_step_cm(self.coords["opd"], self._axis_attributes["opd"])
        elif self.opd_step_cm and "opd" in self.dims and "opd" not in self.coords:
            self.coords["opd"] = np.arange(self.shape[self.dims.index("opd")]) * self.opd_step_cm
            self._axis_attributes["opd"] = {"units": "cm"}

    @property
    def ndim(self) -> int:
        return len(self.shape)

    def to_xarray(self, chunks: Any = None) -> "xarray.DataArray":
        """Reads it all, or with `chunks`, as dask takes them or by dimension, gives a lazy array.

        The DataArray has the samples and their labels, but not the processing.
        """
        data: Any
        if chunks is None:
            data = np.asarray(self)
        else:
            import dask.array

            if isinstance(chunks, dict):
                if unknown := set(chunks) - set(self.dims):
                    raise ValueError(f"chunks has {unknown}, and the dimensions are {self.dims}.")
                chunks = tuple(chunks.get(name, -1) for name in self.dims)
            meta = np.empty((0,) * self.ndim, self.dtype)
            data = dask.array.from_array(self, chunks, name=False, meta=meta)
        return self._labelled(data)

    def _labelled(self, data: Any) -> "xarray.DataArray":
        import xarray

        coords = {
            name: (name, values, self._axis_attributes[name])
            for name, values in self.coords.items()
        }
        array = xarray.DataArray(data, coords, self.dims, attrs=self.attrs)
        array.encoding["source"] = str(self.path)
        return array

    def _outline(self) -> "xarray.DataArray":
        """With its labels, and zeros that take no memory."""
        return self._labelled(np.broadcast_to(np.zeros((), self.dtype), self.shape))

    def _wavenumbers(self) -> NDArray[Any]:
        if "wavenumber" not in self.coords:
            raise ValueError(f"{self.path.name} has no coordinate wavenumber. Give that keyword.")
        return np.asarray(
            in_wavenumbers(
                self.coords["wavenumber"], self._axis_attributes["wavenumber"], "the input"
            )
        )

    def _lines_up_with(self, other: "Cube") -> bool:
        """Whether its names and labels ask for nothing but going by position."""
        named = [name if not name.startswith("axis_") else None for name in self.dims]
        shared = (self.coords.keys() & other.coords.keys()) - {"opd", "sweep"}
        are_alike = (np.array_equal(self.coords[name], other.coords[name]) for name in shared)
        return not is_out_of_place(named, other.dims) and all(are_alike)

    def _as_input(self) -> list[str]:
        """The settings that make it a config's input. The engine may warn of its own choice."""
        dataset = self.dataset if self._has_named_dataset else ""
        return [
            "input.frames=",
            "input.sweeps=",
            f"input.path={self.path}",
            f"input.dataset={dataset}",
        ]

    def close(self) -> None:
        """Lets go of the file, as leaving its `with` does. Reading opens it again."""
        self._reader = None

    def __getitem__(self, key: Any) -> Any:
        keys = list(key) if isinstance(key, tuple) else [key]
        for place, each in enumerate(keys):
            if each is Ellipsis:
                keys[place : place + 1] = [slice(None)] * (self.ndim + 1 - len(keys))
                break
        is_basic = all(
            isinstance(each, int | np.integer | slice) and not isinstance(each, bool)
            for each in keys
        )
        if not is_basic or len(keys) > self.ndim:
            return np.asarray(self)[key]
        keys += [slice(None)] * (self.ndim - len(keys))
        picks = [range(length)[each] for length, each in zip(self.shape, keys, strict=True)]
        spans = [range(pick, pick + 1) if isinstance(pick, int) else pick for pick in picks]
        starts = [min(span[0], span[-1]) if span else 0 for span in spans]
        box = self._read(starts, [abs(span[-1] - span[0]) + 1 if span else 0 for span in spans])
        return box[
            tuple(0 if isinstance(pick, int) else slice(None, None, pick.step) for pick in picks)
        ]

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(self[...], dtype)

    def __len__(self) -> int:
        return self.shape[0]

    def __enter__(self) -> "Cube":
        return self

    def __exit__(self, kind: object, error: object, trace: TracebackType | None) -> None:
        self.close()

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_reader": None}

    def __repr__(self) -> str:
        axes = ", ".join(
            f"{name}: {length}" for name, length in zip(self.dims, self.shape, strict=True)
        )
        return f"<centerburst.Cube {self.dataset} in {self.path.name} ({axes}) {self.dtype}>"

    def _read(self, start: list[int], shape: list[int]) -> NDArray[Any]:
        values = np.empty(shape, self.dtype)
        if values.size == 0:
            return values
        # A parent's other threads may have been inside its reader.
        if self._process != os.getpid():
            self._reader, self._process = None, os.getpid()
        with ERRORS:
            reader = self._reader = self._reader or _core.Cube(self.path, self.dataset)
            reader.read(start, values)
        missing = [
            f"Samples are missing, since {why}. They are NaN." for why in reader.why_missing()
        ]
        for doubt in self._doubts + missing:
            warnings.warn(f"{self.path.name}: {doubt}", stacklevel=3)
        return values


def names_of_axes(facts: dict[str, Any]) -> tuple[str, ...]:
    names: list[str] = []
    for number, (name, *_) in enumerate(facts["axes"]):
        known = {facts["opd_axis"]: "opd", facts["sweep_axis"]: "sweep"}.get(number, name)
        names.append(known if known and known not in names else f"axis_{number}")
    return tuple(names)


def open(path: str | os.PathLike[str], dataset: str | None = None) -> Cube:
    """Opens any file that the program reads, or a folder or a pattern of frames, lazily.

    Without `dataset`, it takes the one that the file names as its main one, or its only candidate.
    """
    return Cube(path, dataset)
