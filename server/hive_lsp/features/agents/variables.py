"""The environment variables through which `run` and the hooks of the agent that it started know of each other."""

# Set for an agent that we started, so that it cannot start us again, and its hooks neither brief nor gate it twice.
INSIDE_RUN = "HIVE_LSP_RUN"
# A JSON list of commands, each a list of words. The hook denies any other use of the programs that they start with.
ONLY_COMMANDS = "HIVE_LSP_RUN_COMMANDS"
