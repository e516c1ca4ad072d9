"""Reads Semgrep's rule files as lessons, and says of each rule that cannot be translated why not."""

import posixpath
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from hive_lsp.core.memory.model import Memory, Sensor, Severity
from hive_lsp.core.syntax.languages import LANGUAGES, family_of, language_named
from hive_lsp.features.importers.formats.data import Value, yaml_values
from hive_lsp.features.importers.formats.model import Draft, Harvest, InputFile, Malformed, Note, Unsupported, lesson
from hive_lsp.features.importers.formats.semgrep import paths, regexes
from hive_lsp.features.importers.formats.semgrep.cases import examples_in
from hive_lsp.features.importers.formats.semgrep.formula import OPERATORS, Formula
from hive_lsp.features.importers.formats.semgrep.relations import with_utils

USUAL_FILE = re.compile(r"^\.?semgrep\.ya?ml$|(?:^|/)\.?semgrep(?:[-_]rules)?/.*\.ya?ml$")
_SEVERITIES: dict[str, Severity] = {
    **dict.fromkeys(("ERROR", "HIGH", "CRITICAL"), "block"),
    **dict.fromkeys(("WARNING", "MEDIUM", "INFO", "LOW", "INVENTORY", "EXPERIMENT"), "warn"),
}
_PLAIN_TEXT = ("regex", "none", "generic")
_MOST_REFERENCES = 3


class SemgrepProject(NamedTuple):
    rules: Sequence[InputFile]
    tests: Mapping[str, Sequence[InputFile]]  # by the name of the rule file
    own_files: Collection[str] = ()  # the repository's
    ignored: str | None = None  # the text of `.semgrepignore`


def read_rules(project: SemgrepProject) -> Harvest:
    drafts: list[Draft] = []
    skipped: list[Note] = []
    faults: list[Note] = []
    remarks: list[Note] = []
    for document in project.rules:
        try:
            rules = [rule for value in yaml_values(document) for rule in value.at("rules").items()]
        except Malformed as error:
            faults.append(Note(document.name, str(error)))
            continue
        if not rules:
            faults.append(Note(document.name, f"{document.name} has no `rules`, so it is no Semgrep rule file"))
        for rule in rules:
            name = document.name
            try:
                name = rule.at("id").text() or name
                drafts += _drafts(rule, document, project, remarks)
            except Unsupported as reason:
                skipped.append(Note(name, str(reason)))
            except Malformed as error:
                faults.append(Note(name, str(error)))
    # In Semgrep an id is unique only within its file.
    uses = Counter(draft.key for draft in drafts)
    drafts = [draft._replace(key=f"{draft.source}:{draft.key}") if uses[draft.key] > 1 else draft for draft in drafts]
    return Harvest(drafts, skipped, tuple(remarks), tuple(faults))


def _drafts(rule: Value, document: InputFile, project: SemgrepProject, remarks: list[Note]) -> list[Draft]:
    """One for each family of languages that the rule names, because a sensor has one grammar."""
    if (mode := rule.at("mode").text() or "search") != "search":
        raise Unsupported(f"it uses {mode} mode")
    for key in ("id", "message", "languages"):
        if not rule.at(key).raw:
            raise Malformed(f"{rule.file}: a Semgrep rule needs `{key}`")
    if not (severity := _SEVERITIES.get(rule.at("severity").text().upper())):
        raise Malformed(f"{rule.file}: `severity` must be one of {', '.join(_SEVERITIES)}")
    name, tests = rule.at("id").text(), project.tests.get(document.name, ())
    drafts = []
    for number, (sensor, extensions) in enumerate(_matchers(rule, remarks)):
        include, exclude = paths.scope_for(rule.at("paths"), extensions, project.ignored)
        own = [test for test in tests if not extensions or test.name.rpartition(".")[2] in extensions]
        examples = [examples_in(test, name) for test in own]
        sensor = sensor._replace(
            severity=severity,
            message=" ".join(rule.at("message").text().replace("$...", "$$$").split()),
            paths=tuple(include),
            # The test files are full of the mistake, on purpose.
            exclude=(*exclude, *(test.name for test in own if test.name in project.own_files)),
            examples_bad=tuple(code for bad, _ in examples for code in bad),
            examples_good=tuple(code for _, good in examples for code in good),
        )
        slug = f"{name}-{sensor.language}" if number else name
        drafts.append(Draft(slug, document.name, _lesson(rule, slug, sensor)))
    return drafts


