"""The warnings of a run that the GPU may not have finished."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from . import _core
from ._arrays import NO_ORDERING


class DeferredWarnings(Sequence[str]):
    """Reads as a list of texts. The first look at it waits for the GPU."""

    def __init__(self, plan: _core.Plan, digest: Any) -> None:
        self._plan = plan
        # What the run has noted, in device memory.
        self.digest = digest

    @cached_property
    def _texts(self) -> list[str]:
        return self._plan.warnings_of(self.digest.__dlpack__(stream=NO_ORDERING))

    def __getitem__(self, index: Any) -> Any:
        return self._texts[index]

    def __len__(self) -> int:
        return len(self._texts)

    def __eq__(self, other: object) -> bool:
        return other == self._texts

    def __repr__(self) -> str:
        return repr(self._texts)

    def __reduce__(self) -> tuple[type[list[str]], tuple[list[str]]]:
        return list, (self._texts,)
