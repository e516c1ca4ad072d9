"""The instruction files that each agent reads, and how it scopes one to paths."""

import json
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

# Zed reads only the first of these that is a file.
ZED_ORDER = (
    *(".rules", ".cursorrules", ".windsurfrules", ".clinerules", ".github/copilot-instructions.md"),
    *("AGENT.md", "AGENTS.md", "CLAUDE.md", "GEMINI.md"),
)


class RuleFolder(NamedTuple):
    path: str
    suffix: str
    front_matter: Callable[[Sequence[str]], str]  # for these globs; for every file, given none

    def file(self, area: str = "") -> str:
        return f"{self.path}/hive-lsp{area and '-'}{area}{self.suffix}"

    def heading(self, globs: Sequence[str] = ()) -> str:
        keys = self.front_matter(globs)
        return f"---\n{keys}\n---\n" if keys else ""


class Target(NamedTuple):
    signs: tuple[str, ...]  # files and folders that show that a team uses the agent
    files: tuple[str, ...] = ()  # of the team's: the first that exists gets the section
    create: str | None = None  # where there is none of them; else a file in the rule folder
    rules: RuleFolder | None = None
    limit: int | None = None  # of a file, in bytes
    marked: tuple[str, ...] = ()  # kept current only if they have a section already, as Hivelore's do


def _listed(key: str) -> Callable[[Sequence[str]], str]:
    return lambda globs: (
        "\n  - ".join([f"{key}:", *(json.dumps(g, ensure_ascii=False) for g in globs)]) if globs else ""
    )


def _joined(globs: Sequence[str]) -> str:
    return ",".join(glob.replace(",", "?") for glob in globs)


def _cursor(globs: Sequence[str]) -> str:
    # Cursor takes quotes as part of the glob, and YAML takes a leading star for an alias.
    scope = f"globs: {re.sub(r'[ #:]', '?', _joined(globs))}\nalwaysApply: false" if globs else "alwaysApply: true"
    return f"description: The team's lessons\n{scope}"


def _copilot(globs: Sequence[str]) -> str:
    return f"applyTo: {json.dumps(_joined(globs) or '**', ensure_ascii=False)}"


def _windsurf(globs: Sequence[str]) -> str:
    return f"trigger: glob\nglobs: {re.sub(r'[ #:]', '?', _joined(globs))}" if globs else "trigger: always_on"


def _continue(globs: Sequence[str]) -> str:
    return "name: The team's lessons\n" + (_listed("globs")(globs) or "alwaysApply: true")


TARGETS = {
    "agents": Target(("AGENTS.md", ".codex"), ("AGENTS.md",), "AGENTS.md", None, 32 * 1024, ("AGENTS.override.md",)),
    "claude": Target(
        ("CLAUDE.md", ".claude"),
        ("CLAUDE.md", ".claude/CLAUDE.md"),
        "CLAUDE.md",
        RuleFolder(".claude/rules", ".md", _listed("paths")),
    ),
    "cursor": Target(
        (".cursor", ".cursorrules"),
        (".cursor/rules/haive-memories.mdc",),
        rules=RuleFolder(".cursor/rules", ".mdc", _cursor),
    ),
    "copilot": Target(
        (".github/copilot-instructions.md", ".github/instructions", ".github/hooks"),
        (".github/copilot-instructions.md",),
        ".github/copilot-instructions.md",
        RuleFolder(".github/instructions", ".instructions.md", _copilot),
        4000,
    ),
    "gemini": Target(("GEMINI.md", ".gemini"), ("GEMINI.md",), "GEMINI.md"),
    "cline": Target(
        (".clinerules", ".cline"), (".clinerules",), rules=RuleFolder(".clinerules", ".md", _listed("paths"))
    ),
    "windsurf": Target(
        (".windsurf", ".windsurfrules", ".devin/rules"),
        (".windsurfrules",),
        rules=RuleFolder(".windsurf/rules", ".md", _windsurf),
        limit=12_000,
    ),
    "continue": Target(
        (".continue", ".continuerules"), (".continuerules",), rules=RuleFolder(".continue/rules", ".md", _continue)
    ),
    "roo": Target((".roo", ".roorules"), (".roo/rules/haive.md", ".roorules"), ".roo/rules/hive-lsp.md"),
    "aider": Target((".aider.conf.yml",), ("CONVENTIONS.md",), "CONVENTIONS.md"),
    "zed": Target((".zed", ".rules"), ZED_ORDER, "AGENTS.md", marked=(".sourcegraph/cody-rules.md",)),
}
ALIASES = {"codex": "agents", "devin": "windsurf", "vscode": "copilot", "claude-code": "claude"}


def globs_of(entry: str, is_folder: bool) -> list[str]:
    """A scope's entry in the globs that every agent reads alike: no braces, and no brackets taken for a class."""
    if (braces := re.search(r"\{([^{}]*)\}", entry)) and entry.count("{") < 4:
        options = (entry[: braces.start()] + option + entry[braces.end() :] for option in braces[1].split(","))
        return [glob for option in options for glob in globs_of(option, is_folder)]
    glob = re.sub(r"[\[\](){}!\x00-\x1f]", "?", entry)
    if is_folder:
        return [f"{glob}/**"]
    return [glob] if re.search(r"[*?]|\.[^/]*$", entry) else [glob, f"{glob}/**"]
