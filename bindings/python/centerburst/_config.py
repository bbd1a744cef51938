"""From keywords to the text of a config."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from ._arrays import on_host

Stage = str | Mapping[str, Any]

USUAL_STAGES = ("dc_removal", "apodization", "phase_correction", "fft")
INPUT_KEYS = ("opd_axis", "sweep_axis", "sweep_directions", "time")
# Under any other key, an array is a source.
LIST_KEYS = ("coefficients", "size", "search", "optical_axis", "apparent", "actual")


def write_config(
    config: str | None,
    stages: Sequence[Stage] | None,
    keys: Mapping[str, Any],
    sources: dict[str, Any],
) -> str:
    """Adds the arrays among the options to `sources`."""
    if config is not None:
        if not isinstance(config, str):
            raise TypeError("config must be YAML text, as from Path.read_text().")
        if stages is not None or keys:
            raise TypeError("give either a config, or the stages and the instrument as keywords.")
        return config

    def plain(key: str, value: Any) -> Any:
        if isinstance(value, Mapping):
            return {
                "path" if name == "array" else name: plain(name, item)
                for name, item in value.items()
            }
        if isinstance(value, list | tuple):
            return [plain(key, item) for item in value]
        if not hasattr(value, "shape"):
            return value
        if not value.shape or key in LIST_KEYS:
            return value.tolist()
        name = f"array {len(sources) + 1}"
        sources[name] = on_host(value)
        return name

    tree = {
        "input": {key: value for key, value in keys.items() if key in INPUT_KEYS},
        "instrument": {key: value for key, value in keys.items() if key not in INPUT_KEYS},
        "stages": USUAL_STAGES if stages is None else stages,
    }
    return json.dumps(plain("", tree), ensure_ascii=False)
