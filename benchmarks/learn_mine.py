"""Finds the commits of a repository that make one API fix in several files, and its ordinary bug fixes.

Nothing here imports the learner: a fix is chosen by what its authors did, never by what can be learned from it.
"""

import hashlib
import re
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

from ast_grep_py import SgNode, SgRoot

SUFFIXES = {
    "python": (".py",),
    "typescript": (".ts", ".tsx"),
    "go": (".go",),
    "java": (".java",),
    "rust": (".rs",),
    "javascript": (".js", ".jsx", ".mjs"),
}
MIN_FILES = 3
MAX_HUNK_LINES = 8
MOST_FILES = 5

BUG_FIX = re.compile(r"(?i)\b(fix(e[sd])?|bug|bugfix|regression|crash)\b")
CHORE = re.compile(r"(?i)typo|\bdoc|comment|spelling|lint|flake|pep ?8|format|style|\btests?\b|\bci\b|\bdeps\b|^chore")
NOT_THE_PRODUCT = re.compile(r"test|spec\.|(^|/)(t|docs?|examples?|vendor|playground)/")

CALLS = {"call", "call_expression", "new_expression", "method_invocation", "object_creation_expression"}
BODIES = {"block", "statement_block", "class_body"}
TOKEN = re.compile(r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|(?:#|//).*|/\*.*?\*/|\w+|[=!<>&|?]+|\S""")
HUNK = re.compile(r"@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")
LAYOUT = re.compile(r"[{}(),;]|#|//|/\*")
TYPE_SYNTAX = re.compile(r" as [\w.]+|<[\w.,\[\] ]+>|(?<=[\w)\]])!(?!=)|: (?:any|unknown|void|string|number|boolean)\b")

Signature = tuple[tuple[str, str], ...]


class Site(NamedTuple):
    """One place where the fix was made. Lines start at 1 and both ends count."""

    path: str
    old_lines: tuple[int, int]
    new_lines: tuple[int, int]
    old: str
    new: str


class Fix(NamedTuple):
    commit: str
    api: str
    sites: list[Site]


def git(repo: Path, *args: str) -> str:
    return subprocess.run(["git", "-C", repo, *args], capture_output=True, check=True).stdout.decode(errors="replace")


def shuffled(*parts: object) -> str:
    """A sort key that is arbitrary, and the same on every run."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def mine(repo: Path, ref: str, language: str, limit: int) -> list[Fix]:
    """Up to `limit` fixes from all over the history: at most one a commit, and none twice."""
    globs = [f"*{suffix}" for suffix in SUFFIXES[language]] + [":!vendor/", ":!*.d.ts"]
    log = git(
        repo,
        "log",
        "--no-merges",
        "--no-renames",
        "--diff-filter=M",
        "--format=%x00%H",
        "--name-only",
        ref,
        "--",
        *globs,
    )
    commits = [entry.split()[0] for entry in log.split("\0")[1:] if len(entry.split()) > MIN_FILES]
    fixes: dict[tuple[str, Signature], Fix] = {}
    for commit in sorted(commits, key=shuffled):
        if len(fixes) == limit:
            break
        patch = git(repo, "diff-tree", "-p", "-U0", "--no-renames", "--diff-filter=M", commit, "--", *globs)
        found = _api_fixes(repo, commit, language, patch)
        if found:
            key = max(found, key=lambda key: (len(found[key]), key))
            fixes.setdefault(key, Fix(commit, key[0], found[key]))
    return list(fixes.values())


def changes_api_use(fix: Fix) -> bool:
    """False where the edit only swaps strings or numbers, or changes braces or TypeScript's types."""
    site = fix.sites[0]
    untyped = [TYPE_SYNTAX.sub("", text) if site.path.endswith((".ts", ".tsx")) else text for text in site[3:]]
    old, new = (
        ["0" if token[0] in "\"'0123456789" else token for token in TOKEN.findall(text) if not LAYOUT.match(token)]
        for text in untyped
    )
    return old != new


def bug_fixes(repo: Path, ref: str, language: str, limit: int) -> list[tuple[str, str]]:
    """Up to `limit` ordinary bug fixes, with their subjects. Each says so, and edits a few files of the product."""
    log = git(repo, "log", "--no-merges", "--no-renames", "--format=%x00%H %P%n%s", "--name-only", ref) if limit else ""
    found = []
    for entry in log.split("\0")[1:]:
        ids, subject, *paths = entry.split("\n")
        edited = [path for path in paths if path.endswith(SUFFIXES[language]) and not NOT_THE_PRODUCT.search(path)]
        if (
            len(ids.split()) == 2
            and 0 < len(edited) <= MOST_FILES
            and BUG_FIX.search(subject)
            and not CHORE.search(subject)
        ):
            found.append((ids.split()[0], subject))
    return sorted(found, key=lambda commit: shuffled(commit[0]))[:limit]


def _api_fixes(repo: Path, commit: str, language: str, patch: str) -> dict[tuple[str, Signature], list[Site]]:
    """The sites that make the same token edit to calls of the same name."""
    by_edit = defaultdict(list)
    for site in _sites(patch):
        if edit := _edit(site):
            by_edit[edit[0]].append((site, edit[1]))
    trees: dict[str, SgNode] = {}
    by_api = defaultdict(list)
    for signature, sites in by_edit.items():
        if len({site.path for site, _ in sites}) < MIN_FILES:
            continue
        for site, offset in sites:
            if site.path not in trees:
                text = git(repo, "show", f"{commit}^:{site.path}").replace("\r\n", "\n")
                trees[site.path] = SgRoot(text, "tsx" if site.path.endswith(".tsx") else language).root()
            if api := _api_at(trees[site.path], site, offset, signature):
                by_api[api, signature].append(site)
    return {key: sites for key, sites in by_api.items() if len({site.path for site in sites}) >= MIN_FILES}


def _sites(patch: str) -> Iterator[Site]:
    for section in re.split(r"^diff --git .*\n", patch.replace("\r\n", "\n"), flags=re.M)[1:]:
        header, *hunks = re.split(r"^(?=@@ )", section, flags=re.M)
        path = re.search(r"^\+\+\+ b/(.*?)\t?$", header, flags=re.M)
        for hunk in hunks if path else []:
            numbers = HUNK.match(hunk)
            old_at, new_at = int(numbers[1]), int(numbers[3])
            old = [line[1:] for line in hunk.split("\n") if line.startswith("-")]
            new = [line[1:] for line in hunk.split("\n") if line.startswith("+")]
            if len(old) == len(new):
                for n, pair in enumerate(zip(old, new, strict=True)):
                    yield Site(path[1], (old_at + n,) * 2, (new_at + n,) * 2, *pair)
            elif 0 < len(old) <= MAX_HUNK_LINES and 0 < len(new) <= MAX_HUNK_LINES:
                lines = (old_at, old_at + len(old) - 1), (new_at, new_at + len(new) - 1)
                yield Site(path[1], *lines, "\n".join(old), "\n".join(new))


def _edit(site: Site) -> tuple[Signature, int] | None:
    """The tokens removed and added, and where the first of them is. None for an edit of layout or prose."""
    if len(site.old) + len(site.new) > 2000:
        return None
    old, new = (
        [m for m in TOKEN.finditer(text) if not m[0].startswith(("#", "//", "/*"))] for text in (site.old, site.new)
    )
    a, b = ([m[0].replace("'", '"') for m in side] for side in (old, new))
    steps = [step for step in SequenceMatcher(None, a, b, autojunk=False).get_opcodes() if step[0] != "equal"]
    changed = [token for _, i, j, k, m in steps for token in a[i:j] + b[k:m]]
    if not old or all(token in ",;()\\" or (token[0] == '"' and " " in token) for token in changed):
        return None
    first = steps[0][1]
    offset = old[first].start() if first < len(old) else old[-1].start()
    return tuple((" ".join(a[i:j]), " ".join(b[k:m])) for _, i, j, k, m in steps), offset


def _api_at(root: SgNode, site: Site, offset: int, signature: Signature) -> str | None:
    """The name of the innermost call in whose callee or arguments the edit starts."""
    point = (site.old_lines[0] - 1 + site.old.count("\n", 0, offset), offset - site.old.rfind("\n", 0, offset) - 1)
    node = root
    while inner := next((child for child in node.children() if _holds(child, point)), None):
        node = inner
    in_prose = any("string" in n.kind() and re.search(r"\s", n.text()) for n in (node, node.parent() or node))
    if node.kind() == "comment" or in_prose or _renames_variable(root, node, signature):
        return None
    for outer in [node, *node.ancestors()]:
        if outer.kind() in BODIES:
            break
        if outer.kind() in CALLS and (arguments := outer.field("arguments")):
            names = re.findall(r"\w+", re.sub(r"<.*>$", "", outer.text().removesuffix(arguments.text())))
            return names[-1] if names else None
    return None


def _holds(node: SgNode, point: tuple[int, int]) -> bool:
    where = node.range()
    return (where.start.line, where.start.column) <= point < (where.end.line, where.end.column)


def _renames_variable(root: SgNode, node: SgNode, signature: Signature) -> bool:
    """One plain name became another, and the file itself assigns it or takes it as a parameter."""
    name = node.text()
    if len(set(signature)) > 1 or signature[0][0] != name or not signature[0][1].isidentifier():
        return False
    before, after = node.prev(), node.next()
    if (before and before.text() == ".") or (after and after.text()[:1] in "(=:"):
        return False
    declared = "assignment|declarat|parameter|expression_list|pattern|for_"
    return any(re.search(declared, use.parent().kind()) for use in root.find_all(regex=f"^{re.escape(name)}$"))
