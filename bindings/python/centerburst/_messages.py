"""The engine's errors speak of a config and a command line. These make them speak of the call."""

import re
from collections.abc import Sequence
from types import TracebackType

OF_THE_COMMAND_LINE = (
    (r"--backend (\w+)", r'backend="\1"'),
    (r"--force", "force=True"),
    (r"--resume", "resume=True"),
    (r"--set\b", "set"),
    (r" after --config", ""),
    (r"--config takes", "run takes"),
    (r"the program gave only", "the call gave only"),
)
OF_THE_SECTIONS = (
    (r"^(input|instrument)\.\w+=[^:]*: ", ""),
    (r"unknown key ('.*') in instrument\.", r"unknown keyword \1."),
    (r"^(instrument|input) (?=does|has|gives)", "the call "),
    (r"\b(?:input|instrument)\.(?=(?!h5\b)[a-z_]{4,}\b)", ""),
    (r"a list with '- ' before each stage", "a list"),
    (r"\bthe config\b", "the call"),
    (r" Check the dataset\.", ""),
)


class Rewording:
    """A context in which the engine's errors get other words."""

    def __init__(self, places: Sequence[str] | None = None, *more: tuple[str, str]) -> None:
        """`places` has what to call each line of a config that was written from keywords."""
        self._places = places
        self._rules = (*(OF_THE_SECTIONS if places else ()), *more, *OF_THE_COMMAND_LINE)

    def __enter__(self) -> None:
        pass

    def __exit__(
        self, kind: object, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        # An error from the user's own function has been through that function's frame.
        is_of_engine = trace is not None and trace.tb_next is None
        if is_of_engine and error is not None and kind in (ValueError, RuntimeError, OSError):
            error.args = (self.reword(str(error)),)

    def reword(self, message: str) -> str:
        message = re.sub(r"(?<![\w./])config:(\d+)", self._place, message.removeprefix("config: "))
        message = message.removeprefix(": ")
        for pattern, words in self._rules:
            message = re.sub(pattern, words, message)
        return message

    def _place(self, mention: re.Match[str]) -> str:
        line = int(mention[1])
        return self._places[line - 1] if self._places else f"line {line} of the config"
