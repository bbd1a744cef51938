"""The choice of what computes, and of how it is checked."""

from typing import Literal

from . import _core

BackendName = Literal["auto", "cpu", "cuda", "reference"]
ValidationMode = Literal["none", "sample", "all"]


def choose_backend(name: BackendName, is_on_device: bool) -> _core.Backend:
    """`auto` computes where the data lie."""
    if name.lower() == "auto":
        return _core.Backend.cuda if is_on_device else _core.Backend.cpu
    if name.lower() not in _core.Backend.__members__:
        raise ValueError(f"backend must be auto, cpu, cuda or reference, not {name!r}.")
    return _core.Backend[name.lower()]


def choose_validation(name: ValidationMode) -> _core.Validate:
    if not isinstance(name, str) or name.lower() not in _core.Validate.__members__:
        raise ValueError(f"validate must be 'none', 'sample' or 'all', not {name!r}.")
    return _core.Validate[name.lower()]


def is_available(backend: BackendName) -> bool:
    """False for "cuda" in a build without it, or on a machine without a GPU."""
    return _core.is_available(choose_backend(backend, is_on_device=False))
