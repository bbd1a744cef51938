"""Restoring a dask array block by block, with the bits that the whole cube would give."""

import uuid
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

import dask
import dask.array as da
import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import Host, is_lazy, is_on_device, kind_like, on_host
from ._backends import Execution
from ._call import Call
from ._engine import ArrayEngine
from ._findings import DeferredList, DeferredMapping
from ._labels import unlabelled
from ._lazy_output import LazyFindings, kind_of_warning, with_place
from ._result import Labels, Result, description_of
from ._sources import with_labels


class Span(NamedTuple):
    """A block along one axis: its pixels of the output, and those of the input that they need."""

    first: int
    length: int
    start: int
    stop: int


@dataclass(frozen=True, eq=False)
class Job:
    """What every task has of the call. It has no sources but those that all blocks need whole."""

    call: Call
    execution: Execution
    cut_sources: Sequence[str]
    spans: Sequence[Sequence[Span]]
    granule: Sequence[int]
    opd_axis: int
    sweep_axis: int | None
    issued: set[str] = field(default_factory=set)

    def axes_of(self, name: str, rank: int) -> list[int]:
        """Those of the cube that a part of the result has, before any last one of its own."""
        axes = [axis for axis in range(len(self.spans)) if axis != self.opd_axis]
        has_sweeps = rank - (name not in ("flags", "zpd")) == len(axes)
        return [axis for axis in axes if has_sweeps or axis != self.sweep_axis]

    def survey(
        self, shape: Sequence[int], pieces: Sequence[Any], sources: Mapping[str, Any]
    ) -> list[bytes]:
        """`sources` has the shape and the pieces of each."""
        instead = {name: partial_array(name, *source) for name, source in sources.items()}
        recipe, samples = self.call.recipe(instead), partial_array("the input", shape, pieces)
        with self.call.errors:
            whole = _core.WholeCube(
                recipe, kind_like(on_host(pieces[0][1])), shape, *self.execution.for_engine()
            )
            return whole.survey(samples)

    def restore(
        self, verdicts: list[bytes], samples: Any, *sources: Any, block_id: Any = None
    ) -> NDArray[Any]:
        spans = [along[number] for along, number in zip(self.spans, block_id, strict=True)]
        origin = [span.start for axis, span in enumerate(spans) if axis != self.opd_axis]
        call = self.call.with_sources(dict(zip(self.cut_sources, sources, strict=True)))
        place = Host(samples)
        engine = ArrayEngine(
            call, kind_like(place.samples), samples.shape, self.execution, None, origin, verdicts
        )
        result = engine.run(place)
        for warning in result.warnings:
            if (kind := kind_of_warning(warning)) not in self.issued:
                self.issued.add(kind)
                warnings.warn(with_place(warning, origin), stacklevel=1)
        parts = {
            name: self._own_pixels(name, getattr(result, name), spans) for name in engine.layouts
        }
        found = {
            "warnings": result.warnings,
            "checks": result.checks,
            "validation": result.validation,
            "origin": origin,
        }
        return boxed(parts | {"findings": found}, samples.ndim)

    def _own_pixels(self, name: str, array: NDArray[Any], spans: Sequence[Span]) -> NDArray[Any]:
        """Without the neighbours that were only read."""
        if name == "slips":
            return array
        own: list[Any] = []
        for axis in self.axes_of(name, array.ndim):
            first = spans[axis].first - spans[axis].start // self.granule[axis]
            own.append(slice(first, first + spans[axis].length))
        return np.asarray(array[tuple(own)])


def partial_array(name: str, shape: Sequence[int], pieces: Sequence[Any]) -> _core.PartialArray:
    arrays = [(start, on_host(values)) for start, values in pieces]
    return _core.PartialArray(name, shape, kind_like(arrays[0][1]), arrays)


def boxed(value: Any, rank: int) -> NDArray[Any]:
    """As a block of a dask array."""
    return np.full((1,) * rank, value, object)


def unboxed(name: str, block: NDArray[Any]) -> Any:
    return block.item()[name]


def findings_in(block: NDArray[Any]) -> NDArray[Any]:
    return boxed(unboxed("findings", block), block.ndim)


def as_dask(array: Any) -> Any:
    if is_lazy(array):
        return array
    if is_on_device(array) or isinstance(array, np.ma.MaskedArray) or not hasattr(array, "shape"):
        array = on_host(array)
    return da.from_array(array, name=False, meta=np.empty((0,) * len(array.shape), array.dtype))


