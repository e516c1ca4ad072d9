"""Reads what a sentence such as "Do not use `a`; use `b`" forbids, and where."""

import re
from typing import Literal, NamedTuple

from hive_lsp.features.importers.formats.markdown import sentences

Action = Literal["use", "import", "edit"]

# In these expressions each code span of the sentence stands as §0, §1 and so on.
_LIST = r"§\d+(?:(?:,? (?:or|and|nor) |, | ?/ ?)(?:the )?§\d+)*"
_FILLER = (
    r"(?:(?:the|an?|any|bare|raw|plain|direct|global|native|built-?in|deprecated|legacy|old|standard|stdlib|library"
    r"|package|module|function|calling|using|importing|use of|calls? to|\w+'s) )*"
)
_BANNED = rf"{_FILLER}(?P<banned>{_LIST})"
_CLAUSE_START = r"(?:^\W*|[:;—–] ?| - |, (?:and |but )?)"
# Where a verb gives an order. In "they use" and "projects that do not use" it describes.
_ORDER = rf"(?:{_CLAUSE_START}|\b(?:we|you|please|always|must|should|so|and|but|code|agents?|instead) )"
_NOT = (
    rf"(?:{_ORDER}(?:never|do not|don't)|\b(?:must|should|shall|may|can) ?(?:n?ot|n?'t|never)):? (?:ever |directly )?"
)
_CHANGE = rf"{_NOT}(?:manually |hand[- ])?(?:edit|modify|change|touch|alter)(?: by hand| manually| directly)?"
_FILES = r"(?:(?:anything|any|the|an?|files?|code|generated|in|under|inside|below|contents of) )*"
_FORMS: tuple[tuple[Action, str], ...] = (
    ("edit", rf"{_CHANGE} {_FILES}(?P<banned>{_LIST})"),
    ("edit", rf"^{_FILES}(?P<banned>{_LIST})[^§]*?{_CHANGE}(?: it| them| these| those| this)?(?: files?)?(?! \w+ §)"),
    ("edit", rf"^{_FILES}(?P<banned>{_LIST})[^§]*?{_NOT}be (?:hand-|manually )?(?:edited|modified)"),
    ("import", rf"{_NOT}(?:import|depend on|require)(?: anything| code| directly)*(?: from)? {_BANNED}"),
    ("import", rf"{_CLAUSE_START}(?:no (?:direct )?imports? (?:from|of)|avoid importing(?: from)?) {_BANNED}"),
    ("use", rf"{_NOT}(?:use|call|write|add|invoke|introduce|rely on|reach for|raise|throw|catch) {_BANNED}"),
    ("use", rf"(?:{_CLAUSE_START}(?:avoid:?|stop using)|(?:^\W*|: )no) {_BANNED}"),
    ("use", rf"^\W*(?:never|don't|do not|forbidden|banned):? {_BANNED}"),
    ("use", rf"^{_BANNED}(?: \w+)? (?:is|are) (?:forbidden|banned|not allowed|prohibited|disallowed)"),
    ("use", rf"^{_BANNED}(?: \w+)? {_NOT}be (?:used|called)"),
    ("use", rf"^instead of {_BANNED}(?=, (?:use|call|prefer) )"),
    ("use", rf"{_CLAUSE_START}replace {_BANNED}(?= with §)"),
    (
        "use",
        rf"(?:{_ORDER}|\b(?=prefer))(?:use|prefer|call|raise|throw) (?P<advice>(?:[^;:—]|:\w){{1,90}}?)"
        rf"(?:,? instead of| rather than|(?<=\d) over|[,(—–] ?(?:and )?(?:not|never)|(?<=\d) (?:and )?(?:not|never))"
        rf"(?: use)? {_BANNED}",
    ),
)
_ADVICE = re.compile(
    rf"(?i)(?<!not )(?<!n't )(?<!never )\b(?:use|prefer|call|instead[:,]|in favou?r of|go through|replace {_LIST} with)"
    rf" (?:[\w'-]+ ){{0,4}}(?P<advice>{_LIST})"
)
_END_OF_CLAUSE = re.compile(
    r"(?i)[;:—–.!)]| - |\((?!except|outside)|,? (?:because|since|so|as it|which|it|they|use|prefer|always|instead)\b"
    r"|,? (?:and|or|but) (?!§)|,(?! §| except| outside| unless)|^ with §"
)
_IDLE_WORDS = re.compile(
    r"(?i)\b(?:directly|anywhere|ever|at all|by hand|manually|yourself|calls?|statements?|library|package|module"
    r"|functions?|methods?|macros?|types?|annotations?|casts?|comments?|keyword|layer|files?|folder|directory|imports?"
    r"|in (?:any |all |new |this |our |the )*(?:\w+ )?(?:code(?:base)?|repo(?:sitory)?|project)|always|please|we|you"
    r"|important|note|critical|code|anything|nothing|packages|modules|the|agents?)\b|[^\w§]"
)
_EXCEPTION = re.compile(rf"(?i)\b(?:except|outside|other than)(?: (?:in|inside|for|of|under|the))* ({_LIST}|tests?\b)")
_PLACE = re.compile(rf"(?i)\b(?:in|inside|under|within|from)(?: the)? ({_LIST}|(?:unit )?tests?\b(?: files| code)?)")
_NOT_IN_TESTS = re.compile(r"(?i)\bin (?:production|library|non-test|application|runtime)(?: code| paths)?")
# The code is wrong only in a situation that a pattern made from its name cannot see.
_SITUATION = re.compile(
    r"(?i)\b(?:when(?:ever)?|if|unless|while|without|inside|outside|before|after|on|with|as|to|of|from"
    r"|prefix\w*|suffix\w*|names?|(?:sub)?folders)\b"
)
_LATER_CONDITION = re.compile(r"(?i)(?:(?!because|since| so )[^;:—–(])*\b(?:unless|when|if)\b")
_PLAIN_SIGNS = str.maketrans("’‑", "'-", "§")
TESTS = "tests"


