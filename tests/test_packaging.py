import ast
import sys
import tomllib
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
EXTRAS = [each for name in ("torch", "cjk", "thai", "cluster") for each in PROJECT["optional-dependencies"][name]]
DECLARED = {canonicalize_name(each.name): each for each in map(Requirement, PROJECT["dependencies"] + EXTRAS)}


def imported():
    for path in (ROOT / "src").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.split(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield node.module.split(".")[0]


def test_every_library_that_is_imported_is_declared():
    providers = metadata.packages_distributions()
    libraries = set(imported()) - sys.stdlib_module_names - {"diachrony"}
    undeclared = [
        name for name in libraries if not DECLARED.keys() & set(map(canonicalize_name, providers.get(name, [name])))
    ]
    assert len(libraries) > 30 and undeclared == []


def test_each_lower_bound_is_the_version_that_is_tested():
    lines = [line.split("==") for line in (ROOT / "constraints.txt").read_text().splitlines() if "==" in line]
    tested = {canonicalize_name(name): version for name, version in lines}
    bounds = {name: {each.version for each in DECLARED[name].specifier if each.operator == ">="} for name in DECLARED}
    assert bounds == {name: {tested.get(name)} for name in DECLARED}
