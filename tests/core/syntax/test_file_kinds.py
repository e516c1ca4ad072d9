"""What a path says about a file."""

import pytest

from hive_lsp.core.syntax import file_kinds


@pytest.mark.parametrize(
    ("question", "yes", "no"),
    [
        ("is_test_file", "testdata/a.go a/b_test.go a.spec.ts src/CartTest.kt conftest.py", "contest.py latest/a.go"),
        ("is_collected_by_pytest", "test_a.py a/b_test.py", "conftest.py tests/helpers.py test_a.js"),
        ("is_document", "a.md LICENSE a.toml a.csv logo.svg go.sum", "a.py a.vue a.ipynb bin/deploy a.sql"),
        ("is_generated", "package-lock.json a.min.js a_pb2.py dist/a.js", "src/file-lock.ts distance/a.js"),
        ("is_vendored", "vendor/a.go web/node_modules/a/b.js", "vendors/a.py"),
    ],
)
def test_a_path_tells_the_kind_of_file(question, yes, no):
    assert list(filter(getattr(file_kinds, question), f"{yes} {no}".split())) == yes.split()
