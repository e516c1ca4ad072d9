"""The agent programs that `make test-agents` installs: how each is pointed at the scripted model, and its tools."""

import json
import subprocess
from pathlib import Path

import pytest

from support.agents import added, patch
from support.project import PROGRAM
from support.scripted_model import ToolCall

KEY = "made-up-key"
FOUR = ("claude", "codex", "gemini", "copilot")  # those that can be sent back, and that `run` can start


def each_of(names):
    """Runs a test with each of these programs as its `agent` fixture."""
    return pytest.mark.parametrize("agent", names, indirect=True)


class RealAgent:
    """One program, with a new HOME and none of the environment that the tests were started in."""

    name: str
    arguments: tuple  # start it as a user would who allows every tool; the prompt follows

    def __init__(self, project, model, folder, programs):
        self.project, self.model, self.home = project, model, Path(folder) / "home"
        self.env = {
            "HOME": str(self.home),
            "TMPDIR": str(Path(folder) / "tmp"),
            "PATH": f"{programs}:{Path(PROGRAM).parent}:/usr/bin:/bin",
            "LANG": "C.UTF-8",
        }
        Path(self.env["TMPDIR"]).mkdir()
        # A login shell resets PATH.
        self.keep(".profile", f"export PATH='{self.env['PATH']}'\n")
        self.keep(".gitconfig", "[user]\n\tname = Test\n\temail = test@example.test\n")
        self.configure()

    def keep(self, path, content):
        """Writes a file of the user's."""
        (self.home / path).parent.mkdir(parents=True, exist_ok=True)
        (self.home / path).write_text(content if isinstance(content, str) else json.dumps(content))

    def hive(self, *arguments, cwd="."):
        return self.project.run(*arguments, cwd=cwd, env=self.env, stdin=subprocess.DEVNULL)

    def wire(self, *options):
        """Runs `init`, does what it leaves to the user, and commits."""
        done = self.hive("init", "--no-seed", "--no-hooks", "--agents", self.name, *options)
        assert done.returncode == 0, done.stderr
        self.approve()
        self.project.commit()

    def work(self, steps, cwd="."):
        """Starts the program, whose model takes these steps. Returns what it printed."""
        self.model.play(steps)
        done = self.start(*self.arguments, "Do the work.", cwd=cwd)
        assert done.returncode == 0, done.stdout
        return done.stdout

    def start(self, *arguments, cwd="."):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        command = [self.name, *arguments]
        return subprocess.run(command, cwd=self.project.root / cwd, env=self.env, text=True, timeout=300, **pipes)

    def approve(self):
        """What a user does before the program runs a project's hooks."""


class Claude(RealAgent):
    name = "claude"
    arguments = ("--allowedTools", "Bash,Agent,mcp__hive-lsp", "--permission-mode", "acceptEdits", "-p")

    def configure(self):
        self.env |= {"ANTHROPIC_BASE_URL": self.model.url, "ANTHROPIC_API_KEY": KEY}
        off = ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_TELEMETRY", "DISABLE_AUTOUPDATER")
        self.env |= dict.fromkeys(off, "1")

    def allow_everything(self):
        self.keep(".claude/settings.json", {"permissions": {"allow": ["Write", "Edit", "Bash", "mcp__hive-lsp"]}})

    def write(self, path, text):
        return ToolCall("Write", {"file_path": str(path), "content": text})

    def shell(self, command):
        return ToolCall("Bash", {"command": command})

    def mcp(self, tool, **arguments):
        return ToolCall(f"mcp__hive-lsp__{tool}", arguments)


