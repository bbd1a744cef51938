import enum
from collections.abc import Callable, Mapping, Sequence
from typing import Any

version: str

class Backend(enum.Enum):
    cpu = 0
    cuda = 1
    reference = 2

class Validate(enum.Enum):
    none = 0
    sample = 1
    all = 2

def is_available(backend: Backend, /) -> bool: ...
def wait_for_default_stream() -> None: ...

class DeviceArray:
    device: int
    def __init__(self, shape: Sequence[int], kind: Any, /) -> None: ...
    def share(self) -> object: ...

class Products:
    quantity: str
    units: str
    axis_name: str
    axis_unit: str
    axis: list[float]
    phase_axis: list[float]
    offsets: list[float]
    rotations: list[float]

class SampleNotes: ...

class Runner:
    def findings(self) -> tuple[list[str], str]: ...
    def notes(self) -> SampleNotes: ...
    def validation(self) -> str: ...

class Plan:
    products: Products
    def __init__(
        self,
        config: str,
        sources: Mapping[str, Any],
        moving_frames: Any,
        kind: Any,
        shape: Sequence[int],
        backend: Backend,
        threads: int,
        validate: Validate,
    ) -> None: ...
    def layouts(self) -> dict[str, tuple[tuple[int, ...], str]]: ...
    def config(self) -> str: ...
    def advice(self, zpd: int, /) -> list[str]: ...
    def digest_words(self) -> int: ...
    def findings_of(self, digest: Any, notes: SampleNotes, /) -> tuple[list[str], str]: ...
    def make_runner(self, is_on_device: bool, /) -> Runner: ...
    def run(
        self,
        runner: Runner,
        samples: Any,
        outputs: Mapping[str, Any],
        stream: int,
        progress: Callable[[float], object] | None,
    ) -> None: ...

class MatchedFilter:
    def __init__(
        self,
        reference: Any,
        samples: int,
        circular: bool,
        window: str,
        backend: Backend,
        threads: int,
        /,
    ) -> None: ...
    def first_lag(self) -> int: ...
    def lags(self) -> int: ...
    def run(self, signals: Any, output: Any, stream: int, /) -> None: ...
