-- The triage that stands.
CREATE TABLE decisions (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    repo         INTEGER NOT NULL REFERENCES repos,
    branch       INTEGER NOT NULL, -- these two say whose uploads move it
    pull_request INTEGER NOT NULL,
    status       TEXT NOT NULL,
    reason       TEXT NOT NULL,
    author       TEXT NOT NULL,
    decided_at   INTEGER NOT NULL,
    code         TEXT NOT NULL,    -- the line that the author saw
    sighting     TEXT NOT NULL     -- as JSON
) STRICT;
CREATE INDEX decisions_by_repo ON decisions (repo, id);

-- Which of a run's findings a decision is about.
CREATE TABLE marks (
    run      INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    ordinal  INTEGER NOT NULL,
    decision INTEGER NOT NULL REFERENCES decisions ON DELETE CASCADE,
    PRIMARY KEY (run, ordinal)
) STRICT, WITHOUT ROWID;
CREATE INDEX marks_by_decision ON marks (decision);

-- Every decision and every undoing. Nothing here is changed or deleted.
CREATE TABLE triage_log (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    repo     INTEGER NOT NULL REFERENCES repos,
    decision INTEGER NOT NULL,
    status   TEXT NOT NULL, -- or 'undone'
    reason   TEXT NOT NULL,
    author   TEXT NOT NULL,
    made_at  INTEGER NOT NULL,
    rule     TEXT NOT NULL,
    path     TEXT NOT NULL,
    line     INTEGER NOT NULL,
    message  TEXT NOT NULL
) STRICT;
CREATE INDEX triage_log_by_repo ON triage_log (repo, id);

CREATE TABLE cache_entries (
    repo    INTEGER NOT NULL REFERENCES repos,
    name    TEXT NOT NULL,
    size    INTEGER NOT NULL,
    used_at INTEGER NOT NULL,
    value   BLOB NOT NULL,
    PRIMARY KEY (repo, name)
) STRICT;
CREATE INDEX cache_entries_by_use ON cache_entries (repo, used_at);

-- The sum of a repository's entries' sizes.
CREATE TABLE cache_sizes (
    repo INTEGER NOT NULL UNIQUE REFERENCES repos,
    size INTEGER NOT NULL
) STRICT;
