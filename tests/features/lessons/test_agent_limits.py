"""An agent can add and tighten lessons, and cannot weaken a block sensor or pass for a person."""

import pytest

from hive_lsp.errors import Refusal
from hive_lsp.features.lessons import memories
from hive_lsp.features.lessons.memories import Lesson
from hive_lsp.features.sensors import arm
from hive_lsp.features.sensors.arm import Proposal

WEAKENINGS = {
    "delete": lambda repo, actor: memories.delete(repo, actor, "guard"),
    "reject": lambda repo, actor: memories.reject(repo, actor, "guard"),
    "retire": lambda repo, actor: memories.update(repo, actor, "guard", Lesson(status="deprecated")),
    "tag": lambda repo, actor: memories.update(repo, actor, "guard", Lesson(tags=["Obsolete"])),
    "narrow the anchor": lambda repo, actor: memories.update(repo, actor, "guard", Lesson(paths=["src/a.py"])),
    "by topic": lambda repo, actor: memories.save(repo, actor, Lesson("T", topic="safety", paths=["lib"])),
    "demote": lambda repo, actor: arm.promote(repo, actor, "guard", "warn"),
    "replace": lambda repo, actor: arm.propose(repo, actor, "guard", Proposal(pattern="nothing")),
    "excuse": lambda repo, actor: arm.propose(repo, actor, "guard", Proposal(absent="safe")),
    "exclude": lambda repo, actor: arm.propose(repo, actor, "guard", Proposal(exclude=["src/a.py"])),
}


@pytest.fixture
def guard(project):
    project.write({"src/a.py": "", "src/b.py": "", "lib/c.py": ""})
    front = {"anchor": {"paths": ["src"]}, "topic": "safety", "validated_by": "human"}
    return project.lesson("guard", r"eval\(", front=front)


@pytest.mark.parametrize("weaken", WEAKENINGS.values(), ids=WEAKENINGS)
def test_only_a_person_may_weaken(project, repo, guard, weaken):
    before = project.read(guard)
    with pytest.raises(Refusal, match="an agent may not weaken"):
        weaken(repo, "agent")
    assert project.read(guard) == before
    assert any("weakens a block sensor" in note for note in weaken(repo, "human").notes)


def test_an_agent_may_widen_reword_and_arm(project, repo, guard):
    widened = memories.update(repo, "agent", "guard", Lesson(paths=["src", "lib"])).memory
    assert (widened.anchor.paths, widened.validated_by) == (("src", "lib"), "human")
    assert memories.update(repo, "agent", "guard", Lesson(body="Reworded.")).memory.validated_by == "agent"
    own = memories.tried(repo, "agent", "exec", "unsafe").memory
    assert (own.status, own.validated_by) == ("proposed", None)
    assert arm.propose(repo, "agent", own.id, Proposal(pattern=r"exec\(")).memory.sensor.severity == "block"
    assert memories.approve(repo, "agent", own.id).memory.validated_by == "agent"


@pytest.mark.parametrize("front", [{"status": "draft", "requires_human_approval": True}, {"status": "rejected"}])
def test_an_agent_cannot_overrule_a_person(project, repo, front):
    project.lesson("held", "x", front=front)
    with pytest.raises(Refusal, match="only a person"):
        memories.approve(repo, "agent", "held")


def test_an_agents_command_is_never_run(project, repo):
    project.commit()
    lesson = memories.tried(repo, "agent", "A thing", "It broke").memory
    proposal = Proposal(command=f"touch {project.root / 'ran'}", red_ref="HEAD")
    with pytest.raises(Refusal, match="ask a person"):
        arm.propose(repo, "agent", lesson.id, proposal).require_accepted()
    saved = arm.propose(repo, "agent", lesson.id, proposal._replace(severity="warn")).memory.sensor
    assert (saved.severity, saved.red_proven) == ("warn", False)
    assert not (project.root / "ran").exists()
