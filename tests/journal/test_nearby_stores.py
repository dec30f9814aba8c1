import shutil

import pytest

from tests.programs import Project
from tests.repositories import folder_in, git, repository_in

CRASH = "{}['absent']"


@pytest.fixture
def repository(project):
    return repository_in(project, "shop")


def test_a_run_is_stored_at_the_top_and_found_from_any_folder_or_worktree(repository):
    service, docs = folder_in(repository, "svc"), folder_in(repository, "docs/deep")
    git(repository, "worktree", "add", "-q", "../fix")

    service.launch(CRASH, exits=1)

    assert "KeyError" in repository.context
    assert not service.store.exists()
    for place in (repository, service, docs):
        done = place.agentlog("context")
        assert ("KeyError" in done.stdout, done.stderr) == (True, "")
    done = Project(repository.folder.parent / "fix").agentlog("context")
    assert "KeyError" in done.stdout
    assert done.stderr == "agentlog: reading the runs in ../shop/.agentlog\n"
    assert "no sessions" in Project(repository.folder.parent).agentlog("context", exits=2).stderr


def test_a_store_in_a_subfolder_goes_on_working(repository):
    service = folder_in(repository, "svc")
    service.launch(CRASH, exits=1)
    shutil.move(repository.store, service.store)
    older = service.recording.session.info.id

    service.launch("1 / 0", exits=1)

    assert not repository.store.exists()
    assert "ZeroDivisionError" in repository.agentlog("context").stdout
    repository.launch("int('x')", exits=1)
    assert "ValueError" in repository.agentlog("context").stdout
    assert "ZeroDivisionError" in service.agentlog("context").stdout
    assert "KeyError" in repository.agentlog("context", older).stdout


def test_a_home_folder_in_git_is_not_one_project(repository):
    service = folder_in(repository, "svc")

    service.launch(CRASH, exits=1, HOME=repository.folder)

    assert "KeyError" in service.context
