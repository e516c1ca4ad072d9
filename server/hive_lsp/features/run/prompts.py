"""What the writing, repairing and reviewing agents are told, and how a reviewer's answer is read."""

import re
from collections.abc import Sequence

from hive_lsp.features.agents.commands import OUR_COMMANDS
from hive_lsp.features.run.record import RunStep
from hive_lsp.repo.git import Repo, git

_MOST_DIFF = 60_000
_MOST_EVIDENCE = 12_000
_RULES = (
    "Edit the files in the current folder, and leave committing to the runner. Your work then goes through the "
    "team's lessons and the project's own gates. Weakening a lesson or waiving a blocking finding fails them."
)
# The prompts indent what they quote, so that an agent that echoes its prompt does not seem to answer.
_VERDICT = re.compile(r"(?im)^[*#`]* ?(?:verdict\W+)?(pass|fail)(?:[*`.]*[ \t]*$|[*`]*:)|^\**verdict\W+(pass|fail)\b")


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
