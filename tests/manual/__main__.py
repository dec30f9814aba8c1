import sys
import tempfile
from pathlib import Path

import tests.conftest  # noqa: F401 (it sets the environment that the tests run in)
from tests.manual import consoles, reference
from tests.pages import PATHS, ROOT
from tests.programs import Project


def write(path, text):
    if not path.exists() or path.read_text() != text:
        path.write_text(text)
        print(f"updated {path.relative_to(ROOT)}")


known = [*reference.GENERATED, *consoles.WITH_CONSOLES]
for name in [Path(each).name for each in sys.argv[1:]] or known:
    if name in reference.GENERATED:
        write(reference.FOLDER / name, reference.page(name))
    elif name in known:
        with tempfile.TemporaryDirectory() as folder:
            write(PATHS[name], consoles.rerun(name, Project(Path(folder).resolve())))
    else:
        sys.exit(f"nothing in {name} is generated; choose from {', '.join(known)}")
