"""ast-grep's rules, with their shared utils and test cases."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from hive_lsp.core.memory.fields import typed_rule
from hive_lsp.core.memory.model import Anchor, Memory, Sensor
from hive_lsp.core.memory.spelling import did_you_mean
from hive_lsp.core.syntax.languages import LANGUAGES, language_named
from hive_lsp.features.importers.formats.ast_grep_scope import HIDDEN, globs_of, scope_for
from hive_lsp.features.importers.formats.data import Value, yaml_values
from hive_lsp.features.importers.formats.mentions import Codebase
from hive_lsp.features.importers.formats.model import Draft, Harvest, InputFile, Malformed, Note, Unsupported, lesson

CONFIG_NAMES = ("sgconfig.yml", "sgconfig.yaml")
_CONFIG_KEYS = ("ruleDirs", "testConfigs", "utilDirs", "customLanguages", "languageGlobs", "languageInjections")
_REWRITER_KEYS = ("rule", "constraints", "utils", "transform")
_SEVERITIES = ("error", "warning", "info", "hint", "off")


class RuleProject(NamedTuple):
    rules: Sequence[InputFile]
    utils: Sequence[InputFile] = ()
    tests: Sequence[InputFile] = ()
    config: Value = Value(None, "")
    folder: str = ""  # where its globs start: empty, or with a trailing slash


def read_config(document: InputFile) -> Value:
    return next(iter(yaml_values(document)), Value(None, document.name))


def folders_of(config: Value) -> tuple[list[str], list[str], list[str]]:
    """Those of the rules, the utils and the tests."""
    return (
        [item.text() for item in config.at("ruleDirs").one_or_more()],
        [item.text() for item in config.at("utilDirs").one_or_more()],
        [item.at("testDir").text() for item in config.at("testConfigs").items()],
    )


def read_rules(project: RuleProject, codebase: Codebase) -> Harvest:
    faults: list[Note] = []
    utils = {name: found[-1] for name, found in _by_id(project.utils, faults).items()}
    cases = _by_id(project.tests, faults)
    drafts: dict[str, Draft] = {}
    skipped = []
    remarks = [
        Note(project.config.file, f"`{key}` is left out" + ("" if key in _CONFIG_KEYS else ": ast-grep ignores it too"))
        for key in project.config.mapping()
        if key not in _CONFIG_KEYS or key == "languageInjections"
    ]
    for document in project.rules:
        rules = _values(document, faults)
        stem = posixpath.splitext(posixpath.basename(document.name))[0]
        for index, rule in enumerate(rules):
            name = f"{stem}-{index}" if len(rules) > 1 else stem
            try:
                name = rule.at("id").text() or name
                if name in drafts:
                    raise Malformed(f"{rule.file}: the id `{name}` is also used in {drafts[name].source}")
                sensor = _sensor(rule, project, utils, cases[name])
                memory = _lesson(name, rule, _with_fix(sensor, rule, name, remarks))
                memory = memory._replace(anchor=_anchor(rule, project, codebase))
                drafts[name] = Draft(project.folder + name, document.name, memory)
            except Unsupported as reason:
                skipped.append(Note(name, str(reason)))
            except Malformed as error:
                faults.append(Note(name, str(error)))
    return Harvest(list(drafts.values()), skipped, tuple(remarks), tuple(faults))


def _by_id(documents: Sequence[InputFile], faults: list[Note]) -> dict[str, list[Value]]:
    found = defaultdict(list)
    for value in (value for document in documents for value in _values(document, faults)):
        try:
            found[value.at("id").text()].append(value)
        except Malformed as error:
            faults.append(Note(value.file, str(error)))
    return found


def _values(document: InputFile, faults: list[Note]) -> list[Value]:
    try:
        return yaml_values(document)
    except Malformed as error:
        faults.append(Note(document.name, str(error)))
        return []


def _anchor(rule: Value, project: RuleProject, codebase: Codebase) -> Anchor:
    """The rule's own `files` that name something. The sensor's scope also lists files that may never exist."""
    named = (project.folder + glob for glob in globs_of(rule.at("files")))
    return Anchor(tuple(glob for glob in named if codebase.has(glob)))


def _lesson(name: str, rule: Value, sensor: Sensor) -> Memory:
    title, _, details = (sensor.message or name).partition("\n")
    return lesson(
        re.sub(r"(?<=\.) [^.]*:$", "", title).rstrip(".:"),
        rule.at("note").text() or (sensor.message if details else ""),
        rule.at("url").text(),
        slug=name,
        type="convention",
        status="validated",
        sensor=sensor,
        extra={"ast_grep_id": name},
    )


def _sensor(rule: Value, project: RuleProject, shared: Mapping[str, Value], cases: Sequence[Value]) -> Sensor:
    for key in ("rule", "language"):
        if not rule.at(key).raw:
            raise Malformed(f"{rule.file}: an ast-grep rule needs `{key}`")
    severity = rule.at("severity").text().lower() or "hint"
    if severity not in _SEVERITIES:
        raise Malformed(f"{rule.file}: `severity` must be one of {', '.join(_SEVERITIES)}, not `{severity}`")
    if severity == "off":
        raise Unsupported("its severity is off")
    language = _language(rule, project.config)
    language_globs = {
        language_named(name) or name: [glob.text() for glob in project.config.at("languageGlobs", name).items()]
        for name in project.config.at("languageGlobs").mapping()
    }
    files = globs_of(rule.at("files"))
    include, exclude = scope_for(language, files, language_globs)
    hidden = () if any(re.search(r"(?:^|/)\.", glob) for glob in files) else HIDDEN
    utils, constraints = _with_shared_utils(rule, shared)
    return Sensor(
        kind="ast",
        exact=True,
        severity="block" if severity == "error" else "warn",
        message=rule.at("message").text(),
        paths=tuple(project.folder + glob for glob in include),
        exclude=tuple(project.folder + glob for glob in (*globs_of(rule.at("ignores")), *exclude, *hidden)),
        rule=_as_written(typed_rule(rule.at("rule").mapping()), language),
        language=language,
        constraints=typed_rule(constraints) or None,
        utils=typed_rule(utils) or None,
        transform=typed_rule(rule.at("transform").mapping()) or None,
        examples_bad=_examples(cases, "invalid"),
        examples_good=_examples(cases, "valid"),
    )


def _examples(cases: Sequence[Value], key: str) -> tuple[str, ...]:
    return tuple(code for case in cases for item in case.at(key).items() if (code := item.code()).strip())


def _language(rule: Value, config: Value) -> str:
    name = rule.at("language").text()
    if name in config.at("customLanguages").mapping():
        raise Unsupported("it needs a custom grammar")
    if not (language := language_named(name)):
        raise Malformed(f"{rule.file}: ast-grep has no language `{name}`{did_you_mean(name.lower(), LANGUAGES)}")
    return language


def _as_written(rule: Any, language: str) -> Any:
    """Gives a pattern its long form where a sensor would also read the short one in a way that ast-grep does not.

    That is so of `f(x)` as a call in Go, and of `verify=False` as an argument in Python.
    """
    context = LANGUAGES[language].context
    if isinstance(rule, list):
        return [_as_written(part, language) for part in rule]
    if not isinstance(rule, dict) or not context:
        return rule
    written = {key: _as_written(value, language) for key, value in rule.items()}
    if isinstance(pattern := rule.get("pattern"), str) and re.fullmatch(context.shape, pattern):
        written["pattern"] = {"context": pattern}
    return written


def _with_shared_utils(rule: Value, shared: Mapping[str, Value]) -> tuple[dict[str, Any], dict[str, Any]]:
    """A memory stands alone, so it gets its own copy of each shared util that it reaches."""
    utils, constraints = rule.at("utils").mapping(), rule.at("constraints").mapping()
    pending, seen = list(_references([rule.at("rule").raw, *constraints.values()], negated=False)), set()
    while pending:
        name, negated = reference = pending.pop()
        if reference in seen:
            continue
        seen.add(reference)
        if name in shared and name not in rule.at("utils").mapping():
            own = shared[name].at("constraints").mapping()
            inner = shared[name].at("utils").mapping()
            clashes = any(constraints.get(key, own[key]) != own[key] for key in own)
            if (own and negated) or clashes or any(utils.get(key, inner[key]) != inner[key] for key in inner):
                raise Unsupported(f"the constraints or utils of the shared util `{name}` cannot be merged into it")
            utils |= {**inner, name: shared[name].at("rule").mapping()}
            constraints |= own
            pending += _references(list(own.values()), negated)
        pending += _references(utils.get(name), negated)
    return utils, constraints


def _references(rule: Any, negated: bool) -> Iterator[tuple[str, bool]]:
    """Each util that the rule names, and whether under a `not`."""
    if isinstance(rule, list):
        for part in rule:
            yield from _references(part, negated)
    elif isinstance(rule, dict):
        for key, value in rule.items():
            if key == "matches" and isinstance(value, dict):
                raise Unsupported("it passes arguments to a shared util")
            if key == "matches" and isinstance(value, str):
                yield str(value), negated
            yield from _references(value, negated or key == "not")


def _with_fix(sensor: Sensor, rule: Value, name: str, remarks: list[Note]) -> Sensor:
    """The sensor with the rule's fix, and with the rewriters that the fix or the message may use."""
    rewriters = {item.at("id").text(): item for item in rule.at("rewriters").items()}
    templates = {key: _template(item) for key, item in rewriters.items()}
    if None in templates.values():
        remarks.append(Note(name, "its fix and transforms are left out, because a rewriter reaches beyond its match"))
        return sensor._replace(transform=None)
    stored = {
        key: {**{part: item.at(part).raw for part in _REWRITER_KEYS if item.at(part).raw}, "fix": templates[key]}
        for key, item in rewriters.items()
    }
    fix = _template(rule)
    if fix is None and rule.at("fix").raw:
        remarks.append(Note(name, "its fix is left out, because it reaches beyond the match"))
    return sensor._replace(fix=fix, rewriters=typed_rule(stored) or None)


def _template(rule: Value) -> str | None:
    """The text of a rule's first fix. None if it has none, or one that replaces more than the match."""
    fix = next(iter(rule.at("fix").one_or_more()), None)
    if fix is None or not isinstance(fix.raw, dict):
        return None if fix is None else fix.code()
    return None if fix.at("expandStart").raw or fix.at("expandEnd").raw else fix.at("template").code()
