import pytest

from support.gate import init, with_lesson, with_remote


@pytest.fixture
def taught(project):
    """Has a lesson and a remote, and no hooks yet."""
    with_lesson(project)
    with_remote(project)
    return project


@pytest.fixture
def guarded(taught):
    """Has the hooks too, and everything is pushed."""
    init(taught)
    taught.commit()
    taught.git("push", "-q", "--no-verify", "-u", "origin", "main")
    return taught
