"""`doctor`: finds what keeps the lessons from guarding the repository, and mends what is safe to mend."""

import os
import re
import shlex
import shutil
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from hive_lsp.core.agents.record import Agent
from hive_lsp.core.agents.registry import WITH_HOOKS
from hive_lsp.core.engine.rule import Rule, Rulebook
from hive_lsp.core.engine.scope import entries, is_scanned, matches_any
from hive_lsp.core.memory import layout
from hive_lsp.core.memory.prose import shorten
from hive_lsp.core.text.terminal import plural
from hive_lsp.errors import UserError
from hive_lsp.features.agents import set_up, user_settings
from hive_lsp.features.lessons.anchors import verify
from hive_lsp.features.lessons.anchors_repair import repair, repair_of
from hive_lsp.features.lessons.lookup import require_memories_folder
from hive_lsp.features.lessons.revival import can_be_revived, marked_by_hivelore, revive
from hive_lsp.features.recall.vault_links import broken_links
from hive_lsp.features.sensors.unread import Readability, unread_text
from hive_lsp.features.setup import folder, hivelore, hooks
from hive_lsp.features.setup.coverage import uncovered_areas
from hive_lsp.repo import clock, store
from hive_lsp.repo.git import Repo, git_names
from hive_lsp.repo.setup_plan import Plan
from hive_lsp.repo.trees import WorkTree
from hive_lsp.repo.user_config import load_user_config
from hive_lsp.repo.worker.runner import Progress

CHECKS = ("hooks", "agents", "configuration", "memories", "anchors", "sensors", "coverage", "vaults")
_MOST_NOTES = 10


class Item(NamedTuple):
    check: str
    message: str
    command: str  # what mends it
    advice: bool = False  # nothing is broken
    mend: Callable[[], object] | None = None  # set where doing so is safe
    fixed: bool = False

    @property
    def is_fault(self) -> bool:
        return not self.advice and not self.fixed

    def to_json(self) -> dict[str, Any]:
        shown = {key: getattr(self, key) for key in ("check", "message", "command", "advice", "fixed")}
        return {**shown, "fixable": self.mend is not None}


def doctor(repo: Repo, *, fix: bool = False, progress: Progress | None = None) -> list[Item]:
    require_memories_folder(repo)
    items = _examine(repo, progress)
    mendable = [item for item in items if fix and item.mend]
    if not mendable:
        return items
    for mend in dict.fromkeys(item.mend for item in mendable if item.mend):
        mend()
    left = _examine(repo, progress)
    still = {item.message for item in left}
    return [*(item._replace(fixed=True) for item in mendable if item.message not in still), *left]


def _examine(repo: Repo, progress: Progress | None) -> list[Item]:
    tree, now = WorkTree(repo), clock.now()
    rulebook = store.load_rulebook(tree)
    rules = [rule for rule in rulebook.rules if rule.is_active(now)]
    files = [path for path in tree.files() if is_scanned(path)]
    readability = Readability(tree)
    return [
        *_hooks(repo),
        *_agents(repo),
        *_hivelore(repo),
        *_personal(repo),
        *_problems(rulebook),
        *_anchors(repo, progress),
        *_sensors(rules, files, readability),
        *_unread(rules, files, readability),
        *_coverage(rulebook, rules, files),
        *_vaults(),
    ]


def _hooks(repo: Repo) -> Iterator[Item]:
    """The hooks are in order when `init` would change nothing."""
    if not repo.git_dir:
        yield Item("hooks", "this is not a git repository, so no commit is checked", "git init && hive-lsp init", True)
        return
    plan = Plan(repo)
    try:
        hooks.install(plan)
    except UserError as error:
        plan.problems.append(str(error))
    noted = hooks.program_file(plan)
    program = (Plan(repo).read(noted) or "").strip()
    stale = [action.path for action in plan.actions if action.path != plan.shown(noted)]
    if stale:
        message = f"the gate is missing or out of date in {', '.join(dict.fromkeys(stale))}"
        yield Item("hooks", message, "hive-lsp init", mend=plan.carry_out)
    elif plan.actions and not os.access(program, os.X_OK):
        message = f"the hooks look for the program at {program}, and it is gone"
        unknown = "the hooks find the program through PATH alone, which a graphical git client may shorten"
        yield Item("hooks", message if program else unknown, "hive-lsp init", not program, plan.carry_out)
    yield from (Item("hooks", problem, "hive-lsp init") for problem in plan.problems)


