"""Find where a module uses a private name of Scrapy's or Twisted's."""

import ast
import inspect
import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path

FRAMEWORKS = ("scrapy", "twisted")
# Public in the standard library, whatever else may have such a name.
NAMED_TUPLES = {"_replace", "_asdict", "_fields", "_make"}
DEFINITION = re.compile(r"(?:def |class |self\.|cls\.|^ *)(_[A-Za-z]\w*)(?=\(|:| =)", re.MULTILINE)


def is_private(name):
    return name.startswith("_") and not name.endswith("__")


@cache
def framework_names():
    folders = [Path(find_spec(name).origin).parent for name in FRAMEWORKS]
    files = [file for each in folders for file in each.rglob("*.py") if "test" not in file.parts]
    names = {name for file in files for name in DEFINITION.findall(file.read_text("utf-8"))}
    return names - NAMED_TUPLES


def inherited_names(kind):
    bases = [base for base in kind.__mro__ if base.__module__.partition(".")[0] in FRAMEWORKS]
    return {name for base in bases for name in DEFINITION.findall(inspect.getsource(base))}


def names_in(module):
    """Pairs of a line number and a name."""
    tree = ast.parse(Path(module.__file__).read_text("utf-8"))
    own = {name for _, name in _members(tree)}
    found = [(line, name) for line, name in _imported(tree) if is_private(name)]
    found += [
        (line, name)
        for line, name in _of_other_objects(tree)
        if is_private(name) and name not in own and name in framework_names()
    ]
    for node in tree.body:
        if isinstance(node, ast.ClassDef):
            inherited = inherited_names(getattr(module, node.name))
            found += [(line, name) for line, name in _members(node) if name in inherited]
    return sorted(set(found))


def _imported(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                parts = f"{getattr(node, 'module', None) or ''}.{alias.name}".strip(".").split(".")
                if parts[0] in FRAMEWORKS:
                    yield from ((node.lineno, part) for part in parts)


def _is_own(attribute):
    return ast.unparse(attribute.value) in ("self", "cls", "super()")


def _members(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            yield node.lineno, node.name
        elif isinstance(node, ast.Attribute) and _is_own(node):
            yield node.lineno, node.attr


def _of_other_objects(tree):
    for node in ast.walk(tree):
        match node:
            case ast.Attribute() if not _is_own(node):
                yield node.lineno, node.attr
            case ast.Call(ast.Name("getattr" | "setattr" | "hasattr"), [_, ast.Constant(name), *_]):
                yield node.lineno, name
