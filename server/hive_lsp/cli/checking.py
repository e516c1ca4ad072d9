"""Runs `check`, and prints its report."""

import os
import sys
from argparse import Namespace
from typing import TYPE_CHECKING

from hive_lsp import __version__
from hive_lsp.cli.output import print_file, print_json, progress_bar, remark, wants_colour
from hive_lsp.cli.startup import prewarm
from hive_lsp.errors import UserError
from hive_lsp.repo.ci_job import is_ci_job

if TYPE_CHECKING:
    from hive_lsp.core.engine.report import Report


def run_check(args: Namespace) -> int:
    prewarm("commit" if args.staged or args.hook == "pre-commit" else None, workers=2 if args.all else 1)
    from hive_lsp.repo.worker import pool

    with pool.meanwhile(_import_text_reports):
        return _run_hook(args.hook, args) if args.hook else _run_command(args)


def _import_text_reports() -> None:
    from hive_lsp.features.gate.reports import frame, text  # noqa: F401


def _run_command(args: Namespace) -> int:
    from hive_lsp.features.gate.check import check

    if args.diff and args.format != "text":
        raise UserError("--diff prints a patch, so it takes no --format")
    patches: list[str] = []
    with progress_bar("Checking") as progress:
        report = check(
            paths=args.paths,
            staged=args.staged,
            base=args.base,
            all_files=args.all,
            only=args.only,
            fix=args.fix,
            preview=patches.append if args.diff else None,
            strict=args.strict,
            allow_weakening=args.allow_weakening,
            use_cache=not args.no_cache,
            list_touched=args.format in ("json", "markdown") or bool(args.summary),
            progress=progress,
            announce=remark,
        )
    if args.diff:
        _print_patch(patches[0], report, args)
    elif args.format == "sarif" and "GITHUB_ACTIONS" in os.environ and not (args.all or args.paths):
        _print_for_code_scanning(report, args)
    else:
        _print(report, args.format)
    is_bare = not (args.paths or args.staged or args.base or args.all)
    if is_bare and not report.files_checked and args.format == "text" and sys.stderr.isatty():
        remark("That covers uncommitted changes only; `--base REF` checks commits, and `--all` every file.")
    if args.summary:
        from hive_lsp.features.gate.reports.markdown import report_markdown

        with open(args.summary, "a", encoding="utf-8", errors="replace") as file:
            print(report_markdown(report), file=file)
    return int(report.blocked and not args.exit_zero)


def _print_patch(patch: str, report: "Report", args: Namespace) -> None:
    from hive_lsp.features.gate.reports.fix_advice import after_preview

    print_file(patch)
    remark(after_preview(report, has_patch=bool(patch), are_named=bool(args.only)))


def _print_for_code_scanning(report: "Report", args: Namespace) -> None:
    """GitHub closes each alert that an upload lacks, so the findings outside the change are listed too."""
    from hive_lsp.features.gate.ci_reports import with_all_findings
    from hive_lsp.features.gate.reports.ci_formats import sarif
    from hive_lsp.features.gate.reports.text import report_text

    everything = _shown(with_all_findings(report, args.only), keep_source=True)
    print_json(sarif(everything, __version__, with_existing=True))
    remark(report_text(_shown(report)))


def _shown(report: "Report", *, keep_source: bool = False) -> "Report":
    """In a CI job, without the secrets that it quotes."""
    if not is_ci_job():
        return report
    from hive_lsp.features.gate.reports.masking import masked

    return masked(report, keep_source=keep_source)


def _print(report: "Report", form: str) -> None:
    from hive_lsp.features.gate.reports.text import report_text

    if form == "text":
        print(report_text(_shown(report), wants_colour()))
    elif form == "concise":
        from hive_lsp.features.gate.reports import concise

        print(concise.finding_lines(_shown(report)), end="", flush=True)
        remark(concise.everything_else(report))
    elif form == "json":
        print_json(report.to_json())
    elif form == "markdown":
        from hive_lsp.features.gate.reports.markdown import report_markdown

        print(report_markdown(report))
    else:
        from hive_lsp.features.gate.reports import ci_formats

        if form == "github":
            print(ci_formats.github(_shown(report)))
        else:
            listed = _shown(report, keep_source=True)
            print_json(ci_formats.sarif(listed, __version__) if form == "sarif" else ci_formats.gitlab(listed))
            # These go to a file, and the job's log should still say why it failed.
            remark(report_text(_shown(report)))


def _run_hook(hook: str, args: Namespace) -> int:
    """A hook that has nothing to say prints nothing."""
    from hive_lsp.core.engine.report import Policy
    from hive_lsp.features.gate.check import named_lessons
    from hive_lsp.features.gate.git_hooks import run_hook
    from hive_lsp.features.gate.reports.text import hook_text
    from hive_lsp.repo.git import find_repo

    if args.paths or args.fix or args.diff or args.summary or args.format != "text":
        raise UserError("--hook takes no PATH, --fix, --diff, --summary or --format; use --staged or --base for those")
    if hook == "pre-push" and sys.stdin.isatty():
        raise UserError("git gives this hook the pushed refs on stdin; by hand, use `hive-lsp check --base REF`")
    stdin = os.fsdecode(sys.stdin.buffer.read()) if hook == "pre-push" else ""
    only = named_lessons(find_repo(), args.only) if args.only else frozenset()
    policy = Policy(args.strict, args.allow_weakening, only=only)
    with progress_bar("Checking") as progress:
        verdicts = run_hook(hook, stdin, policy, progress, use_cache=not args.no_cache)
    for ref, report, caveat in verdicts:
        if report is None:
            remark(f"hive-lsp: {ref or 'this checkout'} has no .ai/ folder, so it was not checked.")
        elif text := hook_text(_shown(report), ref, wants_colour()):
            print(text, flush=True)
        if report and caveat:
            remark(f"hive-lsp: {caveat}")
    return int(any(report and report.blocked for _, report, _ in verdicts) and not args.exit_zero)
