"""The choice of what computes, and of how it is checked."""

import enum
from dataclasses import dataclass
from typing import Literal, TypeVar

from . import _core

BackendName = Literal["auto", "cpu", "cuda", "reference"]
ValidationMode = Literal["none", "sample", "all"]
Choice = TypeVar("Choice", bound=enum.Enum)


def choose_backend(name: BackendName, is_on_device: bool) -> _core.Backend:
    """`auto` computes where the data lie."""
    if name.lower() == "auto":
        return _core.Backend.cuda if is_on_device else _core.Backend.cpu
    if name.lower() not in _core.Backend.__members__:
        raise ValueError(f"backend must be auto, cpu, cuda or reference, not {name!r}.")
    return _core.Backend[name.lower()]


def choose(argument: str, name: str, choices: type[Choice]) -> Choice:
    plain = name.lower() if isinstance(name, str) else ""
    if plain not in choices.__members__:
        *others, last = map(repr, choices.__members__)
        raise ValueError(f"{argument} must be {', '.join(others)} or {last}, not {name!r}.")
    return choices[plain]


@dataclass(frozen=True)
class Execution:
    """How a call wants the work done."""

    backend: _core.Backend
    threads: int
    validate: _core.Validate

    @staticmethod
    def of(
        backend: BackendName, threads: int, validate: ValidationMode, *, is_on_device: bool = False
    ) -> "Execution":
        return Execution(
            choose_backend(backend, is_on_device),
            threads,
            choose("validate", validate, _core.Validate),
        )

    def for_engine(self) -> tuple[_core.Execution, _core.Validate]:
        return _core.Execution(self.backend, self.threads), self.validate


def is_available(backend: BackendName) -> bool:
    """False for "cuda" in a build without it, or on a machine without a GPU."""
    return _core.is_available(choose_backend(backend, is_on_device=False))
