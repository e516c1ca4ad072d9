"""Finds a whole statement or decorator that the change added or removed, or put around others."""

import re
from collections.abc import Iterator

from hive_lsp.core.engine.regex_escape import escaped
from hive_lsp.core.memory.model import Sensor
from hive_lsp.features.learn.derive import snippets
from hive_lsp.features.learn.derive.aligning import Alignment
from hive_lsp.features.learn.derive.code_file import CodeFile
from hive_lsp.features.learn.derive.conditions import ast_sensor
from hive_lsp.features.learn.derive.printing import show
from hive_lsp.features.learn.derive.project import OwnCode
from hive_lsp.features.learn.derive.sites import SOME, FixSite, Grade, Origin, Suggestion, ready_site
from hive_lsp.features.learn.derive.specificity import COMMON_METHODS, is_telling
from hive_lsp.features.learn.derive.template import Rule
from hive_lsp.features.learn.derive.tree import CodeNode, Range

_GUARD = re.compile(r"^(with|try|using|lock|synchronized)_(statement|expression)$|^begin$")
_DECORATOR = re.compile("^decorator$|^(marker_)?annotation$")
_FEW_STATEMENTS = 3


class Omissions:
    def __init__(self, before: CodeFile, after: CodeFile, project: OwnCode) -> None:
        self._before, self._after, self._project = before, after, project

    def sites(self, alignment: Alignment) -> Iterator[FixSite]:
        yield from filter(None, (self._missing_follow_up(*added) for added in alignment.added))
        yield from filter(None, (self._unguarded(*wrapped) for wrapped in alignment.wrapped))
        # Among new statements, a removed call is part of a rewrite.
        if not alignment.added:
            yield from filter(None, (self._left_over(*removed) for removed in alignment.removed))

    def missing_decorator(self, old: CodeNode, new: CodeNode) -> FixSite | None:
        """`@app.route(…)` without `@login_required`."""
        had, has = ([part for part in side.parts if _DECORATOR.search(part.kind)] for side in (old, new))
        if not had or len(has) != len(had) + 1:
            return None
        added = next((part for part in has if part.key not in [known.key for known in had]), has[-1])
        occasion, wanted = (part.text.partition("(")[0] for part in (had[0], added))
        rule = {
            "kind": had[0].kind,
            "regex": rf"^@([\w.]+\.)?{escaped(occasion[1:].rpartition('.')[2])}\b",
            "not": {"inside": {"has": {"regex": rf"^{escaped(wanted)}\b"}}},
        }
        candidate = Suggestion(Sensor("ast", rule=rule), f"{occasion} needs {wanted}", SOME)
        examples = snippets.examples(old, new, self._before, self._after)
        files, places = (self._before, self._after), (had[0].range, (has[0].start, has[-1].end))
        return ready_site(files, places, candidate.title, Grade.LIKELY, Origin.PROJECT, [candidate], examples)

    def _unguarded(self, statements: list[CodeNode], guard: CodeNode) -> FixSite | None:
        """A call that the change moved into a `try` or a `with`."""
        calls = (node for statement in statements for node in statement.walk() if is_telling(self._before, node))
        call = next(calls, None)
        if call is None or len(statements) > _FEW_STATEMENTS or not _GUARD.match(guard.kind):
            return None
        header = guard.text[: next(node.start for node in guard.walk() if node.is_block) - guard.start]
        around: Rule = {"kind": guard.kind, "stopBy": "end"}
        if words := re.findall(r"\w+", re.sub(r"(?s)\(.*|\sas\s.*", "", header))[1:]:
            around["regex"] = rf"^[^\n]*{words[-1]}\b"
        title = f"{{}} belongs inside {' '.join(header.split()).rstrip(':')}"
        bad, good = "\n".join(map(self._before.dedented, statements)), self._after.dedented(guard)
        return self._call_site(call, guard.range, {"not": {"inside": around}}, title, bad, good)

    def _missing_follow_up(self, added: CodeNode, old_block: CodeNode) -> FixSite | None:
        """`r = get(url)` without a later `r.raise_for_status()`."""
        follow_up = next((node for node in added.walk() if node.callee and node.callee.member), None)
        subject = follow_up.callee.base if follow_up and follow_up.callee else None
        if not (follow_up and follow_up.arguments and follow_up.called_name and subject and added.parent):
            return None
        # A call with arguments does more work; one without, on a line of its own, checks or releases.
        is_alone = follow_up.end >= added.core.end - 1 and not re.search("assign|declar|return|assert", added.core.kind)
        if follow_up.arguments.items or not is_alone or "\n" in added.text:
            return None
        olds = {statement.text: statement for statement in old_block.items}
        earlier = [new for new in added.parent.items if new.end <= added.start and new.text in olds]
        for twin in reversed(earlier[-_FEW_STATEMENTS:]):
            statement = olds[twin.text]
            call = next((node for node in statement.walk() if node.called_name), None)
            if not call or not is_telling(self._before, call) or any(node.is_block for node in statement.walk()):
                continue
            is_assigned = any(leaf.text == subject.text and leaf.end < call.start for leaf in statement.leaves())
            if is_assigned or (call.receiver and follow_up.receiver and call.receiver.key == follow_up.receiver.key):
                name = follow_up.called_name.text
                later = {"regex": rf"\.{escaped(name)}\(", "stopBy": "end"}
                inside: Rule = {"kind": statement.kind, "not": {"precedes": later}}
                for node in reversed([node for node in call.ancestors() if statement.holds(node)][:-1]):
                    inside = {"kind": node.kind, "inside": inside}
                code, title = self._before.dedented(statement), f"{{}} needs .{name}() afterwards"
                return self._call_site(
                    call, (twin.start, added.end), {"inside": inside}, title, code, f"{code}\n{added.text}"
                )
        return None

    def _left_over(self, statement: CodeNode, offset: int) -> FixSite | None:
        """`console.log(…)` or `breakpoint()`, which the change only took out."""
        call = statement.core
        name = call.text.partition("(")[0]
        if not is_telling(self._before, call) or self._after.text.count(name) >= self._before.text.count(name):
            return None
        site = self._call_site(call, (offset, offset), {}, "Do not use {}", self._before.dedented(statement), "")
        is_method = call.receiver is not None and self._before.is_variable(call.receiver)
        return site._replace(grade=Grade.DOUBTFUL) if site and is_method else site

    def _call_site(self, call: CodeNode, new: Range, rule: Rule, title: str, bad: str, good: str) -> FixSite | None:
        """The site for every call of this function that meets the rule. `title` has `{}` for the function."""
        before, receiver, name = self._before, call.receiver, call.called_name
        is_object = receiver is not None and (receiver.base is None or before.is_variable(receiver))
        any_receiver = (
            {receiver: "$_"} if receiver and name and is_object and name.text.lower() not in COMMON_METHODS else {}
        )
        code = show(call, {**any_receiver, call.arguments or call: ["$$$"]})
        if not (name and (pattern := snippets.pattern_for(code, call, before))):
            return None
        imports = self._project.modules.imports_for(before, (call.callee or call).leaves())
        sensor = ast_sensor({"pattern": pattern, **rule})._replace(imports=imports)
        candidate = Suggestion(sensor, title.replace("{}", code.replace("$$$", "…").removeprefix("$_"), 1), SOME)
        files, examples = (before, self._after), snippets.statement_examples(bad, good, before)
        return ready_site(
            files, (call.range, new), candidate.title, Grade.LIKELY, Origin.PROJECT, [candidate], examples
        )
