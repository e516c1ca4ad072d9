"""Flags, JSON keys, LSP commands and MCP arguments are added to, and never removed or retyped."""

import argparse
import json
from itertools import cycle

import hive_lsp
from hive_lsp.cli.parser import build_parser, command_names
from support.editor import editing
from support.mcp_client import serving
from support.project import Project, memory


def commands(parser, words=()):
    nested = [action for action in parser._actions if isinstance(action, argparse._SubParsersAction)]
    if not nested:
        yield words, parser
    for name, inner in nested[0].choices.items() if nested else ():
        yield from commands(inner, (*words, name))


def test_flags(keeps_promise):
    def lines(action):
        for name in action.option_strings or ["ARGUMENT"]:
            yield name if action.nargs == 0 or name == "ARGUMENT" else f"{name} VALUE"
            yield from (f"{name} {choice}" for choice in action.choices or ())

    found = commands(build_parser(command_names()))
    keeps_promise("flags", {" ".join(words): {x for a in one._actions for x in lines(a)} for words, one in found})


def test_root_is_taken_before_between_and_after_the_words_of_a_command():
    parser = build_parser(command_names())
    for words, command in commands(parser):
        required = [
            word
            for action in command._actions
            if action.required and action.nargs != "*"
            for word in (*action.option_strings[:1], next(iter(action.choices or "x")))
        ]
        typed = [*words, *required]
        for at in {*range(len(words) + 1), len(typed)}:
            assert parser.parse_args([*typed[:at], "--root", "there", *typed[at:]]).root == "there", typed


def shape(value, key=""):
    """Each key with its type."""
    if isinstance(value, dict):
        return {line for name, item in value.items() for line in shape(item, f"{key}.{name}".lstrip("."))}
    if isinstance(value, list):
        return {f"{key}: list", *(line for item in value for line in shape(item, f"{key}[]"))}
    kind = {bool: "boolean", int: "number", float: "number", str: "string"}.get(type(value), "null")
    return {f"{key}: {kind}"}


# In this order, each finds something to print.
PRINTING = (
    "check",
    "check --format sarif",
    "check --format gitlab",
    "stats",
    "doctor",
    "eval",
    "briefing --task eval --files src/a.py",
    "learn lib.py --dry-run",
    "import adr --dry-run",
    "init --no-seed --no-hooks --agents claude --dry-run",
    "bridges list",
    "bridges sync",
    "memory list",
    "memory get no-eval",
    "memory search eval",
    "memory verify",
    "memory lint",
    "memory save --title Cents --body Integers. --scope personal",
    "memory promote cents",
    "memory update cents --tags money",
    "memory reject cents --reason No.",
    "memory approve cents",
    "memory delete cents -y",
    "memory tried --what Moment --why-failed Size. --paths src",
    "sensors propose moment --pattern moment --severity warn",
    "sensors promote moment",
    "sensors list",
    "sensors test",
    "sensors replay no-eval",
    "sensors scaffold no-eval --framework pytest",
    "sensors export",
    "session end --goal Ship --accomplished Shipped.",
    "run Work --agent writer",
    "run --plan Work -y --agent writer",
)


def test_json_outputs(project, tmp_path, keeps_promise):
    anchor = {"paths": ["src/a.py"], "symbols": ["ship"]}
    examples = {"bad": ["eval(x)"], "good": ["parse(x)"]}
    project.lesson("no-eval", r"eval\(", fix="repr(", examples=examples, front={"anchor": anchor, "tags": ["web"]})
    weakened = project.lesson("no-exec", r"exec\(")
    spec = {
        "retrieval": [{"task": "eval", "expect_ids": ["no-eval"]}],
        "sensors": [{"diff": "+eval(x)", "paths": ["src/a.py"], "expect_fire_ids": ["no-eval"]}],
    }
    writer = json.dumps(["git", "mv", "lib.py", "library.py"])
    planner = json.dumps(["echo", json.dumps({"tasks": [{"id": "a", "task": "Work", "files": ["lib.py"]}]})])
    agents = f"[agents.writer]\ncommand = {writer}\n[agents.planner]\ncommand = {planner}\n"
    project.commit(
        {
            ".ai/hive-lsp.toml": f'{agents}[run]\nplan_agent = "planner"\n',
            ".ai/eval/spec.json": json.dumps(spec),
            ".ai/memories/team/gone.md": memory(anchor={"paths": ["gone.py"]}),
            ".ai/memories/team/broken.md": "No front matter.\n",
            "docs/adr/0001-json.md": "# 1. Use JSON\n\n## Status\n\nAccepted\n\n## Decision\n\nWe store JSON.\n",
            "src/a.py": "def ship(x):\n    return x\n",
            "lib.py": "import pickle\n\nx = pickle.loads(data)\n",
        }
    )
    project.commit({"src/a.py": "def ship(x):\n    return eval(x)\n"})
    project.write(
        {
            "src/a.py": "def ship(x):\n    eval(x.y)\n    return eval(x)\n",
            "lib.py": "import json\n\nx = json.loads(data)\n",
            weakened: None,
        }
    )
    outside, shapes = Project(tmp_path / "outside", git=False), {}
    for command, before in zip(PRINTING, cycle([True, False])):
        words, root = [*command.split(), *["--json"] * ("--format" not in command)], ["--root", str(project.root)]
        done = outside.run(*([*root, *words] if before else [*words, *root]))
        assert done.returncode < 2, (command, done.stderr)
        shapes[command] = shape(json.loads(done.stdout))
    assert not list(outside.root.iterdir())
    keeps_promise("json", shapes)


def test_every_command_with_json_is_frozen():
    found = [one.prog for _, one in commands(build_parser(command_names())) if "--json" in one._option_string_actions]
    assert [name for name in found if not any(f"hive-lsp {line}".startswith(name) for line in PRINTING)] == []


async def test_lsp_commands_and_python_names(project, keeps_promise):
    async with editing(project.root) as editor:
        names = editor.server_capabilities.execute_command_provider.commands
    keeps_promise("names", {"lsp": names, "python": [name for name in hive_lsp.__all__ if getattr(hive_lsp, name)]})


def test_mcp_tools(project, keeps_promise):
    def lines(schema):
        for name, argument in schema["properties"].items():
            for option in argument.get("anyOf", [argument]):
                yield f"{name}: {option.get('type', 'object')}"
                yield from (f"{name} = {value}" for value in option.get("enum", ()))
        yield f"requires {', '.join(sorted(schema.get('required', ()))) or 'nothing'}"

    project.lesson("no-eval", r"eval\(")
    with serving(project.root) as agent:
        tools = {tool.name: set(lines(tool.input_schema)) for tool in agent.ask("list_tools").tools}
        prompts = [prompt.name for prompt in agent.ask("list_prompts").prompts]
    keeps_promise("mcp", {**tools, "prompts": prompts})
