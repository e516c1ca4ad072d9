"""Save, read and review the team's lessons.

A memory is named by its id, or by its slug where that is unique.

examples:
  hive-lsp memory tried --what "importing moment.js" --why-failed "bundle size" --instead date-fns --paths src/
  hive-lsp memory list --pending
  hive-lsp memory lint
"""

import argparse

from hive_lsp.cli.commands.memory import read, review, save
from hive_lsp.cli.commands.memory.lint import add_lint
from hive_lsp.cli.commands.memory.search import add_search
from hive_lsp.cli.commands.memory.verify import add_verify
from hive_lsp.cli.lesson_options import add_verbs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    commands = add_verbs(parser)
    save.add_commands(commands)
    read.add_commands(commands)
    add_search(commands)
    review.add_commands(commands)
    add_verify(commands)
    add_lint(commands)
