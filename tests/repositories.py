"""Git checkouts for tests."""

from tests.programs import Project


def git(project, *words):
    done = project.run("git", "-c", "user.name=t", "-c", "user.email=t@example.com", *words)
    assert done.returncode == 0, done.stderr


def folder_in(project, name):
    (project.folder / name).mkdir(parents=True, exist_ok=True)
    return Project((project.folder / name).resolve())


def repository_in(project, name, files=None):
    top = folder_in(project, name)
    for path, text in (files or {}).items():
        top.write(path, text)
    git(top, "init", "-q")
    git(top, "add", ".")
    git(top, "commit", "-q", "--allow-empty", "-m", "Start")
    return top


def clone_of(top, project, name="clone"):
    git(top, "clone", "-q", ".", project.folder / name)
    return folder_in(project, name)
