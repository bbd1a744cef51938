"""Restoration of arrays and of opened files."""

import contextlib
import os
import threading
import uuid
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from . import _core
from ._arrays import is_lazy, is_on_device, kind_like, on_host, place_of
from ._backends import BackendName, Execution, ValidationMode
from ._call import Arguments, Call, Stage, copied
from ._cube import Cube
from ._engine import ArrayEngine, Progress
from ._file_engine import FileEngine
from ._labels import is_labelled, is_out_of_place, unlabelled
from ._result import Result
from ._stage import StageFunction

# A pool sends its plan again with every task, so a process keeps the engine of the last one.
last_unpickled: dict[uuid.UUID, ArrayEngine] = {}


class Plan:
    """Restores any number of arrays with the shape and the type of `like`, which is not read.

    Give `config`, the YAML text of a config, with the arrays that it names as `sources` and its
    functions as `callbacks`. Or give `stages` as a config lists them, with arrays in place of the
    sources and functions among them. The further keywords are then `opd_axis`, `sweep_axis`,
    `sweep_directions`, `time`, `processing` and the keys of `instrument`. The stages default to
    dc_removal, apodization, phase_correction and fft.

    The backend "auto" computes where `like` lies. A config that has the motion measured needs
    `moving_frames`, and the plan then follows their path.

    With `validate` as "sample" or "all", those pixels of the sources and of each call are compared
    with the float64 reference, and a difference raises RuntimeError. The checks that need such a
    sample, as for lost frames and bad sweeps, are skipped without it.

    Threads may share a plan. It keeps a copy of its sources, so that it can be pickled, and
    computes lazy ones only when it is called. One for a `Cube` takes any other, each with the
    processing that its own file records.
    """

    def __init__(
        self,
        like: Any,
        config: str | None = None,
        *,
        stages: Sequence[Stage] | None = None,
        sources: Mapping[str, Any] | None = None,
        moving_frames: Any = None,
        backend: BackendName = "auto",
        threads: int = 0,
        validate: ValidationMode = "none",
        callbacks: Mapping[str, StageFunction] | None = None,
        **keys: Any,
    ) -> None:
        arguments = Arguments(config, stages, sources or {}, callbacks or {}, keys).snapshot()
        like = like if hasattr(like, "shape") and hasattr(like, "dtype") else on_host(like)
        self._execution = Execution.of(
            backend, threads, validate, is_on_device=lies_on_device(like)
        )
        self._name = uuid.uuid4()
        self._engine: ArrayEngine | None = None
        self._making = threading.Lock()
        self._is_unpickled = False
        self._for_files = arguments if isinstance(like, Cube) else None
        self._config: str | None = None
        if isinstance(like, Cube):
            self._config = FileEngine(arguments, like, self._execution).stages.config()
            return
        self._call = arguments.for_array(like)
        self._has_opd_axis = "opd_axis" in arguments.given_keys()
        self._kind = kind_like(like)
        self._shape = tuple(like.shape)
        self._moving_frames = unlabelled(self._matched(moving_frames))
        if any(map(is_lazy, [*self._call.sources.values(), self._moving_frames])):
            self._moving_frames = copied(self._moving_frames)
            self._check_outline()
            return
        self._engine = self._new_engine()
        has_path = self._engine.description["offsets"] is not None
        self._moving_frames = copied(self._moving_frames) if has_path else None

    @property
    def config(self) -> str:
        """With every default and implied stage."""
        return self._config or self._ready_engine().plan.stages.config()

    def warnings(self, zpd: int) -> list[str]:
        """The stages' advice for pixels whose ZPD lies at that sample. A result has it too."""
        return self._ready_engine().plan.advice(zpd)

    def __call__(
        self,
        samples: Any,
        *,
        out: Result | None = None,
        progress: Progress | None = None,
        lazy: bool = False,
    ) -> Result:
        """`out` is an earlier result, whose arrays are overwritten in place of making new ones.

        For host arrays, `progress` is told the fraction that is done, and may raise to stop.
        `lazy` is as in `restore`.
        """
        if self._for_files is not None:
            if not isinstance(samples, Cube) or out or lazy:
                raise TypeError("a plan for a Cube takes only Cubes, and neither out nor lazy.")
            return FileEngine(self._for_files, samples, self._execution, progress).run()
        samples = self._matched(samples)
        if lazy:
            if tuple(samples.shape) != self._shape:
                raise ValueError(
                    f"the input has the shape {samples.shape}, and must have {self._shape}."
                )
            return lazy_result(self._call, samples, self._execution, has_work=bool(out or progress))
        return self._ready_engine().run(place_of(unlabelled(samples)), samples, out, progress)

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_engine": None, "_making": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__ = state | {"_making": threading.Lock(), "_is_unpickled": True}

    def _matched(self, samples: Any) -> Any:
        if not is_labelled(samples):
            return samples
        if self._call.dimensions is not None:
            return self._call.dimensions.match_input(samples)
        if "opd" in samples.dims and samples.dims[-1] != "opd" and not self._has_opd_axis:
            raise ValueError(
                f"the input has the dimensions {samples.dims}, and a plan for a plain array takes "
                "the last for the OPD. Make the plan for a DataArray, or transpose this one."
            )
        for dims in self._call.source_dims:
            if "opd" in samples.dims and is_out_of_place(dims, samples.dims):
                raise ValueError(
                    f"the input has the dimensions {samples.dims}, and a source {dims}. A plan for "
                    "a plain array goes by position. Make the plan for a DataArray."
                )
        return samples

    def _check_outline(self) -> None:
        """Finds the mistakes that show without the values of the lazy sources."""
        recipe = self._call.outline()
        with contextlib.suppress(_core.ValuesNeeded), self._call.errors:
            whole = _core.WholeCube(recipe, self._kind, self._shape, *self._execution.for_engine())
            self._config = whole.stages.config()

    def _new_engine(self) -> ArrayEngine:
        return ArrayEngine(
            self._call, self._kind, self._shape, self._execution, self._moving_frames
        )

    def _ready_engine(self) -> ArrayEngine:
        if self._engine is not None:
            return self._engine
        if self._for_files is not None:
            raise TypeError("a plan for a Cube has its warnings only in its results.")
        with self._making:
            engine = self._engine = (
                self._engine or last_unpickled.get(self._name) or self._new_engine()
            )
            if self._is_unpickled:
                last_unpickled.clear()
                last_unpickled[self._name] = engine
            return engine