def _agents(repo: Repo) -> Iterator[Item]:
    """Only the agents that call our hook at all: leaving one out is the team's choice."""
    need_path = []
    for name, agent in WITH_HOOKS.items():
        texts = list(set_up.hook_files(Plan(repo), agent).values())
        yield from _wiring(Plan(repo), agent, f"hive-lsp init --agents {name}")
        if texts and (gap := user_settings.gap_of(agent)):
            yield Item("agents", gap, user_settings.command_for(agent), advice=True)
        own = user_settings.for_user(agent)
        yield from _wiring(user_settings.plan_in_home(), own, user_settings.command_for(agent))
        texts += set_up.hook_files(user_settings.plan_in_home(), own).values()
        if any(re.search(r'(?m)(^|")hive-lsp hook', text) for text in texts):
            need_path.append(name)
    if need_path and not shutil.which("hive-lsp"):
        message = f"hive-lsp is not on PATH, so hooks check nothing in {', '.join(need_path)} if started from here"
        yield Item("agents", message, "pipx ensurepath", advice=True)


def _wiring(plan: Plan, agent: Agent, command: str) -> Iterator[Item]:
    """The faults in one agent's hooks, if it has any of ours. Only the repository's files are mended unasked."""
    if not (files := set_up.hook_files(plan, agent)):
        return
    set_up.wire(plan, agent, servers=False)
    if plan.actions:
        message = f"a hook for {agent.name} is missing or out of date in {', '.join(a.path for a in plan.actions)}"
        yield Item("agents", message, command, mend=None if plan.options.user else plan.carry_out)
    yield from (Item("agents", problem, command) for problem in plan.problems)
    for path, text in files.items():
        if re.search(r'(?m)^(?!\s*//).*"disableAllHooks"\s*:\s*true', text):
            yield Item("agents", f"`disableAllHooks` in {path} switches the hooks for {agent.name} off", _edit(path))


def _hivelore(repo: Repo) -> Iterator[Item]:
    plan = Plan(repo)
    for remnant in hivelore.remnants(plan):
        path = plan.shown(remnant.path)
        command = _edit(path) if remnant.without is None else hivelore.TAKE_OUT
        yield Item("hooks", f"{path} still runs Hivelore, and {hivelore.HARM}", command)
    for one in filter(can_be_revived, verify(repo, marked_by_hivelore(store.load_memories(repo)))):
        message = f"`{one.memory.id}` is off, because Hivelore marked it stale though its anchors hold"
        yield Item("anchors", message, "hive-lsp memory verify --update", mend=partial(revive, repo, one))


def _personal(repo: Repo) -> Iterator[Item]:
    if not repo.git_dir or not os.path.isdir(repo.absolute(".ai")) or os.path.islink(repo.absolute(".ai")):
        return
    plan = Plan(repo)
    folder.ignore_personal(plan)
    if plan.actions:
        yield Item("configuration", "git does not ignore personal memories", "hive-lsp init", mend=plan.carry_out)
    personal = f"{layout.MEMORIES}personal"
    if tracked := list(filter(layout.is_memory_file, git_names(repo, "ls-files", "-z", "--", personal))):
        message = f"git tracks {plural(len(tracked), 'personal memory', 'personal memories')}"
        yield Item("configuration", message, f"git rm -r --cached {personal}")
    if folder.is_team_ignored(repo):
        message = "git ignores the team's memories, so they reach neither the team nor CI; take out the line that does"
        yield Item("configuration", message, f"git check-ignore -v --no-index {layout.MEMORIES}team/any.md")


