"""Attributes and coordinates as the plain data that the engine and a file can hold."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np

PlainAttributes = list[tuple[str, Any]]
# The name, the attributes, any coordinates, and whether those are float32.
PlainAxis = tuple[str, PlainAttributes, list[Any], bool]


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
