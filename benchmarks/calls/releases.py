"""A past bug: a package's source release, with one function put back as it was in the release before."""

import ast
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

CACHE = Path.home() / ".cache" / "agentlog" / "releases"

Function = ast.FunctionDef | ast.AsyncFunctionDef


class Bug(NamedTuple):
    package: str
    old: str
    new: str
    file: str
    function: str
    test: str


def release(package: str, version: str) -> Path:
    """The unpacked source release, which pip downloads the first time."""
    folder = CACHE / f"{package}-{version}"
    if not folder.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            options = ["-q", "--no-deps", "--no-binary", package, "-d", scratch]
            subprocess.run(
                [sys.executable, "-m", "pip", "download", *options, f"{package}=={version}"], check=True
            )
            [archive] = Path(scratch).iterdir()
            shutil.unpack_archive(archive, Path(scratch, "unpacked"), filter="data")
            [top] = Path(scratch, "unpacked").iterdir()
            top.rename(folder)
    return folder


def functions(source: str) -> dict[str, Function]:
    """Those at the top of a module or in its classes, by qualified name."""
    found: dict[str, Function] = {}

    def visit(body: list[ast.stmt], prefix: str) -> None:
        for node in body:
            if isinstance(node, ast.ClassDef):
                visit(node.body, f"{prefix}{node.name}.")
            elif isinstance(node, Function):
                found[prefix + node.name] = node

    visit(ast.parse(source).body, "")
    return found


def lines_of(function: Function) -> slice:
    first = min(node.lineno for node in (function, *function.decorator_list))
    return slice(first - 1, function.end_lineno)


def unpack(bug: Bug, folder: Path) -> None:
    shutil.copytree(release(bug.package, bug.new), folder)
    old = (release(bug.package, bug.old) / bug.file).read_text(encoding="utf-8")
    new = (folder / bug.file).read_text(encoding="utf-8")
    lines = new.split("\n")
    lines[lines_of(functions(new)[bug.function])] = old.split("\n")[lines_of(functions(old)[bug.function])]
    (folder / bug.file).write_text("\n".join(lines), encoding="utf-8")


def pytest_arguments() -> list[str]:
    """Without the package's own options and warning filters, which need plugins that it does not ship."""
    return ["-m", "pytest", "-q", "-p", "no:cacheprovider", "-o", "addopts=", "-o", "filterwarnings="]


def variables(folder: Path) -> dict[str, str]:
    return {"PYTHONPATH": f"{folder / 'src'}:{folder}", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
