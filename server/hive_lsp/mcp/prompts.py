"""The prompts that a user can start from the agent's menu."""


def post_task(task_summary: str = "", files_touched: str = "") -> str:
    """Keep what a finished task taught, and check the change."""
    given = f"{task_summary and f'The task: {task_summary}'}\n{files_touched and f'The files: {files_touched}'}".strip()
    return f"""\
Before you finish, keep what this task taught. Save only what the next person could not guess from the code; it is
fine to save nothing. Call mem_search first, and correct an existing memory with mem_update rather than repeat it.

1. Did you fix a bug? Call learn_from_fix, and look at the other places that it lists.
2. Did an approach fail? Call mem_tried with what it was, why it failed and what works.
3. Did you decide something, or find an unwritten rule? Call mem_save with the reason, and its paths and symbols.
4. Can a pattern catch the mistake? Call propose_sensor with a bad and a good example.
5. Did you rename or move code? Call mem_verify with update set.
6. Call pre_commit_check, and mend what it refuses. Do not waive a finding or weaken a sensor.
7. Call mem_session_end with the goal, what was done and what comes next.

{given}""".strip()


def bootstrap_repo(focus: str = "") -> str:
    """Write a repository's first context and lessons."""
    return f"""\
Give this repository the knowledge that a newcomer would lack. Take each fact from the code, its docs or its history,
and invent none.

1. Call mem_search with an empty query, and get_briefing, to see what is recorded. If there is no .ai/ folder, ask the
   user to run `hive-lsp init`.
2. Call code_map, and read the README and the build files. Write .ai/project-context.md in under 400 words: what the
   project does, its parts, and how to build and test it. For each main folder that needs it, write
   .ai/modules/<folder name>/context.md.
3. Look through `git log` for bug fixes and reverts. Call learn_from_fix with the commit of each fix, and mem_tried
   for each approach that was given up.
4. Call mem_save for five to ten decisions, conventions and traps, each with its reason, paths and symbols.
5. Where a pattern can catch the mistake, call propose_sensor with a bad and a good example.
6. Call pre_commit_check. Then tell the user what you saved, and that `hive-lsp memory list --pending` shows it for
   their review.

{focus and f"Start with: {focus}"}""".strip()
