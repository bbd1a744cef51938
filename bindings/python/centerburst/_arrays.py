"""How each array library lends its arrays, makes new ones, and orders its work."""

import sys
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core

Layouts = Mapping[str, tuple[tuple[int, ...], str]]
# Takes the input and the outputs as the library reads them.
Work = Callable[[Any, dict[str, Any]], None]

# DLPack's numbers.
CUDA, CUDA_MANAGED = 2, 13
DEFAULT_STREAM, NO_ORDERING = 1, -1


def is_on_device(array: Any) -> bool:
    return (
        hasattr(array, "__dlpack_device__")
        and not isinstance(array, np.ndarray)
        and (array.__dlpack_device__()[0] in (CUDA, CUDA_MANAGED))
    )


def dtype_of(array: Any) -> np.dtype[Any]:
    dtype = np.dtype(str(array.dtype).removeprefix("torch."))
    if dtype.kind not in "iufc" or dtype.char in "egG":
        raise TypeError(f"an array must hold integers, or floats of 32 or 64 bits, not {dtype}.")
    return dtype


def is_lazy(array: Any) -> bool:
    """Whether it is dask's."""
    return hasattr(array, "__dask_graph__") and array.__dask_graph__() is not None


def kind_like(array: Any) -> NDArray[Any]:
    """An empty array of the type that the engine gets for this one, which is not read."""
    if isinstance(array, np.ma.MaskedArray):
        array = on_host(array)
    dtype = np.dtype(np.uint8) if str(array.dtype).endswith("bool") else dtype_of(array)
    return np.empty(0, dtype.newbyteorder("="))


def on_host(array: Any) -> NDArray[Any]:
    """A copy only if it is on a GPU, masked, boolean, strided or in the other byte order."""
    if is_on_device(array):
        library = type(array).__module__.partition(".")[0]
        array = array.get() if library == "cupy" else array.cpu() if library == "torch" else array
    if np.ma.is_masked(array):  # type: ignore[no-untyped-call]
        array = array.astype(np.result_type(array, np.float32)).filled(np.nan)
    array = np.asarray(array)
    if array.dtype == bool:
        array = array.astype(np.uint8)
    return np.require(array, dtype_of(array).newbyteorder("="), ["C", "A"])


class Host:
    is_on_device = False
    stream = 0

    def __init__(self, samples: Any) -> None:
        self.samples = on_host(samples)

    def run(self, work: Work, layouts: Layouts, out: dict[str, Any] | None) -> dict[str, Any]:
        outputs = out or {name: np.empty(*layout) for name, layout in layouts.items()}
        for array in outputs.values():
            if not isinstance(array, np.ndarray) or not array.flags.writeable:
                raise ValueError("out must hold NumPy arrays that can be written to.")
        work(self.samples, outputs)
        return outputs


class OnCurrentStream:
    """For CuPy and PyTorch. The work joins theirs, so nothing waits and their pools stay right."""

    is_on_device = True

    def __init__(self, samples: Any, stream: int, empty: Callable[..., Any]) -> None:
        self.samples, self.stream, self.empty = samples, stream, empty

    def run(self, work: Work, layouts: Layouts, out: dict[str, Any] | None) -> dict[str, Any]:
        outputs = {
            name: out[name] if out and name in out else self.empty(*layout)
            for name, layout in layouts.items()
        }
        if out and not all(isinstance(array, type(self.samples)) for array in out.values()):
            raise ValueError("out must hold arrays of the same library as the input.")
        lent = {name: array.__dlpack__(stream=NO_ORDERING) for name, array in outputs.items()}
        work(self.samples.__dlpack__(stream=NO_ORDERING), lent)
        return outputs


@cache
def kind_of(dtype: str) -> NDArray[Any]:
    return np.empty(0, dtype)


class Offer:
    """Our memory, for another library's from_dlpack."""

    def __init__(self, shape: tuple[int, ...], dtype: str) -> None:
        self.array = _core.DeviceArray(shape, kind_of(dtype))

    def __dlpack__(self, **_: object) -> object:
        return self.array.share()

    def __dlpack_device__(self) -> tuple[int, int]:
        return CUDA, self.array.device


class OnDefaultStream:
    """For JAX and any other library whose stream is its own affair. A call waits for its work."""

    is_on_device = True
    stream = 0

    def __init__(self, samples: Any) -> None:
        self.samples = samples

    def run(self, work: Work, layouts: Layouts, out: dict[str, Any] | None) -> dict[str, Any]:
        if out:
            raise ValueError("out needs arrays of NumPy, CuPy or PyTorch.")
        offers = {name: Offer(*layout) for name, layout in layouts.items()}
        lent = {name: offer.array.share() for name, offer in offers.items()}
        samples = self.samples.__dlpack__(stream=DEFAULT_STREAM)
        try:
            work(samples, lent)
            # This touches no values, so it can be done while the GPU works.
            adopt = self.samples.__array_namespace__().from_dlpack
            # The digest is ours alone, and adopting an array takes time.
            return {
                name: offer if name == "digest" else adopt(offer) for name, offer in offers.items()
            }
        finally:
            _core.wait_for_default_stream()


Place = Host | OnCurrentStream | OnDefaultStream


def place_of(samples: Any) -> Place:
    if not is_on_device(samples):
        return Host(samples)
    if (cupy := sys.modules.get("cupy")) and isinstance(samples, cupy.ndarray):
        return OnCurrentStream(samples, cupy.cuda.get_current_stream().ptr, cupy.empty)
    if (torch := sys.modules.get("torch")) and isinstance(samples, torch.Tensor):

        def empty(shape: tuple[int, ...], dtype: str) -> Any:
            return samples.new_empty(shape, dtype=getattr(torch, dtype))

        return OnCurrentStream(samples, torch.cuda.current_stream().cuda_stream, empty)
    return OnDefaultStream(samples)
