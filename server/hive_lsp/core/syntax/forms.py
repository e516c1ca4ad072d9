"""The normal form of a node: the same for every way of spelling the same code."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from hive_lsp.core.syntax.terms import Form, MadeTerm, Term

# Kinds of form that several kinds of node share. A path may lead through modules, and a member belongs to a value.
PATH, MEMBER, STRING = "path", "member", "string"
# Ways to spell an access, or to wrap a node.
OPTIONAL, INDEXED, ASSERTED, BRACKETS, TYPE_ARGUMENTS, CAST = "?.", "[]", "!", "()", "<>", "as"
# A list of arguments whose brackets only the normal form has. In a pattern, more arguments may follow it.
UNBRACKETED = "no brackets"
# A pattern that has one of these asks for it.
REQUIRED = frozenset({OPTIONAL, INDEXED, ASSERTED, TYPE_ARGUMENTS, CAST})

_OPTIONAL_SIGNS = ("?.", "?", "?->", "&.")
_ACCESS_SIGNS = (".", "?.", "optional_chain", "::", "?->", "->", "\\")
_LONGEST_CHAIN = 16  # no name is longer, and each link of a long chain is asked for its own
_STRING = r"""(?s)([A-Za-z@$]*)(#*)('''|\"{3,}|['"`])(.*)\3\2"""
_ESCAPED = "abefnrtvxuUN01234567\n"


class Chain(NamedTuple):
    """A name with the names that follow it: `a.b.c`."""

    term: Term
    head: Term  # the first name, or the expression that the names follow
    names: tuple[Term, ...]  # those after the head
    marks: tuple[frozenset[str], ...]  # for the head and each name, how it was spelt


class Spelling:
    """How one language's nodes are brought into normal form. The kinds are those of ast-grep's grammars."""

    metavariable_sign = "µ"  # stands for `$` while a pattern is parsed
    ellipses: tuple[str, ...] = ()  # other ways to write `$$$` where a bare name is no code
    names: frozenset[str] = frozenset({"identifier", "type_identifier"})  # a name that may be imported
    accesses: Mapping[str, str] = {}  # PATH or MEMBER, for each kind of node that is `a.b`
    type_accesses: frozenset[str] = frozenset()  # those among them that name a type or a package
    access_suffixes: frozenset[str] = frozenset()  # the `.b` of an access, where it is a node
    wrappers: Mapping[str, str] = {"parenthesized_expression": BRACKETS}
    type_arguments = "type_arguments"
    strings: frozenset[str] = frozenset()
    raw_strings: frozenset[str] = frozenset()
    templates: frozenset[str] = frozenset()  # strings that are written for the code in them
    single_quotes_are_raw = False
    keyword_lists: frozenset[str] = frozenset()  # lists in which `name=value` items may come in any order
    labelled: frozenset[str] = frozenset()  # nodes that begin with a label, which looks like a name
    keyed: frozenset[str] = frozenset()  # nodes that begin with a key, which may be quoted
    layout: frozenset[str] = frozenset({"line_continuation"})
    same_kinds: Mapping[str, str] = {}  # the kind of form, for the nodes that `special_form` may give another
    _keeps_semicolons = ("for_statement", "for_clause", "token_tree", "array_expression", "array_type")

    def form_of(self, term: Term) -> Form:
        if term.kind in self.names:
            return Form(term.kind, text=term.text)
        if term.kind in self.strings:
            return self._string(term)
        plain = self.plain_form(term)
        if not plain.parts:
            return plain
        if form := self.special_form(term, plain):
            return form
        if term.kind in self.accesses:
            return self.access(term, plain.parts, self.accesses[term.kind]) or plain
        wrapping = self.wrappers.get(term.kind)
        if wrapping is None or (wrapping == ASSERTED and plain.parts[-1].text not in ("!", "!!")):
            return plain
        named = [part for part in plain.parts if part.is_named]
        is_wrapper = len(named) == 1 or (named and wrapping in (TYPE_ARGUMENTS, ASSERTED, CAST))
        return plain._replace(inner=named[0], wrapping=wrapping) if is_wrapper else plain

    def special_form(self, term: Term, plain: Form) -> Form | None:
        """For the nodes that no table describes."""
        return None

    def kinds_like(self, term: Term) -> set[str]:
        """The kinds of node that may have the same kind of form as this one."""
        tables = (self.accesses, self.same_kinds, dict.fromkeys(self.strings, STRING))
        kind = STRING if term.kind in self.strings else term.form.kind
        return {term.kind, term.form.kind} | {other for table in tables for other in table if table[other] == kind}

    def plain_form(self, term: Term) -> Form:
        """The node without its comments, its separators and what the parser made up."""
        children = term.children
        if not children:
            return Form(term.kind, text=term.text)
        separators = (",",) if term.kind in self._keeps_semicolons else (",", ";")
        code = [c for c in children if c.end > c.start and not c.is_comment and c.kind not in self.layout]
        trailing = frozenset(child.kind for child in code[-2:] if child.kind in separators)
        parts = tuple(child for child in code if child.kind not in separators)
        return Form(term.kind, parts, marks=trailing, is_closed=bool(code) and code[-1].kind == ";")

    def access(self, term: Term, parts: Sequence[Term], kind: str) -> Form | None:
        """`a.b`, from the parts of a node that has one name after its owner, or several."""
        form, owner, marks = None, None, set()
        for part in self.without_suffixes(parts):
            if part.kind in _OPTIONAL_SIGNS or part.kind == "optional_chain":
                marks.add(OPTIONAL)
            elif not part.is_named:
                continue
            elif owner is None:
                owner = part
            else:
                form = Form(kind, (owner, part), marks=frozenset(marks))
                owner, marks = MadeTerm(term, form, (parts[0].start, part.end), is_expression=True), set()
        if form is None and owner is not None:
            # One name, perhaps after a sign that says that it is global.
            return Form(term.kind, tuple(parts), inner=owner, wrapping="" if len(parts) == 1 else parts[0].text)
        return form

    def without_suffixes(self, parts: Sequence[Term]) -> Iterator[Term]:
        for part in parts:
            yield from part.form.parts if part.kind in self.access_suffixes else (part,)

    def method_call(self, term: Term, plain: Form, access: str, kind: str) -> Form:
        """`a.b(c)`, where the grammar has no node for `a.b`."""
        *before, arguments = plain.parts
        types = [part for part in before if part.kind == self.type_arguments]
        before = [part for part in before if part not in types]
        form = self.access(term, before, access) if len(before) > 1 else None
        callee = [MadeTerm(term, form, (before[0].start, before[-1].end))] if form else before
        return Form(kind, (*callee, *types, arguments))

    def with_empty_arguments(self, term: Term, plain: Form) -> Form | None:
        """`new A()` for `new A`."""
        if any(part.kind == "arguments" for part in plain.parts):
            return None
        brackets = (token(term, "(", term.end), token(term, ")", term.end))
        arguments = Form("arguments", brackets, marks=frozenset({UNBRACKETED}))
        return plain._replace(parts=(*plain.parts, MadeTerm(term, arguments, (term.end, term.end))))

    def _string(self, term: Term) -> Form:
        written = re.fullmatch(_STRING, term.text)
        if not written:
            return self.plain_form(term)
        prefix, _, quote, body = written.groups()
        prefix = prefix.lower()
        parts = tuple(part for part in term.named_children if part.kind not in ("string_start", "string_end"))
        is_plain = all(part.kind.endswith(("content", "fragment", "escape_sequence")) for part in parts)
        if "r" not in prefix and term.kind not in self.raw_strings:
            body = _unescaped(body, "" if self.single_quotes_are_raw and quote == "'" else _ESCAPED)
        kind = STRING + "".join(letter for letter in "bfct" if letter in prefix)
        return Form(kind, parts, body if is_plain else None, frozenset({prefix + quote}), is_closed=True)

    def chain(self, term: Term) -> Chain:
        names: list[Term] = []
        marks: list[frozenset[str]] = []
        head, around = term, frozenset[str]()
        while True:
            form = head.form
            if form.inner:
                head, around = form.inner, around | {form.wrapping}
            elif form.kind == PATH and not form.parts[1].form.parts and len(names) < _LONGEST_CHAIN:
                names.append(form.parts[1])
                marks.append(around | form.marks)
                head, around = form.parts[0], frozenset()
            else:
                return Chain(term, head, tuple(reversed(names)), (around, *reversed(marks)))

    def is_keyword(self, item: Term) -> bool:
        """Whether an item of one of `keyword_lists` is `name=value`."""
        parts = item.form.parts
        return len(parts) > 2 and parts[1].kind in ("=", ":", "=>")

    def is_label(self, name: Term) -> bool:
        """Whether a name is a member's or a keyword's, and so cannot be an imported one."""
        parent = name.parent
        while parent and parent.kind in (*self.wrappers, *self.accesses) and parent.form.inner is name:
            name, parent = parent, parent.parent
        if parent is None:
            return False
        if parent.kind in self.labelled:
            return parent.form.parts[0] is name and self.is_keyword(parent)
        if parent.kind in self.access_suffixes:
            return True
        before = name.node.prev() if parent.kind in self.accesses or parent.kind in self.same_kinds else None
        return before is not None and before.kind() in _ACCESS_SIGNS and before.prev() is not None

    def key_of(self, key: Term) -> str | None:
        """The key that begins one of `keyed`, however it is quoted. None for a computed one."""
        form = key.form
        if form.kind == "computed_property_name":
            form = form.parts[1].form
            return form.text if form.kind == STRING else None
        return form.text


def token(term: Term, sign: str, offset: int) -> Term:
    """A sign that the normal form has and the source leaves out."""
    return MadeTerm(term, Form(sign, text=sign), (offset, offset))


def _unescaped(body: str, escapes: str) -> str:
    """A text that is equal for equal values. It need not be the value."""

    def value(escape: re.Match[str]) -> str:
        if escape[1] in escapes:
            return f"\0{escape[1]}"
        return escape[1] if escape[1] in "\\'\"`" else escape[0]

    return re.sub(r"(?s)\\(.)", value, body) if "\\" in body else body


def same_code(first: Term, second: Term) -> bool:
    """Whether two nodes differ only in spelling."""
    return first.text == second.text or list(_tokens(first)) == list(_tokens(second))


def _tokens(term: Term) -> Iterator[object]:
    pending = [term]
    while pending:
        form = pending.pop().form
        if form.inner and form.wrapping not in REQUIRED:
            pending.append(form.inner)
        elif form.text is not None:
            yield form.kind.startswith(STRING) and form.kind, form.text
        else:
            yield form.kind, len(form.parts), form.marks & REQUIRED
            pending += form.parts
