"""`hive-lsp memory save`, `tried` and `update`."""

import argparse
import os
from typing import TYPE_CHECKING, Any

from hive_lsp.cli.commands.sensors import arm as arm_commands
from hive_lsp.cli.lesson_options import (
    add_list,
    add_verb,
    current_folder,
    open_repo,
    positive,
    read_text_option,
    typed_paths,
)
from hive_lsp.cli.output import print_json, progress_bar, remark
from hive_lsp.core.memory.model import SCOPES, SENSOR_KINDS, SEVERITIES, STATUSES, TYPES, Activation
from hive_lsp.errors import UserError

if TYPE_CHECKING:
    from hive_lsp.cli.lesson_options import Commands
    from hive_lsp.features.lessons.memories import Lesson, Saved
    from hive_lsp.features.sensors.arm import Proposal
    from hive_lsp.repo.git import Repo


def add_commands(commands: "Commands") -> None:
    parser = add_verb(commands, "save", save, alias="add")
    _add_text(parser)
    _add_details(parser)
    _add_place(parser)
    parser.add_argument("--slug", help="the last part of the id (default: from the title)")
    parser.add_argument("--vault", nargs="?", const="", metavar="NAME", help="save a note in your vault instead")
    add_list(parser, "--activation-keyword", help="for a skill: words in a task that bring it up")
    add_list(parser, "--activation-glob", help="for a skill: files that bring it up")
    parser.add_argument("--activation-always", action="store_true", help="for a skill: bring it up for every task")
    # Hivelore infers tags unless given this. We never do.
    parser.add_argument("--no-auto-tag", action="store_true", help=argparse.SUPPRESS)

    parser = add_verb(commands, "tried", tried)
    parser.add_argument("--what", required=True, metavar="TEXT", help="what was tried; it becomes the title")
    parser.add_argument("--why-failed", required=True, metavar="TEXT", help="what went wrong")
    parser.add_argument("--instead", metavar="TEXT", help="what to do instead")
    _add_details(parser)
    _add_place(parser)
    _add_sensor(parser)

    parser = add_verb(commands, "update", update, named=True)
    _add_text(parser)
    _add_details(parser)
    edit = parser.add_mutually_exclusive_group()
    edit.add_argument("--append", metavar="TEXT", help="add this at the end of its text")
    edit.add_argument("--replace", nargs=2, metavar=("OLD", "NEW"), help="replace a passage that is there once")
    parser.add_argument("--status", type=str.lower, choices=STATUSES, help="`deprecated` retires it")
    parser.add_argument("--edit", action="store_true", help="open its file in $VISUAL or $EDITOR")
    parser.add_argument("-e", "--editor", metavar="COMMAND", help="open its file with this command")


