"""Makes a sensor from a prohibition that names code."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from hive_lsp.core.engine.anti_pattern import code_as_regex
from hive_lsp.core.engine.scope import is_glob, matches_any
from hive_lsp.core.memory.model import Sensor
from hive_lsp.core.syntax.embedded import languages_inside
from hive_lsp.core.syntax.file_kinds import TEST_GLOBS, is_document
from hive_lsp.core.syntax.languages import LANGUAGES, extension_of, family_of, language_of
from hive_lsp.features.importers.formats import modules
from hive_lsp.features.importers.formats.bans import TESTS, Prohibition
from hive_lsp.features.importers.formats.globs import with_extensions
from hive_lsp.features.importers.formats.mentions import Codebase, is_own_source
from hive_lsp.features.importers.formats.not_lessons import is_command

_NAME = r"[A-Za-z_$][\w$]*"
_DOTTED = rf"{_NAME}(?:(?:\.|::){_NAME})+"
_CALL = re.compile(rf"(?P<callee>(?:new )?\.?{_NAME}(?:(?:\.|::){_NAME})*!?)\((?P<arguments>.*)\)|(?P<macro>{_NAME}!)")
_DIRECTIVE = re.compile(r"#(?!\[)|//|/\*|@ts-|eslint-|noqa|nolint|type: |TODO|FIXME")
# A guess that is less sure is kept only if today's code mostly agrees with it.
_FEW_MATCHES, _SOME_MATCHES = 5, 25


class GuessedSensor(NamedTuple):
    sensor: Sensor
    most_matches: int | None = None


class _Mistake(NamedTuple):
    example: str
    regex: str
    patterns: tuple[str, ...] = ()  # as code, where its syntax is known


def sensor_for(ban: Prohibition, scope: Sequence[str], folder: str, codebase: Codebase) -> GuessedSensor | None:
    """`scope` is what the note as a whole applies to, and `folder` is where it lies."""
    if ban.action == "edit":
        return _edit_sensor(ban, folder, codebase)
    is_from_a_place = ban.source.endswith("/") or ("/" in ban.source and _entry(ban.source, folder, codebase))
    if is_from_a_place:
        ban = ban._replace(places=(ban.source,), source="")
    places, exceptions = (_entries(named, folder, codebase) for named in (ban.places, ban.exceptions))
    banned = [code for code in ban.banned if ban.action == "import" or _is_code(code, codebase)]
    if not banned or places is None or exceptions is None:
        return None
    places = places or list(scope)
    sources = list(filter(is_own_source, codebase.files))
    files = [path for path in sources if matches_any(places, path)] or sources
    if not (language := _language_of(ban, files, codebase)):
        return None
    mistakes = [_mistake(code, ban, language, folder, codebase) for code in banned]
    extensions = [e for other in LANGUAGES.values() if other.family == language for e in other.extensions]
    components = (path for path in codebase.files if language in languages_inside(path) and not is_document(path))
    extensions += sorted({extension_of(path) for path in components})
    globs = [place if is_glob(place) or place in codebase.files else f"{place}/**" for place in places] or ["**"]
    sensor = _matcher(mistakes, language)._replace(
        paths=tuple(entry for glob in globs for entry in with_extensions(glob, extensions)),
        exclude=tuple(exceptions),
        examples_bad=tuple(_in_its_place(mistake.example, language) for mistake in mistakes),
        examples_good=_advised_submodules(ban, mistakes, language),
    )
    if ban.is_narrowed:
        return GuessedSensor(sensor, _FEW_MATCHES)
    # "Use `pk`, not `id`" is about a choice of words, in some places that it does not name.
    is_about_wording = sensor.kind == "regex" and ban.advised and all(map(str.isalpha, (*banned, *ban.advised)))
    return GuessedSensor(sensor, max(_SOME_MATCHES, len(files) // 5) if is_about_wording else None)


def _advised_submodules(ban: Prohibition, mistakes: Sequence[_Mistake], language: str) -> tuple[str, ...]:
    """A ban on `path` covers `path/filepath` too, unless a good example shows that as the cure."""
    examples = {mistake.example for mistake in mistakes}
    inside = tuple(code + sign for code in ban.banned if modules.import_of(code, language) in examples for sign in "/.")
    advised = (code for code in ban.advised if code.startswith(inside) and re.fullmatch(r"[\w@./-]+", code))
    return tuple(statement for code in advised if (statement := modules.import_of(code, language)))


def _edit_sensor(ban: Prohibition, folder: str, codebase: Codebase) -> GuessedSensor | None:
    # What git ignores is not among the files, and no change to it can be seen.
    paths = [path for named in ban.banned if (path := _entry(named, folder, codebase))]
    if not paths or ban.is_narrowed:
        return None
    exclude = _entries(ban.exceptions, folder, codebase) or ()
    covered = (path for path in codebase.files if matches_any(paths, path) and not matches_any(exclude, path))
    examples = tuple(f"edit {path}" for path in sorted(covered)[:1])
    return GuessedSensor(
        Sensor(kind="change", forbid=("edit",), paths=tuple(paths), exclude=tuple(exclude), examples_bad=examples)
    )


def _entries(named: Sequence[str], folder: str, codebase: Codebase) -> list[str] | None:
    """The scope entries for the places that a sentence names. None if one of them is no place in this repository."""
    found = [[*TEST_GLOBS] if place == TESTS else [_entry(place, folder, codebase)] for place in named]
    entries = [entry for listed in found for entry in listed if entry]
    return entries if all(map(all, found)) else None


def _entry(named: str, folder: str, codebase: Codebase) -> str | None:
    """The file, folder or glob that a path or a module's name stands for."""
    bare = named.removeprefix("./").strip("/")
    if is_glob(bare):
        spellings = [posixpath.join(folder, bare), bare, f"**/{bare}"]
        return next((glob for glob in spellings[2 * ("/" not in bare) :] if codebase.has(glob)), None)
    for path in dict.fromkeys([bare, bare.replace(".", "/")]):
        if found := next(filter(codebase.has, (posixpath.join(folder, path), path)), None) or codebase.ending_in(path):
            return found
    return None


