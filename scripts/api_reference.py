"""Prints docs/python_api.md, from the docstrings and signatures in the package's source."""

import ast
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path

PACKAGE = Path(__file__).parents[1] / "bindings/python/centerburst"
ORDER = """
    open Cube restore Plan Result Flag run StageView Live Delivery Counts MatchedFilter is_available
"""
OPENING = """\
# Python reference

Made from the docstrings by `scripts/api_reference.py`.
[Python](python.md) and [Live frames](live.md) show these in use."""

Definition = ast.ClassDef | ast.FunctionDef


def public_definitions() -> dict[str, Definition]:
    """What `__init__.py` imports from the package's modules."""
    definitions: dict[str, Definition] = {}
    for statement in ast.parse((PACKAGE / "__init__.py").read_text()).body:
        if isinstance(statement, ast.ImportFrom) and statement.module:
            names = {alias.name for alias in statement.names}
            module = ast.parse((PACKAGE / f"{statement.module}.py").read_text())
            definitions |= {
                each.name: each
                for each in module.body
                if isinstance(each, Definition) and each.name in names
            }
    return definitions


def signature(name: str, function: ast.FunctionDef) -> str:
    """As a caller writes it, without the types."""
    own = function.args
    defaults = [None] * (len(own.args) - len(own.defaults)) + own.defaults

    def spelt(argument: ast.arg, default: ast.expr | None) -> str:
        return argument.arg + (f"={ast.unparse(default)}" if default else "")

    parts = [spelt(*pair) for pair in zip(own.args, defaults, strict=True) if pair[0].arg != "self"]
    parts += ["*", *map(spelt, own.kwonlyargs, own.kw_defaults)] if own.kwonlyargs else []
    parts += [f"**{own.kwarg.arg}"] if own.kwarg else []
    returns = ast.unparse(function.returns).strip("'") if function.returns else "None"
    return f"`{name}({', '.join(parts)})`" + ("" if returns == "None" else f" → `{returns}`")


def fields_of(definition: ast.ClassDef) -> Iterator[str]:
    """Attributes, each with the string that follows it, and properties."""
    for statement, following in zip_longest(definition.body, definition.body[1:]):
        text = ""
        if isinstance(statement, ast.AnnAssign):
            name, kind = ast.unparse(statement.target), ast.unparse(statement.annotation)
            if isinstance(following, ast.Expr):
                text = ast.literal_eval(following.value)
        elif isinstance(statement, ast.Assign):
            name, kind = ast.unparse(statement.targets[0]), ast.unparse(statement.value)
        elif (
            isinstance(statement, ast.FunctionDef)
            and statement.decorator_list
            and statement.returns
        ):
            name, kind = statement.name, ast.unparse(statement.returns)
            text = ast.get_docstring(statement) or ""
        else:
            continue
        if not name.startswith("_"):
            cells = (cell.replace("|", "\\|") for cell in (f"`{name}`", f"`{kind}`", text))
            yield f"| {' | '.join(cells)} |"


def section_for(definition: Definition) -> Iterator[str]:
    yield f"## {definition.name}"
    if isinstance(definition, ast.FunctionDef):
        yield signature(definition.name, definition)
        yield ast.get_docstring(definition) or ""
        return
    methods = {
        each.name: each
        for each in definition.body
        if isinstance(each, ast.FunctionDef) and not each.decorator_list
    }
    if "__init__" in methods:
        yield signature(definition.name, methods["__init__"])
    yield ast.get_docstring(definition) or ""
    if fields := list(fields_of(definition)):
        yield "\n".join(["| name | type or value | |", "| --- | --- | --- |", *fields])
    for name, method in methods.items():
        if name == "__call__" or not name.startswith("_"):
            yield f"### {definition.name}.{name}".replace("__call__", "\\_\\_call\\_\\_")
            yield signature(name, method)
            yield ast.get_docstring(method) or ""


def main() -> None:
    definitions = public_definitions()
    names = sorted(definitions, key=ORDER.split().index)
    print(OPENING, *(part for name in names for part in section_for(definitions[name])), sep="\n\n")


if __name__ == "__main__":
    main()
