"""Recognises the commands with which an agent would get round the gate, or approve its own work."""

from collections.abc import Sequence

from hive_lsp.core.syntax.shell import SimpleCommand, split_options
from hive_lsp.features.gate.rule_changes import APPROVALS_VARIABLE
from hive_lsp.features.gate.trailers import WAIVER_VARIABLE

_APPROVAL_VARIABLES = (APPROVALS_VARIABLE, WAIVER_VARIABLE)
_MANAGERS_OFF = ("HUSKY=0", "LEFTHOOK=0", "LEFTHOOK=false")
_MESSAGE_OPTIONS = "-m -F --message --file"
# Git's commands that run hooks, each with the options whose value could look like an option.
_HOOKED = {
    "commit": f"{_MESSAGE_OPTIONS} -c -C -t -u? -S? --author --date --trailer --fixup --squash --template",
    "merge": _MESSAGE_OPTIONS,
    "push": "-o --push-option",
    "rebase": "-x --exec",
    "pull": "",
    "am": "-S?",
}
# Git takes any beginning of an option that is not `--no-verbose`'s too.
_NO_VERIFY = ("--no-veri", "--no-verif", "--no-verify")


def bypass_in(command: SimpleCommand) -> str | None:
    """What is wrong with the command, as a sentence."""
    for name, _, value in (variable.partition("=") for variable in command.variables):
        if name in _APPROVAL_VARIABLES and value:
            return f"`{name}` gives an approval that only a person can give."
    if command.words[:1] != ("git",):
        return None
    if switch := _hooks_moved(command) or _hooks_skipped(command.words[1:], command.variables):
        return f"`{switch}` skips the git hooks, which check the team's lessons."
    return None


def _hooks_moved(command: SimpleCommand) -> str | None:
    settings = [option.value or "" for option in command.git_options if option.name in ("-c", "--config-env")]
    settings += [variable.partition("=")[2] for variable in command.variables if variable.startswith("GIT_CONFIG_")]
    is_moved = any(setting.lstrip("'").lower().startswith("core.hookspath") for setting in settings)
    return "core.hooksPath" if is_moved else None


def _hooks_skipped(arguments: Sequence[str], variables: Sequence[str]) -> str | None:
    if not arguments or arguments[0] not in _HOOKED:
        return None
    options, _ = split_options(arguments[1:], _HOOKED[arguments[0]], anywhere=True)
    for option in options:
        if option.name in _NO_VERIFY or (option.name == "-n" and arguments[0] in ("commit", "am")):
            return option.name
    return next((variable for variable in variables if _stops_a_hook_manager(variable)), None)


def _stops_a_hook_manager(variable: str) -> bool:
    return variable in _MANAGERS_OFF or (variable.startswith("SKIP=") and "hive-lsp" in variable)