def lies_on_device(array: Any) -> bool:
    if not is_labelled(array):
        return is_on_device(array)
    # The values of a DataArray may still be in its file.
    return is_on_device(array.isel({name: slice(1) for name in array.dims}).data)


def lazy_result(call: Call, samples: Any, execution: Execution, *, has_work: bool) -> Result:
    if has_work:
        raise TypeError("a lazy call does no work, and so takes neither out nor progress.")
    from ._lazy import restore_lazily

    return restore_lazily(call, samples, execution)


def restore(
    samples: Any,
    config: str | None = None,
    *,
    stages: Sequence[Stage] | None = None,
    sources: Mapping[str, Any] | None = None,
    backend: BackendName = "auto",
    threads: int = 0,
    validate: ValidationMode = "none",
    progress: Progress | None = None,
    callbacks: Mapping[str, StageFunction] | None = None,
    lazy: bool = False,
    **keys: Any,
) -> Result:
    """Restores one array, DataArray or `Cube`. The other arguments are those of `Plan`.

    A Cube whose file records its processing needs no more: `stages` then change that processing or
    add to it, and `processing=None` sets it aside. With `lazy`, the result's arrays are dask's, and
    nothing is computed yet. The result's warnings are also issued as Python's.
    """
    moving_frames = keys.pop("moving_frames", None)
    arguments = Arguments(config, stages, sources or {}, callbacks or {}, keys)
    if isinstance(samples, str | os.PathLike):
        samples = Cube(samples)
    execution = Execution.of(backend, threads, validate, is_on_device=lies_on_device(samples))
    if isinstance(samples, Cube):
        if lazy:
            raise TypeError(
                "lazy is for arrays. Take the cube's to_xarray(chunks=...), or use run."
            )
        result = FileEngine(arguments, samples, execution, progress).run()
    elif lazy:
        return lazy_result(
            arguments.for_array(samples, lazy=True), samples, execution, has_work=bool(progress)
        )
    else:
        call = arguments.for_array(samples)
        place = place_of(unlabelled(samples))
        if moving_frames is None and not place.is_on_device:
            moving_frames = place.samples
        engine = ArrayEngine(
            call,
            kind_like(place.samples),
            tuple(place.samples.shape),
            execution,
            unlabelled(moving_frames),
        )
        result = engine.run(place, samples, progress=progress)
        # Freeing the plan waits for the GPU in any case, and the result should not keep it alive.
        result = replace(result, warnings=list(result.warnings), checks=list(result.checks))
    for warning in result.warnings:
        warnings.warn(warning, stacklevel=2)
    return result
