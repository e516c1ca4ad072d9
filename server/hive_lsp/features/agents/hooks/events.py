"""What each event does. Everything heavy is imported by the event that needs it."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence

from hive_lsp.core.agents.calls import Answer, Call, Event
from hive_lsp.core.agents.registry import PROJECT_VARIABLES
from hive_lsp.core.engine.report import Report
from hive_lsp.core.engine.rule import Rule
from hive_lsp.core.memory.layout import in_ai_folder
from hive_lsp.errors import UserError
from hive_lsp.features.agents import messages
from hive_lsp.features.agents.hooks import writes
from hive_lsp.features.agents.hooks.replacing import Unpredictable
from hive_lsp.features.agents.sessions import Session, has_memories
from hive_lsp.features.agents.variables import INSIDE_RUN
from hive_lsp.features.agents.write import (
    anchored_to,
    by_repository,
    count_refusals,
    judge_write,
    memories_of,
    note_refusal,
)
from hive_lsp.features.gate.reports.text import problem_line
from hive_lsp.repo.git import find_repo, ignored_among
from hive_lsp.repo.store import load_rulebook
from hive_lsp.repo.trees import WorkTree

_MOST_MEMORIES = 6
_BRIEFING_TOKENS = 2000
_NOT_SET_UP = "hive-lsp: your own hook runs no command sensor here until you run `hive-lsp init` in this clone."


def handle(call: Call) -> Answer:
    """Does what the event asks for."""
    handlers: dict[Event, Callable[[Call], Iterable[Answer]]] = {
        "start": _start,
        "prompt": _prompt,
        "before": _before,
        "after": _after,
        "failure": _note_results,
        "stop": _stop,
        "subagent_start": _subagent_start,
        "subagent_stop": _subagent_stop,
    }
    if not call.event:
        raise UserError(f"`{call.name}` is not an event that it handles" if call.name else "the payload names no event")
    answers = list(handlers[call.event](call))
    return Answer(
        refusal="\n\n".join(answer.refusal for answer in answers if answer.refusal),
        context=messages.fitted([answer.context for answer in answers if answer.context]),
        notice=messages.fitted([answer.notice for answer in answers if answer.notice]),
    )


def _sessions(call: Call) -> Iterator[Session]:
    """One for each repository with memories that the agent works in."""
    repos = dict.fromkeys(map(find_repo, filter(os.path.isdir, call.folders)), True)
    # An agent that has changed to a folder elsewhere still answers for the project that it started in.
    for variable in PROJECT_VARIABLES if call.event == "stop" else ():
        if os.path.isdir(project := os.environ.get(variable, "")):
            repos.setdefault(find_repo(project), False)
    if not repos:
        raise UserError(f"{call.folders[0]} is not a folder")
    for repo, is_named in repos.items():
        session = Session(repo, call.session)
        if session.load() or (is_named and has_memories(repo)):
            yield session


def _start(call: Call) -> Iterator[Answer]:
    from hive_lsp.features.agents import work

    for session in _sessions(call):
        work.start(session, resumed=call.source == "resume" or "resume" in call.name.lower())
        if not session.is_first_to_hear("start", call.channel):
            continue
        if has_forgotten := call.source in ("compact", "clear"):
            session.forget_what_was_told()
        # The prompt of an agent that we started holds its briefing.
        if call.takes_context and (has_forgotten or INSIDE_RUN not in os.environ):
            yield _briefing(session)
        yield from _problems(session, Report(problems=load_rulebook(WorkTree(session.repo)).problems))


def _briefing(session: Session) -> Answer:
    from hive_lsp.features.recall.briefing import briefing

    return Answer(context=briefing(session.repo, max_tokens=_BRIEFING_TOKENS).text)


def _prompt(call: Call) -> Iterable[Answer]:
    from hive_lsp.features.agents import work

    for session in _sessions(call):
        work.take_turn(session)
    return ()


def _before(call: Call) -> Iterator[Answer]:
    if not call.tool:
        raise UserError("the payload names no tool")
    answers = list(_judge_pending(call)) if writes.is_write(call) else []
    if writes.is_shell(call):
        from hive_lsp.features.agents.hooks.shell import judge_command

        answers += judge_command(call, list(_sessions(call)))
    yield from answers
    if call.dialect.is_briefed_at_first_tool and not any(answer.refusal for answer in answers):
        yield from (_briefing(session) for session in _sessions(call) if session.is_news("briefing"))


def _judge_pending(call: Call) -> Iterator[Answer]:
    try:
        texts = writes.pending_texts(call)
    except Unpredictable as error:
        if any(_sessions(call)):
            cause = f"hive-lsp could not foresee what {call.tool} writes: {error}"
            yield Answer(notice=f"{cause}. It is checked at the stop.")
        return
    located = by_repository(texts)
    if call.is_users:
        located = {repo: paths for repo, paths in located.items() if has_memories(repo)}
    judged = {
        repo: judge_write(Session(repo, call.session), {path: texts[location] for location, path in paths.items()})
        for repo, paths in located.items()
    }
    if refused := {repo: report for repo, (report, *_) in judged.items() if report.blocked}:
        for repo, report in refused.items():
            note_refusal(Session(repo, call.session), report)
            yield Answer(refusal=messages.denial(report))
        return
    for repo, (report, rules, originals) in judged.items():
        session = Session(repo, call.session)
        session.keep_originals(originals)
        yield from _problems(session, report)
        if call.takes_context:
            yield from _news(call, session, report, anchored_to(rules, located[repo].values(), report))


def _after(call: Call) -> Iterator[Answer]:
    """Gives context to the agents that take none before a write, and catches the writes that were not foreseen."""
    if writes.is_shell(call):
        _note_results(call)
        yield from (answer for session in _sessions(call) for answer in _written(call, session, []))
    elif writes.is_write(call):
        for repo, located in by_repository(writes.written_locations(call)).items():
            ignored = ignored_among(repo, located.values())
            paths = [path for path in located.values() if path not in ignored and not in_ai_folder(path)]
            if paths and has_memories(repo):
                yield from _written(call, Session(repo, call.session), paths)


def _note_results(call: Call) -> Iterable[Answer]:
    from hive_lsp.features.agents.hooks.shell import note_results

    # `hive-lsp run` draws its own lessons from an agent's repairs.
    if writes.is_shell(call) and INSIDE_RUN not in os.environ:
        for session in _sessions(call):
            note_results(call, session)
    return ()


def _written(call: Call, session: Session, paths: Sequence[str]) -> Iterator[Answer]:
    from hive_lsp.features.agents.work import judge_work

    report = judge_work(session.repo, session.load(), paths)
    rules = load_rulebook(WorkTree(session.repo), paths).rules
    return _news(call, session, report, anchored_to(rules, paths, report))


def _news(call: Call, session: Session, report: Report, anchored: Sequence[Rule]) -> Iterator[Answer]:
    """The findings and memories that this model has not been told yet. A subagent has a context of its own."""
    introduced = [f for f in report.findings if f.state == "introduced"]
    keys = [f"{call.subagent} {f.memory} {f.path} {f.source[:1000]}" for f in introduced]
    fresh = {key for key in set(keys) if session.is_news(key)}
    findings = [finding for finding, key in zip(introduced, keys, strict=True) if key in fresh]
    rules: list[Rule] = []
    for rule in anchored:
        if len(rules) < _MOST_MEMORIES and session.is_news(f"{call.subagent} {rule.path}"):
            rules.append(rule)
    return (Answer(context=block) for block in messages.file_context(findings, memories_of(session.repo, rules)))


def _problems(session: Session, report: Report) -> Iterator[Answer]:
    lines = (f"hive-lsp: {problem_line(problem)}" for problem in report.problems)
    return (Answer(notice=line) for line in lines if session.is_news(line))


def _stop(call: Call) -> Iterator[Answer]:
    # `hive-lsp run` has its own gate, repairs and ledger entry.
    if not call.interrupted and INSIDE_RUN not in os.environ:
        for session in _sessions(call):
            yield from _judge_turn(call, session)


def _subagent_start(call: Call) -> Iterable[Answer]:
    from hive_lsp.features.agents import work

    for session in _sessions_apart(call):
        work.take_turn(session)
    return ()


def _subagent_stop(call: Call) -> Iterator[Answer]:
    for session in _sessions_apart(call):
        yield from _judge_turn(call, session)


def _sessions_apart(call: Call) -> Iterator[Session]:
    """The session of a subagent that has a worktree of its own, which the main agent's stop does not see."""
    for session in _sessions(call) if call.subagent else ():
        if session.repo.git_dir != session.repo.common_dir and not session.load():
            yield Session(session.repo, f"{call.session} {call.subagent}")


