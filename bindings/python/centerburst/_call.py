"""From the arguments of a call to a config with its arrays and functions."""

import json
import os
import sys
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from . import _core
from ._arrays import is_lazy, kind_like, on_host
from ._cube import Cube
from ._cube import open as open_cube
from ._labels import Dimensions, even_step_cm, is_labelled, unlabelled, wavenumbers_of
from ._messages import Rewording
from ._stage import StageFunction, run_stage

# A name, a mapping or a function. Type checkers take a list that mixes those for one of objects.
Stage: TypeAlias = object

USUAL_STAGES = ("dc_removal", "apodization", "phase_correction", "fft")
INPUT_KEYS = ("opd_axis", "sweep_axis", "sweep_directions", "time", "processing")
# Under any other key, an array is a source.
LIST_KEYS = ("coefficients", "size", "search", "optical_axis", "apparent", "actual", "flags")
# Any of these tells what the input's values are.
SAMPLING_KEYS = ("opd_step_cm", "laser_wavenumber", "sample_spacing", "opd_positions", "wavenumber")
# These sources do not have the input's axes.
ROLES_WITHOUT_PIXELS = (".offsets", "matched_filter.reference", "instrument.wavenumber")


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

    def for_array(self, like: Any = None) -> Call:
        """`like` is the input, whose dimensions count if it is a DataArray."""
        keys = dict(self.keys)
        given = self.given_keys()
        dimensions = dimensions_of(like, keys, given)
        writer = ConfigWriter(self)
        overrides = []
        if dimensions is not None:
            overrides = settings_from_labels(like, dimensions, given, writer)
        is_spectral = "wavenumber" in keys or "the wavenumbers" in writer.sources
        call = writer.write(keys, overrides, () if is_spectral else USUAL_STAGES)
        return with_matched_sources(call, dimensions)

    def for_file(self, cube: Cube) -> Call:
        keys = dict(self.keys)
        given = self.given_keys()
        number_axes(keys, cube.dims)
        if self.config is None and cube.records_processing and "wavenumber" not in keys:
            keys.setdefault("processing", "recorded")
        overrides = cube._as_input()
        for key, name in (("opd_axis", "opd"), ("sweep_axis", "sweep")):
            if self.config is None and key not in given and name in cube.dims:
                overrides.append(f"input.{key}={cube.dims.index(name)}")
        if self.config is None and not keys.get("processing") and given.isdisjoint(SAMPLING_KEYS):
            keys["opd_step_cm"] = cube.opd_step_cm
        writer = ConfigWriter(self, names_files=True)
        call = writer.write(keys, overrides, () if keys.get("processing") else USUAL_STAGES)
        return with_matched_sources(
            call, Dimensions(cube.dims, "opd", {}) if "opd" in cube.dims else None
        )

    def given_keys(self) -> set[str]:
        """Those of the sections `input` and `instrument`."""
        if self.config is None:
            return set(self.keys)
        with Rewording():
            keys = _core.keys_in(self.config)
        return {key.partition(".")[2] for key in keys if key.startswith(("input.", "instrument."))}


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


def dimensions_of(like: Any, keys: dict[str, Any], given: set[str]) -> Dimensions | None:
    """None unless the axes are matched by name. It turns names among the keys into numbers."""
    if not is_labelled(like):
        return None
    along = keys.get("opd_axis")
    number_axes(keys, like.dims)
    if isinstance(along, str):
        return Dimensions.of(like, along)
    if "opd" in like.dims:
        return Dimensions.of(like, "opd")
    holds_spectra = "wavenumber" in like.dims and given.isdisjoint(
        set(SAMPLING_KEYS) - {"wavenumber"}
    )
    return Dimensions.of(like, "wavenumber") if holds_spectra else None


def settings_from_labels(
    like: Any, dimensions: Dimensions, given: set[str], writer: "ConfigWriter"
) -> list[str]:
    """For what the call leaves open."""
    along = dimensions.along
    settings = []
    if "opd_axis" not in given:
        settings.append(f"input.opd_axis={like.dims.index(along)}")
    if "sweep_axis" not in given and "sweep" in like.dims:
        settings.append(f"input.sweep_axis={like.dims.index('sweep')}")
    if not given.isdisjoint(SAMPLING_KEYS):
        return settings
    if along == "wavenumber":
        writer.sources["the wavenumbers"] = wavenumbers_of(like, along, "the input")
        settings.append("instrument.wavenumber=the wavenumbers")
    elif "opd" in like.coords and (step := even_step_cm(like["opd"].values, like["opd"].attrs)):
        settings.append(f"instrument.opd_step_cm={step!r}")
    return settings


def with_matched_sources(call: Call, dimensions: Dimensions | None) -> Call:
    """Takes the labels off them, once they are in the input's order."""
    arrays = dict(call.sources)
    if dimensions is not None and "xarray" in sys.modules:
        arrays |= {
            name: each.to_xarray() for name, each in arrays.items() if isinstance(each, Cube)
        }
    if any(map(is_labelled, arrays.values())):
        with call.errors:
            roles = _core.roles_in(call.config, call.overrides)
        arrays = {
            name: as_source(each, roles.get(name), dimensions) for name, each in arrays.items()
        }
    return replace(call, sources=arrays, dimensions=dimensions)


def as_source(array: Any, role: str | None, dimensions: Dimensions | None) -> Any:
    """`role` is None for one that the config does not use."""
    if not is_labelled(array) or role is None:
        return unlabelled(array)
    if role.endswith(".emissivity") and array.ndim == 1:
        return np.column_stack([wavenumbers_of(array, array.dims[0], role), array.values])
    if dimensions is None or role.endswith(ROLES_WITHOUT_PIXELS):
        return array.data
    return dimensions.match_source(array, role).data


class ConfigWriter:
    """Writes keywords as a config, with a line for each stage, so that errors can name it."""

    def __init__(self, arguments: Arguments, *, names_files: bool = False) -> None:
        """With `names_files`, the engine opens the sources that are files."""
        self._arguments = arguments
        self._names_files = names_files
        self.sources = dict(arguments.sources)
        self._functions = dict(arguments.callbacks)

    def write(self, keys: Mapping[str, Any], overrides: list[str], usual: Sequence[Stage]) -> Call:
        arguments = self._arguments
        if arguments.config is not None:
            text, errors = arguments.config, Rewording()
        else:
            text, errors = self._write_lines(
                keys, usual if arguments.stages is None else arguments.stages
            )
        changes = [assignment(*item) for item in arguments.settings.items()]
        functions = {name: partial(run_stage, each) for name, each in self._functions.items()}
        return Call(text, [*overrides, *changes], self.sources, functions, errors)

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
        if isinstance(value, os.PathLike) and not (self._names_files and key == "path"):
            value = open_cube(value)
        if isinstance(value, Cube) and self._names_files:
            return {"path": value.path, "dataset": value.dataset}
        if isinstance(value, Mapping):
            options = {
                name: self._plain(name, item) for name, item in value.items() if name != "array"
            }
            array = self._plain(key, value["array"]) if "array" in value else {}
            return options | (array if isinstance(array, dict) else {"path": array})
        if isinstance(value, list | tuple):
            return [self._plain(key, item) for item in value]
        if not hasattr(value, "shape"):
            return value
        if not value.shape or key in LIST_KEYS:
            return unlabelled(value).tolist()
        name = unique(f"the {key} array", self.sources)
        self.sources[name] = value
        return name


def unique(name: str, taken: Mapping[str, Any]) -> str:
    count = sum(other == name or other.startswith(f"{name} (") for other in taken)
    return f"{name} (no. {count + 1})" if count else name
