"""`memory lint`."""

from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st

from hive_lsp.core.memory import similarity
from hive_lsp.features.sensors.lint import lint
from support.project import SOURCE_ROOT, memory


def team(**texts):
    return {f".ai/memories/team/{name}.md": text for name, text in texts.items()}


def test_every_problem_is_listed_in_one_pass(project):
    project.write(
        team(yaml="---\na: [\n---\n", twin=memory("B.", id="regex"), gone=memory("C.", anchor={"paths": "x"}))
    )
    project.lesson("regex", "a(")
    project.lesson("key", "a", body="D.", sevrity="block")
    project.lesson("blind", "eval", body="E.", examples={"bad": ["eval()", "exec()"]})
    done, report = project.run("memory", "lint"), project.json("memory", "lint")
    assert done.returncode == 1
    found = [(problem["path"][18:-3], problem["line"]) for problem in report["problems"]]
    assert found == [("blind", 10), ("key", 7), ("regex", 5), ("twin", 4), ("yaml", 2)]
    assert {warning["memory"] for warning in report["warnings"]} == {"gone", "regex"}
    assert ".ai/memories/team/blind.md:10: problem: the sensor is blind" in done.stdout


def test_likely_duplicates_and_conflicts_do_not_fail(project):
    project.write(
        team(
            a=memory("One hung carrier held every worker.", title="Carrier calls need a timeout"),
            b=memory("A hung carrier held all workers.", title="Every carrier call needs a timeout"),
            c=memory("It is fast.", title="Use Redis for sessions"),
            d=memory("It loses data.", title="Never use Redis for sessions"),
            e=memory("**Instead, use:** `pickle.loads(blob)`", title="Slow decoding", anchor={"paths": ["src"]}),
            f=memory("**Instead, use:** `pickle.loads(raw)`", title="Scripts", anchor={"paths": ["tools"]}),
            g=memory("It is old.", title="Never use Redis for sessions", status="deprecated"),
        )
    )
    project.lesson("pickle", r"pickle\.loads", paths=["src/**/*.py"])
    project.lesson("unsafe", r"pickle\.loads", paths=["src/io"])
    project.lesson("elsewhere", r"pickle\.loads", paths=["web"])
    report = project.json("memory", "lint")
    assert sorted(pair["memories"] for pair in report["duplicates"]) == [["a", "b"], ["pickle", "unsafe"]]
    assert sorted(pair["memories"] for pair in report["conflicts"]) == [["c", "d"], ["pickle", "e"], ["unsafe", "e"]]
    assert project.run("memory", "lint").returncode == 0


def test_fix_makes_typed_files_loadable_where_hivelore_is_used(project, repo):
    project.write(team(typed=(typed := memory("Why."))))
    assert lint(repo).warnings == []
    project.write({".ai/hivelore.config.json": "{}"})
    assert "`id`, `created_at`" in lint(repo).warnings[0].message
    assert project.json("memory", "lint", "--fix", "--dry-run")["mended"] == [".ai/memories/team/typed.md"]
    assert project.read(".ai/memories/team/typed.md") == typed
    assert project.json("memory", "lint", "--fix")["warnings"] == []


def test_the_example_service_is_clean(project, repo):
    example = SOURCE_ROOT / "memories-example"
    project.write({str(p.relative_to(example)): p.read_bytes() for p in example.rglob("*") if p.is_file()})
    found = lint(repo)
    assert found.checked > 10 and (found.problems, found.duplicates, found.conflicts) == ([], [], [])


WORDS = st.frozensets(st.sampled_from("abcdefgh"))


@given(st.lists(st.tuples(WORDS, WORDS), max_size=10))
def test_the_shortcut_finds_every_alike_pair(texts):
    wordings = [similarity.Wording(title, title | body, False) for title, body in texts]
    expected = {(a, b) for a, b in combinations(range(len(texts)), 2) if similarity.are_alike(wordings[a], wordings[b])}
    assert set(similarity.alike_pairs(wordings)) == expected
