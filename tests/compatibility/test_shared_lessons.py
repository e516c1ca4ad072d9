"""A lesson that an earlier release copied is still known as that source's, and as not edited."""

from pathlib import Path

from support.project import Project


def test_an_earlier_copy_is_updated_from_its_source(project):
    copy = ".ai/memories/shared/2026-12-29-gotcha-no-eval.md"
    project.write({copy: (Path(__file__).parent / "samples/shared-lesson.md").read_bytes()})
    source = Project(project.root.with_name("handbook"))
    source.lesson("no-eval", "eval|exec")
    source.commit()
    imported = project.json("import", "lessons")["memories"]
    assert [(one["path"], one["action"]) for one in imported] == [(copy, "updated")]
