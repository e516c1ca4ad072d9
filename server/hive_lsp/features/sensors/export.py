"""Writes the team's sensors for tools that do not run hive-lsp."""

import json
import os
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

import yaml

from hive_lsp.core.engine.absent_forms import absent_as_regex
from hive_lsp.core.engine.reading import grammar_of, languages_in_scope
from hive_lsp.core.engine.rule import Rule
from hive_lsp.core.memory.model import Sensor
from hive_lsp.core.syntax.languages import language_named, language_of
from hive_lsp.features.lessons.examples import NOT_PROGRAMS
from hive_lsp.features.sensors import export_text
from hive_lsp.features.sensors.audit import list_sensors
from hive_lsp.features.sensors.proof import files_in_scope, rules_of
from hive_lsp.repo import disk
from hive_lsp.repo.git import Repo
from hive_lsp.repo.trees import WorkTree
from hive_lsp.repo.worker.runner import find_faults

FOLDER = ".ai/generated"
_FILE_NAMES = {"ast-grep": "hive-lsp-rules.yml", "grep": "hive-lsp-grep.sh", "eslint": "hive-lsp-sensors.json"}
_KINDS = {"ast-grep": "ast", "grep": "regex"}


class Export(NamedTuple):
    files: dict[str, str]  # the text of each, by its path
    exported: list[str]  # the memories' ids
    skipped: dict[str, str]  # why, by id


def export(repo: Repo, formats: Collection[str], folder: str = FOLDER) -> Export:
    """Plans the files. Personal lessons stay out, since these files are meant to be committed."""
    listed = [one for one in list_sensors(repo) if not one.retired and one.memory.scope != "personal"]
    skipped = {one.memory.id: one.broken for one in listed if one.broken}
    rules = rules_of(repo, [one.memory for one in listed if not one.broken])
    documents, greps, files = [], [], WorkTree(repo).files()
    for rule in rules:
        assert rule.sensor
        why = None
        if rule.sensor.kind == "ast" and "ast-grep" in formats:
            documents += (found := list(_ast_grep_rules(rule, files)))
            why = None if found else "it names no `language`, or ast-grep alone cannot express its `absent`"
        elif rule.sensor.kind == "regex" and "grep" in formats:
            why = export_text.why_not_grep(rule.sensor)
            greps += [] if why else [rule]
        elif "eslint" not in formats:
            form = next((form for form, kind in _KINDS.items() if kind == rule.sensor.kind), None)
            no_format = "it is a command" if rule.sensor.is_command else "it is no pattern for files"
            why = f"it needs --format {form}" if form else no_format
        skipped |= {rule.id: why} if why else {}
    rules_text = yaml.safe_dump_all(json.loads(json.dumps(documents)), sort_keys=False, allow_unicode=True, width=1000)
    texts = {
        "ast-grep": f"{export_text.HEADER}\n{rules_text}",
        "grep": export_text.grep_script(greps),
        "eslint": json.dumps({"version": 1, "sensors": [one.to_json() for one in listed]}, indent=2) + "\n",
    }
    planned = {f"{folder}/{_FILE_NAMES[form]}".lstrip("/"): texts[form] for form in formats}
    return Export(planned, [rule.id for rule in rules if rule.id not in skipped], skipped)


def write_export(repo: Repo, planned: Export) -> None:
    for path, text in planned.files.items():
        disk.write_text(repo, path, text)
        if path.endswith(".sh"):
            os.chmod(disk.writable_location(repo, path), 0o755)


def _ast_grep_rules(rule: Rule, files: Sequence[str]) -> Iterator[dict[str, Any]]:
    """One for each language, because an ast-grep rule reads only one."""
    sensor = rule.sensor
    assert sensor
    present = (language_of(path) for path in files_in_scope(rule, files) if grammar_of(sensor, path))
    named = [language_named(sensor.language)] if sensor.language else languages_in_scope(sensor)
    wanted = list(dict.fromkeys(filter(None, [*named, *sorted(filter(None, set(present) - set(NOT_PROGRAMS)))])))
    languages = [language for language in wanted if _compiles(sensor._replace(language=language))]
    for language in languages:
        if (excuses := _excuses(sensor, language)) or not sensor.absent:
            name = rule.id if len(languages) == 1 else f"{rule.id}-{language}"
            yield export_text.ast_grep_rule(rule, language, name, excuses)


def _excuses(sensor: Sensor, language: str) -> list[dict[str, Any]]:
    """`absent` excuses a match as a regex or as a pattern. ast-grep's regexes have no look-around."""
    if not sensor.absent:
        return []
    flags = "".join(flag for flag in "is" if flag in sensor.flags)
    as_regex: dict[str, Any] = {"regex": f"(?m{flags}){absent_as_regex(sensor.absent)}"}
    as_pattern = {"has": {"pattern": sensor.absent, "stopBy": "end"}}

    def compiles(excuse: dict[str, Any]) -> bool:
        rule = {"all": [*filter(None, [sensor.rule]), {"not": excuse}]}
        return _compiles(sensor._replace(rule=rule, language=language, absent=None))

    if _compiles(Sensor(pattern=absent_as_regex(sensor.absent))) and not compiles(as_regex):
        return []
    return [excuse for excuse in (as_regex, as_pattern) if compiles(excuse)]


def _compiles(sensor: Sensor) -> bool:
    return find_faults([sensor]) == [None]