def _is_code(span: str, codebase: Codebase) -> bool:
    """False for a command, a file's name, a value, or a sign too short to look for."""
    is_file = not span.endswith(")") and (is_document(span) or (bool(language_of(span)) and span.count(".") == 1))
    is_file |= span.startswith(".") and not span.endswith(")")
    is_a_library = span.endswith(".js") and not codebase.ending_in(span) and span[0].isalpha()
    is_value = (
        span in ("true", "false", "True", "False", "None", "null", "nil", "undefined") or span[0] in "\"'0123456789"
    )
    has_a_name = (
        bool(re.search(r"[A-Za-z]{2}|<\w", span))
        and not span.endswith("/")
        and not span.startswith(("/", "*", "~", "-", "!"))
    )
    return has_a_name and not is_value and not is_command(span) and (is_a_library or not is_file)


def _language_of(ban: Prohibition, files: Sequence[str], codebase: Codebase) -> str | None:
    """The family whose files most often spell the code that the rule names, or else the largest."""
    families = defaultdict(list)
    for path in files:
        families[family_of(language_of(path) or "")].append(path)
    if len(families) < 2:
        return next(iter(families), None)
    names = [name[0] for code in (*ban.banned, *ban.advised) if (name := re.search(r"[\w$.:]{2,}", code))]
    spelt = re.compile("|".join(rf"(?<![\w$]){re.escape(name)}(?![\w$])" for name in names))

    def weight(family: str) -> tuple[int, int, str]:
        texts = (codebase.own_sources.get(path, "") for path in families[family])
        spelling = sum(1 for text in texts if any(name in text for name in names) and spelt.search(text))
        return spelling, len(families[family]), family

    return max(families, key=weight)


