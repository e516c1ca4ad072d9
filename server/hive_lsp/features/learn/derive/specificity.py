"""Judges whether a pattern says enough to mean one mistake wherever it matches."""

import re

from hive_lsp.core.syntax.languages import LANGUAGES
from hive_lsp.features.learn.derive.code_file import SELF, CodeFile
from hive_lsp.features.learn.derive.edits import TreeEdit
from hive_lsp.features.learn.derive.template import Template
from hive_lsp.features.learn.derive.tree import CodeNode

ENOUGH = 2

# Methods of every string, list, map or logger.
UNIVERSAL_METHODS = frozenset(
    """add append catch close contains debug equals error filter find foreach format get has includes indexof info items
    join keys len length log map new pop push put read replace set size slice sort split string strip then tostring trim
    update value values write""".split()  # noqa: SIM905
)
# Methods that unrelated types share, so that the name alone does not say whose method it is.
SHARED_METHODS = frozenset(
    """all any apply bind build call cancel check clear clone connect copy count create decode delete dump dumps each
    emit encode end equal err exec execute exists extend first flush from index init insert last list load loads lock
    match max min name next now of off on open parse post query reduce register remove render request reset resolve run
    save search send start stop sum test unlock wait""".split()  # noqa: SIM905
)
COMMON_METHODS = UNIVERSAL_METHODS | SHARED_METHODS
# Functions that most uses are right to call.
EVERYDAY_FUNCTIONS = frozenset(
    """abs all any append array bool boolean describe dict error expect float float64 int int32 int64 isinstance it len
    list make max min new number range set sorted str string sum test tuple uint32 uint64 valueerror""".split()  # noqa: SIM905
)
_SAME_MEANING = ({"==", "===", "is"}, {"!=", "!==", "<>", "is not"}, {"||", "??"})
_LOGIC = re.compile(r"[=!<>&|?+*/%-]+|and|or|not|in|is|not in|is not")


def strength(template: Template) -> int:
    """Roughly, the number of telling things that the pattern spells out. A rare name counts twice."""
    edit, kept, constraints = template.edit, template.kept, template.holes.constraints.values()
    score = sum(weight(template.file, leaf) for leaf in kept) + sum("not" not in rule for rule in constraints)
    if changes_logic(edit):
        return score - sum(leaf.is_literal for leaf in kept) - sum("kind" in rule for rule in constraints)
    variables = re.findall(r"(?<!\$)\$[A-Z0-9]+", template.pattern)
    if len(variables) > len(set(variables)) or (changes_spelling(edit) and _operators(edit.new) & {"===", "!=="}):
        return score + ENOUGH
    old, new = edit.old.arguments, edit.new.arguments
    if old is None:
        score -= sum(leaf.is_number for leaf in kept)
    gains_first_argument = old is not None and not old.items and (new is None or bool(new.items))
    loses_operator = bool(_operators(edit.old) - _operators(edit.new))
    return score + (gains_first_argument or loses_operator)


def weight(file: CodeFile, leaf: CodeNode) -> int:
    """How much one word or literal tells."""
    parent, word = leaf.parent, leaf.text.lower()
    if word in (*SELF, "?.") or parent is None or parent.is_string:
        return 0
    if parent.member and parent.member[1] is leaf:
        return ENOUGH if word not in COMMON_METHODS and (leaf.is_called or is_compound(leaf.text)) else 1
    is_superglobal = re.fullmatch(LANGUAGES[file.grammar].reserved_variables, leaf.text)
    if parent.callee is leaf or "type" in leaf.kind or is_superglobal:
        return 1 if word in EVERYDAY_FUNCTIONS else ENOUGH
    return int(parent.member is not None or leaf.is_name or not file.is_local(leaf))


def is_telling(file: CodeFile, call: CodeNode) -> bool:
    """Whether the callee, as it is spelt here, means one function in every file."""
    if call.callee is None or call.arguments is None:
        return False
    words = [leaf for leaf in call.callee.leaves() if leaf.is_word and leaf.end <= call.arguments.start]
    return sum(weight(file, word) for word in words) >= ENOUGH


def is_compound(name: str) -> bool:
    return re.search(r"[a-z0-9][A-Z_]|[A-Z]_|^[A-Z]{4}", name) is not None


def changes_spelling(edit: TreeEdit) -> bool:
    """Whether an operator gave way to a stricter one of the same meaning."""
    changed = _operators(edit.old) ^ _operators(edit.new)
    return len(changed) == 2 and any(changed <= family for family in _SAME_MEANING)


def changes_logic(edit: TreeEdit) -> bool:
    """Whether only operators changed, to ones that mean something else: right in one place, wrong in the next."""
    changed = _operators(edit.old) ^ _operators(edit.new)
    if edit.old.arguments or edit.gone or edit.came or changes_spelling(edit):
        return False
    return bool(changed) and all(map(_LOGIC.fullmatch, changed))


def _operators(node: CodeNode) -> set[str]:
    signs = (n for n in node.walk() if not n.named and n.parent and n.parent.named and not n.parent.is_list)
    return {" ".join(sign.text.split()) for sign in signs} - {".", "(", ")"}
