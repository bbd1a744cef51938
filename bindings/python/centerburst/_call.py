"""From the arguments of a call to a config with its arrays and functions."""

import json
import os
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from . import _core
from ._arrays import is_lazy, kind_like, on_host
from ._cube import Cube
from ._cube import open as open_cube
from ._labels import (
    Dimensions,
    has_names,
    in_order_of_frames,
    is_labelled,
    unlabelled,
    wavenumbers_of,
)
from ._messages import Rewording
from ._sources import as_source, file_of, with_labels
from ._stage import StageFunction, run_stage

# A name, a mapping or a function. Type checkers take a list that mixes those for one of objects.
Stage: TypeAlias = object

USUAL_STAGES = ("dc_removal", "apodization", "phase_correction", "fft")
INPUT_KEYS = ("opd_axis", "sweep_axis", "sweep_directions", "time", "processing")
WAVENUMBERS = "the wavenumbers"
# Under any other key, an array is a source.
LIST_KEYS = ("coefficients", "size", "search", "optical_axis", "apparent", "actual", "flags")
# Any of these tells what the input's values are.
SAMPLING_KEYS = ("opd_step_cm", "laser_wavenumber", "sample_spacing", "opd_positions", "wavenumber")


def assignment(key: str, value: Any) -> str:
    """As for `restore --set`, which takes a name as it stands and any other value as YAML."""
    if isinstance(value, str | os.PathLike):
        return f"{key}={os.fspath(value)}"
    return f"{key}={'' if value is None else as_json(value)}"


def as_json(value: Any) -> str:
    def plain(other: Any) -> Any:
        if isinstance(other, os.PathLike):
            return os.fspath(other)
        if isinstance(other, Mapping):
            return dict(other)
        if hasattr(other, "tolist"):
            return other.tolist()
        raise TypeError(f"an option cannot be {other!r}.")

    return json.dumps(value, ensure_ascii=False, default=plain)


@dataclass(frozen=True, eq=False)
class Call:
    """A config, as the engine takes it. Its sources may still be lazy."""

    config: str
    overrides: Sequence[str]
    sources: Mapping[str, Any]
    functions: Mapping[str, Callable[..., None]]
    """The engine only borrows them, so this must outlive its plans."""
    errors: Rewording
    dimensions: Dimensions | None = None
    files: Sequence[Path] = ()
    """Those that its sources are read from."""
    source_dims: Sequence[Sequence[Hashable]] = ()
    """As the labelled ones had them."""

    def recipe(self, instead: Mapping[str, Any] | None = None) -> _core.Recipe:
        """Computes the lazy sources, but for those that something stands in for."""
        instead = instead or {}
        arrays = {name: on_host(each) for name, each in self.sources.items() if name not in instead}
        return _core.Recipe(self.config, self.overrides, {**arrays, **instead}, self.functions)

    def outline(self) -> _core.Recipe:
        """With only the shapes of the lazy sources."""
        return self.recipe(
            {
                name: _core.PartialArray(name, array.shape, kind_like(array), [])
                for name, array in self.sources.items()
                if is_lazy(array)
            }
        )

    def with_sources(self, sources: Mapping[str, Any]) -> "Call":
        return replace(self, sources={**self.sources, **sources})


