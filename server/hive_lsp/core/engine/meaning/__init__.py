"""Matches an AST sensor by what the code means: names follow imports, and spelling does not count.

ast-grep parses the file and the patterns, and decides every rule that has no pattern in it. The patterns are compared
here, in normal form, on the file's own tree. So a match and its captures are places in the source.
"""
