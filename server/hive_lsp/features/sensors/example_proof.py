"""The evidence that a sensor needs before it may block, where it neither reads files' text nor runs a command."""

from collections.abc import Iterator

from hive_lsp.core.engine.anchoring import anchored_in
from hive_lsp.core.engine.change_rules import covers, missing_siblings
from hive_lsp.core.engine.kinds import kind_of
from hive_lsp.core.engine.report import Finding
from hive_lsp.core.engine.rule import Rule
from hive_lsp.core.memory.model import Memory
from hive_lsp.core.memory.span import Span
from hive_lsp.core.text.terminal import plural
from hive_lsp.features.lessons.lesson_paths import matching_nothing
from hive_lsp.features.sensors.proof import Objection, Proof, prove_examples, rules_of
from hive_lsp.repo.git import Repo
from hive_lsp.repo.sides import source_texts
from hive_lsp.repo.trees import WorkTree


def prove_by_examples(repo: Repo, memory: Memory, accept_existing: bool) -> Proof:
    [rule] = rules_of(repo, [memory])
    assert rule.sensor and memory.sensor
    tree = WorkTree(repo)
    # Code in the lesson's text is no example for such a sensor.
    proof = prove_examples(memory.sensor._replace(paths=rule.sensor.paths), memory._replace(body=""))
    missing = [
        Finding(rule, path, Span(1, 1, 1, 1), rule.sensor.severity, "existing", f"{sibling} is missing")
        for path, sibling in sorted(missing_siblings(rule, tree.files()).items())
    ]
    objections = list(proof.objections)
    if missing and not accept_existing:
        step = "if they should have one, add --accept-existing; if not, narrow it with --paths or --exclude"
        objections.append(Objection("existing", f"the sibling is missing for {plural(len(missing), 'file')}", step))
    return Proof(tuple(objections), proof.facts, (*proof.notes, *_names_of_nothing(rule, tree)), tuple(missing))


def _names_of_nothing(rule: Rule, tree: WorkTree) -> Iterator[str]:
    """A mistyped path or symbol would make the sensor refuse everything, or nothing."""
    assert rule.sensor
    if not kind_of(rule.sensor).guards(rule, tree.files()):
        yield "Its scope holds no file yet, so it guards nothing today."
    for entry in matching_nothing(tree, rule.root, [*rule.sensor.requires, *rule.sensor.unless]):
        yield f"No file matches {entry} yet; check its spelling."
    in_scope = [path for path in tree.files() if covers(rule, path)] if rule.sensor.symbols else []
    texts = source_texts(tree.read(in_scope))
    for symbol in rule.sensor.symbols:
        if not any(anchored_in(path, text, symbol, rule.scope.include) for path, text in texts.items()):
            yield f"No file in its scope defines `{symbol}`; check its spelling."
