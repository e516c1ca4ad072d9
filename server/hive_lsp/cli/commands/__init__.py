"""One module for each command, named after it and imported only when it runs.

A module's docstring is its help: a summary line, then details and an example. It defines `add_arguments(parser)`,
and either `run(args) -> int` or subcommands made with `cli.options.add_subcommand`.
"""