def bind(call: Call, samples: Any, execution: Execution) -> tuple[Call, _core.WholeCube]:
    """Computes only the lazy sources that decide the result's shape or axis, such as the paths."""
    while True:
        recipe = call.outline()
        try:
            with call.errors:
                return call, _core.WholeCube(
                    recipe, kind_like(samples), samples.shape, *execution.for_engine()
                )
        except _core.ValuesNeeded as missing:
            call = call.with_sources({str(missing): on_host(call.sources[str(missing)])})


def spans_for(samples: Any, whole: _core.WholeCube, granule: Sequence[int]) -> list[list[Span]]:
    """The input's own chunks, made alike as Zarr needs them, and smaller if they must be joined."""
    uncut = {whole.stages.opd_axis(), whole.sweep_axis()}
    chunks = samples.chunks
    if any(len(chunks[axis]) > 1 for axis in uncut if axis is not None):
        wanted = tuple(-1 if axis in uncut else "auto" for axis in range(samples.ndim))
        smaller = da.core.normalize_chunks(
            wanted, samples.shape, dtype=samples.dtype, previous_chunks=chunks
        )
        chunks = [min(pair, key=max) for pair in zip(chunks, smaller, strict=True)]
    spans = []
    for axis, (length, joined) in enumerate(zip(samples.shape, granule, strict=True)):
        if axis in uncut:
            spans.append([Span(0, length, 0, length)])
            continue
        outputs, step = -(-length // joined), -(-max(chunks[axis]) // joined)
        blocks = [(first, min(step, outputs - first)) for first in range(0, outputs, step)]
        # Each reads two pixels or more, or it could not tell a source of one from a source of all.
        read = [
            (min(first, max(outputs - 2, 0)), max(count, min(outputs, 2)))
            for first, count in blocks
        ]
        spans.append(
            [
                Span(*block, *whole.needs(axis, *some))
                for block, some in zip(blocks, read, strict=True)
            ]
        )
    return spans


def repeats(
    shape: Sequence[int],
    joined: Sequence[int],
    cube: Sequence[int],
    granule: Sequence[int],
    sweep_axis: int | None,
) -> bool:
    """Whether a source is tiled over the image, as even one pixel is where a bin is short."""
    return any(
        shape[axis] * joined[axis] < cube[axis] and (shape[axis] > 1 or cube[axis] % binned > 0)
        for axis, binned in enumerate(granule)
        if axis != sweep_axis
    )


def part_of(array: Any, axis: int, start: int, stop: int) -> Any:
    """The array repeats along that axis."""
    length = array.shape[axis]
    first = start % length
    fits = first + stop - start <= length
    index = slice(first, first + stop - start) if fits else np.arange(start, stop) % length
    return array[(slice(None),) * axis + (index,)]


def cut(array: Any, ranges: Sequence[Sequence[tuple[int, int]] | None]) -> Any:
    """Gives it a chunk for each range, or with None a single one, along each axis."""
    chunks: list[Any] = []
    for axis, along in enumerate(ranges):
        if along is None:
            chunks.append(-1)
            continue
        lengths = tuple(stop - start for start, stop in along)
        if sum(lengths) != array.shape[axis]:
            array = da.concatenate([part_of(array, axis, *each) for each in along], axis)
        chunks.append(lengths)
    return array.rechunk(tuple(chunks))


class FittedArray:
    """The input or a source, with the axes of the cube."""

    def __init__(self, array: Any, joined: Sequence[int], job: Job) -> None:
        """`joined` has the input's pixels in one of its own."""
        self._array = array
        self._joined = joined
        self._is_cut = [
            axis not in (job.opd_axis, job.sweep_axis) and length > 1
            for axis, length in enumerate(array.shape)
        ]

    def in_blocks(self, spans: Sequence[Sequence[Span]]) -> Any:
        return cut(
            self._array,
            [
                [self._range(axis, span.start, span.stop) for span in along]
                if self._is_cut[axis]
                else None
                for axis, along in enumerate(spans)
            ],
        )

    def for_survey(self, shape: Sequence[int], boxes: Sequence[Any]) -> tuple[list[int], list[Any]]:
        """Its shape if it is repeated over a cube of that one, and its pieces for those boxes."""
        axes = range(len(shape))
        pieces = []
        for start, extent in boxes:
            piece, corner = self._array, [0] * len(shape)
            for axis in filter(self._is_cut.__getitem__, axes):
                corner[axis], stop = self._range(axis, start[axis], start[axis] + extent[axis])
                piece = part_of(piece, axis, corner[axis], stop)
            pieces.append((corner, piece))
        own = self._array.shape
        return [
            self._range(axis, 0, shape[axis])[1] if self._is_cut[axis] else own[axis]
            for axis in axes
        ], pieces

    def _range(self, axis: int, start: int, stop: int) -> tuple[int, int]:
        return start // self._joined[axis], -(-stop // self._joined[axis])


def part_from(blocks: Any, name: str, shape: Sequence[int], dtype: str, job: Job) -> Any:
    if name == "slips":
        first = blocks.blocks[(0,) * blocks.ndim]
        return da.from_delayed(dask.delayed(unboxed)(name, first), shape, dtype)
    axes = job.axes_of(name, len(shape))
    # Sweeps that are added up leave fewer.
    chunks = {
        axis: (length,)
        if axis == job.sweep_axis
        else tuple(span.length for span in job.spans[axis])
        for axis, length in zip(axes, shape, strict=False)
    }
    last = {blocks.ndim: shape[-1]} if len(shape) > len(axes) else {}
    return da.blockwise(
        partial(unboxed, name),
        (*axes, *last),
        blocks,
        tuple(range(blocks.ndim)),
        adjust_chunks=chunks,
        new_axes=last,
        concatenate=True,
        token=name,
        meta=np.empty((0,) * len(shape), dtype),
    )


def restore_lazily(call: Call, labelled: Any, execution: Execution) -> Result:
    samples = as_dask(unlabelled(with_labels(labelled, lazy=True)))
    if np.isnan(samples.shape).any():
        raise ValueError("the input's shape is not known. Call compute_chunk_sizes on it.")
    # A source in a Zarr store or an HDF5 file is not to be read whole either.
    stored = {
        name: as_dask(each)
        for name, each in call.sources.items()
        if not isinstance(each, np.ndarray)
    }
    call, whole = bind(call.with_sources(stored), samples, execution)
    with call.errors:
        granule = whole.granule()
    fits = whole.fits()
    shared = {
        name: each for name, each in call.sources.items() if name not in fits and not is_lazy(each)
    }
    has_origin = not any(
        repeats(*fit, samples.shape, granule, whole.sweep_axis()) for fit in fits.values()
    )
    functions = {
        name: partial(each, has_origin=has_origin) for name, each in call.functions.items()
    }
    job = Job(
        replace(call, sources=shared, functions=functions, dimensions=None),
        # dask runs a block on each core.
        replace(execution, threads=execution.threads or 1),
        list(fits),
        spans_for(samples, whole, granule),
        granule,
        whole.stages.opd_axis(),
        whole.sweep_axis(),
    )
    fitted = FittedArray(samples, [1] * samples.ndim, job)
    sources = {
        name: FittedArray(as_dask(call.sources[name]).reshape(shape), joined, job)
        for name, (shape, joined) in fits.items()
    }
    verdicts: Any = []
    if boxes := whole.boxes_to_survey():
        of_sources = {name: each.for_survey(samples.shape, boxes) for name, each in sources.items()}
        verdicts = dask.delayed(job.survey)(*fitted.for_survey(samples.shape, boxes), of_sources)
    meta = np.empty((0,) * samples.ndim, object)
    blocks = da.map_blocks(
        job.restore,
        verdicts,
        *(each.in_blocks(job.spans) for each in (fitted, *sources.values())),
        name=f"restore-{uuid.uuid4().hex}",
        chunks=(1,) * samples.ndim,
        meta=meta,
    )
    layouts = whole.stages.products().layouts()
    findings = LazyFindings(blocks.map_blocks(findings_in, meta=meta))
    return Result(
        **{name: part_from(blocks, name, *layout, job) for name, layout in layouts.items()},
        **description_of(whole.stages),
        validation=DeferredMapping(findings, "validation"),
        warnings=DeferredList(findings, "warnings"),
        checks=DeferredList(findings, "checks"),
        _labels=Labels.of(whole.stages, execution.backend.name, labelled, call.files),
    )
