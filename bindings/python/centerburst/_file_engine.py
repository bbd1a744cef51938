"""Restoring an opened file into arrays, by the program's own way."""

import json
import tempfile
from typing import Any

import numpy as np

from . import _core
from ._backends import Execution
from ._call import Arguments
from ._cube import Cube
from ._engine import Progress
from ._findings import as_lists
from ._result import Labels, Result, description_of


class FileEngine:
    """For one file and one run, since each file records its own processing."""

    def __init__(
        self,
        arguments: Arguments,
        cube: Cube,
        execution: Execution,
        progress: Progress | None = None,
    ) -> None:
        self._call = arguments.for_file(cube)
        self._backend = execution.backend.name
        self._progress = progress
        recipe = self._call.recipe()
        with self._call.errors:
            self._run = _core.FileRun(recipe, *execution.for_engine(), progress)
        self.stages = self._run.stages

    def run(self) -> Result:
        arrays: dict[str, Any] = {
            name: np.empty(*layout) for name, layout in self.stages.products().layouts().items()
        }
        with self._call.errors:
            findings, validation = self._run.run(arrays, tempfile.gettempdir(), self._progress)
        found: dict[str, Any] = {**as_lists(*findings), "validation": json.loads(validation)}
        labels = Labels(self._run.contents(), self._backend, inputs=self._run.paths())
        return Result(**arrays, **description_of(self.stages), **found, _labels=labels)
