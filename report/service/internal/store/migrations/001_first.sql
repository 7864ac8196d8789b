-- Times are seconds since 1970.

CREATE TABLE repos (
    id             INTEGER PRIMARY KEY,
    name           TEXT NOT NULL UNIQUE COLLATE NOCASE,
    visibility     TEXT NOT NULL DEFAULT 'private',
    default_branch TEXT NOT NULL DEFAULT '',
    url            TEXT NOT NULL DEFAULT ''
) STRICT;

CREATE TABLE tokens (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    repo       INTEGER NOT NULL REFERENCES repos,
    scope      TEXT NOT NULL,
    hash       BLOB NOT NULL UNIQUE,
    note       TEXT NOT NULL,
    created_at INTEGER NOT NULL
) STRICT;

-- A browser's session holds each token that it signed in with.
CREATE TABLE sessions (
    hash       BLOB NOT NULL,
    token      INTEGER NOT NULL REFERENCES tokens ON DELETE CASCADE,
    expires_at INTEGER NOT NULL,
    PRIMARY KEY (hash, token)
) STRICT, WITHOUT ROWID;

CREATE TABLE branches (
    id   INTEGER PRIMARY KEY,
    repo INTEGER NOT NULL REFERENCES repos,
    name TEXT NOT NULL,
    UNIQUE (repo, name)
) STRICT;

CREATE TABLE runs (
    seq          INTEGER PRIMARY KEY AUTOINCREMENT,
    id           TEXT NOT NULL UNIQUE, -- a hash of the upload
    repo         INTEGER NOT NULL REFERENCES repos,
    branch_name  TEXT NOT NULL,
    pull_request INTEGER NOT NULL,            -- 0 for none
    branch       INTEGER REFERENCES branches, -- NULL for a pull request's run
    position     INTEGER NOT NULL,            -- of its commit in the branch's history
    head         TEXT NOT NULL,
    base         TEXT NOT NULL,
    committed_at INTEGER NOT NULL,
    uploaded_at  INTEGER NOT NULL,
    verdict      TEXT NOT NULL,
    complete     INTEGER NOT NULL,
    new          INTEGER NOT NULL,
    fixed        INTEGER NOT NULL,
    existing     INTEGER NOT NULL,
    errors       INTEGER NOT NULL, -- these three count what is not fixed
    warnings     INTEGER NOT NULL,
    notes        INTEGER NOT NULL,
    size         INTEGER NOT NULL  -- of the result's JSON
) STRICT;
CREATE INDEX runs_by_repo ON runs (repo);
CREATE INDEX runs_by_branch_name ON runs (repo, branch_name);
CREATE INDEX runs_by_pull_request ON runs (repo, pull_request);
CREATE INDEX runs_by_head ON runs (branch, head);
CREATE INDEX runs_by_position ON runs (branch, position);

CREATE TABLE results (
    run  INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    gzip BLOB NOT NULL
) STRICT;

CREATE TABLE findings (
    run         INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    ordinal     INTEGER NOT NULL, -- from 1
    fingerprint TEXT NOT NULL,
    state       TEXT NOT NULL,
    severity    TEXT NOT NULL,
    rule        TEXT NOT NULL,    -- analyzer/rule
    path        TEXT NOT NULL,
    line        INTEGER NOT NULL,
    message     TEXT NOT NULL,
    PRIMARY KEY (run, ordinal)
) STRICT, WITHOUT ROWID;
CREATE INDEX findings_by_fingerprint ON findings (run, fingerprint);

-- For each commit of a branch, the last run that saw the whole tree.
CREATE TABLE backlogs (
    branch   INTEGER NOT NULL REFERENCES branches,
    position INTEGER NOT NULL,
    run      INTEGER NOT NULL UNIQUE REFERENCES runs ON DELETE CASCADE,
    PRIMARY KEY (branch, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE rule_counts (
    run   INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    rule  TEXT NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (run, rule)
) STRICT, WITHOUT ROWID;

-- What a branch's run did to a finding: it had one fingerprint in the base
-- and has one in the head, of which a new or fixed finding lacks one.
CREATE TABLE changes (
    run      INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    ordinal  INTEGER NOT NULL,
    in_base  TEXT,
    in_head  TEXT,
    old_path TEXT NOT NULL,
    old_line INTEGER NOT NULL,
    PRIMARY KEY (run, ordinal)
) STRICT, WITHOUT ROWID;
CREATE INDEX changes_by_base ON changes (in_base) WHERE in_base IS NOT NULL;
CREATE INDEX changes_by_head ON changes (in_head) WHERE in_head IS NOT NULL;
