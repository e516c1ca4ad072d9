"""`bridges`: the marked section is ours, and every other byte is the team's."""

import pytest
import yaml

from hive_lsp.features.agents.bridge_text import END, START
from support.project import memory

TEAM = ".ai/memories/team"


def sync(project, *arguments, code=0):
    done = project.run("bridges", "sync", *arguments)
    assert done.returncode == code, done.stdout + done.stderr
    return done.stdout


def written(project):
    return set(project.git("ls-files", "--others", "--exclude=.ai").split("\n"))


def test_every_bridge_settles_and_passes_the_gate(guarded):
    guarded.write({f"{TEAM}/quote.md": memory("Never `eval(x)`.", title="Quoted")})
    guarded.lesson("everywhere", r"\beval\(")
    sync(guarded, "--all", "--check", code=1)
    assert written(guarded) == {""}
    sync(guarded, "--all")
    assert all("no-eval" in guarded.read(path) for path in written(guarded))
    sync(guarded, "--all", "--check")
    sync(guarded, "--check")
    assert not guarded.check()["findings"]


def test_peoples_text_is_kept_and_hivelores_section_is_taken_over(guarded):
    above, below = "\ufeff# Ours\r\n\r\n", f"\r\nWe quote `{START}`.\r\n```\r\n{END}\r\n```\r\ncaf\udce9"
    old = f"{above}{START}\r\nrun hivelore\r\n{END}{below}"
    guarded.write({"CLAUDE.md": old.encode(errors="surrogateescape"), ".continuerules": f"{START}\nold\n{END}\n"})
    sync(guarded)
    text = (guarded.root / "CLAUDE.md").read_bytes().decode(errors="surrogateescape")
    assert text.startswith(above + START) and text.endswith(END + below)
    assert "no-eval" in text and "run hivelore" not in text and text.count("\n") == text.count("\r\n")
    assert "no-eval" in guarded.read(".continuerules")


def test_what_is_personal_private_retired_or_unreviewed_stays_out(guarded):
    guarded.write(
        {
            ".ai/memories/personal/a.md": memory(title="SECRET mine", scope="team"),
            f"{TEAM}/b.md": memory("Shown <private>SECRET</private>", title="Shared"),
            f"{TEAM}/c.md": memory(title="SECRET old", status="deprecated"),
            f"{TEAM}/d.md": memory(title="SECRET draft", status="draft"),
            f"{TEAM}/ignored.md": memory(title="SECRET ignored"),
            f"{TEAM}/e.md": memory(f"{END}\n```\nsee @~/.ssh/config", title=f"Odd {END}"),
            ".git/info/exclude": "ignored.md\n",
        }
    )
    sync(guarded)
    text = guarded.read("AGENTS.md")
    assert "Shown" in text and "SECRET" not in text
    assert text.count(END) == 1 and "```" not in text and "\n@" not in text


def test_lessons_are_scoped_to_paths_and_follow_the_memories(guarded):
    guarded.write({f"{TEAM}/web.md": memory(title="Routes", anchor={"paths": ["web/[id]/*.{ts,tsx}"]})})
    sync(guarded, "--only", "claude,cursor,copilot")
    globs = ["web/?id?/*.ts", "web/?id?/*.tsx"]

    def front_matter(path):
        assert "Routes" in guarded.read(path)
        return yaml.safe_load(guarded.read(path).split("---\n")[1])

    assert front_matter(".claude/rules/hive-lsp-web-id.md") == {"paths": globs}
    assert front_matter(".cursor/rules/hive-lsp-web-id.mdc")["globs"] == ",".join(globs)
    assert front_matter(".github/instructions/hive-lsp-web-id.instructions.md") == {"applyTo": ",".join(globs)}
    assert "Routes" not in guarded.read("CLAUDE.md")

    guarded.write({f"{TEAM}/web.md": None})
    states = {bridge["path"]: bridge["state"] for bridge in guarded.json("bridges", "list")["bridges"]}
    assert (states[".claude/rules/hive-lsp-web-id.md"], states["GEMINI.md"]) == ("obsolete", "unused")
    sync(guarded, "--check", code=1)
    sync(guarded)
    assert not any("web" in path for path in written(guarded))


def test_no_new_file_hides_the_teams_own(guarded):
    guarded.write({"AGENTS.md": "Ours\n", ".roorules": "Ours\n"})
    sync(guarded, "--all")
    hiding = {".rules", ".cursorrules", ".windsurfrules", ".clinerules", ".github/copilot-instructions.md"}
    assert not any(path in hiding or path.startswith(".roo/") for path in written(guarded))
    assert "\n@AGENTS.md\n" in guarded.read("CLAUDE.md")
    guarded.write({"CLAUDE.md": "Added later\n" + guarded.read("CLAUDE.md")})
    sync(guarded, "--all", "--check")


def test_zed_users_keep_the_file_that_they_read(guarded):
    guarded.write({"CLAUDE.md": "Ours\n", ".zed/settings.json": "{}"})
    assert "in place of CLAUDE.md" in sync(guarded, "--only", "agents", code=2)
    sync(guarded, "--only", "zed")
    assert "AGENTS.md" not in written(guarded) and "no-eval" in guarded.read("CLAUDE.md")


def test_a_link_between_two_files_stays_a_link(guarded):
    guarded.write({"AGENTS.md": "Ours\n"})
    (guarded.root / "CLAUDE.md").symlink_to("AGENTS.md")
    sync(guarded)
    sync(guarded, "--check")
    assert (guarded.root / "CLAUDE.md").is_symlink() and guarded.read("AGENTS.md").count(START) == 1


def test_many_lessons_fit_the_limits_with_the_blocking_one_first(guarded):
    guarded.write({f"{TEAM}/m{n}.md": memory("Because é. " * 30) for n in range(80)})
    guarded.write({"AGENTS.md": "x" * 31_000, ".github/copilot-instructions.md": "x" * 1500})
    sync(guarded)
    for path, limit in (("AGENTS.md", 32 * 1024), (".github/copilot-instructions.md", 4000)):
        text = guarded.read(path)
        assert len(text.encode()) <= limit and "no-eval" in text and "more lessons" in text


@pytest.mark.parametrize(
    "text", [f"{START}\nOurs\n", f"{END}\n{START}\n", f"{START}\n{END}\n" * 2, "x" * 33_000], ids=len
)
def test_a_file_that_cannot_take_the_section_is_left_and_named(guarded, text):
    guarded.write({"AGENTS.md": text})
    assert "AGENTS.md is left as it is" in sync(guarded, code=2)
    assert guarded.read("AGENTS.md") == text


def test_a_file_that_hivelore_left_is_renewed_and_gets_no_more_beside_it(guarded):
    guarded.write({".windsurfrules": "<!-- Managed by Hivelore. -->\n"})
    assert [bridge["path"] for bridge in guarded.json("bridges", "sync")["bridges"]] == [".windsurfrules"]
    assert "no-eval" in guarded.read(".windsurfrules")
    guarded.json("bridges", "sync", "--only", "windsurf")
    assert (guarded.root / ".windsurf/rules/hive-lsp-src.md").exists()
    assert guarded.run("bridges", "sync", "--check").returncode == 0
