import time

PATIENCE = 120


def eventually(look, pause=time.sleep):
    """The first true answer of `look`."""
    deadline = time.monotonic() + PATIENCE
    while not (seen := look()):
        assert time.monotonic() < deadline, "it never happened"
        pause(0.1)
    return seen


def new_memories(project):
    """The texts of the memories that no commit holds."""
    paths = project.git("ls-files", "--others", "--", ".ai/memories/*.md").splitlines()
    return [project.read(path) for path in paths]
