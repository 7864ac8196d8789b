# The language golang would build every program and package of this repository.
# The script downloads or builds only the gate.
#
# diffgate asks git what changed, so it takes no file names. always_run is for
# the commit that only deletes, which matches no file.
- id: diffgate
  name: diffgate
  description: Refuse a commit that causes new static-analysis findings.
  entry: action/binary.sh run check --staged --quiet
  language: script
  stages: [pre-commit, manual]
  pass_filenames: false
  always_run: true
  verbose: true
  minimum_pre_commit_version: 3.2.0

- id: diffgate-push
  name: diffgate
  description: Refuse a push whose commits cause new static-analysis findings.
  entry: action/binary.sh run check --staged --quiet
  language: script
  stages: [pre-push]
  pass_filenames: false
  always_run: true
  verbose: true
  minimum_pre_commit_version: 3.2.0

- id: diffgate-fix
  name: diffgate fix
  description: Repair the new findings of a commit in the work tree, where a fix was verified.
  entry: action/binary.sh run fix --staged
  language: script
  stages: [pre-commit, manual]
  pass_filenames: false
  always_run: true
  minimum_pre_commit_version: 3.2.0
