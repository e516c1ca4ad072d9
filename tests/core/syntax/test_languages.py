import pytest

from hive_lsp.core.engine.matching import find_hits
from hive_lsp.core.memory.model import Sensor
from hive_lsp.core.syntax.definitions import definitions
from hive_lsp.core.syntax.languages import LANGUAGES, language_named


def test_no_two_languages_share_an_extension():
    extensions = [extension for language in LANGUAGES.values() for extension in language.all_extensions]
    assert len(extensions) == len(set(extensions))


def test_every_name_in_a_record_is_a_language():
    for language in LANGUAGES.values():
        assert {language.family, *language.also_reads} <= LANGUAGES.keys()
        assert all(language_named(alias) == language.name for alias in language.aliases)


@pytest.mark.parametrize(
    ("path", "text"),
    [("a.phtml", "<?php function build() { run(1); }"), ("a.bzl", "def build():\n    run(1)\n")],
)
def test_symbols_and_sensors_read_the_same_files(path, text):
    assert [definition.name for definition in definitions(path, text)] == ["build"]
    assert [hit.text for hit in find_hits(Sensor(kind="ast", pattern="run($A)"), path, text)] == ["run(1)"]