@dataclass(frozen=True, eq=False)
class Arguments:
    """What a call says is to be computed."""

    config: str | None
    stages: Sequence[Stage] | None
    sources: Mapping[str, Any]
    callbacks: Mapping[str, StageFunction]
    keys: Mapping[str, Any]
    settings: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.config is not None and not isinstance(self.config, str):
            raise TypeError("config must be YAML text, as from Path.read_text().")
        if self.config is not None and (self.stages is not None or self.keys):
            raise TypeError("give either a config, or the stages and the instrument as keywords.")

    def snapshot(self) -> "Arguments":
        """With copies of the arrays that are not lazy, which the caller may go on to change."""
        return replace(
            self, stages=copied(self.stages), sources=copied(self.sources), keys=copied(self.keys)
        )

    def for_array(self, like: Any, *, lazy: bool = False) -> Call:
        """`like` is the input, whose dimensions count if it is a DataArray."""
        keys = dict(self.keys)
        given = self.given_keys()
        along = name_along(like.dims, keys, given) if is_labelled(like) else None
        dimensions = Dimensions.of(like, along, self._step_cm()) if along is not None else None
        writer = ConfigWriter(self)
        overrides = settings_from_labels(like, dimensions, given, writer) if dimensions else []
        return with_matched_sources(writer.write(keys, overrides), like, dimensions, lazy=lazy)

    def for_frames(self, frame: Any, sweeps: int) -> Call:
        """The dimensions of that `frame` count if it is a DataArray."""
        call = ConfigWriter(self).write(self.keys, [])
        if "scan" in self.given_keys():
            return with_matched_sources(call, None, None)
        sources = {name: in_order_of_frames(each) for name, each in call.sources.items()}
        if not has_names(frame):
            return with_matched_sources(call.with_sources(sources), None, None)
        # Two directions make one sweep two.
        has_sweeps = sweeps > 1 or any(
            "sweep" in getattr(each, "dims", ()) and each.shape[each.dims.index("sweep")] > 1
            for each in sources.values()
        )
        dimensions = Dimensions.of_frames(frame, self._step_cm(), has_sweeps=has_sweeps)
        return with_matched_sources(call.with_sources(sources), None, dimensions)

    def for_file(self, cube: Cube) -> Call:
        keys = dict(self.keys)
        given = self.given_keys()
        along = name_along(cube.dims, keys, given)
        overrides = cube._as_input()
        writer = ConfigWriter(self, cube)
        if self.config is None:
            if cube.records_processing and "wavenumber" not in keys:
                keys.setdefault("processing", "recorded")
            overrides += settings_of_axes(cube.dims, along, given)
            if along == "wavenumber" and "wavenumber" not in keys:
                keys["wavenumber"] = cube._wavenumbers()
            elif not keys.get("processing") and given.isdisjoint(SAMPLING_KEYS):
                keys["opd_step_cm"] = cube.opd_step_cm
        call = writer.write(keys, overrides)
        has_labels = any(
            is_labelled(each) or isinstance(each, Cube) for each in call.sources.values()
        )
        dimensions = Dimensions.of(cube._outline(), along) if has_labels and along else None
        return with_matched_sources(call, cube, dimensions)

    def given_keys(self) -> set[str]:
        """Those of the sections `input` and `instrument`."""
        if self.config is None:
            return set(self.keys)
        with Rewording():
            keys = _core.keys_in(self.config)
        return {key.partition(".")[2] for key in keys if key.startswith(("input.", "instrument."))}

    def _step_cm(self) -> float | None:
        step_cm = self.keys.get("opd_step_cm")
        return float(step_cm) if isinstance(step_cm, float | np.floating) else None


