"""The MCP SDK's client on a real `hive-lsp mcp`, for tests that are not asynchronous."""

import json
import os
from contextlib import contextmanager
from functools import partial

from anyio.from_thread import start_blocking_portal

from mcp import Client, StdioServerParameters
from support.warm_start import program


class Agent:
    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def ask(self, method, *arguments, **options):
        return self.portal.call(partial(getattr(self.client, method), *arguments, **options))

    def result(self, tool, **arguments):
        return self.ask("call_tool", tool, arguments)

    def text(self, tool, **arguments):
        result = self.result(tool, **arguments)
        assert not result.is_error, result.content[0].text
        return result.content[0].text

    def call(self, tool, **arguments):
        return json.loads(self.text(tool, **arguments))

    def error(self, tool, **arguments):
        result = self.result(tool, **arguments)
        assert result.is_error and "internal error" not in result.content[0].text, result.content[0].text
        return result.content[0].text


@contextmanager
def serving(folder, *arguments, **environment):
    env = {"HOME": os.environ["HOME"], "GIT_CONFIG_NOSYSTEM": "1", **environment}
    command, *start = program({**os.environ, **environment})
    parameters = StdioServerParameters(command=command, args=[*start, "mcp", *arguments], cwd=str(folder), env=env)
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(parameters)) as client:
        yield Agent(portal, client)