def _judge_turn(call: Call, session: Session) -> Iterator[Answer]:
    from hive_lsp.features.agents import work
    from hive_lsp.repo.setup_plan import is_set_up

    most = work.MAX_RETURNS if call.dialect.can_be_sent_back else 0
    trusted = not call.is_users or is_set_up(session.repo)
    try:
        stop = work.stop(session, call.dialect.name, channel=call.channel, returns=most, run_commands=trusted)
    except OSError:
        # With nowhere to count the returns, sending the agent back might never end.
        if (report := work.judge_work(session.repo, session.load(), final=True)).blocked:
            yield Answer(notice=messages.left_unrepaired(report, None))
        yield from _problems(session, report)
        return
    report = stop.report
    note_refusal(session, report)
    count_refusals(session)
    if stop.attempt:
        yield Answer(refusal=messages.sent_back(report, stop.attempt, most, stop.blind))
        return
    if stop.ledger:
        yield Answer(notice=messages.left_unrepaired(report, stop.ledger))
    yield from _problems(session, report)
    if not trusted and any(rule.gate.run_commands for rule in report.skipped_commands) and session.is_news(_NOT_SET_UP):
        yield Answer(notice=_NOT_SET_UP)
    failed = (finding for finding in report.findings if finding.output and not finding.refuses)
    yield from (Answer(notice=f"hive-lsp: warning[{finding.rule.slug}]: {finding.message}") for finding in failed)
    if session.has_commands():
        yield from _drafts(call, session)


def _drafts(call: Call, session: Session) -> Iterator[Answer]:
    from hive_lsp.features.agents.failures.drafts import save_drafts

    try:
        for memory in save_drafts(session, call.dialect.name):
            advice = "Keep or drop it with `hive-lsp memory review`."
            yield Answer(notice=f"hive-lsp drafted a personal lesson from a failed command: {memory.path}. {advice}")
    except (UserError, OSError) as error:
        yield Answer(notice=f"hive-lsp could not draft a lesson from a failed command: {error}")
