"""Save, read and review the team's lessons.

A memory is named by its id, or by its slug where that is unique.

examples:
  hive-lsp memory tried --what "importing moment.js" --why-failed "bundle size" --instead date-fns --paths src/
  hive-lsp memory list --pending
  hive-lsp memory lint
"""

import argparse

from hive_lsp.cli import memory_read, memory_review, memory_save
from hive_lsp.cli.lesson_options import add_verbs
from hive_lsp.cli.memory_lint import add_lint
from hive_lsp.cli.memory_search import add_search
from hive_lsp.cli.memory_verify import add_verify


def add_arguments(parser: argparse.ArgumentParser) -> None:
    commands = add_verbs(parser)
    memory_save.add_commands(commands)
    memory_read.add_commands(commands)
    add_search(commands)
    memory_review.add_commands(commands)
    add_verify(commands)
    add_lint(commands)
