"""Print the script that completes commands and options in a shell.

examples:
  hive-lsp completion bash > ~/.local/share/bash-completion/completions/hive-lsp
  hive-lsp completion zsh > "${fpath[1]}/_hive-lsp"
  hive-lsp completion fish > ~/.config/fish/completions/hive-lsp.fish
"""

import argparse

_FILES, _FOLDERS = ("PATH", "FILE"), ("DIR",)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "shell", type=str.lower, choices=("bash", "zsh", "fish", "tcsh", "powershell"), help="the shell to complete in"
    )


def run(args: argparse.Namespace) -> int:
    import shtab

    from hive_lsp.cli.parser import build_parser, command_names

    parsers = [build_parser(command_names())]
    for parser in parsers:
        for action in parser._actions:
            if isinstance(action, argparse._SubParsersAction):
                parsers += action.choices.values()
            elif action.metavar in (*_FILES, *_FOLDERS):
                vars(action)["complete"] = shtab.FILE if action.metavar in _FILES else shtab.DIRECTORY
    print(shtab.complete(parsers[0], args.shell))
    return 0
