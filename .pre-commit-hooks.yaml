- id: hive-lsp
  name: hive-lsp
  description: Refuse a commit that repeats one of the team's lessons.
  entry: hive-lsp check --hook pre-commit
  language: python
  pass_filenames: false
  always_run: true
  verbose: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: 3.2.0

- id: hive-lsp-push
  name: hive-lsp (push)
  description: Refuse a push whose commits repeat one of the team's lessons.
  entry: hive-lsp check --hook pre-push
  language: python
  pass_filenames: false
  always_run: true
  verbose: true
  stages: [pre-push]
  minimum_pre_commit_version: 3.2.0
