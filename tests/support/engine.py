"""Judges a change in this process, without git."""

from hive_lsp.core.engine.change import Change, diff_of
from hive_lsp.core.engine.compile import compile_rule
from hive_lsp.core.engine.fixes import edits_for, with_edits
from hive_lsp.core.engine.matching import match_job
from hive_lsp.core.engine.scanner import Scanner
from hive_lsp.core.engine.verdict import compare
from hive_lsp.core.memory.model import Memory
from hive_lsp.core.memory.span import normalise, readable


def scanner_of(sensors):
    """The lessons are named `m0`, `m1` and so on."""
    rules = [compile_rule(Memory(f"m{n}", f"m{n}.md", sensor=sensor), [], None)[0] for n, sensor in enumerate(sensors)]
    return Scanner(rules, in_process)


def in_process(jobs):
    return [[result for _, result in sorted(match_job(job))] for job in jobs]


def findings(sensors, before, after, focus=None):
    return compare(Change((diff_of(before, after),)), scanner_of(sensors), focus).findings


def fixed_text(path, saved, fixes):
    """`saved` is the file with its byte order mark and its own line endings, which it keeps."""
    return with_edits(saved, edits_for(path, normalise(readable(saved)), fixes))
