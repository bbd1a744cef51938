"""A workspace serves one thread and one stream, so each pair of those gets its own."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

from ._arrays import Place

Workspace = TypeVar("Workspace")

# Beyond so many streams on a thread, the workspace that was used longest ago is freed.
MOST_KEPT = 4


class Workspaces(threading.local, Generic[Workspace]):
    def __init__(self, make: Callable[[bool], Workspace]) -> None:
        """`make` is told whether the arrays will be on the device."""
        self._make = make
        self._kept: dict[tuple[bool, int], Workspace] = {}

    def at(self, place: Place) -> Workspace:
        key = place.is_on_device, place.stream
        self._kept[key] = self._kept.pop(key) if key in self._kept else self._make(key[0])
        if len(self._kept) > MOST_KEPT:
            del self._kept[next(iter(self._kept))]
        return self._kept[key]
