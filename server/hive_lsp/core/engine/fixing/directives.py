"""Comments that speak to a tool, and so must keep their place when a fix adds or deletes a line."""

import re

FOR_NEXT_LINE = re.compile(
    r"(?:hive|ast-grep|biome|prettier|@ts|lint)-ignore(?!-(?:file|all|start|end))|@ts-expect-error|nosemgrep"
    r"|disable-next|ignore next"
)
FOR_WHOLE_FILE = re.compile(
    r"^///\s*<reference|@ts-(?:no)?check|@(?:jest|vitest)-environment|@(?:jsx\w*|flow|license|file(?:overview)?)\b"
)
