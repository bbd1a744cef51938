"""A whole run from file to file."""

import json
import os
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from . import _core
from ._call import as_json, assignment
from ._engine import Progress
from ._messages import Rewording


def run(
    config: str | os.PathLike[str] | Mapping[str, Any],
    set: Mapping[str, Any] | None = None,
    *,
    force: bool = False,
    resume: bool = False,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Does what `restore --config` does, and returns the summary that its `--json` gives.

    `config` is a file's name, or YAML text or a mapping, whose paths count from the working folder.
    `set` changes keys as `--set` does, such as `{"stages.fft.zero_fill": 2}`. The summary's
    warnings are also issued as Python's. If files of a pattern fail, the others are restored, and
    then ValueError is raised, with the summary as its attribute `summary`.
    """
    text = as_json(config) if isinstance(config, Mapping) else os.fspath(config)
    is_file = isinstance(config, os.PathLike) or (isinstance(config, str) and not is_yaml(text))
    settings = [(assignment(key, value), f"set[{key!r}]") for key, value in (set or {}).items()]
    file = Path(text).expanduser() if is_file else None
    # All of a mapping is on one line.
    with Rewording(
        None, *([(r"line 1 of the config", "the config")] if isinstance(config, Mapping) else [])
    ):
        summary: dict[str, Any] = json.loads(
            _core.run_config(file, text, settings, force, resume, progress)
        )
    for warning in summary.get("warnings", ()):
        warnings.warn(warning, stacklevel=2)
    for outcome in summary.get("files", ()):
        for warning in outcome.get("warnings", ()):
            warnings.warn(f"{outcome['input']}: {warning}", stacklevel=2)
    if summary["status"] == "failed":
        raise FilesFailed(summary)
    return summary


def is_yaml(text: str) -> bool:
    return ("\n" in text or ": " in text) and not os.path.exists(text)


class FilesFailed(ValueError):
    def __init__(self, summary: dict[str, Any]) -> None:
        super().__init__(summary)
        self.summary = summary

    def __str__(self) -> str:
        files = self.summary["files"]
        first = next(outcome for outcome in files if outcome["status"] == "failed")
        failed = f"{self.summary['failed']} of {len(files)} files failed."
        return f"{failed} The first is {first['input']}: {first['error']}"
