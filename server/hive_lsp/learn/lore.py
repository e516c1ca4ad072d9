"""What a reviewer knows about common libraries, and one fix cannot show."""

import re


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Methods that unrelated types share, so that the name alone does not say whose method it is.
COMMON_METHODS = _words("""
    add all any append apply bind build call cancel catch check clear clone close connect contains copy count create
    decode delete dump dumps each emit encode end equal equals err error exec execute exists extend filter find first
    flush foreach format from get has includes index indexof info init insert items join keys last len length list
    load loads lock log map match max min name new next now of off on open parse pop post push put query read reduce
    register remove render replace request reset resolve run save search send set size slice sort split start stop
    string strip sum test then tostring trim unlock update value values wait write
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
