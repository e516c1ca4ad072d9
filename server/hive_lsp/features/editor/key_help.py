"""The keys that people type, by the section that they stand in, each with a line of help."""

import re

from hive_lsp.core.engine.kinds import KINDS

KEY_HELP = {
    "": {
        "type": "What kind of lesson this is",
        "status": "Stale, deprecated and rejected switch the sensor off",
        "anchor": "The code that the lesson is about",
        "sensor": "What finds the mistake in new code",
        "id": "By default the file's name",
        "scope": "Who the lesson is for; by default the folder's",
        "module": "The module's name, for the scope `module`",
        "tags": "Words to find it by",
        "domain": "The business area",
        "author": "Who wrote it",
        "topic": "Saving the same topic again updates this memory",
        "related_ids": "Other memories to read with it",
        "created_at": "When it was written",
        "expires_when": "A date, as YYYY-MM-DD, after which the memory is off",
        "verified_at": "When it was last confirmed",
        "validated_by": "Who validated it",
        "stale_reason": "Why it no longer holds",
        "requires_human_approval": "Whether only a person may validate it",
        "activation": "For a skill: when it joins a briefing",
    },
    "anchor": {
        "paths": "Files, folders or globs",
        "symbols": "Definitions in those files, plain or qualified",
        "commit": "The version of the code that the lesson was written for",
    },
    "activation": {
        "keywords": "Words in the task",
        "globs": "Files in the task",
        "always": "In every briefing",
    },
    "sensor": {
        "kind": f"How it finds the mistake: {', '.join(KINDS)}",
        "severity": "warn, or block to refuse a commit that introduces a match",
        "message": "What a finding says; by default the title",
        "examples": "Snippets that it must match, and must not",
        "paths": "Where it runs; by default the anchor's paths",
        "exclude": "Where it does not run",
        "incident": "The incident that it guards against",
        # Of the kinds that share a key, the first describes it.
        **{name: key.help for kind in reversed(list(KINDS.values())) for name, key in kind.keys.items()},
    },
    "sensor.examples": {"bad": "Snippets that the sensor must match", "good": "Snippets that it must not match"},
    "sensor.rule": {
        "pattern": "Code, with $A and $$$ARGS as holes",
        "kind": "The syntax node's kind",
        "regex": "Found in the node's text",
        "inside": "A rule for a node around it",
        "has": "A rule for a node within it",
        "precedes": "A rule for a node after it",
        "follows": "A rule for a node before it",
        "not": "A rule that must not hold",
        "all": "Rules that must all hold",
        "any": "Rules of which one must hold",
        "matches": "The name of a rule under `utils`",
        "stopBy": "How far to look: neighbor, end, or a rule",
        "field": "The child's field name",
        "nthChild": "Its place among its siblings",
    },
}


def keys_under(parent: str) -> dict[str, str]:
    """Empty where no key belongs. `parent` is dotted, and rules nest."""
    is_rule = re.fullmatch(r"sensor\.(rule|(utils|constraints)\.[^.]+)(\.(?!pattern|kind|regex)\w+)*", parent)
    return KEY_HELP.get("sensor.rule" if is_rule else parent, {})
