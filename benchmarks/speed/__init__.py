"""Times hive-lsp beside ast-grep and Semgrep. `docs/performance.md` gives the method."""
