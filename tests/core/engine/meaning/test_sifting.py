"""Which files are spared a parse. That none with a match is spared is shown in `test_cases.py`."""

import pytest

from hive_lsp.core.engine.hit import Job, Probe
from hive_lsp.core.engine.kinds import KINDS
from hive_lsp.core.engine.members import hopeless
from hive_lsp.core.engine.prefilter import Prefilter
from hive_lsp.core.memory.model import Sensor

TAKE = Sensor(kind="ast", pattern="queue.take($$$A)")
ON_CONSOLE = Sensor(kind="ast", rule={"pattern": "$A.log($$$)", "regex": r"^(console\.|logger\.)"})


def is_parsed(sensor, text):
    need = KINDS["ast"].required_literals(sensor)[0]
    job = Job("a.ts", text, [Probe(sensor, "typescript", file_need=need)])
    return bool(Prefilter([need]).candidates(text, job.path)) and not hopeless(job)


@pytest.mark.parametrize(
    ("sensor", "spared", "parsed"),
    [
        (TAKE, "subqueue.take(1); queue.put(1)", "queue.take(1)"),
        (TAKE, "// The queue’s length\nlist.take(1)", "queue\ufeff.take(1)"),
        (TAKE, "export namespace Queue {}\nlist.take(1)", "const q = queue\nq.take(1)"),
        (TAKE, "/**\n * import {\n *   put\n * } from 'queue'\n */\nlist.take(1)", "import {\n  take\n} from 'queue'"),
        (Sensor(kind="ast", pattern="use.take($$$A)"), "list.take(1)", "use.take(1)"),
        (ON_CONSOLE, "Math.log(console)", "logger.log(1)"),
    ],
)
def test_a_file_that_only_has_the_words_is_not_parsed(sensor, spared, parsed):
    assert (is_parsed(sensor, spared), is_parsed(sensor, parsed)) == (False, True)


def test_the_answers_stay_the_same_after_much_text():
    prefilter = Prefilter(["take", ["all", "put", "take"], "absent"])
    assert [prefilter.candidates("put, TAKE " + "x" * 400_000) for _ in range(5)] == [[0, 1]] * 5
