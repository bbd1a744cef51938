"""The warnings and checks of a run that the GPU, or dask, may not have finished."""

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, Protocol

from . import _core
from ._arrays import NO_ORDERING


class Findings(Protocol):
    @property
    def lists(self) -> Mapping[str, Any]:
        """By the names of a result's fields. It finishes the work."""

    def show(self, name: str) -> str: ...


class DeviceFindings:
    """What a run has noted. Its digest is in device memory."""

    def __init__(self, plan: _core.Plan, digest: Any, notes: _core.SampleNotes) -> None:
        self._plan = plan
        self._notes = notes
        self.digest = digest

    @cached_property
    def lists(self) -> dict[str, list[Any]]:
        """Waits for the GPU."""
        words = self.digest.__dlpack__(stream=NO_ORDERING)
        return as_lists(*self._plan.findings_of(words, self._notes))

    def show(self, name: str) -> str:
        return repr(self.lists[name])


def as_lists(warnings: list[str], checks: str) -> dict[str, list[Any]]:
    return {"warnings": warnings, "checks": json.loads(checks)}


class DeferredList(Sequence[Any]):
    """Reads as one of the findings' lists. The first look at it waits for the work."""

    def __init__(self, findings: Findings, name: str) -> None:
        self.findings = findings
        self._name = name

    @property
    def _items(self) -> list[Any]:
        return list(self.findings.lists[self._name])

    def __getitem__(self, index: Any) -> Any:
        return self._items[index]

    def __len__(self) -> int:
        return len(self._items)

    def __eq__(self, other: object) -> bool:
        return other == self._items

    def __repr__(self) -> str:
        return self.findings.show(self._name)

    def __reduce__(self) -> tuple[type[list[Any]], tuple[list[Any]]]:
        return list, (self._items,)


class DeferredMapping(Mapping[str, Any]):
    """The same for a mapping."""

    def __init__(self, findings: Findings, name: str) -> None:
        self._findings = findings
        self._name = name

    def __getitem__(self, key: str) -> Any:
        return self._findings.lists[self._name][key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._findings.lists[self._name])

    def __len__(self) -> int:
        return len(self._findings.lists[self._name])

    def __repr__(self) -> str:
        return self._findings.show(self._name)
