"""Pulse compression."""

import operator
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import Host, dtype_of, is_on_device, on_host, place_of
from ._backends import BackendName, choose_backend
from ._workspaces import Workspaces


class MatchedFilter:
    """Correlates signals of `samples` each with a reference r, under a window w:

        y[lag] = sum of x[n + lag] w[n] conj(r[n]) / sum of w[n] |r[n]|^2

    The backend "auto" computes where the signals lie. Threads may share it.
    """

    lags: NDArray[np.int64]

    def __init__(
        self,
        reference: Any,
        samples: int,
        *,
        circular: bool = False,
        window: str = "boxcar",
        backend: BackendName = "auto",
        threads: int = 0,
    ) -> None:
        waveform = on_host(reference).copy()
        samples = operator.index(samples)
        self._remake = partial(
            MatchedFilter,
            waveform,
            samples,
            circular=circular,
            window=window,
            backend=backend,
            threads=threads,
        )

        def make(on_device: bool) -> _core.MatchedFilter:
            kind = choose_backend(backend, on_device)
            return _core.MatchedFilter(waveform, samples, circular, window, kind, threads)

        first = make(is_on_device(reference))
        self.lags = np.arange(first.lags(), dtype=np.int64) + first.first_lag()
        self._is_complex = np.iscomplexobj(waveform)
        self._engines = Workspaces(make)

    def __reduce__(self) -> tuple[Any, ...]:
        return self._remake, ()

    def __call__(self, signals: Any, *, out: Any = None) -> Any:
        """The last axis has the samples, and that of the result the `lags`.

        Arrays on a GPU must be float32 or complex64. Others are converted to that.
        """
        place = place_of(signals)
        is_complex = dtype_of(place.samples).kind == "c"
        if isinstance(place, Host):
            place = Host(place.samples.astype("c8" if is_complex else "f4", copy=False))
        engine = self._engines.at(place)
        dtype = "complex64" if is_complex or self._is_complex else "float32"
        outputs = place.run(
            lambda samples, lent: engine.run(samples, lent["y"], place.stream),
            {"y": ((*place.samples.shape[:-1], len(self.lags)), dtype)},
            None if out is None else {"y": out},
        )
        return outputs["y"]
