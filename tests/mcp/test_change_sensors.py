"""An agent writes a change sensor through MCP, answers to it, and cannot loosen it."""

from support.project import places


def test_an_agent_writes_a_change_sensor_and_cannot_loosen_it(project, agent):
    project.commit({"gen/api.py": "a = 1\n", "schema.yaml": "", ".ai/project-context.md": ""})
    sensor = {"forbid": ["edit"], "bad_example": "edit gen/api.py", "good_example": "add gen/new.py"}
    saved = agent.call("mem_tried", what="editing gen/", why_failed="it is overwritten", paths=["gen"], sensor=sensor)
    assert saved["sensor"]["accepted"]
    assert agent.call("propose_sensor", memory_id=saved["id"], forbid=["edit", "delete"])["severity"] == "block"
    assert "- delete" in project.read(saved["path"])
    assert "`unless` extended" in agent.error("propose_sensor", memory_id=saved["id"], unless=["schema.yaml"])

    project.commit()
    diff = "--- a/gen/api.py\n+++ b/gen/api.py\n@@ -1 +1 @@\n-a = 1\n+a = 2\n"
    pending = agent.call("pre_commit_check", diff=diff)
    project.write({"gen/api.py": "a = 2\n"})
    for report in (pending, agent.call("pre_commit_check")):
        assert report["blocked"] and places(report) == [(saved["id"], "gen/api.py", 1)]
