"""Derives lessons from the two sides of a fix. It compiles and matches patterns, so it runs only in a worker.

Five principles decide everything here:

1. An edit is the smallest call, member or operation that holds a difference (`edits`).
2. What the fix touched stays in the pattern, and what it left alone becomes a metavariable, as far as the pattern
   still names an API (`template`, `specificity`, `patterns`). Other spellings are the matcher's job.
3. A sensor is proven: it fires on the old code, is silent on the new, and is not noisy in the repository. Its fix
   must hold the whole edit, and pass the fixer's checks (`proof`).
4. Unasked, it takes evidence to call an edit a rule (`grading`, `evidence`).
5. What one fix cannot show is not code here, but a stock lesson in the pack (`stock`).

`lessons.derive` puts them together. `imports`, `omissions` and `lines` find the fixes that are not edits of one
expression.
"""
