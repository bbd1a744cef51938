"""xarray's names and coordinates. It is not imported here: who has a DataArray has done so."""

import sys
import warnings
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from . import _core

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
    step_cm: float | None
    of_sources: list[tuple[Hashable, Any]] = field(default_factory=list)
    """Each dimension along which a matched source varies, with any index that it has there."""
    positional: list[str] = field(default_factory=list)
    """The roles of the sources with pixels that could not be matched."""

    @staticmethod
    def of(array: Any, along: Hashable, step_cm: float | None = None) -> "Dimensions":
        """`step_cm` serves if the array's coordinates give none."""
        step_cm = step_along(array, along) or (step_cm if along == "opd" else None)
        return Dimensions(array.dims, along, indexes_of(array), step_cm)

    @staticmethod
    def of_frames(frame: Any, step_cm: float | None, *, has_sweeps: bool) -> "Dimensions":
        """Those of a staring camera's cubes."""
        names = (*["sweep"] * has_sweeps, "opd", *frame.dims)
        return Dimensions(names, "opd", indexes_of(frame), step_cm)

    def match_input(self, array: Any) -> Any:
        """Puts the dimensions of a plan's later input into the order of the first."""
        self._require_same_sampling(array, "this input")
        self.require_same_pixels(array)
        if set(array.dims) != set(self.names):
            return self._by_position(array, "this input")
        return array.transpose(*self.names)

    def require_same_pixels(self, array: Any) -> None:
        """Its labels may differ from the first input's only if they say nothing of the sources."""
        for name, own, first in self._differing_indexes(array):
            varying = [index for dim, index in self.of_sources if dim == name]
            known = [first, *(index for index in varying if index is not None)]
            if varying and any(
                run_apart(own, index) or (codes_in(index, spelt_like(own, index)) >= 0).any()
                for index in known
            ):
                raise ValueError(
                    f"this input has other labels along {name} than the plan's first, and so "
                    "needs other pixels of the sources. Make a plan for it, or use restore."
                )
            if self.positional and run_apart(own, first):
                warnings.warn(
                    f"this input runs the other way along {name} than the plan's first, and "
                    f"{self.positional[0]} is paired with it by position.",
                    stacklevel=1,
                )

    def match_source(self, array: Any, role: str) -> Any:
        """Gives it the input's dimensions, with the length 1 for those that it lacks."""
        self.of_sources.extend(
            (name, array.indexes.get(name)) for name in array.dims if array.sizes[name] > 1
        )
        for name, own, wanted in self._differing_indexes(array):
            array = array.isel({name: self._places(name, own, wanted, role)})
        self._require_same_sampling(array, role)
        spare = [name for name in array.dims if name not in self.names]
        if any(array.sizes[name] > 1 for name in spare):
            self.positional.append(role)
            return self._by_position(array, role)
        # A scalar coordinate, as `isel` leaves, would be in the way of its dimension.
        bare = array.drop_vars(list(array.coords)).squeeze(spare)
        missing = [name for name in self.names if name not in bare.dims]
        return bare.expand_dims(missing).transpose(*self.names)

    def _places(self, name: Hashable, own: Any, wanted: Any, role: str) -> Any:
        """Those of a source's pixels that the input needs along one dimension."""
        codes = codes_in(own, wanted)
        if own.is_unique and (codes >= 0).all():
            return codes
        # With other labels it was measured elsewhere, and goes by position.
        met = codes_in(own, own)[np.arange(len(wanted)) % len(own)]
        if name != self.along and (run_apart(own, wanted) or ((codes >= 0) & (codes != met)).any()):
            raise ValueError(
                f"{role} lacks some of the input's labels along {name} or repeats them, and has "
                "its own in other places or the other way round. To go by position, drop that "
                "coordinate."
            )
        return slice(None)

    def _differing_indexes(self, array: Any) -> list[tuple[Hashable, Any, Any]]:
        """Each with its dimension, and then the input's own."""
        # Views may have more sweeps than the scene, and all of them count.
        by_position = ("sweep", None if self.along == "wavenumber" else self.along)
        pairs = [
            (name, spelt_like(own, self.indexes[name]), self.indexes[name])
            for name, own in indexes_of(array).items()
            if name in self.indexes and name not in by_position
        ]
        return [(name, own, wanted) for name, own, wanted in pairs if not own.equals(wanted)]

    def _require_same_sampling(self, array: Any, role: str) -> None:
        step_cm = step_along(array, self.along)
        if step_cm and self.step_cm and abs(step_cm / self.step_cm - 1) > 1e-4:
            raise ValueError(
                f"{role} has an OPD step of {step_cm:.7g} cm, and must have {self.step_cm:.7g} cm."
            )
        own, wanted = array.indexes.get(self.along), self.indexes.get(self.along)
        if self.along != "wavenumber" or own is None or wanted is None:
            return
        if len(own) != len(wanted) or not np.allclose(own, wanted, rtol=1e-6):
            raise ValueError(f"{role} has other wavenumbers than expected. Resample it.")

    def _by_position(self, array: Any, role: str) -> Any:
        """Dimensions of other names stay positional, if those with the input's names agree."""
        if is_out_of_place(array.dims, self.names):
            raise ValueError(
                f"{role} has the dimensions {array.dims}, which do not match {self.names}. "
                "Rename the others, or select from them."
            )
        return array


