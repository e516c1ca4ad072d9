"""`import`: finds an importer's input, has it read, and saves what comes of it."""

import os
import re
import shutil
import subprocess
from collections.abc import Sequence
from typing import NamedTuple

from hive_lsp.core.memory.model import Memory
from hive_lsp.errors import UserError
from hive_lsp.features.agents import commands
from hive_lsp.features.importers import inputs
from hive_lsp.features.importers.commits import harvest_history
from hive_lsp.features.importers.formats import adr, ast_grep, drafted, github_pr, memrepo, notes, pack, reports
from hive_lsp.features.importers.formats.mentions import Codebase, is_foreign
from hive_lsp.features.importers.formats.model import Harvest, InputFile, Note
from hive_lsp.features.importers.formats.report_formats import READERS, SEVERITY_NAMES
from hive_lsp.features.importers.formats.semgrep import rules as semgrep
from hive_lsp.features.importers.inputs import MARKDOWN, MAX_REPORT_MIB, RECORDS
from hive_lsp.features.importers.saving import Imported, save_harvest
from hive_lsp.features.importers.shared_lessons import import_lessons
from hive_lsp.features.lessons.pack import pack_folder
from hive_lsp.repo.git import Repo

_FIXTURE_FOLDER = re.compile(
    r"(?i)(?:^|/)[_.]*(?:[\w-]*[-_])?(?:tests?|testing|e2e|fixtures?|test[-_]?(?:data|cases|files|repos?)|snapshots?|mocks?"
    r"|golden|examples?|samples?|templates?)_*/"
)
_GH_SECONDS = 600
_NAME = r"[\w][\w.-]*/[\w.-]*\w[\w.-]*"
_PULL_REQUEST = re.compile(rf"(?:(?:https://github\.com/)?({_NAME})(?:/pull/|#|/?$)|#?)(\d+)?(?:[/#?].*)?")


class ImportOptions(NamedTuple):
    dry_run: bool = False
    min_severity: str = "info"
    include_stylistic: bool = False
    agent: str | None = None
    limit: int = 30


def import_knowledge(repo: Repo, kind: str, source: str | None, options: ImportOptions) -> Imported:
    """A `source` that is a path starts at the current folder."""
    if options.min_severity not in SEVERITY_NAMES:
        raise UserError(f"--min-severity must be one of {', '.join(SEVERITY_NAMES)}, not `{options.min_severity}`")
    if options.limit < 1:
        raise UserError("--limit must be 1 or more")
    if kind == "lessons":
        return import_lessons(repo, source, dry_run=options.dry_run)
    harvest = _harvest(repo, kind, source, options, inputs.codebase_of(repo))
    # The others are known by their own words or commit, which do not change.
    follows_source = kind not in ("git", "github-pr", "notes") or bool(options.agent)
    return save_harvest(repo, kind, harvest, follows_source=follows_source, dry_run=options.dry_run)


def _harvest(repo: Repo, kind: str, source: str | None, options: ImportOptions, codebase: Codebase) -> Harvest:
    if kind in READERS:
        return _report(repo, kind, source, options, codebase)
    match kind:
        case "adr":
            return _decisions(repo, source, codebase)
        case "ast-grep":
            return ast_grep.read_rules(inputs.ast_grep_project(repo, source), codebase)
        case "semgrep":
            return semgrep.read_rules(inputs.semgrep_project(repo, source, codebase))
        case "git":
            return harvest_history(repo, codebase, None if source == "." else source, limit=options.limit)
        case "github-pr":
            return _review_comments(repo, source, codebase)
        case "memrepo":
            return memrepo.read_memrepo(*inputs.memrepo_files(repo, source or "."), codebase)
        case "notes":
            documents = _markdown(repo, source, instruction_files(codebase), "AGENTS.md or other instruction file")
            if options.agent:
                return _drafted(repo, options.agent, documents, codebase)
            return notes.read_notes(documents, codebase)
        case "pack":
            return pack.read_pack(pack_lessons(), [name for name in (source or "").split(",") if name], codebase)
    raise UserError(f"there is no importer named `{kind}`")


def decision_records(codebase: Codebase) -> list[str]:
    found = [path for path in codebase.files if path.lower().endswith(RECORDS) and adr.USUAL_FOLDER.search(path)]
    return [path for path in found if not _is_a_fixture(path) and not is_foreign(path)]


def instruction_files(codebase: Codebase) -> list[str]:
    return [p for p in codebase.files if notes.USUAL_FILE.search(p) and not _is_a_fixture(p) and not is_foreign(p)]


def _is_a_fixture(path: str) -> bool:
    """Whether a document is there for a test or an example, and so is not what the team means."""
    return bool(_FIXTURE_FOLDER.search(path))


