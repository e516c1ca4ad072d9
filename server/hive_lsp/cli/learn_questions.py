"""What `learn` asks on a terminal: which candidate of each lesson to save, and the reason."""

from collections.abc import Collection, Sequence

from hive_lsp.cli.learn_text import example_lines, pattern_text, place_text
from hive_lsp.cli.output import wants_colour
from hive_lsp.core.text.terminal import one_line, paint, plural
from hive_lsp.features.learn.derive.model import DerivedLesson, identity

_MATCHES_SHOWN = 3


def ask_about(lessons: Sequence[DerivedLesson], known: Collection[str], why: str) -> tuple[list[DerivedLesson], str]:
    """The chosen lessons and the reason. `known` identifies the saved sensors, which need no question."""
    try:
        chosen = [each if _is_known(each, known) else _choose(each) for each in lessons]
        kept = [each for each in chosen if each]
        if not why.strip() and not all(_is_known(each, known) for each in kept):
            why = input("Why is it a mistake? This is shown with every finding: ")
    except EOFError:
        kept = []
    print()
    return kept, why


def _is_known(lesson: DerivedLesson, known: Collection[str]) -> bool:
    return identity(lesson.sensor) in known


def _choose(lesson: DerivedLesson) -> DerivedLesson | None:
    colour = wants_colour()
    print(paint(one_line(lesson.title), "bold", colour), *example_lines(lesson.sensor, colour), sep="\n")
    by_answer = {str(number): each for number, each in enumerate(lesson.alternatives, start=1)}
    default = next(number for number, each in by_answer.items() if each.sensor == lesson.sensor)
    for number, each in by_answer.items():
        count = plural(len(each.others), "other place") + (", the default" if number == default else "")
        print(f"  {number}. {one_line(pattern_text(each.sensor))}  {paint(f'({count})', 'dim', colour)}")
        for place in each.others[:_MATCHES_SHOWN]:
            print(f"       {place_text(place)}")
    numbers = f"1-{len(by_answer)}" if len(by_answer) > 1 else "1"
    while (answer := input(f"Save which? {numbers}, or n for none [{default}]: ").strip().lower()) not in ("n", "no"):
        if chosen := by_answer.get(default if answer in ("", "y", "yes") else answer):
            return chosen
    return None
