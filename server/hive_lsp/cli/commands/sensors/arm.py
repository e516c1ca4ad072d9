"""`hive-lsp sensors propose` and `promote`."""

import argparse
from typing import TYPE_CHECKING

from hive_lsp.cli.lesson_options import add_list, add_verb, open_repo, positive, typed_paths
from hive_lsp.cli.output import print_json, progress_bar, remark, wants_colour
from hive_lsp.core.memory.model import SENSOR_KINDS, SEVERITIES
from hive_lsp.core.text.terminal import one_line, paint, plural, safe

if TYPE_CHECKING:
    from hive_lsp.cli.lesson_options import Commands
    from hive_lsp.features.sensors.arm import ProposalResult

_MOST_LISTED = 30
_STATES = {
    "existing": "in committed code, which will not block anyone",
    "introduced": "not committed yet, which the gate will report",
    "waived": "with a waiver",
}


def add_commands(commands: "Commands") -> None:
    parser = add_verb(commands, "propose", propose, named=True)
    parser.add_argument("--kind", type=str.lower, choices=SENSOR_KINDS, help="default: from the other options")
    parser.add_argument("--severity", type=str.lower, choices=SEVERITIES, help="default for a new sensor: block")
    parser.add_argument("--message", metavar="TEXT", help="what to do about a finding (default: the title)")
    add_list(parser, "--paths", help="the files, folders or globs that it covers (default: the anchor's)")
    add_list(parser, "--exclude", help="those that it leaves out")
    parser.add_argument("--incident", metavar="TEXT", help="the incident that it guards against")
    group = parser.add_argument_group("a pattern")
    group.add_argument("--pattern", help="the mistake: a JavaScript regex, or with --kind ast an ast-grep pattern")
    group.add_argument("--absent", metavar="PATTERN", help="what excuses a match, such as `timeout=$T`")
    skip = "for a regex: comments, strings or none (default: comments, if the bad examples are still found)"
    add_list(group, "--skip", help=skip)
    group.add_argument("--flags", help="regex flags: i, s, u")
    group.add_argument("--rule", metavar="JSON", help="an ast-grep rule, in JSON or YAML")
    group.add_argument("--language", help="the grammar of an ast sensor (default: each file's own)")
    imports = "an import statement that says what a name in the pattern or the fix means; repeat it for more"
    group.add_argument("--imports", action="extend", nargs="+", metavar="STATEMENT", help=imports)
    group.add_argument("--exact", action=argparse.BooleanOptionalAction, help="match only as spelt, as ast-grep does")
    group.add_argument("--fix", metavar="TEXT", help="what to put in place of a match")
    group.add_argument(
        "--from-fix",
        nargs="?",
        const="",
        metavar="REF",
        help="learn it from a fix: the commit before it, its own commit, A..B, or alone the uncommitted change",
    )
    add_examples(group)
    group = parser.add_argument_group("a rule about a change, whose examples read `edit PATH, add PATH`")
    add_list(group, "--forbid", type=str.lower, help="any of add, edit and delete, for files in scope")
    add_list(group, "--unless", help="paths of which touching one lifts --forbid")
    add_list(group, "--requires", help="paths that a change in scope must touch too")
    group.add_argument("--sibling", metavar="NAME", help="the file that each one in scope needs, such as '{stem}.pyi'")
    add_list(group, "--symbols", help="narrow --forbid and --requires to these definitions")
    group = parser.add_argument_group("a command")
    group.add_argument("--command", help="a test that fails when the mistake is back")
    group.add_argument("--timeout", dest="timeout_ms", type=positive, metavar="MS", help="default: 120000")
    add_proof(parser)

    parser = add_verb(commands, "promote", promote, named=True)
    parser.add_argument("--severity", type=str.lower, choices=SEVERITIES, default="block", help="default: block")
    add_proof(parser)


def add_examples(parser: "argparse._ActionsContainer") -> None:
    for side, meaning in (("bad", "must fire on"), ("good", "must leave alone")):
        told = f"code that it {meaning}; repeat it for more"
        parser.add_argument(
            f"--{side}-example", dest=f"{side}_examples", action="append", default=[], metavar="CODE", help=told
        )


