"""From the arrays and files that a call gives to plain arrays in the input's order."""

import os
import warnings
from pathlib import Path
from typing import Any

import numpy as np

from ._arrays import is_lazy
from ._cube import Cube
from ._labels import (
    Dimensions,
    in_wavenumbers,
    is_labelled,
    is_made_up,
    is_out_of_place,
    run_apart,
    unlabelled,
    wavenumbers_of,
)

# These sources do not have the input's axes.
ROLES_WITHOUT_PIXELS = (".offsets", "matched_filter.reference")


def file_of(array: Any) -> list[Path]:
    """The one that it is read from, if that is known."""
    if isinstance(array, Cube):
        return [array.path]
    source = array.encoding.get("source") if is_labelled(array) else None
    return [Path(source).absolute()] if isinstance(source, str | os.PathLike) else []


def with_labels(array: Any, *, lazy: bool) -> Any:
    """A Cube as a DataArray. For a lazy call, what still lies in a file stays there."""
    if not isinstance(array, Cube) and not (lazy and file_of(array) and not is_lazy(array)):
        return array
    chunks = {name: -1 if name in ("opd", "sweep") else "auto" for name in array.dims}
    if not isinstance(array, Cube):
        return array.chunk(chunks)
    return array.to_xarray(chunks if lazy else None)


def as_source(array: Any, role: str | None, like: Any, dimensions: Dimensions | None) -> Any:
    """`role` is None for one that the config does not use. `like` is the input."""
    if role is None:
        return unlabelled(array)
    if not is_labelled(array):
        if dimensions and len(getattr(array, "shape", ())) > 1:
            dimensions.positional.append(role)
        return array
    if role == "instrument.wavenumber":
        return in_wavenumbers(array.data, array.attrs, "wavenumber")
    if role.endswith(".emissivity") and array.ndim == 1:
        return np.column_stack([wavenumbers_of(array, array.dims[0], role), array.values])
    if role.endswith(ROLES_WITHOUT_PIXELS):
        return array.data
    if dimensions is not None:
        return dimensions.match_source(array, role).data
    names = [None if is_made_up(name) else name for name in getattr(like, "dims", ())]
    indexes = getattr(like, "indexes", {})
    is_flipped = any(run_apart(own, indexes.get(name, own)) for name, own in array.indexes.items())
    if is_out_of_place(array.dims, names) or is_flipped:
        warnings.warn(
            f"{role} has the dimensions {array.dims}, and the input {like.dims}. Their order or "
            "their labels differ, but they are paired by position. To match them by name, give "
            "opd_axis as a name.",
            stacklevel=1,
        )
    return array.data