def _add_text(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--type", type=str.lower, choices=TYPES, help="the kind of lesson (a new one: gotcha)")
    parser.add_argument("--title", metavar="TEXT", help="one line that states the lesson")
    body = parser.add_mutually_exclusive_group()
    body.add_argument("--body", "--content", metavar="TEXT", help="Markdown: why, and what to do instead")
    body.add_argument("--body-file", metavar="FILE", help="read the body from a file, or from stdin for -")


def _add_details(parser: argparse.ArgumentParser) -> None:
    add_list(parser, "--paths", "--files", help="the files, folders or globs that it is about")
    add_list(parser, "--symbols", help="the definitions that it is about, such as Client.send")
    add_list(parser, "--tags", help="words to find it by")
    parser.add_argument("--topic", metavar="KEY", help="saving the same topic again updates this memory")
    parser.add_argument("--commit", metavar="REF", help="the commit at which the anchor holds (default: HEAD)")
    parser.add_argument("--domain", metavar="NAME", help="the business area")
    parser.add_argument("--author", metavar="NAME", help="who wrote it (a new one: git's user.name)")


def _add_place(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--scope", type=str.lower, choices=SCOPES, help="default: team; git ignores personal")
    parser.add_argument("--module", metavar="NAME", help="the module, for the scope `module`")


def _add_sensor(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("a sensor, proven as by `sensors propose`")
    what = group.add_mutually_exclusive_group()
    what.add_argument("--sensor-pattern", metavar="PATTERN", help="the mistake")
    what.add_argument("--sensor-command", metavar="COMMAND", help="a test that fails when the mistake is back")
    group.add_argument("--sensor-kind", type=str.lower, choices=SENSOR_KINDS, help="default: from the other options")
    group.add_argument("--sensor-absent", metavar="PATTERN", help="what excuses a match")
    group.add_argument("--sensor-message", metavar="TEXT", help="what to do about a finding")
    group.add_argument("--sensor-timeout", dest="sensor_timeout_ms", type=positive, metavar="MS", help="for a command")
    severity = "default: block, but warn for a command without --red-ref"
    group.add_argument("--sensor-severity", type=str.lower, choices=SEVERITIES, help=severity)
    arm_commands.add_examples(group)
    arm_commands.add_proof(group)


def save(args: argparse.Namespace) -> int:
    """Save a lesson, and print its id.

    It never overwrites another memory, except to update the one with the same --topic.

    example:
      hive-lsp memory save --type decision --title "Money is integer cents" --body "Floats lose cents." --paths billing/
    """
    from hive_lsp.features.lessons import memories
    from hive_lsp.repo.git import find_repo

    repo = find_repo()
    keywords, globs = tuple(args.activation_keyword or ()), tuple(args.activation_glob or ())
    activation = Activation(keywords, globs, args.activation_always)
    lesson = _lesson(repo, args)._replace(activation=activation if any(activation) else None)
    if not any(text and text.strip() for text in (lesson.title, lesson.body, lesson.slug, lesson.topic)):
        raise UserError("a memory needs a --title or a --body")
    if args.vault is None:
        _announce(args, memories.save(repo, "human", lesson, current_folder(repo)))
    else:
        from hive_lsp.features.recall.vault_notes import save_note

        _announce(args, memories.Saved(save_note(repo, lesson, args.vault), created=True))
    return 0


def tried(args: argparse.Namespace) -> int:
    """Record an approach that failed, and print the lesson's id.

    If its sensor is refused, the lesson is saved without one and the exit code is 1.

    example:
      hive-lsp memory tried --what "importing moment.js" --why-failed "bundle size" --instead date-fns --paths src/
    """
    from hive_lsp.features.lessons import memories
    from hive_lsp.repo.git import find_repo

    repo = find_repo()
    lesson = memories.attempt(args.what, args.why_failed, args.instead, _lesson(repo, args))
    proposal = _proposal(repo, args)
    saved = memories.save(repo, "human", lesson, current_folder(repo))
    if not proposal:
        _announce(args, saved)
        return 0
    from hive_lsp.features.sensors import arm

    if args.format != "json":
        _announce(args, saved)
    with progress_bar("Proving") as progress:
        arming = arm.propose(repo, "human", saved.memory.path, proposal, progress)
    if args.format == "json":
        _announce(args, saved._replace(memory=arming.memory), arming=arming.to_json())
    else:
        remark(arm_commands.evidence_text(arming, colour=False))
        arm_commands.remark_on(arming)
        if not arming.accepted:
            remark(f"The lesson has no new sensor; try again with `hive-lsp sensors propose {saved.memory.id}`.")
    return int(not arming.accepted)


def _proposal(repo: "Repo", args: argparse.Namespace) -> "Proposal | None":
    """Checked before the lesson is saved, so that a slip in a pattern leaves nothing to clean up."""
    given = {key.removeprefix("sensor_"): value for key, value in vars(args).items() if key.startswith("sensor_")}
    given |= {key: getattr(args, key) for key in ("bad_examples", "good_examples", "red_ref", "accept_existing")}
    if not any(given.values()):
        return None
    if not (args.sensor_pattern or args.sensor_command):
        raise UserError("a sensor needs --sensor-pattern or --sensor-command")
    from hive_lsp.features.lessons.save import draft
    from hive_lsp.features.sensors.arm import Proposal, sensor_for

    proposal = Proposal(**given)
    if proposal.command and not proposal.red_ref:
        proposal = proposal._replace(severity=proposal.severity or "warn")
    sensor_for(repo, draft(args.what), proposal)
    return proposal


def update(args: argparse.Namespace) -> int:
    """Change a memory. Its id, its comments and its private text stay.

    Each option replaces what is stored; an empty value clears it.
    A note in your vault takes --append or --replace, and keeps every other byte.

    examples:
      hive-lsp memory update money-is-integer-cents --paths billing/,invoices/ --tags money
      hive-lsp memory update Pooling --replace "20 connections" "10 connections"
    """
    from hive_lsp.core.memory.passages import text_edit
    from hive_lsp.features.lessons import memories
    from hive_lsp.features.recall import editing
    from hive_lsp.repo.git import find_repo

    edit = text_edit(args.append, *(args.replace or (None, None)))
    repo = find_repo() if edit else open_repo()
    lesson = _lesson(repo, args)
    if args.edit or args.editor:
        if edit or lesson != memories.Lesson():
            raise UserError("give either --edit or the fields to change, not both")
        return _edit(repo, memories.get(repo, args.name).path, args.editor)
    report_change(args, "Updated", [editing.update(repo, "human", args.name, lesson, edit)])
    return 0


def _lesson(repo: "Repo", args: argparse.Namespace) -> "Lesson":
    from hive_lsp.features.lessons.memories import Lesson

    given = {key: value for key, value in vars(args).items() if key in Lesson._fields}
    if getattr(args, "body_file", None):
        given["body"] = read_text_option(args.body_file)
    return Lesson(**given)._replace(paths=typed_paths(repo, args.paths))


def _announce(args: argparse.Namespace, saved: "Saved", **also: Any) -> None:
    from hive_lsp.features.lessons.memories import memory_json

    memory = saved.memory
    if args.format == "json":
        facts = {"created": saved.created, "similar": [other.id for other in saved.similar], "notes": saved.notes}
        print_json(memory_json(memory) | facts | also)
        return
    print(memory.id, flush=True)
    remark(f"Saved {memory.path}" if saved.created else f"Updated {memory.path} (revision {memory.revision_count})")
    for note in saved.notes:
        remark(note)


def report_change(args: argparse.Namespace, verb: str, changed: "list[Saved]") -> None:
    from hive_lsp.core.text.terminal import one_line
    from hive_lsp.features.lessons.memories import memory_json

    notes = [note for saved in changed for note in saved.notes]
    if args.format == "json":
        print_json({"memories": [memory_json(saved.memory) for saved in changed], "notes": notes})
        return
    for saved in changed:
        print(one_line(f"{verb} {saved.memory.path}"), flush=True)
    for note in notes:
        remark(note)


def _edit(repo: "Repo", path: str, editor: str | None) -> int:
    import shlex
    import subprocess

    from hive_lsp.features.lessons.lookup import load_memories
    from hive_lsp.repo.disk import writable_location

    windows = os.name == "nt"
    command = editor or os.environ.get("VISUAL") or os.environ.get("EDITOR") or ("notepad" if windows else "vi")
    quote = subprocess.list2cmdline if windows else shlex.join
    if code := subprocess.call(f"{command} {quote([writable_location(repo, path)])}", shell=True):
        raise UserError(f"`{command}` exited with {code}; name another editor with --editor")
    problems = [problem for problem in load_memories(repo.root)[1] if problem.path == path]
    for problem in problems:
        remark(f"{problem.path}:{problem.line}: {problem.message}")
    return int(bool(problems))
