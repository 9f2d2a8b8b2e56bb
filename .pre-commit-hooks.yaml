# A link breaks when its target is deleted or its schema changes, and pre-commit passes neither as a markdown file. So
# both hooks always run, on the whole graph. `verbose` shows warnings when the hook passes. The mandatory flags are in
# `entry`, because a user's `args` replace the manifest's.
- id: memlint
  name: memlint
  description: Find what the Memstead engine would warn about or lose.
  entry: memlint check --tracked
  language: python
  always_run: true
  pass_filenames: false
  verbose: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"

- id: memlint-fix
  name: memlint --fix
  description: Make the safe repairs, then report what is left.
  entry: memlint check --tracked --fix
  language: python
  always_run: true
  pass_filenames: false
  verbose: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"
