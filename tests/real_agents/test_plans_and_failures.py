"""`run --plan`, and a draft from a failed command, with each program."""

import json

from support.real_agents import FOUR, each_of

BUILD = 'if [ -z "$REGION" ]; then echo starting; echo "Error: REGION is not set" >&2; exit 3; fi\n'


@each_of(FOUR)
def test_a_plan(agent, model, project):
    agent.wire()
    tasks = [
        {"id": "rate", "task": "Add the rate", "files": ["src/rate.py"]},
        {"id": "price", "task": "Add the price", "files": ["src/price.py"], "depends_on": ["rate"]},
    ]
    planning = [agent.write("meddled.py", "x = 1\n"), f"Two tasks:\n```json\n{json.dumps({'tasks': tasks})}\n```"]
    writing = [agent.write("src/rate.py", "RATE = 2\n"), "Finished.", agent.write("src/price.py", "PRICE = 4\n")]
    model.play([*planning, *writing])
    done = agent.hive("run", "--plan", "Price the parcels", "-y", "--merge", "--agent", agent.name, "--json")
    assert done.returncode == 0, done.stdout + done.stderr
    first, second = json.loads(done.stdout)["tasks"]
    assert second["start"] == first["commit"] and "Price the parcels" in model.heard(4)
    assert project.git("diff", "--name-only", first["start"], "HEAD").split() == ["src/price.py", "src/rate.py"]
    assert project.git("status", "--porcelain") == ""


@each_of(FOUR)
def test_a_draft_from_a_failure(agent, project):
    project.write({"deploy.sh": BUILD})
    agent.wire()
    agent.work(map(agent.shell, ["grep REGION src/a.py", "sh deploy.sh", "REGION=eu sh deploy.sh"]))
    [draft] = project.json("memory", "list", "--pending")["memories"]
    assert (draft["title"], draft["scope"]) == ("`sh deploy.sh` failed: Error: REGION is not set", "personal")
    assert "REGION=eu sh deploy.sh" in project.read(draft["path"])
