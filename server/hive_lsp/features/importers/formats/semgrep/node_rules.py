"""Turns the nodes of a Semgrep pattern into an ast-grep rule.

A part that both tools read alike stays a pattern. Any other is spelt out node by node, because Semgrep lets the code
have more than the pattern says: a return type, an `else`, another key.
"""

import re
from collections.abc import Mapping, Sequence

from ast_grep_py import SgNode

from hive_lsp.features.importers.formats.semgrep import relations, sequences
from hive_lsp.features.importers.formats.semgrep.pattern_tree import (
    ELLIPSIS,
    METAVARIABLE,
    PatternTree,
    has_kind,
    innermost,
    parses_as,
)
from hive_lsp.features.importers.formats.semgrep.regexes import node_text_rule
from hive_lsp.features.importers.formats.semgrep.relations import ANYTHING, NodeRule, all_of, any_of

_BLOCKS = ("block", "statement_block", "compound_statement", "statement_list", "body_statement", "statements")
_OTHER_HOLDERS = ("module", "program", "source_file", "translation_unit", "switch_case", "class_body", "body")
_OPENINGS = ("short_var_declaration", "assignment_statement")
# The order of their items does not count, and they may have more.
_BAGS = (
    "object",
    "class_body",
    "declaration_list",
    "field_declaration_list",
    "jsx_element",
    "object_pattern",
    "type_list",
)
_KEYED_ITEMS = ("keyword_argument", "keyed_element", "pair", "jsx_attribute")
_FIELDS = """
    name receiver parameters function arguments object attribute property field operand left right key value condition
    consequence alternative body handler finalizer initializer type result return_type superclasses constructor
"""
_FUNCTIONS = ("function_declaration", "function_expression", "arrow_function", "method_definition")
# The kinds of node that Semgrep does not tell apart. Those that a grammar lacks are left out.
_ALIKE = {
    "assignment_statement": ("assignment_statement", "short_var_declaration"),
    "short_var_declaration": ("assignment_statement", "short_var_declaration"),
    "lexical_declaration": ("lexical_declaration", "variable_declaration"),
    "variable_declaration": ("lexical_declaration", "variable_declaration"),
    "function_expression": _FUNCTIONS,
    "arrow_function": _FUNCTIONS,
    "interpreted_string_literal": ("interpreted_string_literal", "raw_string_literal"),
    "string": ("string", "concatenated_string", "template_string"),
    "jsx_self_closing_element": ("jsx_self_closing_element", "jsx_opening_element"),
}
_UNTOLD_TOKENS = re.compile(
    r"[][(){},;:.<>]|/>|</|:?=|=>|var|let|const|def|func|function|if|else|for|in|with|try|except|catch|class|return|\s*"
)
# Any string, a string with a name, one that a regex matches, and a template with gaps in its text.
_STRING = re.compile(r"""(?s)(\w*)("{3}|["'`])(\.\.\.|\$[A-Z_][A-Z0-9_]*|=~/.*/\w?|.*\.\.\..*\}.*|.*\}\.\.\.)\2""")
_LOADS_A_MODULE = re.compile(r"""require\(["'][\w@/:.-]*\w["']\)""")
_CASE_WITH_A_GAP = re.compile(r":\s*\n\s*\.\.\.")
_NO_QUOTE: NodeRule = {"not": {"regex": r"""^\w*["'`]+$"""}}
_INTERPOLATIONS = ("interpolation", "template_substitution")


