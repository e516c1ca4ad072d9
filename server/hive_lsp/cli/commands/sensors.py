"""Write, prove and inspect the sensors that enforce lessons.

examples:
  hive-lsp sensors propose importing-moment-js --pattern "from ['\\"]moment['\\"]" --severity block
  hive-lsp sensors test
  hive-lsp sensors replay importing-moment-js --last 500
"""

import argparse

from hive_lsp.cli import sensors_arm, sensors_audit, sensors_write
from hive_lsp.cli.lesson_options import add_verbs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    commands = add_verbs(parser)
    sensors_arm.add_commands(commands)
    sensors_audit.add_commands(commands)
    sensors_write.add_commands(commands)