class Prohibition(NamedTuple):
    sentence: str
    action: Action
    banned: tuple[str, ...]
    advised: tuple[str, ...] = ()
    places: tuple[str, ...] = ()  # as the sentence spells them, or `TESTS`
    exceptions: tuple[str, ...] = ()
    source: str = ""  # what follows "from": the module that has the banned names, or the place that imports them
    is_narrowed: bool = False  # by words that were not understood, such as "in request handlers"


def ban_in(text: str) -> Prohibition | None:
    """The first prohibition of named code that holds whatever the situation."""
    said = [_Sentence(sentence) for sentence in sentences(text)]
    for number, sentence in enumerate(said):
        # "`gen/` is generated. Do not edit it." names its object in the sentence before.
        is_about_the_last = number > 0 and not sentence.spans and re.search(f"(?i){_CHANGE}", sentence.words)
        reading = _Sentence(f"{said[number - 1].text} {sentence.text}") if is_about_the_last else sentence
        if ban := reading.ban():
            if any(re.search(rf"\buse \S+'s `?{re.escape(code)}\b", text) for code in ban.banned):
                return None  # another library's thing of the same name is the cure
            advised = (code for other in said[max(number - 1, 0) : number + 2] for code in other.advice())
            return ban._replace(advised=ban.advised or tuple(code for code in advised if code not in ban.banned))
    return None


def without_advice(text: str) -> str:
    """A prohibition without the code that it recommends in place of the mistake. Any other text stays whole."""
    said = [_Sentence(sentence) for sentence in sentences(text)]
    forbids = rf"(?i){_NOT}|\b(?:avoid|instead|rather than|over §|no §|not §|never|forbidden|banned|replace)"
    if not any(re.search(forbids, sentence.words) for sentence in said):
        return text
    for code in (code for sentence in said for code in sentence.advice()):
        text = text.replace(f"`{code}`", "")
    return text


class _Sentence:
    def __init__(self, text: str) -> None:
        self.text = text
        pieces = re.split(r"(?<!`)`([^`]+)`(?!`)", text.translate(_PLAIN_SIGNS).replace("bare `except`", "`except:`"))
        self.spans = [span.strip() for span in pieces[1::2]]
        self.words = "".join(f"§{number // 2}" if number % 2 else piece for number, piece in enumerate(pieces))

    def code_in(self, words: str) -> tuple[str, ...]:
        return tuple(self.spans[int(number)] for number in re.findall(r"§(\d+)", words))

    def advice(self) -> list[str]:
        return [code for found in _ADVICE.finditer(self.words) for code in self.code_in(found["advice"])]

    def ban(self) -> Prohibition | None:
        if self.words.rstrip("\"')").endswith("?"):
            return None
        for action, form in _FORMS:
            if found := re.search(form, self.words, re.IGNORECASE):
                return self._ban_at(action, found)
        return None

    def _ban_at(self, action: Action, found: re.Match[str]) -> Prohibition | None:
        """Reads the words around a prohibition, which may say where or when it holds."""
        verb = found.end() - len(found[0].lstrip(":;—–- "))
        before = re.split(r"[:;—–]| - ", self.words[:verb])[-1]
        around = f"{before} {_END_OF_CLAUSE.split(self.words[found.end() :])[0]}"
        if action == "import":
            # "Never import `a` from b" names a member, and its module need not be marked as code.
            if source := re.match(r" from ([\w@./-]+|§\d+)(?![\w ]*\w)", self.words[found.end() :]):
                module = self.code_in(source[1]) or (source[1].rstrip("."),)
                return Prohibition(self.text, action, self.code_in(found["banned"]), source=module[0])
            # The subject of "`api/` must not import `db`" is its place.
            around = re.sub(rf"(?i)^(?:\w+ ){{0,3}}?(?:in |under )?({_LIST})", r"in \1", around)
        exceptions, around = self._take(_EXCEPTION, around)
        around, count = _NOT_IN_TESTS.subn(" ", around)
        places, around = self._take(_PLACE, around)
        is_conditional = _SITUATION.search(around) or _LATER_CONDITION.match(self.words, found.end())
        # "No `options` are sent" describes.
        is_a_statement = found[0].lstrip(":;—–-, ").lower().startswith("no ") and re.search(r"\b(?:is|are)\b", around)
        if (is_conditional and action != "edit") or is_a_statement:
            return None
        return Prohibition(
            self.text,
            action,
            self.code_in(found["banned"]),
            self.code_in(found.groupdict().get("advice") or ""),
            places,
            (*exceptions, TESTS) if count else exceptions,
            is_narrowed=bool(_IDLE_WORDS.sub("", around)),
        )

    def _take(self, phrase: re.Pattern[str], words: str) -> tuple[tuple[str, ...], str]:
        """The places that such phrases name, and the other words."""
        named = [place for listed in phrase.findall(words) for place in self.code_in(listed) or (TESTS,)]
        return tuple(named), phrase.sub(" ", words)