def _problems(rulebook: Rulebook) -> Iterator[Item]:
    for problem in rulebook.problems:
        check = "configuration" if layout.is_config_file(problem.path) else "memories"
        yield Item(check, f"{problem.path}:{problem.line}: {problem.message}", _edit(problem.path))


def _anchors(repo: Repo, progress: Progress | None) -> Iterator[Item]:
    for one in verify(repo, progress=progress):
        if one.is_dead:
            name = shlex.quote(one.memory.id)
            dead = "; ".join(f"{part.name}: {part.note}" for part in one.parts if part.is_dead)
            message = f"`{one.memory.id}` is anchored to code that is not there ({dead})"
            if repair_of(one):
                yield Item(
                    "anchors", message, f"hive-lsp memory verify {name} --update", mend=partial(repair, repo, one)
                )
            else:
                flag = "--paths PATH" if any(p.is_dead and not p.is_symbol for p in one.parts) else "--symbols NAME"
                yield Item("anchors", message, f"hive-lsp memory update {name} {flag}")


def _sensors(rules: Sequence[Rule], files: Sequence[str], readability: Readability) -> Iterator[Item]:
    for rule in (rule for rule in rules if rule.blocks and files):
        if not readability.guards(rule, files):
            scope = ", ".join(rule.scope.include) or "the whole repository"
            message = f"the block sensor of `{rule.id}` applies to no file, so it refuses nothing (its scope: {scope})"
            yield Item("sensors", message, _edit(rule.path))
    if off := [rule for rule in rules if rule.sensor and rule.sensor.is_command and not rule.gate.run_commands]:
        message = f"{plural(len(off), 'command sensor')} will be skipped until `run_commands = true` is under [gate]"
        yield Item("sensors", message, _edit(off[0].root + layout.CONFIG), advice=True)


def _unread(rules: Sequence[Rule], files: Sequence[str], readability: Readability) -> Iterator[Item]:
    """Sensors with the same scope and language are named together. Only a program left unread is worth a word."""
    alike: dict[object, list[Rule]] = {}
    for rule in rules:
        if rule.sensor and rule.sensor.kind == "ast":
            alike.setdefault((rule.reach, rule.sensor.language), []).append(rule)
    for first, *others in alike.values():
        _, unread = readability.split(first, files)
        if any(map(readability.is_program, unread)):
            more = f"; nor can {plural(len(others), 'other sensor')}" if others else ""
            message = f"the sensor of `{first.id}` cannot read {unread_text(unread)}{more}"
            yield Item("sensors", message, _edit(first.path), advice=True)


def _coverage(rulebook: Rulebook, rules: Sequence[Rule], files: Sequence[str]) -> Iterator[Item]:
    excluded = [entry for config in rulebook.configs for entry in entries(config.root, config.exclude)]
    for area, count in uncovered_areas([path for path in files if not matches_any(excluded, path)], rules):
        message = f"no memory or test sensor covers {area}/ ({plural(count, 'source file')})"
        command = f"hive-lsp memory save --type architecture --paths {shlex.quote(area)} --title TITLE --body TEXT"
        yield Item("coverage", message, command, advice=True)


def _vaults() -> Iterator[Item]:
    """A broken link is only advice, since people link to notes that they mean to write."""
    config = load_user_config()
    for problem in config.problems:
        yield Item("configuration", f"{problem.path}:{problem.line}: {problem.message}", _edit(config.path))
    for vault in config.vaults:
        if not os.path.isdir(vault):
            yield Item("vaults", f"the vault {vault} is missing, so none of its notes is found", _edit(config.path))
            continue
        broken = list(broken_links(Repo(vault)).items())
        for note, targets in broken[:_MOST_NOTES]:
            links = shorten(", ".join(f"[[{target}]]" for target in targets), 200)
            yield Item("vaults", f"{note} has {plural(len(targets), 'broken link')}: {links}", _edit(note), advice=True)
        if rest := broken[_MOST_NOTES:]:
            message = f"{vault} has broken links in {plural(len(rest), 'more note')}"
            yield Item("vaults", message, _edit(rest[0][0]), advice=True)


def _edit(path: str) -> str:
    return f"$EDITOR {shlex.quote(path)}"
