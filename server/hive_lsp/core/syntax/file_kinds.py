"""What a file is, going by its path alone: a test, prose, data, or something that nobody here wrote."""

import re

from hive_lsp.core.syntax.languages import extension_of

_TEST_FOLDER = r"(?:^|/)(?:tests?|specs?|e2e|testdata|fixtures?|benchmarks?|__(?:tests|mocks|snapshots|fixtures)__)/"
_TEST_NAME = (
    r"(?:^|/)(?:test_[^/]*|tests?\.\w+|[^/]*[._-](?:test|spec)s?\.\w+|[^/]*[a-z\d]Tests?\.\w+"
    r"|[^/]*Tests?\.(?:java|kt|cs|php|swift|scala)"
    r"|conftest\.py|pytest\.ini|(?:vitest|jest)\.(?:config|setup|workspace)\.\w+)$"
)
# The usual ones among those, for a sensor's scope.
TEST_GLOBS = ("**/{test,tests,spec,e2e,__tests__}/**", "**/test_*", "**/*{_test,.test,.spec,_spec,Test,Tests}.*")
_PYTEST_NAME = r"(?:^|/)(?:test_[^/]*|[^/]*_test)\.py$"
_PROSE = frozenset(("md", "markdown", "mdx", "rst", "adoc", "txt", "tex", "po"))
_PROSE_NAME = r"(?i)(?:^|/)(?:readme|licen[cs]e|copying|changelog|changes|authors|notice|version)$"
_PICTURES = frozenset(("png", "jpg", "jpeg", "gif", "svg", "pdf"))
_MARKUP = frozenset(("html", "htm", "xml"))
_DATA = frozenset(("json", "jsonc", "jsonl", "yaml", "yml", "toml", "ini", "cfg", "csv", "tsv"))
_GENERATED = frozenset(("lock", "sum", "map", "snap", "golden", "log", "patch", "diff"))
_GENERATED_NAME = r"[-.]lock\.(?:json|ya?ml)$|\.min\.|_pb2\.|\.pb\.go$|(?:^|/)(?:dist|generated)/"
_VENDORED = r"(?:^|/)(?:_?vendor|third_party|node_modules)/"
_NOT_PROGRAMS = _PICTURES | _MARKUP | _DATA | _GENERATED


def is_named_as_a_test(path: str) -> bool:
    return bool(re.search(_TEST_NAME, path))


def is_collected_by_pytest(path: str) -> bool:
    """Narrower than a test's name: pytest fails where it finds no such file."""
    return bool(re.search(_PYTEST_NAME, path))


def is_test_file(path: str) -> bool:
    """A test, or a file that only tests use: their data, helpers and configuration."""
    return is_named_as_a_test(path) or bool(re.search(_TEST_FOLDER, path))


def is_prose_file(path: str) -> bool:
    return extension_of(path) in _PROSE or bool(re.search(_PROSE_NAME, path))


def is_picture(path: str) -> bool:
    return extension_of(path) in _PICTURES


def is_document(path: str) -> bool:
    """Not a program: prose, markup, a picture, settings, data or a tool's output."""
    return extension_of(path) in _NOT_PROGRAMS or is_prose_file(path)


def is_generated(path: str) -> bool:
    return extension_of(path) in _GENERATED or bool(re.search(_GENERATED_NAME, path))


def is_vendored(path: str) -> bool:
    return bool(re.search(_VENDORED, path))
