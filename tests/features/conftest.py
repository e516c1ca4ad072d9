import pytest

from hive_lsp.repo.git import find_repo
from support.gate import init, with_lesson, with_remote


@pytest.fixture
def repo(project):
    return find_repo(project.root)


@pytest.fixture
def taught(project):
    """Has a lesson and a remote, and no hooks yet."""
    with_lesson(project)
    with_remote(project)
    return project


@pytest.fixture
def hooked(taught):
    """Has the hooks too, and everything is pushed."""
    init(taught)
    taught.commit()
    taught.git("push", "-q", "--no-verify", "-u", "origin", "main")
    return taught
