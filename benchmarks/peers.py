"""The usual chain in array libraries, as a capable user of each would write it."""

import math
from collections.abc import Callable
from typing import Any

from harness import SAMPLE_STEP, SCALE, median_seconds

PHASE_HALF_WIDTH = 128


def mertz(xp: Any, rfft: Callable[..., Any], rows: Any, index: Any, length: int) -> Any:
    """`xp` is the array library, and `index` counts the samples in float32."""

    def window(distance: Any, half_width: Any) -> Any:
        # Blackman-Harris with three terms, from one cosine.
        cosine = xp.cos(distance * (math.pi / half_width))
        return xp.where(distance <= half_width, (0.15844 * cosine + 0.49755) * cosine + 0.34401, 0)

    centred = rows - rows.mean(-1)[:, None]
    before = index[abs(centred).argmax(-1)][:, None]
    after = rows.shape[-1] - 1 - before
    short_wing, long_wing = xp.minimum(before, after), xp.maximum(before, after)
    distance = abs(index - before)
    apodized = SCALE * centred * window(distance, long_wing)

    width = xp.minimum(short_wing, long_wing - short_wing)
    q = xp.clip((distance - (short_wing - width)) / xp.clip(width, 1, None), 0, 1)
    rise = q * q * q * (2.5 - 1.5 * q * q)
    ramp = xp.where((index > before) == (before <= after), 1 + rise, 1 - rise)

    spectrum = rfft(apodized * ramp, length)
    phase = rfft(apodized * window(distance, xp.clip(short_wing, 1, PHASE_HALF_WIDTH)), length)
    return (spectrum.real * phase.real + spectrum.imag * phase.imag) / (abs(phase) + 1e-30)


def time_jax(rows: Any, length: int) -> tuple[float, Any]:
    """Returns the seconds for resident data, and a sample of the spectra."""
    import jax
    import jax.numpy as jnp

    index = jnp.arange(rows.shape[-1], dtype=jnp.float32)
    resident = jnp.asarray(rows)
    chain = jax.jit(lambda x: mertz(jnp, jnp.fft.rfft, x.astype(jnp.float32), index, length))
    seconds = median_seconds(lambda: chain(resident).block_until_ready())
    return seconds, jax.device_get(chain(resident)[::SAMPLE_STEP])


def time_torch(rows: Any, length: int) -> tuple[float, Any]:
    import torch

    index = torch.arange(rows.shape[-1], dtype=torch.float32, device="cuda")
    # The simulated counts fit into int16, which PyTorch supports better than uint16.
    resident = torch.from_numpy(rows.astype("int16")).cuda()
    torch.compiler.reset()
    chain = torch.compile(
        lambda x: mertz(torch, torch.fft.rfft, x.float(), index, length), dynamic=False
    )
    seconds = median_seconds(lambda: (chain(resident), torch.cuda.synchronize()))
    return seconds, chain(resident)[::SAMPLE_STEP].cpu().numpy()