class Codex(RealAgent):
    name = "codex"
    arguments = ("exec", "--sandbox", "workspace-write")

    def configure(self):
        self.env["MOCK_KEY"] = KEY
        settings = [
            'model_provider = "mock"',
            "check_for_update_on_startup = false",
            "analytics.enabled = false",
            "feedback.enabled = false",
            "[model_providers.mock]",
            'name = "mock"',
            f'base_url = "{self.model.url}/v1"',
            'env_key = "MOCK_KEY"',
            'wire_api = "responses"',
            f'[projects."{self.project.root}"]',
            'trust_level = "trusted"',
        ]
        self.keep(".codex/config.toml", "\n".join(settings) + "\n")

    def approve(self):
        """Stores what `/hooks` does."""
        client = {"clientInfo": {"name": "tests", "version": "1"}}
        requests = [
            {"id": 1, "method": "initialize", "params": client},
            {"method": "initialized"},
            {"id": 2, "method": "hooks/list", "params": {"cwds": [str(self.project.root)]}},
        ]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(["codex", "app-server"], cwd=self.project.root, env=self.env, **pipes) as server:
            server.stdin.write("".join(f"{json.dumps(request)}\n" for request in requests).encode())
            server.stdin.flush()
            listed = next(reply for reply in map(json.loads, server.stdout) if reply.get("id") == 2)
        with (self.home / ".codex/config.toml").open("a") as settings:
            for hook in listed["result"]["data"][0]["hooks"]:
                settings.write(f'[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n')

    def allow_everything(self):
        self.keep(".codex/rules/default.rules", 'prefix_rule(pattern=["touch"], decision="allow")\n')

    def write(self, path, text):
        return self._script("apply_patch", patch(*added(path, text)))

    def shell(self, command):
        return self._script("exec_command", {"cmd": command})

    def mcp(self, tool, **arguments):
        return self._script(f"mcp__hive_lsp__{tool}", arguments)

    def _script(self, tool, argument):
        return ToolCall("exec", f"text(await tools.{tool}({json.dumps(argument)}))")


class Gemini(RealAgent):
    name = "gemini"
    arguments = ("--approval-mode", "yolo", "-p")

    def configure(self):
        self.env |= {"GOOGLE_GEMINI_BASE_URL": self.model.url, "GEMINI_API_KEY": KEY, "GEMINI_MODEL": "gemini-2.5-pro"}
        # It would otherwise start a second time, with a larger heap.
        self.env["GEMINI_CLI_NO_RELAUNCH"] = "true"
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
        }
        self.keep(".gemini/settings.json", settings)
        self.keep(".gemini/trustedFolders.json", {str(self.project.root): "TRUST_FOLDER"})

    def allow_everything(self):
        self.keep(".gemini/policies/mine.toml", '[[rule]]\ntoolName = "*"\ndecision = "allow"\npriority = 900\n')

    def write(self, path, text):
        return ToolCall("write_file", {"file_path": str(path), "content": text})

    def shell(self, command):
        return ToolCall("run_shell_command", {"command": command})

    def mcp(self, tool, **arguments):
        return ToolCall(f"mcp_hive-lsp_{tool}", arguments)


class Copilot(RealAgent):
    name = "copilot"
    arguments = ("--allow-all-tools", "-p")

    def configure(self):
        self.env |= {"COPILOT_PROVIDER_BASE_URL": f"{self.model.url}/v1", "COPILOT_PROVIDER_API_KEY": KEY}
        self.env |= {"COPILOT_MODEL": "mock", "COPILOT_OFFLINE": "true", "COPILOT_AUTO_UPDATE": "false"}
        # It unpacks 200 MB of its own program at the first start. The tests share those.
        self.env["COPILOT_PKG_CACHE_HOME"] = self.env["PATH"].partition(":")[0] + "-unpacked"

    def approve(self):
        self.keep(".copilot/config.json", {"trustedFolders": [str(self.project.root)]})

    def allow_everything(self):
        self.env["COPILOT_ALLOW_ALL"] = "true"

    def write(self, path, text):
        return ToolCall("create", {"path": str(path), "file_text": text})

    def shell(self, command):
        return ToolCall("bash", {"command": command, "description": "A command"})

    def mcp(self, tool, **arguments):
        return ToolCall(f"hive-lsp-{tool}", arguments)


class Cline(RealAgent):
    name = "cline"
    arguments = ()

    def configure(self):
        self.env |= {"CLINE_NO_AUTO_UPDATE": "1", "CLINE_TELEMETRY_DISABLED": "1"}
        self.env["CLINE_SESSION_BACKEND_MODE"] = "local"
        done = self.start("auth", "-p", "openai-compatible", "-k", KEY, "-m", "mock", "-b", f"{self.model.url}/v1")
        assert done.returncode == 0, done.stdout

    def write(self, path, text):
        return ToolCall("editor", {"path": str(path), "new_text": text})

    def shell(self, command):
        return ToolCall("run_commands", {"commands": [command]})

    def mcp(self, tool, **arguments):
        return ToolCall(f"hive-lsp__{tool}", arguments)


PROGRAMS = {program.name: program for program in (Claude, Codex, Gemini, Copilot, Cline)}