def _mistake(code: str, ban: Prohibition, language: str, folder: str, codebase: Codebase) -> _Mistake:
    form = LANGUAGES[language].member_import_form
    if ban.source and form and code.isidentifier():
        code = form.format(module=ban.source, name=code)
        return _Mistake(code, code_as_regex(code), (code,))
    is_module = ban.action == "import" or modules.is_a_package(code, language, codebase)
    if is_module:
        path = _entry(code, folder, codebase) if "/" in code or code.isidentifier() else None
        is_imported_so = code.isidentifier() and modules.is_a_package(code, language, codebase)
        module = modules.module_at(path, language, codebase) if path and not is_imported_so else code.strip("/")
        if statement := modules.import_of(module.removesuffix(".js"), language):
            return _Mistake(statement, modules.import_regex(module), (statement,))
    if re.match(r"(?:import|from) .*\S", code) and "..." not in code:
        return _Mistake(code, code_as_regex(code), (code,))
    if call := _CALL.fullmatch(code):
        callee, arguments = call["callee"] or call["macro"], (call["arguments"] or "").replace("…", "...")
        receiver = callee.startswith(".")
        pattern = f"{'$_' if receiver else ''}{callee}({arguments.replace('...', '$$$') or '$$$'})"
        example = f"{'x' if receiver else ''}{callee}({arguments.replace('...', 'x')})"
        return _Mistake(
            example, code_as_regex(f"{callee}()").removeprefix(r"(?<![\w$])" if receiver else ""), (pattern,)
        )
    if element := re.fullmatch(r"<([\w.]+) ?/?>", code):
        return _Mistake(f"<{element[1]} />", rf"<{re.escape(element[1])}(?![\w.-])")
    if owner := re.fullmatch(rf"({_NAME}(?:\.{_NAME})*)\.\*", code):
        return _Mistake(f"{owner[1]}.x()", code_as_regex(f"{owner[1]}."), (f"{owner[1]}.$_($$$)",))
    if re.fullmatch(_DOTTED, code):
        uses = {
            found
            for text in codebase.own_sources.values()
            if code in text
            for found in re.findall(rf"\b{re.escape(code)}\b(\(?)", text)
        }
        patterns = (f"{code}($$$)",) if uses == {"("} else (f"{code}($$$)", code)
        return _Mistake(f"{code}(x)", code_as_regex(code), patterns)
    if re.fullmatch(_NAME, code):
        # It may be a keyword, a function or a library that is not in use yet. It is not a member of something else.
        word = rf"(?<![\w$.-]){re.escape(code)}(?![\w$-])"
        may_be_quoted = code.isalpha() and code.islower() and '"' in LANGUAGES[language].import_form
        return _Mistake(code, f"{word}|{modules.import_regex(code)}" if may_be_quoted else word)
    start = re.split(r"\.\.\.|…", code)[0].strip() or code
    return _Mistake(code, code_as_regex(start, exact=True).removeprefix("" if start[0].isalnum() else r"(?<![\w$])"))


def _in_its_place(example: str, language: str) -> str:
    """A directive such as `@ts-ignore` stands in a comment."""
    opener = LANGUAGES[language].comments.delimiters[0]
    return f"{opener} {example}" if _DIRECTIVE.match(example) and not example.startswith(("#", "/")) else example


def _matcher(mistakes: Sequence[_Mistake], language: str) -> Sensor:
    if not all(mistake.patterns for mistake in mistakes):
        is_in_a_comment = any(_DIRECTIVE.match(mistake.example) for mistake in mistakes)
        has_a_string = any(re.search("[\"']", mistake.example) for mistake in mistakes)
        skip = () if is_in_a_comment else ("comments",) if has_a_string else ("comments", "strings")
        return Sensor(kind="regex", pattern="|".join(mistake.regex for mistake in mistakes), skip=skip)
    rules: list[dict[str, object]] = []
    for call, *names in (mistake.patterns for mistake in mistakes):
        # A name in a call is found with that call, and not a second time.
        rules.append({"pattern": call})
        rules.extend({"pattern": name, "not": {"inside": {"pattern": call}}} for name in names)
    if len(rules) == 1:
        return Sensor(kind="ast", language=language, pattern=mistakes[0].patterns[0])
    return Sensor(kind="ast", language=language, rule={"any": rules})
