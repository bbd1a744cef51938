"""Restoration of arrays."""

import json
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arrays import dtype_of, on_host, place_of
from ._backends import BackendName, ValidationMode, choose_backend, choose_validation
from ._config import Stage, write_config
from ._findings import DeferredList, DeviceFindings, as_lists
from ._workspaces import Workspaces


@dataclass(frozen=True, kw_only=True, eq=False)
class Result:
    """The first seven are arrays of the input's library, and are as in an output of `restore`."""

    spectra: Any
    flags: Any
    zpd: Any = None
    noise: Any = None
    phase: Any = None
    uncertainty: Any = None
    slips: Any = None
    # The coordinates along the last axis of `spectra`, and of `phase`.
    axis: NDArray[np.float64]
    phase_axis: NDArray[np.float64]
    axis_name: str
    axis_unit: str
    quantity: str
    units: str
    # If the scene was followed along an uneven path: two for each frame, and then any rotation.
    offsets: NDArray[np.float64] | None
    # As in the summary of `restore`. For device arrays, reading the last two waits for the GPU.
    validation: Mapping[str, Any] = field(default_factory=dict)
    warnings: Sequence[str] = ()
    checks: Sequence[Mapping[str, Any]] = ()
    # With every default and implied stage.
    config: str = ""

    @property
    def wavenumber(self) -> NDArray[np.float64]:
        """The axis, in cm-1."""
        if self.axis_name != "wavenumber":
            raise AttributeError(f"the last axis is the {self.axis_name}. Take .axis.")
        return self.axis


def frozen(values: ArrayLike) -> NDArray[np.float64]:
    """All results of a plan share it."""
    array = np.array(values, np.float64)
    array.flags.writeable = False
    return array


def path_of(products: _core.Products) -> NDArray[np.float64] | None:
    if not products.offsets:
        return None
    shifts = np.reshape(products.offsets, (-1, 2))
    return frozen(np.column_stack([shifts, products.rotations]) if products.rotations else shifts)


class Plan:
    """Restores any number of arrays with the shape and the type of `like`. Threads may share it.

    Give `config`, the YAML text of a config, with the arrays that it names as `sources`. Or give
    `stages` as a config lists them, with arrays in place of the sources, and as further keywords
    `opd_axis`, `sweep_axis`, `sweep_directions`, `time` and the keys of `instrument`. The stages
    default to dc_removal, apodization, phase_correction and fft.

    The backend "auto" computes where `like` lies. A config that has the motion measured needs
    `moving_frames`, and the plan then follows their path.

    With `validate` as "sample" or "all", those pixels of the sources and of each call are compared
    with the float64 reference, and a difference raises RuntimeError. The checks that need such a
    sample, as for lost frames and bad sweeps, are skipped without it.
    """

    def __init__(
        self,
        like: Any,
        config: str | None = None,
        *,
        stages: Sequence[Stage] | None = None,
        sources: Mapping[str, Any] | None = None,
        moving_frames: Any = None,
        backend: BackendName = "auto",
        threads: int = 0,
        validate: ValidationMode = "none",
        **keys: Any,
    ) -> None:
        place = place_of(like)
        arrays = {name: on_host(array) for name, array in (sources or {}).items()}
        self._plan = _core.Plan(
            write_config(config, stages, keys, arrays),
            arrays,
            None if moving_frames is None else on_host(moving_frames),
            np.empty(0, dtype_of(place.samples)),
            tuple(place.samples.shape),
            choose_backend(backend, place.is_on_device),
            threads,
            choose_validation(validate),
        )
        self._runners = Workspaces(self._plan.make_runner)
        self._layouts = self._plan.layouts()
        self._digest_layout = {"digest": ((self._plan.digest_words(),), "int32")}
        products = self._plan.products
        self._description: dict[str, Any] = {
            "axis": frozen(products.axis),
            "phase_axis": frozen(products.phase_axis),
            "axis_name": products.axis_name,
            "axis_unit": products.axis_unit,
            "quantity": products.quantity,
            "units": products.units,
            "config": self._plan.config(),
            "offsets": path_of(products),
        }

    @property
    def config(self) -> str:
        """With every default and implied stage."""
        return self._plan.config()

    def warnings(self, zpd: int) -> list[str]:
        """The stages' advice for pixels whose ZPD lies at that sample. A result has it too."""
        return self._plan.advice(zpd)

    def __call__(
        self,
        samples: Any,
        *,
        out: Result | None = None,
        progress: Callable[[float], object] | None = None,
    ) -> Result:
        """`out` is an earlier result, whose arrays are overwritten in place of making new ones.

        For host arrays, `progress` is told the fraction that is done, and may raise to stop.
        """
        place = place_of(samples)
        runner = self._runners.at(place)
        work = partial(self._plan.run, runner, stream=place.stream, progress=progress)
        reused = {name: getattr(out, name) for name in self._layouts} if out else None
        found: Mapping[str, Any]
        if place.is_on_device:
            if out and reused and isinstance(out.warnings, DeferredList):
                reused["digest"] = out.warnings.findings.digest
            arrays = place.run(work, self._layouts | self._digest_layout, reused)
            findings = DeviceFindings(self._plan, arrays.pop("digest"), runner.notes())
            found = {name: DeferredList(findings, name) for name in ("warnings", "checks")}
        else:
            arrays = place.run(work, self._layouts, reused)
            found = as_lists(*runner.findings())
        validation = json.loads(runner.validation())
        return Result(**arrays, **self._description, **found, validation=validation)


def restore(
    samples: Any,
    config: str | None = None,
    *,
    stages: Sequence[Stage] | None = None,
    sources: Mapping[str, Any] | None = None,
    backend: BackendName = "auto",
    threads: int = 0,
    validate: ValidationMode = "none",
    progress: Callable[[float], object] | None = None,
    **keys: Any,
) -> Result:
    """Restores one array. The arguments are those of `Plan`, which serves a loop better.

    The result's warnings are also issued as Python's.

    >>> result = restore(cube, laser_wavenumber=15798.0, sample_spacing=4)
    >>> result.spectra, result.wavenumber, result.zpd, result.flags
    """
    place = place_of(samples)
    if not place.is_on_device:
        keys.setdefault("moving_frames", place.samples)
    plan = Plan(
        place.samples,
        config,
        stages=stages,
        sources=sources,
        backend=backend,
        threads=threads,
        validate=validate,
        **keys,
    )
    result = plan(place.samples, progress=progress)
    # Freeing the plan waits for the GPU in any case, and the result should not keep it alive.
    result = replace(result, warnings=list(result.warnings), checks=list(result.checks))
    for warning in result.warnings:
        warnings.warn(warning, stacklevel=2)
    return result
