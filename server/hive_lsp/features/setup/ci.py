"""The step of `init --ci` that writes a job to run the gate."""

import json
import os
import re
from urllib.parse import urlsplit

from hive_lsp.features.setup import ci_github, ci_gitlab, ci_remember
from hive_lsp.repo.git import Repo, commit_id, git_answer
from hive_lsp.repo.setup_plan import Plan


def install(plan: Plan) -> None:
    if plan.options.ci:
        source = os.environ.get("HIVE_LSP_SOURCE") or install_source(plan.repo)
        if plan.options.ci == "github":
            ci_github.install(plan, source)
            ci_remember.install(plan, source)
        else:
            ci_gitlab.install(plan, source)


def uninstall(plan: Plan) -> None:
    ci_github.uninstall(plan)
    ci_remember.uninstall(plan)
    ci_gitlab.uninstall(plan)


def install_source(repo: Repo) -> str:
    """What pip can install this very version from on another machine. Empty if that is not known."""
    from importlib.metadata import distributions
    from urllib.request import url2pathname

    recorded = next(
        filter(None, (found.read_text("direct_url.json") for found in distributions(name="hive-lsp"))), "{}"
    )
    origin = json.loads(recorded)
    url, commit = origin.get("url", ""), origin.get("vcs_info", {}).get("commit_id")
    if url.startswith("file:"):
        folder = url2pathname(urlsplit(url).path)
        if (inside := repo.relative(folder)) is not None and os.path.isdir(folder):
            return f"./{inside}"
        checkout = Repo(folder, folder) if os.path.exists(os.path.join(folder, ".git")) else Repo(folder)
        url = git_answer(checkout, "config", "remote.origin.url") or ""
        commit = git_answer(checkout, "merge-base", "HEAD", "@{upstream}") or commit_id(checkout, "HEAD")
    # The address may hold a token, and a CI job has no SSH key.
    parts = re.fullmatch(r"(?:(?:https?|ssh|git)://(?:[^/]*@)?([^/]+)/|[\w.-]+@([\w.-]+):)([\w./~-]+)", url)
    return f"git+https://{parts[1] or parts[2]}/{parts[3]}@{commit}" if parts and commit else ""
