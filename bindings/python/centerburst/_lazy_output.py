"""Finishing a lazy result: its findings, and its way into a file."""

import re
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import on_host
from ._findings import DeferredList

RANK_OF_STATUS = {"skipped": 0, "passed": 1, "failed": 2}


def kind_of_warning(warning: str) -> str:
    """Blocks with the same trouble differ in its numbers."""
    return re.sub(r"\d[\d.e+-]*", "", warning)


def with_place(warning: str, origin: Sequence[int]) -> str:
    return f"in the block at {list(origin)}, {warning}"


class LazyFindings:
    """Those of all blocks together."""

    def __init__(self, blocks: Any) -> None:
        """`blocks` is a dask array with the findings of each."""
        self.blocks = blocks
        self._lists: dict[str, Any] | None = None

    @staticmethod
    def pending_in(warnings: Sequence[str]) -> "LazyFindings | None":
        findings = warnings.findings if isinstance(warnings, DeferredList) else None
        return findings if isinstance(findings, LazyFindings) and findings._lists is None else None

    @property
    def lists(self) -> dict[str, Any]:
        """Computes every block, unless that has been done for them."""
        return self._lists or self.take(self.blocks.compute())

    def show(self, name: str) -> str:
        return repr(self._lists[name]) if self._lists else f"<{name}, not yet computed>"

    def take(self, computed: NDArray[Any]) -> dict[str, Any]:
        blocks = list(computed.flat)
        self._lists = {
            "warnings": joined_warnings(blocks),
            "checks": worst_checks(blocks),
            "validation": joined_validation([block["validation"] for block in blocks]),
        }
        return self._lists


def joined_warnings(blocks: Sequence[Mapping[str, Any]]) -> list[str]:
    """The first of each kind."""
    firsts: dict[str, str] = {}
    for block in blocks:
        for warning in block["warnings"]:
            if (kind := kind_of_warning(warning)) not in firsts:
                is_of_all = all(warning in other["warnings"] for other in blocks)
                firsts[kind] = warning if is_of_all else with_place(warning, block["origin"])
    return list(firsts.values())


def worst_checks(blocks: Sequence[Mapping[str, Any]]) -> list[Any]:
    worst: dict[str, Any] = {}
    for check in (check for block in blocks for check in block["checks"]):
        earlier = worst.setdefault(check["name"], check)
        if RANK_OF_STATUS[check["status"]] > RANK_OF_STATUS[earlier["status"]]:
            worst[check["name"]] = check
    return list(worst.values())


def joined_validation(blocks: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    counts = [name for name in blocks[0] if name.endswith(("pixels", "bins"))]
    errors = [block["largest_error"] for block in blocks if block["largest_error"] is not None]
    sums = {name: sum(block[name] for block in blocks) for name in counts}
    return {**blocks[0], **sums, "largest_error": max(errors, default=None)}


def write_block(
    writer: _core.Writer, name: str, values: Any, block_info: Any = None
) -> NDArray[Any]:
    writer.write(name, [start for start, _ in block_info[0]["array-location"]], on_host(values))
    return np.zeros((1,) * values.ndim, bool)


def write_blocks(
    writer: _core.Writer, parts: Mapping[str, Any], findings: LazyFindings | None
) -> None:
    """In one pass, which also gives the findings."""
    import dask

    writes = []
    for name, array in parts.items():
        whole_rows = array if name in ("flags", "zpd") else array.rechunk({array.ndim - 1: -1})
        meta = np.empty((0,) * array.ndim, bool)
        writes.append(
            whole_rows.map_blocks(
                partial(write_block, writer, name), chunks=(1,) * array.ndim, meta=meta
            )
        )
    # Other processes could not reach the writer.
    found, _ = dask.compute(findings and findings.blocks, writes, scheduler="threads")
    if findings:
        findings.take(found)