def add_proof(parser: "argparse._ActionsContainer") -> None:
    parser.add_argument("--red-ref", metavar="REF", help="for a command: a commit with the mistake, where it must fail")
    parser.add_argument(
        "--accept-existing", "--force", action="store_true", help="block although today's code has matches"
    )
    # Hivelore asks for this on every promotion, so it cannot stand for having read the matches.
    parser.add_argument("-y", "--yes", action="store_true", help=argparse.SUPPRESS)


def propose(args: argparse.Namespace) -> int:
    r"""Give a lesson a sensor, after proving it.

    To block, a pattern must fire on the bad examples, and be silent on the good ones and on
    the lesson's "Instead" code. Matches in the existing code need --accept-existing.
    A command must pass now and fail at --red-ref. A refusal exits 1 and writes nothing.
    Without a new pattern, rule or command, it amends the sensor that the lesson has.

    examples:
      hive-lsp sensors propose importing-moment-js --pattern "from ['\"]moment['\"]" --severity block
      hive-lsp sensors propose need-timeout --kind ast --pattern 'requests.get($$$A)' --absent 'timeout=$T'
      hive-lsp sensors propose no-pickles --pattern 'pd.read_pickle($$$A)' --imports 'import pandas as pd'
      hive-lsp sensors propose no-pickle --from-fix HEAD~1
      hive-lsp sensors propose generated-client --paths api/generated --forbid edit --unless api/schema.yaml
      hive-lsp sensors propose refund-cap --command "pytest tests/test_refund.py" --red-ref HEAD~1
    """
    from hive_lsp.features.sensors import arm

    repo = open_repo()
    proposal = arm.Proposal(**{key: getattr(args, key) for key in arm.Proposal._fields})
    proposal = proposal._replace(
        paths=typed_paths(repo, args.paths),
        exclude=typed_paths(repo, args.exclude),
        unless=typed_paths(repo, args.unless),
        requires=typed_paths(repo, args.requires),
    )
    with progress_bar("Proving") as progress:
        arming = arm.propose(repo, "human", args.name, proposal, progress)
    return _report(args, arming)


def promote(args: argparse.Namespace) -> int:
    """Make a sensor block, after the same proof as `propose`.

    example:
      hive-lsp sensors promote naive-utcnow --accept-existing
    """
    from hive_lsp.features.sensors import arm

    options = {"accept_existing": args.accept_existing, "red_ref": args.red_ref}
    with progress_bar("Proving") as progress:
        arming = arm.promote(open_repo(), "human", args.name, args.severity, **options, progress=progress)
    return _report(args, arming)


def _report(args: argparse.Namespace, arming: "ProposalResult") -> int:
    if args.format == "json":
        print_json(arming.to_json())
    else:
        print(evidence_text(arming, wants_colour()), flush=True)
        remark_on(arming)
    return int(not arming.accepted)


def evidence_text(arming: "ProposalResult", colour: bool) -> str:
    from hive_lsp.features.lessons.text import matcher_text
    from hive_lsp.features.sensors.text import match_lines

    sensor = arming.sensor
    lines = [one_line(f"{sensor.kind} sensor: {matcher_text(sensor)}")]
    lines += [f"  {paint('ok', 'green', colour)}: {fact}" for fact in arming.proof.facts]
    for state, meaning in _STATES.items():
        if found := [finding for finding in arming.proof.matches if finding.state == state]:
            lines += [f"{plural(len(found), 'match', 'matches')} {meaning}:", *match_lines(found, _MOST_LISTED)]
    if arming.accepted:
        verdict = paint("Armed", "green", colour) if sensor.severity == "block" else "Saved"
        lines.append(f"{verdict} as {sensor.severity} in {one_line(arming.memory.path)}")
    return safe("\n".join(lines))


def remark_on(arming: "ProposalResult") -> None:
    for objection in arming.proof.objections:
        if objection.output:
            remark("\n".join(f"  | {line}" for line in objection.output.split("\n")))
        remark(f"{'It could not block yet' if arming.accepted else 'Refused'}: {objection.reason}.")
        remark(f"  Next: {objection.next_step}.")
    for note in arming.notes:
        remark(note)
