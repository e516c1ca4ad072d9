"""Finds and reads the files that an importer is given."""

import json
import os
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Sequence

from hive_lsp.core.memory.layout import in_ai_folder
from hive_lsp.core.memory.span import normalise
from hive_lsp.errors import NoSuchPath, UserError
from hive_lsp.features.importers.formats import asciidoc, ast_grep
from hive_lsp.features.importers.formats.mentions import Codebase
from hive_lsp.features.importers.formats.model import InputFile, Malformed
from hive_lsp.features.importers.formats.semgrep import rules as semgrep
from hive_lsp.features.importers.formats.semgrep.paths import IGNORE_FILE
from hive_lsp.repo.git import Repo
from hive_lsp.repo.sides import source_texts
from hive_lsp.repo.trees import WorkTree

MAX_REPORT_MIB = 200
MAX_TEXT_MIB = 5
MARKDOWN = (".md", ".markdown", ".mdx", ".mdc")
RECORDS = (*MARKDOWN, ".rst", *asciidoc.EXTENSIONS)
_YAML = (".yml", ".yaml")


def codebase_of(repo: Repo) -> Codebase:
    tree = WorkTree(repo)
    files = [path for path in tree.files() if not in_ai_folder(path)]
    return Codebase(files, lambda paths: source_texts(tree.read(paths)))


def name_of(repo: Repo, location: str) -> str:
    """A file outside the repository is known by its name alone, so that no memory records a home folder."""
    return repo.relative(location) or os.path.basename(os.path.abspath(location))


def read_document(repo: Repo, location: str, limit_mib: int = MAX_TEXT_MIB) -> InputFile:
    """`-` is the standard input."""
    name, limit = "standard input" if location == "-" else name_of(repo, location), limit_mib << 20
    if os.path.isdir(location):
        raise UserError(f"{location} is a folder; name the file to import")
    with open(sys.stdin.fileno() if location == "-" else location, "rb", closefd=location != "-") as file:
        data = b"" if (is_large := os.fstat(file.fileno()).st_size > limit) else file.read(limit + 1)
    if is_large or len(data) > limit:
        raise Malformed(f"{name} is larger than {limit_mib} MiB, the limit for this kind of input")
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise Malformed(f"{name}:{line}: this is not UTF-8 text; save the file as UTF-8") from None
    return InputFile(name, normalise(text))


def read_documents(repo: Repo, source: str, extensions: tuple[str, ...]) -> list[InputFile]:
    """The file, or those in the folder. It is an error if there is none."""
    if not os.path.isdir(source):
        return [read_document(repo, source)]
    if not (documents := _read_below(repo, source, extensions)):
        raise UserError(f"{source} holds no {extensions[0]} file")
    return documents


def read_own(repo: Repo, paths: Iterable[str]) -> list[InputFile]:
    """Files of the repository that the user did not name, so no link is followed."""
    return _read_found(repo, map(repo.absolute, sorted(paths)))


def _read_found(repo: Repo, locations: Iterable[str]) -> list[InputFile]:
    return [read_document(repo, at) for at in locations if os.path.isfile(at) and not os.path.islink(at)]


def _read_below(repo: Repo, folder: str, extensions: tuple[str, ...]) -> list[InputFile]:
    found = []
    for below, subfolders, names in os.walk(folder):
        subfolders[:] = sorted(set(subfolders) - {".git", ".ai", "node_modules", "__snapshots__"})
        wanted = [name for name in sorted(names) if name.lower().endswith(extensions) and not name.startswith("._")]
        found += [os.path.join(below, name) for name in wanted]
    is_inside = repo.relative(folder) is not None
    documents = []
    for location in found:
        name = os.path.relpath(location, os.path.dirname(os.path.abspath(folder))).replace(os.sep, "/")
        documents += [d if is_inside else d._replace(name=name) for d in _read_found(repo, [location])]
    return documents


def ast_grep_project(repo: Repo, source: str | None) -> ast_grep.RuleProject:
    """A rule file or folder inside a project still gets the project's utils and test cases."""
    start = os.path.abspath(source or ".")
    if source and source != "-" and not os.path.exists(start):
        raise NoSuchPath(source)
    config_file = _config_above(repo, start)
    if not config_file:
        if not source:
            raise UserError("no sgconfig.yml here or above; name a rule file, a folder of rules or a project")
        return ast_grep.RuleProject(read_documents(repo, source, _YAML))
    home = os.path.dirname(config_file)
    config = ast_grep.read_config(read_document(repo, config_file))
    rules, utils, tests = (_listed(repo, home, folders) for folders in ast_grep.folders_of(config))
    if source and start not in (home, config_file):
        others = {document.name for document in (*utils, *tests)}
        rules = [document for document in read_documents(repo, source, _YAML) if document.name not in others]
    if not rules:
        raise UserError(f"no rule found; look at `ruleDirs` in {name_of(repo, config_file)}")
    folder = repo.relative(home)
    return ast_grep.RuleProject(rules, utils, tests, config, f"{folder}/" if folder else "")


