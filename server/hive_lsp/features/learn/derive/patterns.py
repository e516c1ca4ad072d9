"""The sensors that an edit suggests, from wide to narrow."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import islice, takewhile

from hive_lsp.core.engine.fixing import tree as fixing_tree
from hive_lsp.core.engine.fixing.writers import writer_of
from hive_lsp.core.engine.regex_escape import escaped
from hive_lsp.core.memory.model import Sensor
from hive_lsp.core.memory.secrets import holds_secret
from hive_lsp.core.syntax.languages import family_of
from hive_lsp.features.learn.derive import conditions, snippets, specificity
from hive_lsp.features.learn.derive.code_file import SELF, CodeFile, binds
from hive_lsp.features.learn.derive.edits import TreeEdit, is_respelt, words_of
from hive_lsp.features.learn.derive.list_template import ListTemplate
from hive_lsp.features.learn.derive.model import ANY_NUMBER
from hive_lsp.features.learn.derive.modules import imports_for_fix
from hive_lsp.features.learn.derive.printing import show
from hive_lsp.features.learn.derive.project import OwnCode
from hive_lsp.features.learn.derive.sites import FEW, SOME, FixSite, Grade, Origin, Suggestion
from hive_lsp.features.learn.derive.specificity import ENOUGH, changes_logic, changes_spelling, is_compound, is_telling
from hive_lsp.features.learn.derive.template import Level, Receiver, Rule, Template
from hive_lsp.features.learn.derive.titles import title_of
from hive_lsp.features.learn.derive.tree import CodeNode

# From wide to narrow.
_LEVELS = (
    Level("nothing", any_arguments=True, any_removed=True),
    Level("nothing", any_arguments=True),
    Level("nothing", any_removed=True),
    Level("nothing"),
    Level("kinds"),
    Level("literals", any_removed=True),
    Level("literals"),
    Level("names"),
    Level("shape", any_removed=True),
    Level("shape"),
)
# A pattern with more words or holes than this describes one piece of code, not a kind of mistake.
_MAX_WORDS, _MAX_HOLES = 12, 8
_CONTEXT_DEPTH = 2
_DEFINING_WORDS = r"^(\.|as|class|const|def|enum|fn|func|function|interface|let|struct|type|var)$"


class Patterns:
    """Writes the candidates for one edit."""

    def __init__(self, before: CodeFile, after: CodeFile, edit: TreeEdit, project: OwnCode) -> None:
        self._before, self._after, self._edit, self._project = before, after, edit, project
        was, now = edit.old.called_name, edit.new.called_name
        is_in_place = edit.old.receiver in edit.twins if edit.old.receiver else edit.new.receiver is None
        # Where a function with a rare name gave way to another, that is the mistake, whatever else had to change.
        self._renamed = (
            (was, now) if was and now and is_in_place and was in edit.gone and is_compound(was.text) else None
        )

    def site(self, grade: Grade) -> FixSite:
        before, after, edit = self._before, self._after, self._edit
        origin = partial(self._project.origin_of, before, edit)
        examples = partial(snippets.examples, edit.old, edit.new, before, after)
        places = edit.old.range, edit.new.range
        return FixSite(before, after, *places, self._gist(), grade, origin, self._candidates, examples, edit)

    def _gist(self) -> object:
        """The words that went and came, with the values and variables among them left blank."""

        def words(file: CodeFile, root: CodeNode, stayed: set[CodeNode]) -> frozenset[str]:
            leaves = [
                leaf for leaf in root.walk() if not leaf.children and stayed.isdisjoint((leaf, *leaf.ancestors()))
            ]
            values = [leaf for leaf in leaves if leaf.is_literal or (not leaf.is_name and file.is_variable(leaf))]
            labels = {leaf.parent.label for leaf in values if leaf.parent and leaf.parent.label}
            return frozenset({leaf.text for leaf in leaves if leaf not in values} | labels) - set("(),.;=")

        edit = self._edit
        changed = words(self._before, edit.old, set(edit.twins)), words(self._after, edit.new, {*edit.twins.values()})
        name, receiver = edit.old.called_name, edit.old.receiver
        if not any(changed):
            return (name.text, *(leaf.text for leaf in edit.gone)) if name else edit.old.key
        if self._renamed:
            return (family_of(self._before.grammar), *(name.text for name in self._renamed))
        # One new argument is one mistake only in one function, or in the functions of one module.
        is_same_call = name in edit.twins and not edit.replaces_callee and not self._option_alone()
        subject = (receiver if self._before.is_namespace(receiver) else name) if is_same_call else None
        return (family_of(self._before.grammar), subject and subject.key, *changed)

    def _candidates(self, peers: Sequence[FixSite]) -> Iterator[Suggestion]:
        edit, edits = self._edit, [peer.edit for peer in peers if peer.edit]
        if len(edits) > 1:
            selected = [peer.edit for peer in peers if peer.edit and peer.is_selected]
            names = tuple(sorted({name.text for peer in selected if (name := peer.old.called_name)}))
            receivers = tuple(sorted({found.key[-1] for peer in edits if (found := peer.old.receiver) and found.base}))
            for level in (level for level in _LEVELS if level.any_removed):
                joint = level._replace(peer_names=names, peer_receivers=receivers)
                yield from (each._replace(needs_peers=True) for each in self._at_levels(edit, [joint], edits))
        yield from filter(None, (self._function_alone(edits), self._name_alone(), self._option_alone()))
        is_offset = not edit.old.arguments and bool(edit.gone) and all(n.is_number for n in edit.gone + edit.came)
        if not is_offset and not (self._drops_conversion(edit) and edit.old.parent and edit.old.parent.is_list):
            yield from self._at_levels(edit, _LEVELS, edits)
        for wider in self._in_context():
            # A change to the way to a function is about that function; any other context is a guess.
            is_guess = not wider.old.parts[0].holds(edit.old)
            keeps_edit = is_offset or (is_guess and edit.old.arguments is not None and edit.wraps)
            levels = [level for level in _LEVELS if level.keeps in ("names", "shape") or not keeps_edit]
            is_argument = edit.old.parent is wider.old.arguments and is_telling(self._before, wider.old)
            most = (SOME if is_argument else FEW) if is_guess else ANY_NUMBER
            for each in self._at_levels(wider, levels, edits):
                yield each._replace(most_matches=min(most, each.most_matches))

    def _drops_conversion(self, edit: TreeEdit) -> bool:
        """A standard function that one value did not need, such as `bytes(…)`, is still needed for others."""
        naming, values = self._before.dialect.naming, edit.old.arguments.items if edit.old.arguments else []
        is_standard = edit.old.key[0] in naming.standard_modules | naming.builtins
        return is_standard and any(value.key == edit.new.key for value in values)

    def _in_context(self) -> Iterable[TreeEdit]:
        """The edit with the calls around it."""
        around = [
            [node for node in takewhile(lambda node: not node.is_block, side.ancestors()) if node.arguments]
            for side in (self._edit.old, self._edit.new)
        ]
        pairs = islice(zip(*around, strict=False), _CONTEXT_DEPTH)
        return [TreeEdit(old, new, self._edit.changes, self._edit.aside) for old, new in pairs]

    def _at_levels(self, edit: TreeEdit, levels: Iterable[Level], peers: Sequence[TreeEdit]) -> Iterator[Suggestion]:
        """A module's function is unrelated to another's of the same name, so only an object may vary."""
        is_fixed = self._before.is_namespace(edit.old.receiver)
        receivers: tuple[Receiver, ...] = ("exact",) if is_fixed else ("any", "named", "exact")
        suits_any = partial(self._project.suits_any_receiver, self._before, edit)
        for level in levels:
            for receiver in receivers:
                template = ListTemplate(self._before, edit, level._replace(receiver=receiver), suits_any)
                if candidate := self._candidate(template, peers):
                    yield candidate

    def _candidate(self, template: Template, peers: Sequence[TreeEdit]) -> Suggestion | None:
        before, edit = self._before, template.edit
        if len(template.kept) > _MAX_WORDS or len(template.holes.nodes) > _MAX_HOLES:
            return None
        if any((leaf in edit.twins and leaf.is_data) or self._is_plain_local(leaf) for leaf in template.kept):
            return None
        score = specificity.strength(template)
        sensor = conditions.sensor_for(template, self._after) if score > 0 else None
        if sensor is None or any(map(before.is_secret, template.kept)):
            return None
        if self._is_portable(template) and not self._drops_conversion(edit):
            is_unsure = template.with_options or (edit.replaces_callee and "$$$" in template.pattern)
            sensor = sensor._replace(fix=template.fix, fix_arguments=_shown(peers) if is_unsure else None)
        sensor = self._importing(sensor, template.kept, template.introduced)
        name = edit.old.called_name
        is_shared = name in edit.gone and name.text.lower() in specificity.SHARED_METHODS
        if score >= ENOUGH or (changes_logic(edit) and template.level.keeps == "shape"):
            return Suggestion(sensor, title_of(template), self._most_matches(template, sensor))
        # Other types have a method of this name, so any receiver is a guess that the repository must bear out.
        is_guess = is_shared and len(edit.came) == 1 and template.level.receiver == "any"
        return Suggestion(sensor, title_of(template), FEW * len(peers), needs_peers=not is_guess)

    def _most_matches(self, template: Template, sensor: Sensor) -> float:
        """A replaced API is wrong wherever it stands, and so is a missing option with one value everywhere."""
        edit = template.edit
        if changes_logic(edit):
            return FEW
        if (template.missing and sensor.fix) or (changes_spelling(edit) and "??" not in edit.new.key):
            return ANY_NUMBER
        is_everyday = not edit.old.arguments and all(
            specificity.weight(self._before, n) < ENOUGH for n in template.kept
        )
        return SOME if is_everyday or not (edit.gone or edit.replaces_callee) else ANY_NUMBER

    def _is_plain_local(self, leaf: CodeNode) -> bool:
        is_plain = leaf.is_word and leaf.text != "_" and not leaf.is_name and not (leaf.parent and leaf.parent.member)
        return is_plain and self._before.is_local(leaf)

    def _is_portable(self, template: Template) -> bool:
        """Whether the fix is right elsewhere too. One that spells out this place's variables or texts is not."""
        edit, after, kept = template.edit, self._after, {leaf.text for leaf in template.kept}
        free = [w for w in template.introduced if w.is_free and w.text not in kept and not binds(edit.new, w.text)]
        if conditions.curing_parameters(edit):
            free = [word for word in free if word.start != edit.new.start]
        values = [word for word in free if not word.is_name and not (word.parent and word.parent.member)]
        if any(map(after.is_local, free)) or any(map(after.is_variable, values)) or holds_secret(template.fix):
            return False
        own = (word for word in free if after.is_bound(word) and word.text not in after.dialect.naming.builtins)
        if not all(map(self._is_missed, own)):
            return False
        is_retagged = edit.old.kind == "jsx_opening_element" and edit.old.parts[1] not in edit.twins
        if is_retagged or "_" in (leaf.text for leaf in edit.gone):
            return False  # the closing tag, or the handling of the error, would be missing
        if conditions.adds_await(edit) and conditions.is_in_plain_function(edit.old):
            return False
        in_holes = [n for node, text in template.holes.layout.items() if isinstance(text, str) for n in node.walk()]
        if not {*template.kept, *in_holes}.issuperset(edit.gone):
            return False  # `$$$` hides another argument that had to change too
        if any(name not in template.holes.constraints for name in re.findall(r"\w\$([A-Z]+)", template.fix)):
            return False  # another value would run into the word before it, as a tag's template does not
        drops_value = any(f"${name}" not in template.fix for name in template.holes.nodes)
        drops_list = any(name not in template.fix for name in re.findall(r"\$\$\$\w+", template.pattern))
        copied = set(edit.twins.values()) - {edit.twins.get(leaf) for leaf in template.kept}
        return not drops_list and not any(
            leaf.is_block or leaf.is_prose or (leaf.is_literal and leaf in copied) or (drops_value and leaf.is_string)
            for leaf in template.introduced
        )

    def _is_missed(self, word: CodeNode) -> bool:
        """Whether the fixer can tell that a file lacks this name."""
        return writer_of(self._after.grammar).is_unbound(fixing_tree.parse(word.text, self._after.grammar))

    def _importing(self, sensor: Sensor, old: Sequence[CodeNode], new: Sequence[CodeNode]) -> Sensor:
        added = [leaf for leaf in new if sensor.fix and leaf.text not in {word.text for word in old}]
        return sensor._replace(
            imports=self._project.modules.imports_for(self._before, old) + imports_for_fix(self._after, added)
        )

    def _function_alone(self, peers: Sequence[TreeEdit]) -> Suggestion | None:
        """A replaced function of the project's own is wrong with any arguments, and by whatever way it is reached."""
        before, old, project = self._before, self._edit.old, self._project
        if not (self._renamed and old.callee and old.arguments) or old.is_element or old.callee is old:
            return None
        (was, now), code = self._renamed, show(old, {old.callee: "$CALLEE", old.arguments: ["$$$ARGS"]})
        pattern, name = snippets.pattern_for(code, old, before), escaped(was.text)
        is_kept = before.is_local(was) or re.search(rf"\b{name}[(<]", self._after.text)
        if not pattern or is_kept or project.origin_of_name(before, was) is Origin.LIBRARY:
            return None
        sensor = conditions.ast_sensor({"pattern": pattern, "regex": name})
        module = old.receiver if before.is_namespace(old.receiver) else None
        # `NewDecoder` has namesakes in other modules. A name of three words has none, whatever its module is called.
        is_unique = module is not None and len(words_of(was.text)) > 2
        way = rf"^({escaped(module.text)}\.)?" if module and not is_unique else r"(^|\.\s*)"
        sensor = sensor._replace(constraints={"CALLEE": {"regex": f"{way}{name}$"}})
        # A call by the bare name needs its import, or a fixer that can tell when that is missing.
        can_import = now.text in self._after.imports or before.dialect.packages_are_folders or self._is_missed(now)
        is_only_renamed = len(self._edit.gone + self._edit.came) == 2
        if can_import and is_only_renamed:
            new = {"NEW": {"replace": {"source": "$CALLEE", "replace": f"{name}$", "by": now.text}}}
            sensor = sensor._replace(fix=code.replace("$CALLEE", "$NEW"), transform=new, fix_arguments=_shown(peers))
        suits_a_pattern = (is_only_renamed and not is_unique) or any(leaf.is_literal for leaf in self._edit.gone)
        is_guess = suits_a_pattern and not project.is_called(before, was.text, on_something=old.receiver is None)
        title = f"Use {now.text}(…) instead of {was.text}(…)"
        return Suggestion(self._importing(sensor, [], [now]), title, needs_peers=is_guess)

    def _name_alone(self) -> Suggestion | None:
        """An imported constant or type that has a new spelling or a new home is wrong wherever it is passed."""
        before, after, edit = self._before, self._after, self._edit
        old, new = edit.changes[0]
        if any((a.key, b.key) != (old.key, new.key) for a, b in edit.changes):
            return None
        if old.text.islower() and old.parent and new.parent and old.parent.receiver is old:
            old, new = old.parent, new.parent
        if not (old.base and new.base) or old.is_name or old is edit.old or old.is_called:
            return None
        is_renamed = is_respelt(old, new) or old.base.text not in after.imports
        is_imported = old.base.text in before.imports and (old.member or is_compound(old.text)) and is_renamed
        is_moved = new.member and old.key[-1] == new.key[-1]
        if not (is_imported or is_moved) or before.is_variable(old) or after.is_local(new.base) or new.key[0] in SELF:
            return None
        if not (pattern := snippets.pattern_for(old.text, old, before)):
            return None
        kinds = [{"kind": kind} for kind in sorted({name.statement.kind for name in before.all_imports})]
        no_use: list[Rule] = [{"precedes": {"regex": "^[:=]$"}}, {"follows": {"regex": _DEFINING_WORDS}}]
        no_use += [{"inside": {"any": kinds, "stopBy": "end"}}] if kinds else []
        sensor = conditions.ast_sensor({"pattern": pattern, "not": {"any": no_use}})._replace(fix=new.text)
        return Suggestion(self._importing(sensor, old.leaves(), new.leaves()), f"Use {new.text} instead of {old.text}")

    def _option_alone(self) -> Suggestion | None:
        """An option with a name of its own has its new name at whatever depth it stands."""
        old, new = self._edit.changes[0]
        is_key = old.parent and old.parent.kind == "pair" and old.parent.label == old.text and is_compound(old.text)
        if not is_key or any((a.text, b.text) != (old.text, new.text) for a, b in self._edit.changes):
            return None
        rule = {"kind": old.kind, "regex": f"^{escaped(old.text)}$", "inside": {"kind": "pair", "field": "key"}}
        return Suggestion(Sensor("ast", rule=rule, fix=new.text), f"Use the option {new.text} instead of {old.text}")


def _shown(edits: Sequence[TreeEdit]) -> str | None:
    """The value of `fix_arguments` that allows the arguments of the calls that were mended as the first was."""
    lists = [edit.old.arguments.items for edit in edits if edit.old.arguments and len(edit.gone) == len(edits[0].gone)]
    positional = max((sum(not item.label for item in items) for items in lists), default=0)
    labels = sorted({item.label for items in lists for item in items if item.label})
    return f"({', '.join(['_'] * positional + labels)})" if lists else None
