"""Write, prove and inspect the sensors that enforce lessons.

examples:
  hive-lsp sensors propose importing-moment-js --pattern "from ['\\"]moment['\\"]" --severity block
  hive-lsp sensors test
  hive-lsp sensors replay importing-moment-js --last 500
"""

import argparse

from hive_lsp.cli.commands.sensors import arm, audit, write
from hive_lsp.cli.lesson_options import add_verbs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    commands = add_verbs(parser)
    arm.add_commands(commands)
    audit.add_commands(commands)
    write.add_commands(commands)
