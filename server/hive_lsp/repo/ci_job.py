"""Whether this is a CI job."""

import os

_SIGNS = ("CI", "GITHUB_ACTIONS", "GITLAB_CI")


def is_ci_job() -> bool:
    return any(os.environ.get(name, "").lower() not in ("", "0", "false") for name in _SIGNS)
