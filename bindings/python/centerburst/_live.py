"""Frames as a camera delivers them."""

import json
import math
import operator
import threading
import warnings
import weakref
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from types import TracebackType
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arrays import kind_like, on_host
from ._backends import BackendName, Execution, ValidationMode, choose
from ._call import Arguments, Stage
from ._findings import as_lists
from ._labels import has_names, like_frame
from ._result import Labels, Result, description_of, frozen
from ._stage import StageFunction


@dataclass(frozen=True, kw_only=True, eq=False)
class Delivery(Result):
    """The `Result` for a cube, a sweep or a line. Its arrays are its own, and may be kept."""

    number: int
    """Counts from 0, and skips those that were dropped."""
    delay_seconds: float
    """From the push of its last frame to its spectra."""
    first_frame: int
    """The number of the first of its frames that came."""
    last_frame: int
    first_time: float | None
    """As it was pushed with that frame."""
    last_time: float | None
    lost_frames: int
    """If there are any, all its pixels have `Flag.gap`."""
    sweep: int
    """Unless cubes are delivered: where the latest sweep stands in its cube."""
    recipe: int
    """0 for the first, and else the number that `update` gave."""


class Counts(NamedTuple):
    """What a `Live` has seen so far."""

    frames: int
    delivered: int
    dropped: int
    """Cubes, sweeps or lines, for a full queue or a long gap."""
    blocked: int
    """Those for whose room `push` had to wait."""
    lost_frames: int


class Receiver:
    """Makes deliveries of what the engine hands over, on the engine's thread."""

    def __init__(self, handler: Callable[[Delivery], object], backend: str) -> None:
        self._handler = handler
        self._backend = backend
        self._recipe = 0
        self._descriptions: dict[int, dict[str, Any]] = {}
        # The engine borrows the functions of each recipe until a later one delivers.
        self.functions: dict[int, Any] = {}
        self.thread: int | None = None

    def __call__(
        self,
        arrays: dict[str, Any],
        facts: dict[str, Any],
        findings: tuple[list[str], str],
        validation: str,
        stages: _core.Stages,
    ) -> None:
        self.thread = threading.get_ident()
        if facts["recipe"] != self._recipe:
            self._recipe = facts["recipe"]
            self._descriptions.clear()
            for earlier in [number for number in list(self.functions) if number < self._recipe]:
                del self.functions[earlier]
        if facts["sweep"] not in self._descriptions:
            labels = Labels.of(stages, self._backend)
            self._descriptions[facts["sweep"]] = description_of(stages) | {"_labels": labels}
        fields = arrays | facts | as_lists(*findings) | self._descriptions[facts["sweep"]]
        self._handler(Delivery(**fields, validation=json.loads(validation)))


def close_engine(engine: _core.Live, receiver: Receiver) -> Counts | None:
    if threading.get_ident() != receiver.thread:
        return Counts(*engine.close().numbers())
    # The collector has run on the engine's own thread, which cannot wait for its own end.
    threading.Thread(target=close_engine, args=(engine, receiver)).start()
    return None


