"""What a restoration gives."""

import json
import os
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arrays import is_lazy, is_on_device, on_host
from ._labels import is_labelled
from ._lazy_output import LazyFindings, write_blocks
from ._messages import Rewording
from ._plain import coordinate_values, plain_attributes, plain_axes
from ._sources import file_of

if TYPE_CHECKING:
    import xarray

PARTS = ("spectra", "flags", "zpd", "noise", "phase", "uncertainty", "slips", "offsets")
ERRORS = Rewording(
    None, (r"\banother output\.path\b", "another path"), (r"\boutput\.path\b", "the path")
)


@dataclass(frozen=True, eq=False)
class Labels:
    """What a file or a Dataset has beside the arrays."""

    contents: _core.Contents
    backend: str
    coordinates: Any = None
    """A Dataset with those of a DataArray, which has more than a file can hold."""
    inputs: Sequence[Path] = ()
    """The files that were read, which saving must not replace."""

    @staticmethod
    def of(
        stages: _core.Stages, backend: str, samples: Any = None, files: Sequence[Path] = ()
    ) -> "Labels":
        """`files` are those of the sources."""
        inputs = [*files, *file_of(samples)]
        if not is_labelled(samples):
            return Labels(stages.contents([], []), backend, None, inputs)
        contents = stages.contents(plain_axes(samples), plain_attributes(samples.attrs))
        along = samples.dims[stages.opd_axis()]
        return Labels(
            contents, backend, samples.coords.to_dataset().drop_dims(along, errors="ignore"), inputs
        )


@dataclass(frozen=True, kw_only=True, eq=False)
class Result:
    """Its arrays are those of an output file, and belong to the input's library."""

    spectra: Any
    """float32 or complex64: the pixels' axes, and then `axis`."""
    flags: Any
    """For each pixel, the bits of `Flag`."""
    zpd: Any = None
    """For each pixel and sweep. This and the next four are None if the stages do not make them."""
    noise: Any = None
    phase: Any = None
    uncertainty: Any = None
    slips: Any = None
    axis: NDArray[np.float64]
    """The coordinates along the last axis of `spectra`."""
    phase_axis: NDArray[np.float64]
    """The same for `phase`."""
    axis_name: str
    axis_unit: str
    quantity: str
    units: str
    offsets: NDArray[np.float64] | None
    """If the scene was followed along an uneven path: two for each frame, and then any rotation."""
    validation: Mapping[str, Any] = field(default_factory=dict)
    """This and the next two are as in the program's summary. Reading them finishes any work."""
    warnings: Sequence[str] = ()
    checks: Sequence[Mapping[str, Any]] = ()
    config: str = ""
    """With every default and implied stage."""
    _labels: Labels | None = field(default=None, repr=False)

    @property
    def wavenumber(self) -> NDArray[np.float64]:
        """The axis, in cm-1."""
        if self.axis_name != "wavenumber":
            raise AttributeError(f"the last axis is the {self.axis_name}. Take .axis.")
        return self.axis

    def to_xarray(self) -> "xarray.Dataset":
        """The Dataset of the program's output, with the coordinates of a DataArray.

        Lazy arrays stay lazy, and their Dataset lacks the attributes `validation` and `checks`.
        """
        import xarray

        labels = self._own_labels()
        scales, arrays = labels.contents.variables()
        coords = {
            scale[0]: (scale[0], coordinate_values(scale), dict(scale[1])) for scale in scales
        }
        dataset = xarray.decode_cf(
            xarray.Dataset(coords=coords), mask_and_scale=False, decode_timedelta=False
        )
        for name, axes, attributes in arrays:
            values = self._part(name, labels)
            dataset[name] = [scales[axis][0] for axis in axes], values, dict(attributes)
        is_pending = LazyFindings.pending_in(self.warnings) is not None
        dataset.attrs = dict(labels.contents.attributes(self._provenance(labels, is_pending)))
        for name in ("validation", "checks") if is_pending else ():
            del dataset.attrs[name]
        if labels.coordinates is None:
            return dataset
        changed = [
            name
            for name, length in labels.coordinates.sizes.items()
            if dataset.sizes.get(name) != length
        ]
        kept = labels.coordinates.drop_dims(changed)
        taken = [
            name for name in kept.coords if name in dataset.variables and name not in kept.dims
        ]
        kept = kept.drop_vars(taken)
        return dataset.drop_vars(list(kept.dims)).merge(kept, combine_attrs="override")

    def save(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """Writes the file that the program would, in the format that the name's ending asks for.

        It replaces an earlier output, and with `force` any other file but those that were read.
        Lazy arrays are computed block by block, on the threads of this process.
        """
        labels = self._own_labels()
        parts = {
            name: self._part(name, labels) for name in PARTS if getattr(self, name) is not None
        }
        with ERRORS:
            writer = _core.Writer(labels.contents, Path(path).expanduser(), labels.inputs, force)
        if warning := _core.warn_of_ending(Path(path)):
            warnings.warn(ERRORS.reword(warning), stacklevel=2)
        try:
            for name, array in parts.items():
                shape = labels.contents.shape(name)
                if array.shape != shape:
                    raise ValueError(f"{name} has the shape {array.shape}, and must have {shape}.")
                if not is_lazy(array):
                    writer.write(name, [0] * array.ndim, on_host(array))
            lazy = {name: array for name, array in parts.items() if is_lazy(array)}
            if lazy:
                write_blocks(writer, lazy, LazyFindings.pending_in(self.warnings))
            writer.publish(self._provenance(labels))
        finally:
            writer.close()

    def _own_labels(self) -> Labels:
        if self._labels is None:
            raise ValueError("this result was not made by centerburst, and so has no axes.")
        return self._labels

    def _part(self, name: str, labels: Labels) -> Any:
        array = getattr(self, name)
        # A file has the offsets of each sweep apart.
        if name == "offsets":
            return array.reshape(labels.contents.shape(name))
        return on_host(array) if is_on_device(array) else array

    def _provenance(self, labels: Labels, is_pending: bool = False) -> _core.Provenance:
        found = ({}, []) if is_pending else (dict(self.validation), list(self.checks))
        return _core.Provenance(self.config, labels.backend, *map(json.dumps, found))


def frozen(values: ArrayLike) -> NDArray[np.float64]:
    """All results of a plan share it."""
    array = np.array(values, np.float64)
    array.flags.writeable = False
    return array


def path_of(products: _core.Products) -> NDArray[np.float64] | None:
    if not products.offsets:
        return None
    shifts = np.reshape(products.offsets, (-1, 2))
    return frozen(np.column_stack([shifts, products.rotations]) if products.rotations else shifts)


def description_of(stages: _core.Stages) -> dict[str, Any]:
    """The fields that all its results share."""
    products = stages.products()
    return {
        "axis": frozen(products.axis),
        "phase_axis": frozen(products.phase_axis),
        "axis_name": products.axis_name,
        "axis_unit": products.axis_unit,
        "quantity": products.quantity,
        "units": products.units,
        "config": stages.config(),
        "offsets": path_of(products),
    }
