"""`check`: judges the work tree, the index, a range of commits, or everything."""

import os
from collections.abc import Callable, Sequence

from hive_lsp.core.engine.report import Policy, Report
from hive_lsp.errors import NoSuchPath, UserError
from hive_lsp.features.gate.inputs import CheckInputs, load_inputs
from hive_lsp.features.gate.judge import judge
from hive_lsp.repo import comparisons, disk
from hive_lsp.repo.ci_job import is_ci_job
from hive_lsp.repo.comparisons import Comparison
from hive_lsp.repo.git import Repo, find_repo, ignored_among
from hive_lsp.repo.worker import pool
from hive_lsp.repo.worker.runner import Progress

Location = str | os.PathLike[str]


class NoMemoriesFolder(UserError):
    pass


def check(
    root: Location = ".",
    paths: Sequence[Location] = (),
    *,
    staged: bool = False,
    base: str | None = None,
    all_files: bool = False,
    only: Sequence[str] = (),
    fix: bool = False,
    preview: Callable[[str], None] | None = None,
    strict: bool = False,
    allow_weakening: bool = False,
    use_cache: bool = True,
    list_touched: bool = True,
    progress: Progress | None = None,
    announce: Callable[[str], None] | None = None,
) -> Report:
    """Does what `hive-lsp check` does when started in `root`. Raises an exception where that exits 2.

    `preview` is given the fixes as a patch, and nothing is then written. In a CI job, `announce` is told which
    commits were chosen.
    """
    if staged + all_files + (base is not None) > 1:
        raise UserError("choose one of --staged, --base and --all")
    pool.warm_up()
    locations = [disk.typed_location(os.path.join(root, path)) for path in paths]
    repo = _repo_of(root, locations)._replace(use_cache=use_cache, runs_filters=True)
    selected = [_selected(repo, location) for location in locations]
    policy = Policy(strict=strict, allow_weakening=allow_weakening, only=named_lessons(repo, only))

    in_ci = None if staged or all_files or base is not None else _chosen_in_ci(repo, announce)

    def run(run_commands: bool = True) -> tuple[Comparison, Report]:
        comparison = in_ci or _comparison(repo, staged, base, all_files)
        return comparison, check_comparison(
            comparison, policy, selected, progress, run_commands=run_commands, list_touched=list_touched
        )

    def run_on(comparison: Comparison, files: Sequence[str]) -> Report:
        return check_comparison(comparison, policy, files, progress, run_commands=False)

    if not (fix or preview):
        return run()[1]
    from hive_lsp.features.gate.fix import patch_lines, planned_fixes
    from hive_lsp.features.gate.scope_fix import repair_scopes, scope_rewrites

    comparison, report = run(run_commands=False)
    rewrites, notices = planned_fixes(comparison, report, run_on, policy.only)
    if preview:
        preview("".join(patch_lines([*rewrites, *scope_rewrites(repo, report.weakenings)])))
        return report._replace(notices=(*report.notices, *notices))
    for rewrite in rewrites:
        disk.write_text(repo, rewrite.path, rewrite.after)
    repairs = repair_scopes(repo, report.weakenings)
    if rewrites or repairs or report.skipped_commands:
        report = run()[1]
    fixed = sum(rewrite.fixes for rewrite in rewrites) + len(repairs)
    return report._replace(fixed=fixed, notices=(*report.notices, *notices, *repairs))


def named_lessons(repo: Repo, names: Sequence[str]) -> frozenset[str]:
    """The ids for `Policy.only`."""
    if not names:
        return frozenset()
    from hive_lsp.features.gate.only import ids_named

    return ids_named(repo, names)


def check_comparison(
    comparison: Comparison,
    policy: Policy = Policy(),
    paths: Sequence[str] = (),
    progress: Progress | None = None,
    *,
    run_commands: bool = True,
    agent_start: str | None = None,
    list_touched: bool = False,
) -> Report:
    """The whole gate. `paths` are files and folders, from the repository's root, that limit what is reported.

    For an agent, command sensors and the opt-in come from the commit `agent_start` alone; without it none runs.
    """
    repo = comparison.repo
    files = [path for path in paths if os.path.isfile(repo.absolute(path))]
    ignored = ignored_among(repo, [path for path in paths if path])
    if ignored and len(ignored) == len(paths):
        raise UserError(f"{ignored[0]} is ignored by git, so it is not checked")
    also = [path for path in files if path not in ignored]
    inputs = load_inputs(comparison, policy, also=also, within=paths or ("",), progress=progress, remember=True)
    if not inputs.has_memories_folder():
        raise NoMemoriesFolder(f"no .ai/ folder in {repo.root}; run `hive-lsp init` to create one")
    focus = _focus(inputs, paths)
    report = judge(inputs, focus, list_touched=list_touched)
    if run_commands and (agent_start or any(rule.gate.run_commands for rule in report.skipped_commands)):
        from hive_lsp.features.gate.command_sensors import with_commands

        return with_commands(report, inputs, focus, agent_start)
    return report


def check_with_commands(repo: Repo, paths: Sequence[str] = ()) -> Report:
    """For the editor's explicit action: judges the saved files, and runs the command sensors that cover `paths`.

    Without paths, it runs those that the uncommitted change touches.
    """
    return check_comparison(comparisons.work_tree(repo), paths=paths)


def _focus(inputs: CheckInputs, paths: Sequence[str]) -> set[str] | None:
    if not paths or "" in paths:
        return None
    folders = tuple(f"{path}/" for path in paths)
    return {path for path in inputs.change.paths if path.startswith(folders)}.union(paths)


def _chosen_in_ci(repo: Repo, announce: Callable[[str], None] | None) -> Comparison | None:
    if not (repo.git_dir and is_ci_job()):
        return None
    from hive_lsp.features.gate import ci

    comparison, description = ci.change_under_test(repo)
    if announce:
        announce(f"Checking {description}.")
    return comparison


def _comparison(repo: Repo, staged: bool, base: str | None, all_files: bool) -> Comparison:
    if base is not None:
        return comparisons.since_base(repo, base)
    if staged:
        return comparisons.staged(repo)
    return comparisons.everything(repo) if all_files else comparisons.work_tree(repo)


def _repo_of(root: Location, locations: Sequence[str]) -> Repo:
    """The repository around `root`, unless the paths lie in another."""
    repo = find_repo(root)
    if not locations or not os.path.exists(first := locations[0]):
        return repo
    other = find_repo(first if os.path.isdir(first) else os.path.dirname(first))
    holds_all = all(other.relative(location) is not None for location in locations)
    return other if holds_all or repo.relative(first) is None else repo


def _selected(repo: Repo, location: str) -> str:
    path = repo.relative(location)
    if path is None:
        raise UserError(f"{os.path.normpath(location)} is outside {repo.root}; check one repository at a time")
    if not os.path.lexists(location):
        raise NoSuchPath(os.path.normpath(location))
    return path