class NodeRules:
    def __init__(self, tree: PatternTree, conditions: Mapping[str, Sequence[NodeRule]]) -> None:
        """`conditions` are what each metavariable, by its name with the dollar sign, must also meet."""
        self._tree, self._conditions = tree, conditions
        self._language = tree.language.name

    def expression(self, statement: SgNode) -> NodeRule:
        """The rule for a statement without its wrapping, so that `f(x);` also matches inside an expression."""
        items = self._tree.items_of(statement)
        if statement.kind() == "import_declaration" and len(items) == 1 and not self._reads_alike(statement):
            return self._rule(items[0])  # the code may have it in a group
        node = innermost(items[0] if statement.kind() == "expression_statement" and len(items) == 1 else statement)
        # On its own, `require("a")` stands for every way of importing that module.
        is_an_import = _LOADS_A_MODULE.fullmatch(node.text()) and not self._conditions
        return {"pattern": self._tree.as_ast_grep(node)} if is_an_import else self._rule(node)

    def statements(self, nodes: Sequence[SgNode]) -> list[sequences.PatternStatement]:
        holders = self._any_kind((*_BLOCKS, *_OTHER_HOLDERS))
        wanted = []
        for node in nodes:
            own = self.expression(node)
            statement = all_of([any_of([own, self._wrapping(node, own)]), {"inside": holders} if holders else {}])
            # To Semgrep, the `a := f()` of `if a := f(); a {` is a statement of its own, before the `if`.
            opening = (
                self._any_kind(_OPENINGS) if node.kind() == "if_statement" and not node.field("initializer") else {}
            )
            is_direct = {"not": relations.has(opening)} if opening else {}
            wanted.append(
                sequences.PatternStatement(own, statement, self._tree.is_followed_by_statements(node), is_direct)
            )
        return wanted

    def _wrapping(self, statement: SgNode, own: NodeRule) -> NodeRule:
        """As in Semgrep, `f();` is any statement that calls `f`. Other code may be exported or decorated."""
        kind = innermost(next(iter(self._tree.items_of(statement)), statement)).kind()
        is_an_expression = statement.kind() == "expression_statement" and "assignment" not in kind
        if is_an_expression or not statement.kind().endswith(("_statement", "_definition", "_declaration")):
            return relations.has(own, stopBy=self._any_kind(_BLOCKS) or "end")
        declarations = self._any_kind(("lexical_declaration", "variable_declaration", "import_spec_list"))
        return relations.has(own, stopBy={"not": declarations}) if declarations else relations.has(own)

    def _rule(self, node: SgNode) -> NodeRule:
        text = self._tree.text_of(node).strip()
        if text == ELLIPSIS:
            return ANYTHING
        if METAVARIABLE.fullmatch(text) and not re.fullmatch(self._tree.language.reserved_variables, text):
            return all_of([{"pattern": text}, *self._conditions.get(text, ())])
        if self._is_a_keyword(node):
            return {"kind": node.kind(), "not": relations.has(relations.CODE)}
        if innermost(node) != node and node.kind() not in _BLOCKS:
            # A wrapper, such as a list of one item, which a pattern for that item does not match.
            items = self._tree.items_of(node)
            is_a_list = "_list" in node.kind() and node.kind() not in _BAGS
            inner = self._list(node, items) if is_a_list else relations.has(self._rule(items[0]))
            return all_of([{"kind": node.kind()}, inner])
        if self._is_deep(node):
            return relations.at_any_depth(self._rule(self._tree.items_of(node)[0]))
        if self._is_any_string(node):
            return self._string(node)
        if self._reads_alike(node) and (pattern := self._as_pattern(node)):
            return pattern
        if (not self._tree.items_of(node) and not self._tree.gaps_in(node)) or re.fullmatch(
            r"(?!concat).*string.*", node.kind()
        ):
            return relations.spelt(text)
        return self._spelt_out(node)

    def _is_a_keyword(self, node: SgNode) -> bool:
        """Whether it is a statement such as `pass`, which as a pattern would match only the word inside it."""
        return (
            node.kind().endswith("_statement") and node.text().strip(" ;\n").isalpha() and not self._tree.items_of(node)
        )

    def _is_deep(self, node: SgNode) -> bool:
        return innermost(node).kind().startswith("parenthesized") and self._tree.text_of(node).startswith("<...")

    def _is_any_string(self, node: SgNode) -> bool:
        return "string" in innermost(node).kind() and bool(_STRING.fullmatch(self._tree.text_of(node)))

    def _reads_alike(self, node: SgNode) -> bool:
        kind, text = node.kind(), self._tree.text_of(node)
        is_special = kind in (*_BLOCKS, *_BAGS) or kind.startswith(("jsx_", "assignment")) or self._is_deep(node)
        is_special |= kind in _ALIKE and "string" not in kind
        is_special |= bool(self._tree.gaps_in(node)) and (text.startswith("{") or bool(_CASE_WITH_A_GAP.search(text)))
        is_special |= kind == "expression_list" and self._tree.has_gap_after(node)
        is_special |= bool(_LOADS_A_MODULE.fullmatch(text))
        if is_special or text in self._conditions or self._is_any_string(node):
            return False
        return all(self._reads_alike(child) for child in node.children() if child.is_named())

    def _as_pattern(self, node: SgNode) -> NodeRule | None:
        """None where the node's text would be read as something else without the rest of the pattern."""
        language = self._tree.language
        pattern, kind = self._tree.as_ast_grep(node), node.kind()
        if node.is_leaf() and kind != "identifier":
            return None
        context = language.context
        gets_a_context = context and context.kind == kind and re.fullmatch(context.shape, pattern)
        if gets_a_context or parses_as(node.text(), kind, language.name):
            return {"pattern": pattern}
        if language.frame and not node.is_leaf() and parses_as(node.text(), kind, language.name, language.frame):
            return {"pattern": {"context": language.frame % pattern, "selector": kind}}
        return None

    def _string(self, node: SgNode) -> NodeRule:
        """`"..."` is any string whose value is known, and `"$X"` also gives that value a name."""
        found = _STRING.fullmatch(self._tree.text_of(node))
        assert found
        prefix, _, content = found.groups()
        if "f" in prefix.lower() or node.kind() == "template_string":
            holes = [self._tree.items_of(part)[0] for part in node.children() if part.kind() in _INTERPOLATIONS]
            fillings = (relations.has(relations.has(self._rule(hole))) for hole in holes)
            return all_of([{"kind": node.kind(), "regex": f"^(?i:{prefix or '`'})"}, *fillings])
        interpolation = self._any_kind(_INTERPOLATIONS)
        is_known = {"not": relations.has(interpolation, stopBy="end")} if interpolation else {}
        if regex := re.fullmatch(r"(?s)=~/(.*)/(\w?)", content):
            value = node_text_rule(f"(?m{regex[2]}){regex[1]}")
        elif METAVARIABLE.fullmatch(content):
            value = all_of([{"pattern": content}, *self._conditions.get(content, ())])
        else:
            value = {} if content == ELLIPSIS else relations.spelt(content)
        named = relations.has(all_of([_NO_QUOTE, value])) if value else {}
        return all_of([self._kind(node), is_known, named])

    def _spelt_out(self, node: SgNode) -> NodeRule:
        kind, items = node.kind(), self._tree.items_of(node)
        if kind in _BLOCKS:
            return self._block(node, items)
        if kind in _BAGS or (items and node.text().startswith("{") and items[0].kind() in _KEYED_ITEMS):
            return all_of([self._kind(node), *(relations.has(self._rule(item)) for item in items)])
        if (node.text()[0] + node.text()[-1] in ("()", "[]", "{}") and not self._has_fields(node)) or "_list" in kind:
            # Without its gap, `(a, ...)` was parsed as `a` in brackets.
            is_a_tuple = kind.startswith("parenthesized") and any(
                self._tree.has_gap_before(item) or self._tree.has_gap_after(item) for item in items
            )
            return all_of([self._any_kind(["tuple"] if is_a_tuple else ()) or {"kind": kind}, self._list(node, items)])
        if kind == "assignment_expression" and has_kind(self._language, "variable_declarator"):
            declared = self._parts(node, {"left": "name", "right": "value"})
            return any_of(
                [all_of([{"kind": kind}, *self._parts(node)]), all_of([{"kind": "variable_declarator"}, *declared])]
            )
        tokens = [child.text() for child in node.children() if not child.is_named()]
        told = [
            token for token in tokens if "binary" in kind or "comparison" in kind or not _UNTOLD_TOKENS.fullmatch(token)
        ]
        if (
            {"=", ":="} & set(tokens)
            and kind in _ALIKE
            and not kind.endswith(("lexical_declaration", "variable_declaration"))
        ):
            return all_of([self._kind(node), relations.has({"regex": "^:?=$"}), *self._parts(node)])
        return all_of(
            [self._kind(node), *(relations.has(relations.spelt(token)) for token in told), *self._parts(node)]
        )

    def _has_fields(self, node: SgNode) -> bool:
        return any(node.field(name) for name in _FIELDS.split())

    def _parts(self, node: SgNode, renamed: Mapping[str, str] | None = None) -> list[NodeRule]:
        fields = {child.range().start.index: name for name in _FIELDS.split() if (child := node.field(name))}
        parts, unnamed = [], []
        for item in self._tree.items_of(node):
            field = fields.get(item.range().start.index)
            if self._is_only_a_gap(item):
                continue
            # A node may have several of these, and ast-grep looks only at the first one in a field.
            if field and field not in ("alternative", "attribute" if item.kind() in _KEYED_ITEMS else ""):
                parts.append(relations.has(self._rule(item), field=(renamed or {}).get(field, field)))
            else:
                unnamed.append(item)
        if "comparison" in node.kind():
            return [*parts, self._list(node, unnamed)]
        return [*parts, *(relations.has(self._rule(item)) for item in unnamed)]

    def _is_only_a_gap(self, node: SgNode) -> bool:
        return bool(self._tree.gaps_in(node)) and not self._tree.items_of(node) and not node.text().strip("(){} \n\t_")

    def _block(self, node: SgNode, statements: Sequence[SgNode]) -> NodeRule:
        if not statements:
            return {} if self._tree.gaps_in(node) else {"not": relations.has(relations.CODE)}
        if statements[0].kind() in _BLOCKS and len(statements) == 1:
            return relations.has(self._rule(statements[0]))
        wanted = self.statements(statements)
        if (owner := node.parent()) and owner.kind().startswith("class"):
            return all_of([relations.has(member.statement) for member in wanted])
        if self._tree.has_gap_before(statements[0]):
            return relations.has(sequences.starting_within(wanted, ends_its_block=True))
        return relations.has(
            all_of(
                [
                    relations.CODE,
                    relations.IS_FIRST,
                    wanted[0].is_direct,
                    sequences.starting(wanted, ends_its_block=True),
                ]
            )
        )

    def _list(self, node: SgNode, items: Sequence[SgNode]) -> NodeRule:
        """Arguments, parameters and the like. Those that have a key may stand anywhere."""
        keyed = [relations.has(self._rule(item)) for item in items if item.kind() in _KEYED_ITEMS]
        in_order = [item for item in items if item.kind() not in _KEYED_ITEMS]
        is_closed = not any(map(self._tree.has_gap_before, items)) and not (
            items and self._tree.has_gap_after(items[-1])
        )
        if not items:
            return {} if self._tree.gaps_in(node) else {"not": relations.has(relations.CODE)}
        chain: NodeRule = {}
        for item in reversed(in_order):
            rule, has_gap = self._item(node, item), self._tree.has_gap_after(item)
            chain = all_of([rule, relations.precedes(chain, has_gap=has_gap) if chain else {}])
            if item is items[-1] and not has_gap and not is_closed:
                chain = all_of([chain, relations.IS_LAST])
        if in_order and not self._tree.has_gap_before(in_order[0]):
            chain = all_of([relations.IS_FIRST, chain])
        limit = relations.has_at_most(len(items)) if is_closed else {}
        return all_of([limit, relations.has(chain) if chain else {}, *keyed])

    def _item(self, holder: SgNode, item: SgNode) -> NodeRule:
        rule = self._rule(item)
        if "parameter" in holder.kind() and item.is_leaf():
            # The code may give the parameter a type or a default.
            return any_of([relations.has(all_of([{"nthChild": 1}, rule])), rule])
        return rule

    def _kind(self, node: SgNode) -> NodeRule:
        is_anonymous = node.kind() not in _FUNCTIONS or not node.field("name")
        return self._any_kind(_ALIKE.get(node.kind(), ()) if is_anonymous else ()) or {"kind": node.kind()}

    def _any_kind(self, kinds: Sequence[str]) -> NodeRule:
        known = [{"kind": kind} for kind in kinds if has_kind(self._language, kind)]
        return any_of(known) if known else {}
