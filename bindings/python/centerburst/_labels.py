"""xarray's names and coordinates. It is not imported here: who has a DataArray has done so."""

import sys
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _core

# For the engine: the name, the attributes, any coordinates, and whether those are float32.
PlainAttributes = list[tuple[str, Any]]
PlainAxis = tuple[str, PlainAttributes, list[Any], bool]

PER_CENTIMETRE = ("cm-1", "cm^-1", "cm**-1", "cm⁻¹", "1/cm")


def is_labelled(array: Any) -> bool:
    xarray = sys.modules.get("xarray")
    return xarray is not None and isinstance(array, xarray.DataArray)


def unlabelled(array: Any) -> Any:
    return array.data if is_labelled(array) else array


@dataclass(frozen=True, eq=False)
class Dimensions:
    """Those of an input whose axes are matched by name."""

    names: tuple[Hashable, ...]
    along: Hashable
    """The one with the samples, or with the bins of spectra."""
    indexes: Mapping[Hashable, Any]

    @staticmethod
    def of(array: Any, along: Hashable) -> "Dimensions":
        indexes = {name: array.indexes[name] for name in array.dims if name in array.indexes}
        return Dimensions(array.dims, along, indexes)

    def match_input(self, array: Any) -> Any:
        """Puts another input of a plan into the order of the first."""
        if self.along not in array.dims:
            return array
        if set(array.dims) != set(self.names):
            return self._by_position(array, "the input")
        return self._in_order(array, may_select=False).transpose(*self.names)

    def match_source(self, array: Any, role: str) -> Any:
        """Gives it the input's dimensions, with the length 1 for those that it lacks."""
        spare = [name for name in array.dims if name not in self.names]
        if any(array.sizes[name] > 1 for name in spare):
            return self._by_position(array, role)
        array = self._in_order(array.squeeze(spare), may_select=True)
        if self.along == "wavenumber" and self.along in array.indexes:
            own, wanted = array.indexes[self.along], self.indexes[self.along]
            if len(own) != len(wanted) or not np.allclose(own, wanted, rtol=1e-6):
                raise ValueError(f"{role} has other wavenumbers than the input. Resample it.")
        # A scalar coordinate, as `isel` leaves, would be in the way of its dimension.
        bare = array.drop_vars(list(array.coords))
        missing = [name for name in self.names if name not in array.dims]
        return bare.expand_dims(missing).transpose(*self.names)

    def _by_position(self, array: Any, role: str) -> Any:
        """Dimensions of other names stay positional, if those with the input's names agree."""
        shared = [name for name in array.dims if name in self.names]
        is_in_place = array.ndim == len(self.names) and all(
            array.dims.index(name) == self.names.index(name) for name in shared
        )
        if shared and not is_in_place:
            raise ValueError(
                f"{role} has the dimensions {array.dims}, which do not match {self.names}. "
                "Rename the others, or select from them."
            )
        return array

    def _in_order(self, array: Any, *, may_select: bool) -> Any:
        """By the labels where it has all of the input's. Otherwise it was measured elsewhere."""
        for name, wanted in self.indexes.items():
            own = array.indexes.get(name) if name in array.dims else None
            # Views may have more sweeps than the scene, and all of them count.
            if own is None or name in ("opd", "sweep") or own.equals(wanted) or not own.is_unique:
                continue
            places = own.get_indexer(wanted)
            if (places >= 0).all() and (may_select or len(own) == len(wanted)):
                array = array.isel({name: places})
        return array


def wavenumbers_of(array: Any, name: Hashable, role: str) -> Any:
    """The coordinate of that dimension, in cm-1."""
    if name not in array.coords:
        raise ValueError(f"{role} has no coordinate for its dimension {name}. Assign one.")
    units = str(array[name].attrs.get("units", PER_CENTIMETRE[0]))
    if length := _core.centimetres_in(units):
        return 1 / (array[name].values * length)
    if name != "wavenumber" or units.replace(" ", "").lower() not in PER_CENTIMETRE:
        raise ValueError(f"{role} needs a coordinate wavenumber in cm-1, not {name} in {units}.")
    return array[name].values


def even_step_cm(positions: Any, attributes: Mapping[Hashable, Any]) -> float | None:
    """Of OPDs that have a unit of length and even steps."""
    length = _core.centimetres_in(str(attributes.get("units")))
    if length is None or len(positions) < 2 or positions.dtype.kind not in "iuf":
        return None
    first, last = float(positions[0]), float(positions[-1])
    step = abs(last - first) / (len(positions) - 1)
    stray = np.abs(positions - np.linspace(first, last, len(positions))).max()
    return step * length if stray < 0.05 * step else None


def plain_attributes(attributes: Mapping[Hashable, Any]) -> PlainAttributes:
    """Those that a file can hold: text, numbers and lists of either."""
    plain: PlainAttributes = []
    for name, value in attributes.items():
        if name == "units" or isinstance(value, str):
            plain.append((str(name), str(value)))
            continue
        values = np.asarray(value, object).reshape(-1).tolist()
        if values and all(isinstance(each, str) for each in values):
            plain.append((str(name), values))
        elif values and all(
            isinstance(each, int | float | np.integer | np.floating) for each in values
        ):
            numbers = [float(each) for each in values]
            is_whole = isinstance(value, int | np.integer) and abs(numbers[0]) < 2**63
            plain.append(
                (str(name), numbers if np.ndim(value) else int(value) if is_whole else numbers[0])
            )
    return plain


def plain_axes(array: Any) -> list[PlainAxis]:
    return [plain_axis(array, name) for name in array.dims]


def plain_axis(array: Any, name: Hashable) -> PlainAxis:
    if name not in array.coords:
        return str(name), [], [], False
    values, attributes = array[name].values, dict(array[name].attrs)
    if values.dtype.kind in "mM":
        # The conventions of netCDF, which xarray reads back as times.
        since = " since 1970-01-01" if values.dtype.kind == "M" else ""
        attributes["units"] = "nanoseconds" + since
        values = values.astype(f"{values.dtype.kind}8[ns]").astype(np.int64)
    kind = values.dtype.kind
    listed = (
        values.astype(np.int64).tolist()
        if kind in "iub"
        else values.tolist()
        if kind == "f"
        else [str(each) for each in values]
    )
    return str(name), plain_attributes(attributes), listed, values.dtype == np.float32


def coordinate_values(axis: PlainAxis) -> Any:
    _, _, values, is_float32 = axis
    return np.asarray(values, np.float32 if is_float32 else None)