def pack_lessons() -> dict[str, list[Memory]]:
    """The lessons that ship with the program, by stack."""
    return {stack: pack_folder(stack) for stack in pack.STACKS}


def _markdown(
    repo: Repo, source: str | None, usual: list[str], what: str, endings: tuple[str, ...] = MARKDOWN
) -> list[InputFile]:
    documents = inputs.read_documents(repo, source, endings) if source else inputs.read_own(repo, usual)
    if not documents:
        raise UserError(f"found no {what} in this repository; name the file or folder to import")
    return documents


def _decisions(repo: Repo, source: str | None, codebase: Codebase) -> Harvest:
    """Of a folder that is named, the fixtures below it are left out. The folder itself may be one."""
    documents = _markdown(repo, source, decision_records(codebase), "decision records", RECORDS)
    named = inputs.name_of(repo, source) if source and repo.relative(source) != "" else ""
    fixtures = [file.name for file in documents if _is_a_fixture(file.name.removeprefix(named))]
    records = [file for file in documents if file.name not in fixtures]
    harvest = adr.read_records(records, codebase) if records else Harvest([], [])
    return harvest._replace(
        skipped=[*harvest.skipped, *(Note(name, "a test fixture or an example") for name in fixtures)]
    )


def _report(repo: Repo, kind: str, source: str | None, options: ImportOptions, codebase: Codebase) -> Harvest:
    if not source:
        raise UserError("name the report's file, or `-` to read it from the standard input")
    document = inputs.read_document(repo, source, MAX_REPORT_MIB)
    beside = os.path.dirname(os.path.abspath(source))
    is_beside_a_project = kind == "npm-audit" and os.path.isfile(os.path.join(beside, "package.json"))
    folder = (repo.relative(beside) if is_beside_a_project else None) or repo.relative(".") or ""
    severity, stylistic = SEVERITY_NAMES[options.min_severity], options.include_stylistic
    return reports.read_report(kind, document, codebase, folder=folder, min_severity=severity, stylistic=stylistic)


def _review_comments(repo: Repo, source: str | None, codebase: Codebase) -> Harvest:
    named = _PULL_REQUEST.fullmatch(source or "")
    if source and (not named or os.path.exists(source) or source.lower().endswith(".json")):
        return github_pr.read_comments(inputs.read_document(repo, source, MAX_REPORT_MIB), codebase)
    name, number = named.groups() if named else (None, None)
    base = f"repos/{name or '{owner}/{repo}'}"
    if not number:
        return github_pr.read_comments(_comments_at(repo, f"{base}/pulls"), codebase)
    conversation = _comments_at(repo, f"{base}/issues/{number}")
    return github_pr.read_comments(_comments_at(repo, f"{base}/pulls/{number}"), codebase, conversation)


def _comments_at(repo: Repo, place: str) -> InputFile:
    endpoint = f"{place}/comments?per_page=100"
    if not (program := shutil.which("gh")):
        raise UserError(f"`gh` is not on PATH; install GitHub's CLI, or name a file with the answer to GET /{endpoint}")
    try:
        command = [program, "api", "--paginate", endpoint]
        done = subprocess.run(
            command, cwd=repo.root, stdin=subprocess.DEVNULL, capture_output=True, timeout=_GH_SECONDS
        )
    except subprocess.TimeoutExpired:
        raise UserError(f"`gh api` took over {_GH_SECONDS} s; name one pull request, or a saved answer") from None
    if done.returncode:
        raise UserError(f"`gh api {endpoint}` failed: {done.stderr.decode(errors='replace').strip()[-500:]}")
    return InputFile("the answer of `gh api`", done.stdout.decode(errors="replace"))


def _drafted(repo: Repo, names: str, documents: list[InputFile], codebase: Codebase) -> Harvest:
    """`names` are the agents to try in order, with commas between them."""
    # Drafting needs no right to edit, and a note may try to give orders.
    agents, missing = commands.agents_named(repo, [name.strip() for name in names.split(",")], read_only=True)
    harvest = Harvest([], [], tuple(Note("an agent is passed over", cause) for cause in missing))
    for document in documents:
        found = drafted.read_answer(_first_answer(repo, agents, document), document, codebase)
        harvest = harvest._replace(drafts=harvest.drafts + found.drafts, skipped=harvest.skipped + found.skipped)
    return harvest


def _first_answer(repo: Repo, agents: Sequence[commands.AgentCommand], document: InputFile) -> InputFile:
    for agent in agents:
        outcome = commands.ask_agent(repo, agent, drafted.prompt_for(document))
        if outcome.code == 0:
            return InputFile(f"the answer of `{agent.name}` for {document.name}", outcome.output)
    cause = outcome.unrunnable or f"exit {outcome.code}"
    raise UserError(f"the agent `{agent.name}` failed ({cause}), so nothing was imported:\n{outcome.tail(5)}")
