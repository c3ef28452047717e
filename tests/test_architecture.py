"""Imports point one way, and the textbook needs nothing but the standard library."""

import ast
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import mrlab

PACKAGE = Path(mrlab.__file__).parent
LAYERS = [
    {"stages", "errors", "frame", "fonts", "browser"},
    {"options", "io"},
    {"formats"},
    {"runtime"},
    {"trace"},
    {"job"},
    {"packing", "judge"},
    {"views", "streaming"},
    {"show", "diagnosis"},
    {"course"},
    {"cli"},
    {"__main__"},
]
LEVEL = {part: level for level, parts in enumerate(LAYERS) for part in parts}
DRAWS_ITSELF = "mrlab.job.run", "mrlab.views"
"""The one import that points up: a Run asks the views for its picture."""
MODULES = {
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__"): path
    for path in PACKAGE.rglob("*.py")
    if "notebooks" not in path.relative_to(PACKAGE).parts
}


def imports_in(node):
    """Every import that runs, those inside functions too."""
    match node:
        case ast.If(test=ast.Name("TYPE_CHECKING")):
            return
        case ast.Import(names):
            yield from (alias.name for alias in names)
        case ast.ImportFrom(module, names):
            yield from (full if (full := f"{module}.{alias.name}") in MODULES else module for alias in names)
    for child in ast.iter_child_nodes(node):
        yield from imports_in(child)


IMPORTS = {
    name: {
        other
        for other in imports_in(ast.parse(path.read_bytes()))
        if (name, other[: len(DRAWS_ITSELF[1])]) != DRAWS_ITSELF
    }
    for name, path in MODULES.items()
}


def level(module):
    """`mrlab` itself gathers the names of the job's layer and those below."""
    return LEVEL[module.split(".")[1]] if "." in module else LEVEL["job"] + 0.5


def test_no_module_imports_from_a_higher_layer():
    ours = [(name, other) for name in IMPORTS for other in IMPORTS[name] if other in MODULES]
    assert len(ours) > 200
    assert [(name, other) for name, other in ours if level(other) > level(name)] == []


def test_no_imports_go_round_in_a_circle():
    assert set(TopologicalSorter(IMPORTS).static_order()) >= set(MODULES)


@pytest.mark.parametrize("name", [name for name in MODULES if name.startswith("mrlab.stages.")])
def test_a_stage_needs_only_the_standard_library_and_raises_nothing(name):
    assert IMPORTS[name] - {"mrlab.stages"} <= sys.stdlib_module_names | {"collections.abc"}
    assert not any(isinstance(node, ast.Raise) for node in ast.walk(ast.parse(MODULES[name].read_bytes())))
