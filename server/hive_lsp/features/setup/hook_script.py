"""The shell text that runs the gate from a git hook. It names no path of one machine, so a team can commit it."""

import re

from hive_lsp.repo.setup_plan import PROGRAM_FILE

HOOKS = ("pre-commit", "pre-push")
HEADER = "#!/bin/sh\n# Written by hive-lsp.\n"

_BEGIN = "# >>> hive-lsp: `hive-lsp init --uninstall` removes these lines"
_END = "# <<< hive-lsp"
_BLOCK = re.compile(rf"(?ms)^# >>> hive-lsp\b.*?^{_END}\r?(?:\n|\Z)")
_RUN = f"""\
hive_lsp() (
  IFS= read -r noted 2>/dev/null <"$(git rev-parse --git-common-dir)/{PROGRAM_FILE}" || noted=
  for program in "$noted" "$(command -v hive-lsp)" ~/.local/bin/hive-lsp /opt/homebrew/bin/hive-lsp; do
    if [ -x "$program" ]; then exec "$program" check --hook "$1"; fi
  done
  echo "hive-lsp: NOT FOUND, so the $1 hook could not check this change and refuses it." >&2
  echo "Install hive-lsp and run 'hive-lsp init' here, or skip the hooks once with --no-verify." >&2
  exit 1
)
"""
_CALLS = {
    "pre-commit": "hive_lsp pre-commit || exit\n",
    # Git names the remote in $1. It names the pushed refs on stdin, and the rest of the hook needs them too.
    "pre-push": """\
hive_refs=$(cat) || exit
printf '%s\\n' "$hive_refs" | (export HIVE_LSP_REMOTE="${1-}"; hive_lsp pre-push) || exit
if [ -n "$hive_refs" ]; then exec <<HIVE_REFS
$hive_refs
HIVE_REFS
fi
""",
}
_SHELL = r"#![^\n]*[/ ](?:ba|da|z|k|a)?sh\b[^\n]*\n"
# Husky 8 runs the whole script a second time from the line that loads it.
_PREAMBLE = re.compile(rf"(?:{_SHELL})?(?:(?:\s*#.*\n)*\s*\. .*/_/husky\.sh.*\n)?")


def marked(text: str) -> str:
    return f"{_BEGIN}\n{text}{_END}\n"


def has_block(text: str) -> bool:
    return _BLOCK.search(text) is not None


def without_block(text: str) -> str:
    return _BLOCK.sub("", text)


def is_shell_script(text: str) -> bool:
    """Git gives a script without a `#!` line to the shell."""
    return bool(re.match(_SHELL, text)) or not (text.startswith("#!") or "\0" in text)


def with_block(script: str, hook: str) -> str:
    """The gate goes first, because the script may end in `exec` or `exit`."""
    block = marked(_RUN + _CALLS[hook])
    if found := _BLOCK.search(script):
        is_current = found[0].replace("\r\n", "\n") == block
        return script if is_current else script[: found.start()] + block + script[found.end() :]
    preamble = _PREAMBLE.match(script)
    at = len(HEADER) if script.startswith(HEADER) else preamble.end() if preamble else 0
    return script[:at] + block + script[at:]


def hand_over(kept: str) -> str:
    """Runs the hook that was there before. `kept` is its path from the hooks' folder."""
    return f'[ ! -x "${{0%/*}}/{kept}" ] || exec "${{0%/*}}/{kept}" "$@"\n'
