"""Run the language server on stdin and stdout.

An editor starts this by itself.

example:
  hive-lsp serve --stdio
"""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--stdio", action="store_true", help="accepted for the clients that pass it")


def run(_: argparse.Namespace) -> int:
    from hive_lsp.lsp.app import serve

    serve()