def copied(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {name: copied(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [copied(item) for item in value]
    if isinstance(value, Cube) or not getattr(value, "shape", None) or is_lazy(unlabelled(value)):
        return value
    if is_labelled(value):
        return value.copy()
    array = on_host(value)
    return array.copy() if array is value or not array.flags.owndata else array


def number_axes(keys: dict[str, Any], names: tuple[Hashable, ...]) -> None:
    """For axes that are given by their names."""
    for key in ("opd_axis", "sweep_axis"):
        if isinstance(name := keys.get(key), str):
            if name not in names:
                raise ValueError(f"{key} is {name!r}, and the input has the dimensions {names}.")
            keys[key] = names.index(name)


def name_along(
    names: tuple[Hashable, ...], keys: dict[str, Any], given: set[str]
) -> Hashable | None:
    """The dimension of the samples or the bins, if the axes are to be matched by name.

    It turns the names among the keys into numbers.
    """
    along = keys.get("opd_axis")
    number_axes(keys, names)
    if isinstance(along, str):
        return along
    holds_spectra = "wavenumber" in names and given.isdisjoint(set(SAMPLING_KEYS) - {"wavenumber"})
    return "opd" if "opd" in names else "wavenumber" if holds_spectra else None


def settings_of_axes(
    names: tuple[Hashable, ...], along: Hashable | None, given: set[str]
) -> list[str]:
    """For those that the call leaves open."""
    axes = {"opd_axis": along, "sweep_axis": "sweep"} if along is not None else {}
    return [
        f"input.{key}={names.index(name)}"
        for key, name in axes.items()
        if key not in given and name in names
    ]


def settings_from_labels(
    like: Any, dimensions: Dimensions, given: set[str], writer: "ConfigWriter"
) -> list[str]:
    settings = settings_of_axes(like.dims, dimensions.along, given)
    if not given.isdisjoint(SAMPLING_KEYS):
        return settings
    if dimensions.along == "wavenumber":
        writer.sources[WAVENUMBERS] = wavenumbers_of(like, "wavenumber", "the input")
        settings.append(f"instrument.wavenumber={WAVENUMBERS}")
    # The name counts, since a mirror's position is half the OPD.
    elif dimensions.along == "opd" and dimensions.step_cm:
        settings.append(f"instrument.opd_step_cm={dimensions.step_cm!r}")
    return settings


def with_matched_sources(
    call: Call, like: Any, dimensions: Dimensions | None, *, lazy: bool = False
) -> Call:
    """Takes the labels off them, once they are in the order of the input `like`."""
    arrays = dict(call.sources)
    files = [path for array in arrays.values() for path in file_of(array)]
    if dimensions is not None or is_labelled(like):
        arrays = {name: with_labels(each, lazy=lazy) for name, each in arrays.items()}
    dims = []
    if any(map(is_labelled, arrays.values())) or (dimensions and arrays):
        with call.errors:
            roles = _core.roles_in(call.config, call.overrides)
        dims = [each.dims for name, each in arrays.items() if is_labelled(each) and name in roles]
        arrays = {
            name: as_source(each, roles.get(name), like, dimensions)
            for name, each in arrays.items()
        }
    return replace(call, sources=arrays, dimensions=dimensions, files=files, source_dims=dims)


class ConfigWriter:
    """Writes keywords as a config, with a line for each stage, so that errors can name it."""

    def __init__(self, arguments: Arguments, cube: Cube | None = None) -> None:
        """If the input is that `cube`, the engine opens the sources' files too."""
        self._arguments = arguments
        self._cube = cube
        self.sources = dict(arguments.sources)
        self._functions = dict(arguments.callbacks)

    def write(self, keys: Mapping[str, Any], overrides: list[str]) -> Call:
        arguments = self._arguments
        if arguments.config is not None:
            text, errors = arguments.config, Rewording()
        else:
            text, errors = self._write_lines(keys, self._stages(keys))
        changes = [assignment(*item) for item in arguments.settings.items()]
        functions = {name: partial(run_stage, each) for name, each in self._functions.items()}
        return Call(text, [*overrides, *changes], self.sources, functions, errors)

    def _stages(self, keys: Mapping[str, Any]) -> Sequence[Stage]:
        if self._arguments.stages is not None:
            return self._arguments.stages
        if "wavenumber" in keys or WAVENUMBERS in self.sources:
            raise ValueError(
                "the input holds spectra, for which there are no usual stages. Give some."
            )
        return () if keys.get("processing") else USUAL_STAGES

    def _write_lines(
        self, keys: Mapping[str, Any], stages: Sequence[Stage]
    ) -> tuple[str, Rewording]:
        if not isinstance(stages, list | tuple):
            raise ValueError(f"stages must be a list, such as {list(USUAL_STAGES)}.")
        plain = self._plain("", keys)
        of_input = {key: value for key, value in plain.items() if key in INPUT_KEYS}
        of_instrument = {key: value for key, value in plain.items() if key not in INPUT_KEYS}
        lines = [f"input: {as_json(of_input)}", f"instrument: {as_json(of_instrument)}", "stages:"]
        places = [""] * len(lines) + [f"stages[{number}]" for number in range(len(stages))]
        lines += [f"- {as_json(self._plain_stage(stage))}" for stage in stages]
        return "\n".join(lines), Rewording(places)

    def _plain_stage(self, stage: Stage) -> Any:
        if isinstance(stage, Mapping) and callable(stage.get("callback")):
            stage = stage["callback"]
        if not callable(stage):
            return self._plain("", stage)
        name = unique(getattr(stage, "__name__", type(stage).__name__), self._functions)
        self._functions[name] = stage
        return {"callback": {"name": name}}

    def _plain(self, key: str, value: Any) -> Any:
        if isinstance(value, os.PathLike) and not (self._cube is not None and key == "path"):
            value = open_cube(value)
        if isinstance(value, Cube) and self._cube is not None and value._lines_up_with(self._cube):
            return {"path": value.path, "dataset": value.dataset}
        if isinstance(value, Mapping):
            options = {
                name: self._plain(name, item) for name, item in value.items() if name != "array"
            }
            array = self._plain(key, value["array"]) if "array" in value else {}
            return (array if isinstance(array, dict) else {"path": array}) | options
        if key == "wavenumber" and isinstance(value, list | tuple | range):
            value = np.asarray(value)
        if isinstance(value, list | tuple):
            return [self._plain(key, item) for item in value]
        if not hasattr(value, "shape"):
            return value
        if not value.shape or key in LIST_KEYS:
            return (value if hasattr(value, "tolist") else np.asarray(value)).tolist()
        name = unique(f"the {key} array", self.sources)
        self.sources[name] = value
        unit = getattr(value, "attrs", {}).get("units") if key == "opd_positions" else None
        return {"path": name, "unit": unit} if unit else name


def unique(name: str, taken: Mapping[str, Any]) -> str:
    count = sum(other == name or other.startswith(f"{name} (") for other in taken)
    return f"{name} (no. {count + 1})" if count else name