def _matchers(rule: Value, remarks: list[Note]) -> Iterator[tuple[Sensor, list[str]]]:
    """Each sensor without its scope and words, and the extensions of the files that Semgrep gives it."""
    if not (operator := next((key for key in OPERATORS if rule.at(key).raw), None)):
        other = next((key for key in ("match", "taint", "r2c-internal-project-depends-on") if rule.at(key).raw), None)
        if other:
            raise Unsupported(f"it uses `{other}`")
        raise Malformed(f"{rule.file}: a Semgrep rule needs one of {', '.join(OPERATORS)}")
    named = [item.text().lower() for item in rule.at("languages").one_or_more()]
    if set(named) <= set(_PLAIN_TEXT):
        yield _with_fix(regexes.regex_sensor(operator, rule.at(operator)), rule, remarks, fits=True), []
        return
    languages = [language for name in named if (language := language_named(name.rstrip("23")))]
    if not languages:
        raise Unsupported(f"sensors have no grammar for {named[0]}")
    for family in dict.fromkeys(map(family_of, languages)):
        members = [language for language in languages if family_of(language) == family]
        readers = [name for name, reader in LANGUAGES.items() if {name, *reader.also_reads} & set(members)]
        extensions = [extension for name in readers for extension in LANGUAGES[name].extensions]
        if regexes.is_text_only({operator: rule.at(operator).raw}):
            sensor, fits = regexes.regex_sensor(operator, rule.at(operator)), True
        else:
            sensor, fits = _ast_sensor(Value({operator: rule.at(operator).raw}, rule.file), readers)
        yield _with_fix(sensor, rule, remarks, fits=fits), extensions


def _ast_sensor(operators: Value, languages: Sequence[str]) -> tuple[Sensor, bool]:
    """The sensor in the first grammar that reads the patterns, and whether it matches just the code that Semgrep does.

    The grammar that most others include comes first, so that the sensor reads all of the family's files.
    """
    first, *others = sorted(languages, key=lambda name: len(LANGUAGES[name].also_reads))
    formula = Formula(first)
    try:
        rule, utils = with_utils(formula.rule(operators))
    except Unsupported:
        if not others:
            raise
        return _ast_sensor(operators, others)
    if list(rule) == ["pattern"] and isinstance(rule["pattern"], str):
        return Sensor(kind="ast", language=first, pattern=rule["pattern"]), formula.is_one_node
    return Sensor(kind="ast", language=first, rule=rule, utils=utils or None), formula.is_one_node


def _with_fix(sensor: Sensor, rule: Value, remarks: list[Note], *, fits: bool) -> Sensor:
    fix, name = rule.at("fix"), rule.at("id").text()
    if rule.at("fix-regex").raw:
        remarks.append(Note(name, "its `fix-regex` is left out"))
    if fix.raw is None:
        return sensor
    if not fits or (sensor.kind == "regex" and "$" in fix.code()):
        remarks.append(Note(name, "its fix is left out, because it replaces other code than the sensor's match"))
        return sensor
    return sensor._replace(fix=fix.code().replace("$...", "$$$"))


def _lesson(rule: Value, slug: str, sensor: Sensor) -> Memory:
    first_sentence = re.split(r"(?<=[\w)`'\"])[.!] (?=[A-Z`])", sensor.message)[0].rstrip(".")
    listed = rule.at("metadata", "references").raw if isinstance(rule.at("metadata").raw, dict) else None
    references = [item for item in listed if isinstance(item, str)] if isinstance(listed, list) else []
    return lesson(
        first_sentence,
        rule.at("message").text() if first_sentence != sensor.message.rstrip(".") else "",
        "\n".join(f"- {reference}" for reference in references[:_MOST_REFERENCES]),
        slug=slug,
        type="convention",
        status="validated",
        sensor=sensor,
        extra={"semgrep_id": rule.at("id").text()},
    )


def is_test_of(path: str, rule_file: str) -> bool:
    """A test file has its rule file's name with another extension, and lies beside it or in a folder of tests."""
    (folder, name), (home, rule_name) = posixpath.split(path), posixpath.split(rule_file)
    stem = posixpath.splitext(rule_name)[0]
    is_named_so = re.fullmatch(rf"{re.escape(stem)}\.(?:test\.\w+|(?!ya?ml$)\w+)", name)
    elsewhere = [part for part in folder.split("/") if part not in home.split("/")]
    is_near = folder == home or (
        elsewhere and all(re.fullmatch(r"tests?|targets|testdata", part) for part in elsewhere)
    )
    return bool(is_named_so and is_near)
