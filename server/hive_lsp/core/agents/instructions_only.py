"""The agents that get the lessons only through their instruction files."""

from collections.abc import Sequence

from hive_lsp.core.agents import shared
from hive_lsp.core.agents.record import Agent, Instructions, RuleFolder


def _windsurf_front_matter(globs: Sequence[str]) -> str:
    return f"trigger: glob\nglobs: {shared.unquoted_comma_list(globs)}" if globs else "trigger: always_on"


def _continue_front_matter(globs: Sequence[str]) -> str:
    return "name: The team's lessons\n" + (shared.yaml_list("globs", globs) or "alwaysApply: true")


AGENTS = (
    Agent(
        name="windsurf",
        title="Windsurf",
        aliases=("devin",),
        signs=(".windsurf", ".windsurfrules", ".devin/rules"),
        instructions=Instructions(
            files=(".windsurfrules",),
            rules=RuleFolder(".windsurf/rules", ".md", _windsurf_front_matter, successor=".devin/rules"),
            limit=12_000,
        ),
    ),
    Agent(
        name="continue",
        title="Continue",
        signs=(".continue", ".continuerules"),
        instructions=Instructions(
            files=(".continuerules",), rules=RuleFolder(".continue/rules", ".md", _continue_front_matter)
        ),
    ),
    Agent(
        name="roo",
        title="Roo",
        signs=(".roo", ".roorules"),
        instructions=Instructions(
            files=(".roo/rules/haive.md", ".roorules"), create=".roo/rules/hive-lsp.md", hiding_folder=".roo/rules"
        ),
    ),
    Agent(
        name="aider",
        title="Aider",
        signs=(".aider.conf.yml",),
        instructions=Instructions(files=("CONVENTIONS.md",), create="CONVENTIONS.md"),
    ),
    Agent(
        name="zed",
        title="Zed",
        signs=(".zed", ".rules"),
        instructions=Instructions(
            files=(
                *(".rules", ".cursorrules", ".windsurfrules", ".clinerules", ".github/copilot-instructions.md"),
                *("AGENT.md", "AGENTS.md", "CLAUDE.md", "GEMINI.md"),
            ),
            create="AGENTS.md",
            marked=(".sourcegraph/cody-rules.md",),
            reads_first_only=True,
        ),
    ),
)
