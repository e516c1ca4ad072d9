"""Serve the lessons and the gate to a coding agent, over MCP on stdio.

It needs the `mcp` extra. `hive-lsp init` registers it with the agents that it finds.

example:
  hive-lsp mcp --root ~/src/shop
"""

import argparse
import os

from hive_lsp.errors import UserError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--stdio", action="store_true", help="accepted, and always so")
    parser.add_argument("--user", action="store_true", help="started from your own settings, so in any folder")
    parser.add_argument("-d", "--dir", dest="root", default=argparse.SUPPRESS, help=argparse.SUPPRESS)


def run(args: argparse.Namespace) -> int:
    from hive_lsp.core.agents.registry import PROJECT_VARIABLES
    from hive_lsp.features.agents.sessions import has_memories
    from hive_lsp.repo.extras import has_extra, missing_extra
    from hive_lsp.repo.git import commit_id, find_repo
    from hive_lsp.repo.setup_plan import is_set_up

    if not has_extra("mcp"):
        raise UserError(missing_extra("mcp"))
    repo = find_repo()
    # An agent may start its servers elsewhere, and name the project in a variable.
    named = next(filter(None, map(os.environ.get, PROJECT_VARIABLES)), None)
    if "root" not in args and not repo.git_dir and named:
        os.chdir(named)
        repo = find_repo()
    # Without a starting commit, no command sensor runs.
    start = commit_id(repo, "HEAD") if not args.user or is_set_up(repo) else None

    from hive_lsp.mcp.common import ServedProject
    from hive_lsp.mcp.server import Server, idle_server

    project = ServedProject(repo, repo.relative(os.getcwd()) or "", start)
    server = idle_server() if args.user and not has_memories(repo) else Server(project)
    server.run()
    return 0
