"""Splits a shell command line into the simple commands that it would run, with the Bash grammar."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from hive_lsp.core.syntax.grammars import parse

if TYPE_CHECKING:
    from tree_sitter import Node

_DEEPEST = 16  # commands that run commands
_MOST_READINGS = 8
_MASKED_EQUALS, _MASKED_DOLLAR = "\x01", "\x02"
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*\+?=")
_SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "ash")
_SHELL_OPTIONS = "-o -O --rcfile --init-file"
# Programs that run the rest of their arguments as a command, each with its options that take a value.
_WRAPPERS = {
    "env": "-u -C -S --unset --chdir",
    "sudo": "-u -g -h -p -C -D -R -T -U -r -t --user --group --host --prompt --chdir --chroot --role --type",
    "doas": "-u -C",
    "command": "",
    "builtin": "",
    "exec": "-a",
    "nohup": "",
    "setsid": "",
    "time": "-f -o --format --output",
    "nice": "-n --adjustment",
    "stdbuf": "-i -o -e",
    "timeout": "-k -s --kill-after --signal",
    "xargs": "-a -d -E -I -L -n -P -s --arg-file --delimiter --max-args --max-procs",
}
_GIT_OPTIONS = "-C -c --git-dir --work-tree --namespace --config-env"


class Option(NamedTuple):
    name: str  # with its dashes; one of several letters behind a dash stands alone, as `-n` in `-an`
    value: str | None = None


class SimpleCommand(NamedTuple):
    words: tuple[str, ...]  # without their quotes; none, for a bare assignment
    variables: tuple[str, ...] = ()  # the `NAME=value` that are set for it, by a wrapper too
    git_options: tuple[Option, ...] = ()  # those that stood before git's subcommand

    @property
    def text(self) -> str:
        """On one line. A word that holds a space is in single quotes."""
        return " ".join(word if word.split() == [word] else f"'{' '.join(word.split())}'" for word in self.words)


def commands_in(line: str, variables: tuple[str, ...] = (), depth: int = 0) -> Iterator[SimpleCommand]:
    """Each simple command as it is written, and as what it comes to: `sudo git -C x push` also gives `git push`."""
    for node in _nodes(line):
        if node.type == "command":
            own = tuple(_assignment(child) for child in node.children if child.type == "variable_assignment")
            redirects = _redirects(node)
            command = SimpleCommand(_words(node, redirects), (*variables, *own))
            yield from _with_inner(command, _stdin(redirects), depth)
        elif node.type == "variable_assignment" and node.parent and node.parent.type != "command":
            yield SimpleCommand((), (_assignment(node),))


def written_commands(line: str) -> list[str]:
    """The source of each simple command, without its redirections."""
    return [_source(node) for node in _nodes(line) if node.type == "command"]


def split_options(words: Sequence[str], with_value: str, *, anywhere: bool = False) -> tuple[list[Option], list[str]]:
    """The options and the other words. Unless they may stand `anywhere`, the options end at the first other word.

    `with_value` names the options that take a value, with spaces between them. A letter with `?` behind it takes
    one only if that is in the same word.
    """
    valued = with_value.split()
    options: list[Option] = []
    others: list[str] = []
    rest = iter(words)
    for word in rest:
        if word == "--":
            break
        if word.startswith("--"):
            name, equals, value = word.partition("=")
            options.append(Option(name, value if equals else next(rest, "") if name in valued else None))
        elif word.startswith("-"):
            options += _letter_options(word, valued, rest)
        else:
            others.append(word)
            if not anywhere:
                break
    return options, [*others, *rest]


def _letter_options(word: str, valued: Sequence[str], rest: Iterator[str]) -> Iterator[Option]:
    for end, letter in enumerate(word[1:], start=2):
        if f"-{letter}" in valued:
            yield Option(f"-{letter}", word[end:] or next(rest, ""))
            return
        if f"-{letter}?" in valued:
            yield Option(f"-{letter}", word[end:])
            return
        yield Option(f"-{letter}")


def _with_inner(command: SimpleCommand, stdin: str, depth: int) -> Iterator[SimpleCommand]:
    """The command, and those that it runs."""
    yield command
    if not command.words or depth >= _DEEPEST:
        return
    written, *arguments = command.words
    program = written.rpartition("/")[2].removesuffix(".exe")
    if program != written:
        yield from _with_inner(command._replace(words=(program, *arguments)), stdin, depth + 1)
    elif program == "git":
        options, rest = split_options(arguments, _GIT_OPTIONS)
        if options:
            yield command._replace(words=("git", *rest), git_options=tuple(options))
    elif program in _WRAPPERS:
        yield from _wrapped(command, stdin, depth + 1)
    elif program == "eval":
        yield from commands_in(" ".join(arguments), command.variables, depth + 1)
    elif program in _SHELLS:
        options, rest = split_options(arguments, _SHELL_OPTIONS)
        if not rest or Option("-c") in options:
            yield from commands_in(rest[0] if rest else stdin, command.variables, depth + 1)


def _wrapped(command: SimpleCommand, stdin: str, depth: int) -> Iterator[SimpleCommand]:
    wrapper, *arguments = command.words
    options, rest = split_options(arguments, _WRAPPERS[wrapper])
    if wrapper == "command" and any(option.name in ("-v", "-V") for option in options):
        return
    if wrapper == "env" and "-S" in arguments and any(option.name == "-S" for option in options):
        yield from commands_in(" ".join(arguments[arguments.index("-S") + 1 :]), command.variables, depth)
        return
    if wrapper == "timeout":
        rest = rest[1:]  # the duration
    first = next((index for index, word in enumerate(rest) if not _ASSIGNMENT.match(word)), len(rest))
    yield from _with_inner(SimpleCommand(tuple(rest[first:]), (*command.variables, *rest[:first])), stdin, depth)


def _nodes(line: str) -> list["Node"]:
    """The grammar takes an argument `==` or `=~` for an operator, and the next command for its operand.

    In `echo == && git push` that would hide the push, so such an argument is masked and the line is read again.
    A `$` before white space is masked too, or the next word would be read as its variable, even on the next line.
    """
    line = re.sub(r"(?<!\$)\$(?=\s)", _MASKED_DOLLAR, line)
    for _ in range(_MOST_READINGS):
        nodes = list(_descendants(parse(line, "bash").root_node))
        signs = [child for node in nodes if node.type in ("command", "ERROR") for child in node.children]
        if not (starts := [sign.start_byte for sign in signs if sign.type in ("==", "=~") and not sign.is_missing]):
            break
        data = bytearray(line.encode(errors="replace"))
        for start in starts:
            data[start] = ord(_MASKED_EQUALS)
        line = data.decode()
    return nodes


def _descendants(root: "Node") -> Iterator["Node"]:
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        pending += reversed(node.named_children)


def _redirects(command: "Node") -> list["Node"]:
    """Its own, and those that the grammar hangs on a list or pipeline which ends with it."""
    redirects = command.children_by_field_name("redirect")
    statement = command.parent
    while statement and statement.type in ("list", "pipeline") and statement.end_byte == command.end_byte:
        statement = statement.parent
    if statement and statement.type == "redirected_statement":
        redirects += statement.children_by_field_name("redirect")
    return redirects


def _words(command: "Node", redirects: Sequence["Node"]) -> tuple[str, ...]:
    nodes = [*command.children_by_field_name("name"), *command.children_by_field_name("argument")]
    # The grammar takes the arguments after a redirection for a part of it.
    for redirect in redirects:
        nodes += [*redirect.children_by_field_name("destination")[1:], *redirect.children_by_field_name("argument")]
    return tuple(map(_unquoted, nodes))


def _stdin(redirects: Sequence["Node"]) -> str:
    """The text of a here-document or a here-string."""
    for redirect in redirects:
        for child in redirect.named_children:
            if child.type == "heredoc_body" or redirect.type == "herestring_redirect":
                return _unquoted(child)
    return ""


def _assignment(node: "Node") -> str:
    name, value = node.child_by_field_name("name"), node.child_by_field_name("value")
    return f"{_source(name) if name else ''}={_unquoted(value) if value else ''}"


def _unquoted(node: "Node") -> str:
    """The word that the shell would pass on. Variables and substitutions stay as they are written."""
    source = _source(node)
    match node.type:
        case "command_name" | "concatenation":
            return "".join(map(_unquoted, node.children))
        case "word":
            return re.sub(r"\\(.)", r"\1", source)
        case "string":
            return re.sub(r'\\(["\\$`])|\\\n', r"\1", source[1:-1])
        case "raw_string" | "ansi_c_string":
            return source.removeprefix("$")[1:-1]
    return source


def _source(node: "Node") -> str:
    return (node.text or b"").decode(errors="replace").replace(_MASKED_EQUALS, "=").replace(_MASKED_DOLLAR, "$")