def _config_above(repo: Repo, location: str) -> str | None:
    while True:
        named = (os.path.join(location, name) for name in ast_grep.CONFIG_NAMES)
        if found := next((at for at in named if os.path.isfile(at) and not os.path.islink(at)), None):
            return found
        parent = os.path.dirname(location)
        if parent == location or os.path.lexists(os.path.join(location, ".git")) or location == repo.root:
            return None
        location = parent


def _listed(repo: Repo, home: str, folders: Sequence[str]) -> list[InputFile]:
    documents = []
    for folder in folders:
        location = os.path.join(home, folder)
        if repo.relative(home) is not None and repo.relative(location) is None:
            raise UserError(f"sgconfig.yml names {folder}, outside the repository; import that folder by its own name")
        documents += _read_below(repo, location, _YAML)
    return list(dict.fromkeys(documents))


def semgrep_project(repo: Repo, source: str | None, codebase: Codebase) -> semgrep.SemgrepProject:
    """The rule files, each with its test files, and the repository's `.semgrepignore`."""
    usual = [path for path in codebase.files if semgrep.USUAL_FILE.search(path)]
    found = read_documents(repo, source, _YAML) if source else read_own(repo, usual)
    # Beside the rules lie other YAML files: tests, and what a fix makes of them.
    rules = [file for file in found if len(found) == 1 or re.search(r"(?m)^\W?rules\W?:", file.text)]
    if not rules:
        raise UserError(f"found no Semgrep rules in {source or 'this repository'}; name the rule file or its folder")
    by_stem = defaultdict(list)
    for path in codebase.files:
        by_stem[_stem(path)].append(path)
    tests = {
        file.name: _read_tests(repo, [p for p in by_stem[_stem(file.name)] if semgrep.is_test_of(p, file.name)])
        for file in rules
    }
    if source and source != "-" and repo.relative(source) is None:
        tests = _tests_outside(repo, source, rules)
    ignored = read_own(repo, [IGNORE_FILE])
    return semgrep.SemgrepProject(rules, tests, codebase.files, ignored[0].text if ignored else None)


def _stem(path: str) -> str:
    return path.rpartition("/")[2].lstrip(".").partition(".")[0]


def _read_tests(repo: Repo, paths: Iterable[str]) -> list[InputFile]:
    """A test file that is not text holds no case, and must not cost the rules."""
    texts = source_texts(WorkTree(repo).read(list(paths)))
    return [InputFile(path, text) for path, text in sorted(texts.items())]


def _tests_outside(repo: Repo, source: str, rules: Sequence[InputFile]) -> dict[str, list[InputFile]]:
    """For rules from another checkout, the test files that lie beside them."""
    home = os.path.dirname(os.path.abspath(source))
    tests = {}
    for file in rules:
        folder, name = os.path.split(os.path.join(home, file.name))
        beside = [
            os.path.join(folder, other) for other in sorted(os.listdir(folder)) if semgrep.is_test_of(other, name)
        ]
        tests[file.name] = _read_found(repo, beside)
    return tests


def memrepo_files(repo: Repo, source: str) -> tuple[list[InputFile], list[InputFile], list[InputFile]]:
    """The rules, briefing and skills of one project. A lone file is its rules."""
    if not os.path.isdir(source):
        return [read_document(repo, source)], [], []
    project = _memrepo_project(repo, os.path.abspath(source))
    above, slug = os.path.split(project)
    shared = os.path.join(os.path.dirname(above), "skills")
    skill_folders = [os.path.join(project, "skills")]
    if os.path.basename(above) == "projects":
        skill_folders += [os.path.join(shared, "user"), os.path.join(shared, "project", slug)]
    rules = _read_found(repo, [os.path.join(project, f"rules{extension}") for extension in _YAML])
    briefings = _read_found(repo, [os.path.join(project, "briefing.md")])
    skills = [document for folder in skill_folders for document in _read_below(repo, folder, MARKDOWN)]
    if not (rules or briefings or skills):
        raise UserError(f"{source} is no memrepo: it has no rules.yaml, briefing.md or projects/ folder")
    return rules, briefings, skills


def _memrepo_project(repo: Repo, folder: str) -> str:
    projects = os.path.join(folder, "projects")
    if not os.path.isdir(projects) or os.path.isfile(os.path.join(folder, "rules.yaml")):
        return folder
    names = sorted(entry.name for entry in os.scandir(projects) if entry.is_dir(follow_symlinks=False))
    ours = re.sub(r"[\W_]", "", os.path.basename(repo.root).lower())
    fitting = [name for name in names if re.sub(r"[\W_]", "", name.lower()) == ours] or names
    if len(fitting) > 1:
        raise UserError(f"that memrepo has several projects; name one's folder under {projects}: {', '.join(names)}")
    return os.path.join(projects, fitting[0]) if fitting else folder
