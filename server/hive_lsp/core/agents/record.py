"""The record that describes an agent. Paths in it are relative to the repository's root."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from hive_lsp.core.agents.calls import HookDialect, Json


class HookFile(NamedTuple):
    """A JSON file that lists the agent's hooks under `hooks`."""

    path: str
    entries: Sequence[tuple[str, Json]]  # each with the agent's name for its event
    is_flat: bool = False  # the entries are not in groups, and the file has a version


class HookScripts(NamedTuple):
    """A folder that holds one executable for each event."""

    folders: tuple[str, ...]  # the first that can be made is used
    names: tuple[str, ...]
    script: str
    fallback_note: str  # for the user, when the first folder cannot be made


class McpFile(NamedTuple):
    """A JSON or TOML file that lists MCP servers."""

    path: str
    key: str = "mcpServers"
    options: Mapping[str, object] = {}  # further keys of our entry
    is_read: bool = True  # false for one that an earlier `init` wrote in vain
    is_users: bool = False  # it holds for every folder, so the server is started with `--user`


class UserSettings(NamedTuple):
    """Where the agent keeps the settings that hold in every folder. The paths start at `folder`."""

    folder: str  # from the home folder
    hooks: str
    variable: str | None = None  # names another place for `folder`
    mcp_files: tuple[McpFile, ...] = ()
    needed_because: str = ""  # what the project's own files cannot do
    left_to_do: str = ""


class RuleFolder(NamedTuple):
    """A folder of instruction files, each of which can be scoped to paths."""

    path: str
    suffix: str
    front_matter: Callable[[Sequence[str]], str]  # the keys for these globs; given none, for every file
    successor: str | None = None  # a newer name of the folder, which is used if it exists

    def file(self, area: str = "") -> str:
        name = f"hive-lsp-{area}" if area else "hive-lsp"
        return f"{self.path}/{name}{self.suffix}"

    def heading(self, globs: Sequence[str] = ()) -> str:
        keys = self.front_matter(globs)
        return f"---\n{keys}\n---\n" if keys else ""


class Instructions(NamedTuple):
    """The instruction files that the agent reads, and that `bridges` writes the lessons into."""

    files: tuple[str, ...]  # the team's own: the first that exists gets the section
    create: str | None = None  # made where there is none of them; without it, a file in the rule folder is
    rules: RuleFolder | None = None
    limit: int | None = None  # of one file, in bytes
    limit_is_soft: bool = False  # only some of the agent's uses stop reading at the limit
    marked: tuple[str, ...] = ()  # kept current only if they have a section already, as Hivelore's do
    bridge: str | None = None  # the name in `bridges list`, if it is not the agent's
    signs: tuple[str, ...] = ()  # what shows that they are wanted, if not the agent's own signs
    fallback: str | None = None  # read only while `create` is missing, so a new `create` has to import it
    hiding_folder: str | None = None  # while it holds a file, the agent reads none of `files` outside it
    reads_first_only: bool = False  # `files` are mostly other agents', and creating an early one hides the later

    @property
    def all_files(self) -> tuple[str, ...]:
        return (*self.files, *filter(None, [self.create]), *self.marked)

    @property
    def all_folders(self) -> tuple[str, ...]:
        rule_folders = (self.rules.path, self.rules.successor) if self.rules else ()
        return tuple(filter(None, [*rule_folders, self.hiding_folder]))


class Headless(NamedTuple):
    """How to start the agent with nobody at the keyboard. It takes its prompt on stdin."""

    program: str
    # The arguments that let it edit its folder, use our MCP tools, and run these commands with any further arguments.
    writing: Callable[[Sequence[str]], list[str]]
    reading: tuple[str, ...]  # those that leave it no tool that writes, whatever the user's settings allow
    variables: Mapping[str, str] = {}  # added to its environment
    allows_whole_programs: bool = False  # its rules cannot tell `make test` from `make deploy`, so our hook does


class Agent(NamedTuple):
    name: str  # as users type it
    title: str
    signs: tuple[str, ...]  # files and folders that show that a team uses it
    instructions: Instructions
    aliases: tuple[str, ...] = ()
    dialects: tuple[HookDialect, ...] = ()
    hooks: HookFile | HookScripts | None = None
    mcp_files: tuple[McpFile, ...] = ()
    left_to_do: str = ""  # what the user has to do after `init`
    user: UserSettings | None = None  # every agent with hooks has them
    project_variable: str | None = None  # names the folder that the agent started in
    headless: Headless | None = None
