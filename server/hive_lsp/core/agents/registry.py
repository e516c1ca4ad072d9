"""Every agent that hive-lsp knows. To add one, write its record in a file beside this one, and list it in `AGENTS`."""

from hive_lsp.core.agents import claude, cline, codex, copilot, cursor, gemini, instructions_only
from hive_lsp.core.agents.record import Agent

AGENTS: dict[str, Agent] = {
    agent.name: agent
    for agent in (
        claude.AGENT,
        codex.AGENT,
        cursor.AGENT,
        gemini.AGENT,
        copilot.AGENT,
        cline.AGENT,
        *instructions_only.AGENTS,
    )
}
# These are the agents that `init` can wire.
WITH_HOOKS = {name: agent for name, agent in AGENTS.items() if agent.hooks}
# The first dialect that recognises a payload answers it.
DIALECTS = tuple(dialect for agent in AGENTS.values() for dialect in agent.dialects)
DEFAULT_DIALECT = claude.DIALECT
PROJECT_VARIABLES = tuple(agent.project_variable for agent in AGENTS.values() if agent.project_variable)

INSTRUCTION_FILES = tuple(dict.fromkeys(path for agent in AGENTS.values() for path in agent.instructions.all_files))
RULE_FOLDERS = tuple(folder for agent in AGENTS.values() for folder in agent.instructions.all_folders)


def canonical_name(typed: str) -> str:
    """The registry's name for what the user typed. An unknown name comes back in lower case."""
    name = typed.lower()
    return next((agent.name for agent in AGENTS.values() if name in agent.aliases), name)
