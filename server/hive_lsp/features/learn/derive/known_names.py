"""What a reviewer knows about common libraries, and one fix cannot show."""

import re


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Methods of every string, list, map or logger.
UNIVERSAL_METHODS = _words("""
    add append catch close contains debug equals error filter find foreach format get has includes indexof info items
    join keys len length log map new pop push put read replace set size slice sort split string strip then tostring trim
    update value values write
""")
# Methods that unrelated types share, so that the name alone does not say whose method it is.
COMMON_METHODS = UNIVERSAL_METHODS | _words("""
    all any apply bind build call cancel check clear clone connect copy count create decode delete dump dumps each emit
    encode end equal err exec execute exists extend first flush from index init insert last list load loads lock match
    max min name next now of off on open parse post query reduce register remove render request reset resolve run save
    search send start stop sum test unlock wait
""")
# Functions that most uses are right to call.
EVERYDAY_FUNCTIONS = _words("""
    abs all any append array bool boolean describe dict error expect float int isinstance it len list make
    max min new number range set sorted str string sum test tuple valueerror
""")
# Values that read like variables, and are the language's own.
BUILT_IN_TYPES = _words("str bytes int float bool list dict set tuple object unicode basestring long any")
NODE_MODULES = _words("assert buffer child_process crypto events fs http https net os path process stream url util")

DEBUG_CALL = re.compile(
    r"console\.\w+|print(ln|_r)?!?|pprint(\.pprint)?|breakpoint|\w*db\.set_trace|dbg!|var_dump|dd|alert|debugger"
    r"|binding\.(pry|irb)|puts|pp|fmt\.Print(ln|f)?|System\.(out|err)\.print(ln)?|Console\.WriteLine"
)
ASSERTION = re.compile(r"(?i)assert|^expect|^to[A-Z_]|^should|^equals?$|^(describe|it|test)$")
TEST_FILE = re.compile(r"(^|/)(tests?|__tests__|specs?|e2e)/|(^|/)(test_|conftest)|[._-](test|spec)s?\.|Tests?\.\w+$")

# `warnings.warn` is no logger's `warn`.
NAMESAKES: dict[tuple[str | None, str], tuple[str, ...]] = {("python", "warn"): ("warnings",)}
# A missing argument that is right to leave out where the call matches this: a binary file has no encoding.
EXCUSES = {"encoding": r"""["'][rwax+]+b\+?["']""", "newline": r"""["'][rwax+]+b\+?["']"""}
# A missing attribute that matters only beside this other one.
OCCASIONS = {"rel": "target"}
# Parts of a string that are wrong whatever the rest says, their cure, and what the last argument must be named.
STRING_FIXES = (("%v", "%w", r"(?i)^e$|err\w*$"), ("%s", "%w", r"(?i)^e$|err\w*$"), ("http://", "https://", None))