class Live:
    """Takes a camera's frames, and restores each cube or line while the next is filled.

    `like` has the shape and the type of a frame's pixels. `handler` gets each `Delivery`, in order,
    on a thread of the library. What it raises ends the deliveries, and is raised again by `push`
    and `finish`. The recipe and its keywords are those of `Plan`, and need no axes. Sources have
    those of a cube: any sweeps, the frames, and then the frame's own. If a staring camera's
    `like` is a DataArray, others are matched with it by name.

    A staring camera has `frames` in each of its `sweeps`, and a recipe with `scan` takes neither.
    `queue` cubes or lines may be unfinished; beyond that, `overflow` makes `push` wait or drops
    one. `deliver` gives the mean of each cube, each sweep alone with its own direction's views, or
    after each sweep the mean of the latest `sweeps`.

    With a `packing`, a `row_pitch` in bytes or `header_rows`, `push` takes the camera's buffer as
    it is. `first_frame` is the number that begins the first cube, and `counter_period` the count of
    numbers after which the camera's start again.

    Leaving its `with` closes it.
    """

    def __init__(
        self,
        like: Any,
        config: str | None = None,
        *,
        handler: Callable[[Delivery], object],
        frames: int = 0,
        sweeps: int = 1,
        queue: int = 2,
        overflow: Literal["block", "drop"] = "block",
        deliver: Literal["cubes", "sweeps", "running_mean"] = "cubes",
        packing: Literal["Mono12p", "Mono12Packed"] | None = None,
        row_pitch: int = 0,
        header_rows: int = 0,
        first_frame: int | None = None,
        counter_period: int = 0,
        stages: Sequence[Stage] | None = None,
        sources: Mapping[str, Any] | None = None,
        callbacks: Mapping[str, StageFunction] | None = None,
        backend: BackendName = "auto",
        threads: int = 0,
        validate: ValidationMode = "none",
        **keys: Any,
    ) -> None:
        if not callable(handler):
            raise TypeError(f"handler must be a function that takes a Delivery, not {handler!r}.")
        if not hasattr(like, "dtype"):
            raise TypeError("like must be an array, such as numpy.empty((256, 320), numpy.uint16).")
        options = _core.LiveOptions(
            frames,
            sweeps,
            queue,
            choose("overflow", overflow, _core.Overflow),
            choose("deliver", deliver, _core.Deliver),
            choose("packing", packing or "none", _core.Packing),
            row_pitch,
            header_rows,
            first_frame,
            counter_period,
        )
        execution = Execution.of(backend, threads, validate)
        self._arguments = Arguments(config, stages, sources or {}, callbacks or {}, keys).snapshot()
        self._receiver = Receiver(handler, execution.backend.name)
        self._frame, self._sweeps = like, sweeps
        call = self._arguments.for_frames(like, sweeps)
        self._dimensions = call.dimensions
        self._receiver.functions[0] = call.functions
        recipe = call.recipe()
        with call.errors:
            self._engine = _core.Live(
                recipe,
                kind_like(like),
                like.shape,
                options,
                self._receiver,
                *execution.for_engine(),
            )
        self._close = weakref.finalize(self, close_engine, self._engine, self._receiver)
        self._last_counts: Counts | None = None
        is_plain = not (packing or row_pitch or header_rows)
        self._plain_type = kind_like(like).dtype if is_plain else None
        self._updater = ThreadPoolExecutor(1, "centerburst-update")

    def push(
        self, frames: Any, number: int | Sequence[int] | None = None, time: ArrayLike | None = None
    ) -> bool:
        """Copies one frame, or a stack of them. Returns False if a full queue has dropped any.

        `number` is the camera's, of each frame or of the first. A step in them shows lost frames.
        `time` has a value for each frame, in any unit, and is handed on as a float.
        """
        stack = self._as_array(frames)
        numbers = [] if number is None else [operator.index(each) for each in np.ravel(number)]
        times: Any = [] if time is None else np.ravel(time).astype(float).tolist()
        return self._engine.push(stack, numbers, times)

    def abandon_sweep(self, next_frame: int | None = None) -> None:
        """Forgets the unfinished sweep. It begins again at that number, or the next frame."""
        self._engine.abandon_sweep(next_frame)

    def abandon_cube(self, next_frame: int | None = None) -> None:
        """The same for the whole cube. A scan begins a new flight."""
        self._engine.abandon_cube(next_frame)

    def update(
        self,
        config: str | None = None,
        *,
        stages: Sequence[Stage] | None = None,
        sources: Mapping[str, Any] | None = None,
        callbacks: Mapping[str, StageFunction] | None = None,
        set: Mapping[str, Any] | None = None,
        wait: bool = True,
        **keys: Any,
    ) -> "Future[int]":
        """Changes what is given of the recipe, from the first cube that begins once it is ready.

        `set` is as in `run`, and lasts until another `config` or `stages` come. Getting ready takes
        as long as making a `Plan`, so the thread that pushes should not `wait`, and then leave the
        arrays alone until the future has the recipe's number. If that fails, the old recipe stays,
        and the error is raised here or else issued as a warning.
        """

        def merged(old: Arguments) -> Arguments:
            has_new_stages = config is not None or stages is not None
            new = Arguments(config, stages, sources or {}, callbacks or {}, keys).snapshot()
            lasting = {
                key: value
                for key, value in old.settings.items()
                if key.partition(".")[2] not in keys
            }
            return Arguments(
                config if has_new_stages else old.config,
                new.stages if has_new_stages else old.stages,
                {**old.sources, **new.sources},
                {**old.callbacks, **new.callbacks},
                {} if config is not None else {**old.keys, **new.keys},
                {**({} if has_new_stages else lasting), **(set or {})},
            )

        if not self._close.alive:
            raise ValueError("the Live is closed.")
        done = self._updater.submit(self._switch_to, merged, list(sources or ()))
        if wait:
            done.result()
        else:
            done.add_done_callback(warn_of_failure)
        return done

    def finish(self) -> None:
        """Returns when all that is complete has been delivered. Frames left over are abandoned."""
        self._engine.finish()

    def close(self) -> None:
        """Finishes, and frees the threads and the memory."""
        if threading.get_ident() == self._receiver.thread and self._close.alive:
            raise ValueError("a handler cannot call close, which would wait for it.")
        try:
            if self._close.alive:
                self.finish()
        finally:
            self._free()

    def counts(self) -> Counts:
        """Any thread may call it."""
        return self._last_counts or Counts(*self._engine.counts().numbers())

    @property
    def axis(self) -> NDArray[np.float64]:
        """The coordinates along the last axis of the latest recipe's spectra."""
        return frozen(self._engine.products().axis)

    def __enter__(self) -> "Live":
        return self

    def __exit__(
        self, kind: object, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.close() if error is None else self._free()

    def _as_array(self, frames: Any) -> Any:
        if has_names(frames) and has_names(self._frame) and self._plain_type is not None:
            frames = like_frame(frames, self._frame.dims)
            if self._dimensions is not None:
                self._dimensions.require_same_pixels(frames)
        is_raw = isinstance(frames, memoryview) and frames.ndim == frames.itemsize == 1
        if not is_raw and not isinstance(frames, bytes | bytearray):
            return on_host(frames)
        raw = np.frombuffer(frames, np.uint8)
        if self._plain_type is None:
            return raw
        size = self._plain_type.itemsize * math.prod(self._frame.shape)
        if len(raw) % size:
            raise ValueError(f"a frame has {size} bytes, and this buffer has {len(raw)}.")
        return raw.view(self._plain_type).reshape(-1, *self._frame.shape)

    def _free(self) -> None:
        self._updater.shutdown(cancel_futures=True)
        self._last_counts = self._close() or self._last_counts

    def _switch_to(self, merged: Callable[[Arguments], Arguments], new_sources: list[str]) -> int:
        arguments = merged(self._arguments)
        call = arguments.for_frames(self._frame, self._sweeps)
        with call.errors:
            used = _core.roles_in(call.config, call.overrides)
        if unused := [name for name in new_sources if name not in used]:
            named = [name for name in used if name in arguments.sources]
            raise ValueError(
                f"the recipe has no source {unused[0]!r}, but only {named}. An array that stands "
                "among the stages changes with new stages."
            )
        recipe = call.recipe()
        with call.errors:
            number = self._engine.update(recipe)
        self._receiver.functions[number] = call.functions
        self._arguments, self._dimensions = arguments, call.dimensions
        return number


def warn_of_failure(update: "Future[int]") -> None:
    if not update.cancelled() and (error := update.exception()):
        warnings.warn(f"the old recipe stays, since the update failed: {error}", stacklevel=1)