def indexes_of(array: Any) -> dict[Hashable, Any]:
    return {name: array.indexes[name] for name in array.dims if name in array.indexes}


def codes_in(index: Any, labels: Any) -> Any:
    """The place of each among the index's distinct labels, or -1."""
    if index.nlevels != labels.nlevels:
        return np.full(len(labels), -1)
    return index.unique().get_indexer(labels)


def is_made_up(name: Hashable) -> bool:
    """The names that xarray and `open` give to nameless axes say nothing."""
    return str(name).startswith(("axis_", "dim_"))


def has_names(array: Any) -> bool:
    return is_labelled(array) and not any(map(is_made_up, array.dims))


def spelt_like(index: Any, other: Any) -> Any:
    """With the other's order of stacked levels, and its labels where only rounding differs."""
    if index.nlevels > 1 and set(index.names) == set(other.names):
        return index.reorder_levels(other.names)
    if index.dtype.kind != "f" or other.dtype.kind not in "fiu" or index.equals(other):
        return index
    index = index.astype(float)
    own, known = (each.dropna().unique().astype(float).sort_values() for each in (index, other))
    steps = np.concatenate([np.diff(own), np.diff(known)])
    if not len(steps) or not len(known):
        return index
    nearest = known.get_indexer(index, "nearest", tolerance=steps.min() / 1000)
    return index.where(nearest < 0, known[nearest])


def is_out_of_place(names: Sequence[Hashable], others: Sequence[Hashable]) -> bool:
    """Whether going by position would pair a dimension with another than its namesake."""
    places = [(own, others.index(name)) for own, name in enumerate(names) if name in others]
    if len(names) >= len(others):
        return any(own != other for own, other in places)
    return places != sorted(places, key=lambda pair: pair[1])


def step_along(array: Any, name: Hashable) -> float | None:
    has_positions = name in array.indexes and name != "wavenumber"
    return even_step_cm(array[name].values, array[name].attrs) if has_positions else None


def run_apart(some: Any, others: Any) -> bool:
    """Whether one index rises and the other falls."""
    ways = [own.is_monotonic_increasing - own.is_monotonic_decreasing for own in (some, others)]
    return bool(ways[0] * ways[1] < 0)


def in_order_of_frames(array: Any) -> Any:
    """A source for a staring camera has any sweeps first, and then the frames."""
    has_opd = is_labelled(array) and "opd" in array.dims
    return array.transpose("sweep", "opd", ..., missing_dims="ignore") if has_opd else array


def like_frame(frames: Any, names: Sequence[Hashable]) -> Any:
    """With the dimensions of a frame last, and in their order."""
    if set(names) <= set(frames.dims):
        return in_order_of_frames(frames).transpose(..., *names)
    if is_out_of_place(frames.dims[-len(names) :], names):
        raise ValueError(f"a frame has the dimensions {frames.dims}, and must end in {names}.")
    return frames


def wavenumbers_of(array: Any, name: Hashable, role: str) -> Any:
    """The coordinate of that dimension, in cm-1."""
    if name not in array.coords:
        raise ValueError(f"{role} has no coordinate for its dimension {name}. Assign one.")
    if name != "wavenumber" and "units" not in array[name].attrs:
        raise ValueError(f"{role} needs a coordinate wavenumber, or units for {name}.")
    return in_wavenumbers(array[name].values, array[name].attrs, role)


def in_wavenumbers(values: Any, attributes: Mapping[Hashable, Any], role: str) -> Any:
    units = str(attributes.get("units", PER_CENTIMETRE[0]))
    if length := _core.centimetres_in(units):
        return 1 / (values * length)
    if units.replace(" ", "").lower() not in PER_CENTIMETRE:
        raise ValueError(f"{role} needs wavenumbers in cm-1, not in {units}.")
    return values


def even_step_cm(positions: Any, attributes: Mapping[Hashable, Any]) -> float | None:
    """Of OPDs that have a unit of length and even steps."""
    length = _core.centimetres_in(str(attributes.get("units")))
    if length is None or len(positions) < 2 or positions.dtype.kind not in "iuf":
        return None
    first, last = float(positions[0]), float(positions[-1])
    step = abs(last - first) / (len(positions) - 1)
    stray = np.abs(positions - np.linspace(first, last, len(positions))).max()
    return step * length if stray < 0.05 * step else None
