"""What the project defines itself, as against what it takes from libraries and the language."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, takewhile

from hive_lsp.core.engine.regex_escape import escaped
from hive_lsp.core.memory.model import Sensor
from hive_lsp.core.syntax.definitions import Definition, resolve
from hive_lsp.features.learn.derive.code_file import CodeFile
from hive_lsp.features.learn.derive.edits import TreeEdit, is_respelt
from hive_lsp.features.learn.derive.model import ChangedFile, Repository
from hive_lsp.features.learn.derive.modules import Modules
from hive_lsp.features.learn.derive.sites import Origin
from hive_lsp.features.learn.derive.specificity import COMMON_METHODS, changes_spelling, is_compound
from hive_lsp.features.learn.derive.tree import CodeNode

# A line that may define NAME, in any language. The outline of the file has the last word.
_DEFINING = (
    r"\b(?:def|defp|class|function\*?|func|fn|fun|type|interface|enum|struct|const|let|var|val)"
    r"\s+(?:\(.*\) |\w+\.)?NAME\b"
    r"|\b(?:self|this|exports|prototype)\.NAME\s*[:=](?!=)"
    r"|^\s*(?!return|await|if|new)(?:[\w<>\[\],]+ +){0,5}NAME"
    r"(?:[?!]?\s*[:=](?!=)|[ \t]+[\w*\[]|[<(].*(?:\{|\($|\): )|\($)"
)
_MOST_FILES = 6
_DEPRECATED = re.compile(r"(?i)deprecat|obsolete")
_FIRST_LINES = 8


class OwnCode:
    def __init__(self, repository: Repository, files: Sequence[ChangedFile]) -> None:
        self._repository, self._files = repository, files
        self.modules = Modules(repository.paths)
        self._definitions: dict[str, list[str]] = {}

    def origin_of(self, file: CodeFile, edit: TreeEdit) -> Origin:
        """Goes by the names that went or, where the fix only added, by the function that is called."""
        words = [leaf for leaf in edit.gone if leaf.is_word and _is_api(file, leaf)]
        subject = edit.old.called_name or (edit.old.member[1] if edit.old.member else None)
        origins = {self.origin_of_name(file, word) for word in words or filter(None, [subject])}
        attributes = [word for word in words if not word.is_called and word.parent and file.is_variable(word.parent)]
        if not all(self.suits_any_receiver(file, edit, word) for word in attributes):
            return Origin.PROJECT  # an object's attributes need not be declared anywhere
        if Origin.RETIRED in origins or (origins == {Origin.LIBRARY} and self._defines_heir(file, edit)):
            return Origin.RETIRED
        return Origin.LIBRARY if origins == {Origin.LIBRARY} or changes_spelling(edit) else Origin.PROJECT

    def origin_of_name(self, file: CodeFile, word: CodeNode) -> Origin:
        is_member = word.parent is not None and word.parent.member is not None and word.parent.member[1] is word
        base = word.parent.parts[0].base if is_member and word.parent else word
        name = file.imports.get(base.text) if base else None
        if name and not self.modules.is_own(file, name.imported) and not self._lost_definition(word.text):
            return Origin.LIBRARY
        if not is_member and (file.is_local(word) or file.is_module(word.text)):
            return Origin.PROJECT if name or file.is_local(word) else Origin.LIBRARY
        if base and not name and (file.is_module(base.text) or _is_built_in(file, base)):
            return Origin.LIBRARY
        definitions = self.definitions_of(file, word.text)
        if definitions:
            is_gone = self._lost_definition(word.text) and name is not None and is_member
            return Origin.RETIRED if is_gone or all(map(_DEPRECATED.search, definitions)) else Origin.PROJECT
        if self._lost_definition(word.text):
            return Origin.RETIRED
        if not is_member and not name and file.dialect.packages_are_folders and not _is_built_in(file, word):
            return Origin.RETIRED  # such a name can only have come from the file's own package
        return Origin.PROJECT if name else Origin.LIBRARY

    def suits_any_receiver(self, file: CodeFile, edit: TreeEdit, name: CodeNode) -> bool:
        """Whether a member's name is the API on any object. An attribute of the project's own belongs to one class."""
        if name.is_called:
            return is_compound(name.text) or self._is_one_interface(file, edit, name.text)
        if any(leaf.is_called and is_compound(leaf.text) for leaf in edit.gone):
            return True  # it is only a step on the way to a rare method
        origin = self.origin_of_name(file, name)
        is_renamed = any(is_respelt(name, leaf) for leaf in edit.came)
        return is_compound(name.text) and (origin is Origin.RETIRED or (origin is Origin.LIBRARY and not is_renamed))

    def definitions_of(self, file: CodeFile, name: str) -> list[str]:
        """The head of each of the first few definitions of the name, as the repository is now."""
        if name not in self._definitions:
            sensor = Sensor(pattern=_DEFINING.replace("NAME", escaped(name)), paths=file.scope)
            paths = islice(self._repository.search(sensor, _MOST_FILES * 4), _MOST_FILES)
            texts = ((path, self._repository.read(path)) for path in paths)
            self._definitions[name] = [
                _head(text, found) for path, text in texts for found in resolve(path, text, name)
            ]
        return self._definitions[name]

    def is_called(self, file: CodeFile, name: str, *, on_something: bool) -> bool:
        """Whether some code calls it on a module or an object, or else by its bare name as a value or a statement."""
        before = r"\w\." if on_something else r"(?:^|[=(,]|return|await)\s*"
        pattern = rf"{before}{escaped(name)}\((?!.*\)(?::.*)? \{{$)"
        return bool(self._repository.search(Sensor(pattern=pattern, paths=file.scope), 0))

    def is_new(self, name: str) -> bool:
        """Whether the change brought its definition."""
        return any(now and not was for was, now in self._headings(name))

    def follows_definition(self, edit: TreeEdit) -> bool:
        """Whether the change renamed or moved what the old code uses, or gave it other parameters."""
        names = [*edit.gone, edit.old.called_name, *(old.parts[-1] for old, _ in edit.changes if old.member)]
        return any(not was <= now for name in names if name and name.is_word for was, now in self._headings(name.text))

    def _is_one_interface(self, file: CodeFile, edit: TreeEdit, method: str) -> bool:
        """A rare name that several classes define means one thing, unless only some of them have its heir."""
        if (classes := len(self.definitions_of(file, method))) < 2:
            return True
        if method.lower() in COMMON_METHODS:
            return False
        heir = edit.new.called_name if edit.new.receiver in edit.twins.values() else None
        return heir is None or not 0 < len(self.definitions_of(file, heir.text)) < classes

    def _defines_heir(self, file: CodeFile, edit: TreeEdit) -> bool:
        """An object whose new method is the project's is no library's, though the old one is defined nowhere now."""
        heir, receiver = edit.new.called_name, edit.old.receiver
        if not (heir in edit.came and receiver in edit.twins and is_compound(heir.text) and file.is_variable(receiver)):
            return False
        pattern = rf"(?:\bdef |^func \(.*\) |^\s+){escaped(heir.text)}(?:\??:|\(.*[{{:]$)"
        return bool(self._repository.search(Sensor(pattern=pattern, paths=file.scope), 0))

    def _lost_definition(self, name: str) -> bool:
        return any(was and not now for was, now in self._headings(name))

    def _headings(self, name: str) -> Iterator[Iterable[set[str]]]:
        """For each changed file, the parameters of each definition of the name, before and after."""
        defining = re.compile(_DEFINING.replace("NAME", re.escape(name)), re.MULTILINE)
        for file in self._files:
            if any(name in text and defining.search(text) for text in (file.before, file.after)):
                yield [_parameters(file.path, text, name) for text in (file.before, file.after)]


def _head(text: str, definition: Definition) -> str:
    """The comment above a definition and its first lines, which is where it would be marked as deprecated."""
    lines, first = text.split("\n"), definition.span.line - 1
    comment = takewhile(lambda line: re.match(r"\s*[#/*@]", line), reversed(lines[:first]))
    length = _FIRST_LINES if definition.kind in ("function", "method") else 1
    return "\n".join([*comment, *lines[first : min(definition.span.end_line, definition.name_span.line + length)]])


def _is_built_in(file: CodeFile, word: CodeNode) -> bool:
    return word.text in file.dialect.naming.builtins and not file.is_bound(word)


def _is_api(file: CodeFile, word: CodeNode) -> bool:
    """Whether the word names a function, a member or something imported, rather than a label or a variable."""
    is_label = word.parent is not None and word.parent.label == word.text
    return not is_label and (word.is_name or not file.is_variable(word))


def _parameters(path: str, text: str, name: str) -> set[str]:
    lines = text.split("\n")
    headings = ("\n".join(lines[found.name_span.line - 1 :][:30]) for found in resolve(path, text, name))
    lists = (re.search(rf"{re.escape(name)}[^\n(]*(\([^)]*\))?", heading) for heading in headings)
    return {"".join((each[1] or "").split()) for each in lists if each}
