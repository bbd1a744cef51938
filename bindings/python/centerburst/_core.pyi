import enum
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

_Attributes: TypeAlias = list[tuple[str, Any]]
_Axis: TypeAlias = tuple[str, _Attributes, list[Any], bool]
_Findings: TypeAlias = tuple[list[str], str]
_Progress: TypeAlias = Callable[[float], object] | None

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
def centimetres_in(unit: str, /) -> float | None: ...
def wait_for_default_stream() -> None: ...

class DeviceArray:
    device: int
    def __init__(self, shape: Sequence[int], kind: Any, /) -> None: ...
    def share(self) -> object: ...

class Execution:
    def __init__(self, backend: Backend, threads: int, /) -> None: ...

class ValuesNeeded(Exception): ...

class PartialArray:
    def __init__(
        self,
        name: str,
        shape: Sequence[int],
        kind: Any,
        pieces: Sequence[tuple[Sequence[int], Any]],
        /,
    ) -> None: ...

class Recipe:
    def __init__(
        self,
        config: str,
        overrides: Sequence[str],
        sources: Mapping[str, Any],
        functions: Mapping[str, Callable[..., None]],
        /,
    ) -> None: ...

def keys_in(config: str, /) -> list[str]: ...
def roles_in(config: str, overrides: Sequence[str], /) -> dict[str, str]: ...

class Provenance:
    def __init__(self, config: str, backend: str, validation: str, checks: str, /) -> None: ...

class Contents:
    def shape(self, part: str, /) -> tuple[int, ...]: ...
    def variables(self) -> tuple[list[_Axis], list[tuple[str, list[int], _Attributes]]]: ...
    def attributes(self, provenance: Provenance, /) -> _Attributes: ...

class Writer:
    def __init__(
        self, contents: Contents, target: Path, inputs: Sequence[Path], force: bool, /
    ) -> None: ...
    def write(self, part: str, start: Sequence[int], values: Any, /) -> None: ...
    def publish(self, provenance: Provenance, /) -> None: ...
    def close(self) -> None: ...

class Products:
    quantity: str
    units: str
    axis_name: str
    axis_unit: str
    axis: list[float]
    phase_axis: list[float]
    offsets: list[float]
    rotations: list[float]
    def layouts(self) -> dict[str, tuple[tuple[int, ...], str]]: ...

class Stages:
    def products(self) -> Products: ...
    def config(self) -> str: ...
    def opd_axis(self) -> int: ...
    def contents(self, axes: Sequence[_Axis], attributes: _Attributes, /) -> Contents: ...

class SampleNotes: ...

class Runner:
    def findings(self) -> _Findings: ...
    def notes(self) -> SampleNotes: ...
    def validation(self) -> str: ...

class Plan:
    stages: Stages
    def __init__(
        self,
        recipe: Recipe,
        kind: Any,
        shape: Sequence[int],
        execution: Execution,
        validate: Validate,
        moving_frames: Any,
        origin: Sequence[int],
        verdicts: Sequence[bytes],
    ) -> None: ...
    def advice(self, zpd: int, /) -> list[str]: ...
    def digest_words(self) -> int: ...
    def findings_of(self, digest: Any, notes: SampleNotes, /) -> _Findings: ...
    def make_runner(self, is_on_device: bool, /) -> Runner: ...
    def run(
        self,
        runner: Runner,
        samples: Any,
        outputs: Mapping[str, Any],
        stream: int,
        progress: _Progress,
    ) -> None: ...

class WholeCube:
    stages: Stages
    def __init__(
        self,
        recipe: Recipe,
        kind: Any,
        shape: Sequence[int],
        execution: Execution,
        validate: Validate,
        /,
    ) -> None: ...
    def sweep_axis(self) -> int | None: ...
    def granule(self) -> list[int]: ...
    def needs(self, axis: int, first: int, count: int, /) -> tuple[int, int]: ...
    def fits(self) -> dict[str, tuple[list[int], list[int]]]: ...
    def boxes_to_survey(self) -> list[tuple[list[int], list[int]]]: ...
    def survey(self, samples: PartialArray, /) -> list[bytes]: ...

class Cube:
    def __init__(self, path: Path, dataset: str | None) -> None: ...
    def describe(self) -> dict[str, Any]: ...
    def read(self, start: Sequence[int], target: Any, /) -> None: ...
    def why_missing(self) -> list[str]: ...

class FileRun:
    stages: Stages
    def __init__(
        self, recipe: Recipe, execution: Execution, validate: Validate, progress: _Progress
    ) -> None: ...
    def contents(self) -> Contents: ...
    def paths(self) -> list[Path]: ...
    def run(
        self, outputs: Mapping[str, Any], folder: str, progress: _Progress
    ) -> tuple[_Findings, str]: ...

def run_config(
    file: Path | None,
    text: str,
    settings: Sequence[tuple[str, str]],
    force: bool,
    resume: bool,
    progress: _Progress,
) -> str: ...

class Overflow(enum.Enum):
    block = 0
    drop = 1

class Deliver(enum.Enum):
    cubes = 0
    sweeps = 1
    running_mean = 2

class Packing(enum.Enum):
    none = 0
    mono12p = 1
    mono12packed = 2

class LiveOptions:
    def __init__(
        self,
        frames: int,
        sweeps: int,
        queue: int,
        overflow: Overflow,
        deliver: Deliver,
        packing: Packing,
        row_pitch: int,
        header_rows: int,
        first_frame: int | None,
        counter_period: int,
    ) -> None: ...

class LiveCounts:
    def numbers(self) -> tuple[int, int, int, int, int]: ...

class Live:
    def __init__(
        self,
        recipe: Recipe,
        kind: Any,
        shape: Sequence[int],
        options: LiveOptions,
        handler: Callable[..., None],
        execution: Execution,
        validate: Validate,
        /,
    ) -> None: ...
    def push(self, frames: Any, numbers: Sequence[int], times: Sequence[float], /) -> bool: ...
    def abandon_sweep(self) -> None: ...
    def abandon_cube(self) -> None: ...
    def finish(self) -> None: ...
    def update(self, recipe: Recipe, /) -> int: ...
    def counts(self) -> LiveCounts: ...
    def products(self) -> Products: ...
    def close(self) -> LiveCounts: ...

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
