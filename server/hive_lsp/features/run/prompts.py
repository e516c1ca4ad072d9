"""What the writing, repairing and reviewing agents are told, and how a reviewer's answer is read."""

import re
from collections.abc import Sequence

from hive_lsp.features.agents.commands import OUR_COMMANDS
from hive_lsp.features.run.plan import MOST_TASKS
from hive_lsp.features.run.record import RunStep
from hive_lsp.repo.git import Repo, git

_MOST_DIFF = 60_000
_MOST_EVIDENCE = 12_000
_RULES = (
    "Edit the files in the current folder, and leave committing to the runner. Your work then goes through the "
    "team's lessons and the project's own gates. Weakening a lesson or waiving a blocking finding fails them."
)
# The form is not valid JSON, so that an agent that echoes its prompt has given no plan.
_PLANNING = f"""\
Split the request below into as few tasks as make sense, and {MOST_TASKS} at most. Read the code, and edit nothing.

Each task goes to a fresh agent, and must leave the project's lint, build and tests passing. Tasks run side by side, \
unless one depends on another: it then starts from that one's result. End your answer with one JSON object:

    {{"tasks": [{{"id": <a short name>, "task": <what to do, in full>, "files": [<each file that it will edit or \
create, from the repository's root>], "depends_on": [<the id of each task whose result it needs>]}}]}}"""
# The prompts indent what they quote, so that an agent that echoes its prompt does not seem to answer.
_VERDICT = re.compile(r"(?im)^[*#`]* ?(?:verdict\W+)?(pass|fail)(?:[*`.]*[ \t]*$|[*`]*:)|^\**verdict\W+(pass|fail)\b")


def planning_prompt(request: str, briefing: str, faults: str) -> str:
    sections = {"Plan": _PLANNING, "Request": _quoted(request), "Why your last plan was refused": faults}
    return _sections({**sections, "What the team knows": briefing})


def part_of_plan(task: str, files: Sequence[str], request: str) -> str:
    """The task, with what its agent has to know of the plan."""
    listed = f"\n\nIts files, from the repository's root:\n\n{_quoted(', '.join(files))}" if files else ""
    return f"{task}{listed}\n\nOther agents do the other parts of this request, so keep to yours:\n\n{_quoted(request)}"


def writing_prompt(task: str, briefing: str, gates: Sequence[tuple[str, str]]) -> str:
    return _sections({"Task": task, "Rules": _RULES, "Commands": _commands(gates), "What the team knows": briefing})


def repair_prompt(task: str, briefing: str, gates: Sequence[tuple[str, str]], diff: str, failed: RunStep) -> str:
    evidence = f"{failed.failure}.\n\n{_quoted(f'$ {failed.command}')}\n{_quoted(failed.output[-_MOST_EVIDENCE:])}"
    return _sections(
        {
            "Task": task,
            "Rules": f"An earlier attempt failed. Its work is in place: mend the cause, and finish the task. {_RULES}",
            "Commands": _commands(gates),
            "Why it failed": evidence,
            "The change so far": _quoted(diff),
            "What the team knows": briefing,
        }
    )


def review_prompt(task: str, diff: str) -> str:
    question = (
        "Does this change do the task, and nothing harmful besides? Edit nothing. Give your reasons, then end with "
        "one line that is either `VERDICT: PASS` or `VERDICT: FAIL`."
    )
    return _sections({"Review": question, "Task": _quoted(task), "The change": _quoted(diff)})


def verdict_in(answer: str) -> bool | None:
    verdicts = _VERDICT.findall(answer)
    return "".join(verdicts[-1]).lower() == "pass" if verdicts else None


def diff_between(repo: Repo, start: str, tip: str) -> str:
    """Memories are only named, since their files may hold private text."""
    compare = ("-c", "core.quotePath=false", "diff-tree", "-r", "--find-renames", start, tip)
    names = git(repo, *compare, "--name-status")
    patch = git(repo, *compare, "--patch", "--", ":(exclude,glob)**/.ai/memories/**")
    text = (names + b"\n" + patch).decode(errors="replace").strip()
    return text if len(text) <= _MOST_DIFF else f"{text[:_MOST_DIFF]}\n[cut here; `git diff {start}` shows it all]"


def _commands(gates: Sequence[tuple[str, str]]) -> str:
    listed = "\n".join([*(command for _, command in gates), *OUR_COMMANDS])
    return f"You may run these, and add arguments. Others may be refused.\n\n{_quoted(listed)}"


def _quoted(text: str) -> str:
    return "\n".join(f"    {line}" for line in text.strip("\n").splitlines())


def _sections(sections: dict[str, str]) -> str:
    return "\n\n".join(f"# {heading}\n\n{text.rstrip()}" for heading, text in sections.items() if text.strip()) + "\n"
