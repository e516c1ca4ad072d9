"""The holes in a pattern, a fix or a message: `$A` for a node, `$$A` for one that may be a sign, `$$$A` for a list."""

import re

# The groups are the mark of a list, and the name.
METAVARIABLE = re.compile(r"\$(?:(\$\$)|\$)?([A-Z_][A-Z0-9_]*)")
