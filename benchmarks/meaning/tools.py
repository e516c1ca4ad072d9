"""Runs one rule for each function through each tool. A finding is a function, a file and a line."""

import json
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import Any

import yaml

from benchmarks.meaning.calls import Call

Findings = Counter[tuple[str, str, int]]
_OUR_PROGRAM = Path(sys.executable).with_name("hive-lsp")


def _json_from(root: Path, *command: str | Path) -> Any:
    return json.loads(subprocess.run(command, cwd=root, stdout=subprocess.PIPE, check=False).stdout)


def hive_lsp(root: Path, lessons: list[Call], language: str, *, with_imports: bool) -> Findings:
    folder = root / ".ai" / "memories" / "team"
    folder.mkdir(parents=True)
    for number, lesson in enumerate(lessons):
        sensor = {"kind": "ast", "pattern": f"{lesson.spelling}($$$ARGS)", "language": language}
        sensor_imports = {"imports": [lesson.statement]} if with_imports else {}
        front = yaml.safe_dump({"id": f"r{number}", "sensor": sensor | sensor_imports})
        (folder / f"r{number}.md").write_text(f"---\n{front}---\n# Do not call {lesson.function}\n", "utf-8")
    report = _json_from(root, _OUR_PROGRAM, "check", "--all", "--no-cache", "--json")
    shutil.rmtree(root / ".ai")
    if report["problems"]:
        raise SystemExit(f"hive-lsp could not run a lesson: {report['problems'][0]}")
    return Counter((lessons[int(f["memory"][1:])].function, f["path"], f["line"]) for f in report["findings"])


def ast_grep(root: Path, lessons: list[Call], language: str) -> Findings:
    def pattern(lesson: Call) -> Any:
        code = f"{lesson.spelling}($$$ARGS)"
        # On its own, a Go call reads as a conversion.
        return {"context": f"func _() {{ {code} }}", "selector": "call_expression"} if language == "go" else code

    rules = [
        {"id": f"r{number}-{grammar}", "language": grammar, "rule": {"pattern": pattern(lesson)}}
        for number, lesson in enumerate(lessons)
        for grammar in ((language, "tsx") if language == "typescript" else (language,))
    ]
    found = _json_from(
        root, "ast-grep", "scan", "--json", "--no-ignore=hidden", "--inline-rules", yaml.safe_dump_all(rules)
    )
    return Counter(
        (lessons[int(f["ruleId"][1:].partition("-")[0])].function, f["file"], f["range"]["start"]["line"] + 1)
        for f in found
    )


def semgrep(root: Path, lessons: list[Call], language: str) -> Findings:
    """Semgrep follows imports from a full name, so it gets that wherever a pattern can spell it."""

    def pattern(lesson: Call) -> str:
        is_code = "." in lesson.function and all(name.isidentifier() for name in lesson.function.split("."))
        return f"{lesson.function if is_code else lesson.spelling}(...)"

    rules = [
        {"id": f"r{number}", "languages": [language], "severity": "ERROR", "message": "-", "pattern": pattern(lesson)}
        for number, lesson in enumerate(lessons)
    ]
    config = root.with_name("semgrep.yml")
    config.write_text(yaml.safe_dump({"rules": rules}), "utf-8")
    # An empty list keeps it from passing over tests.
    (root / ".semgrepignore").touch()
    options = ("--quiet", "--json", "--metrics=off", "--disable-version-check", "--no-rewrite-rule-ids", "--timeout=0")
    found = _json_from(root, "semgrep", "scan", *options, "--config", config)["results"]
    return Counter((lessons[int(f["check_id"][1:])].function, f["path"], f["start"]["line"]) for f in found)
