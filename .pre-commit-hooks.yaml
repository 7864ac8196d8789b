# diffgate asks git what changed, so it takes no file names. always_run is for
# the commit that only deletes, which matches no file.
- id: diffgate
  name: diffgate
  description: Refuse a commit that causes new static-analysis findings.
  entry: diffgate check --staged --quiet
  language: golang
  stages: [pre-commit, manual]
  pass_filenames: false
  always_run: true
  verbose: true
  minimum_pre_commit_version: 3.2.0

- id: diffgate-push
  name: diffgate
  description: Refuse a push whose commits cause new static-analysis findings.
  entry: diffgate check --staged --quiet
  language: golang
  stages: [pre-push]
  pass_filenames: false
  always_run: true
  verbose: true
  minimum_pre_commit_version: 3.2.0
