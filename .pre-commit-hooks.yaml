# For https://pre-commit.com. docs/hooks.md has the lines for .pre-commit-config.yaml.
- id: notch
  name: notch
  description: Refuse a commit that breaks a plan's rules. pre-commit builds notch at the pinned revision.
  language: golang
  entry: notch hooks run pre-commit
  stages: [pre-commit, pre-merge-commit]
  always_run: true
  pass_filenames: false
  minimum_pre_commit_version: "3.2.0"

- id: notch-system
  name: notch
  description: Refuse a commit that breaks a plan's rules, with the notch that is on PATH. Without one, it passes.
  language: system
  entry: sh -c 'if command -v notch >/dev/null; then notch hooks run pre-commit; fi'
  stages: [pre-commit, pre-merge-commit]
  always_run: true
  pass_filenames: false
  minimum_pre_commit_version: "3.2.0"
