"""A plan of the engine, for arrays that are at hand."""

import json
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from . import _core
from ._arrays import Place, on_host
from ._backends import Execution
from ._call import Call
from ._findings import DeferredList, DeviceFindings, as_lists
from ._result import Labels, Result, description_of
from ._workspaces import Workspaces

Progress = Callable[[float], object]


class ArrayEngine:
    def __init__(
        self,
        call: Call,
        kind: Any,
        shape: Sequence[int],
        execution: Execution,
        moving_frames: Any = None,
        origin: Sequence[int] = (),
        verdicts: Sequence[bytes] = (),
    ) -> None:
        """`origin` and `verdicts` are for a block of a larger cube."""
        self.call = call
        recipe = call.recipe()
        frames = None if moving_frames is None else on_host(moving_frames)
        with call.errors:
            self.plan = _core.Plan(
                recipe, kind, shape, *execution.for_engine(), frames, origin, verdicts
            )
        self.description = description_of(self.plan.stages)
        self._labels = Labels.of(self.plan.stages, execution.backend.name, None, call.files)
        self._runners = Workspaces(self.plan.make_runner)
        self.layouts = self.plan.stages.products().layouts()
        self._digest_layout = {"digest": ((self.plan.digest_words(),), "int32")}

    def run(
        self,
        place: Place,
        labelled: Any = None,
        out: Result | None = None,
        progress: Progress | None = None,
    ) -> Result:
        """`labelled` is the input as it was given, whose labels the result gets."""
        runner = self._runners.at(place)
        work = partial(self._work, runner, place.stream, progress)
        reused = {name: getattr(out, name) for name in self.layouts} if out else None
        found: Mapping[str, Any]
        if place.is_on_device:
            earlier = (
                out.warnings.findings if out and isinstance(out.warnings, DeferredList) else None
            )
            if reused and isinstance(earlier, DeviceFindings):
                reused["digest"] = earlier.digest
            arrays = place.run(work, self.layouts | self._digest_layout, reused)
            findings = DeviceFindings(self.plan, arrays.pop("digest"), runner.notes())
            found = {name: DeferredList(findings, name) for name in ("warnings", "checks")}
        else:
            arrays = place.run(work, self.layouts, reused)
            found = as_lists(*runner.findings())
        labels = self._labels
        if hasattr(labelled, "dims"):
            labels = Labels.of(self.plan.stages, labels.backend, labelled, self.call.files)
        validation = json.loads(runner.validation())
        return Result(**arrays, **self.description, **found, validation=validation, _labels=labels)

    def _work(
        self,
        runner: _core.Runner,
        stream: int,
        progress: Progress | None,
        samples: Any,
        outputs: dict[str, Any],
    ) -> None:
        with self.call.errors:
            self.plan.run(runner, samples, outputs, stream, progress)
