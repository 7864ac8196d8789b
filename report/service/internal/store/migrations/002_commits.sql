CREATE UNIQUE INDEX repos_by_name ON repos (lower(name));

-- The commits of a branch, or the heads of a pull request, that have a run.
CREATE TABLE commits (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    repo         INTEGER NOT NULL REFERENCES repos,
    branch       INTEGER REFERENCES branches, -- NULL in a pull request
    pull_request INTEGER NOT NULL,
    hash         TEXT NOT NULL,
    committed_at INTEGER NOT NULL,
    seen_ms      INTEGER NOT NULL,           -- when its last upload came
    pushed_ms    INTEGER NOT NULL DEFAULT 0, -- when it last became the tip; 0 if unknown
    job          INTEGER NOT NULL DEFAULT 0, -- of that push
    position     INTEGER NOT NULL,           -- above its ancestors'
    dropped      INTEGER NOT NULL DEFAULT 0, -- by a rebase or a force push
    backlog      INTEGER,                    -- its last run that saw the whole tree
    bases        TEXT NOT NULL,              -- of its runs, between spaces
    ancestors    TEXT NOT NULL DEFAULT ''    -- its first parents, the nearest first
) STRICT;
CREATE INDEX commits_by_branch ON commits (branch, position, dropped, backlog);
CREATE INDEX commits_by_pull_request ON commits (repo, pull_request, position);
CREATE INDEX commits_by_hash ON commits (hash);

INSERT INTO commits (id, repo, branch, pull_request, hash, committed_at, seen_ms, position, bases)
SELECT min(seq), repo, branch, pull_request, head, max(committed_at), max(uploaded_at) * 1000,
    CASE pull_request WHEN 0 THEN position ELSE max(committed_at) * 1000000 + max(seq) % 1000000 END, max(base)
FROM runs GROUP BY repo, branch, pull_request, head, position;
UPDATE commits SET backlog = (SELECT run FROM backlogs b WHERE b.branch = commits.branch AND b.position = commits.position);
DROP TABLE backlogs;

ALTER TABLE runs ADD COLUMN commit_id   INTEGER REFERENCES commits;
ALTER TABLE runs ADD COLUMN received_ms INTEGER NOT NULL DEFAULT 0; -- also of an equal upload
ALTER TABLE runs ADD COLUMN test_merge  TEXT NOT NULL DEFAULT '';   -- that was analysed in place of head
ALTER TABLE runs ADD COLUMN parent      TEXT NOT NULL DEFAULT '';
ALTER TABLE runs ADD COLUMN dirty       INTEGER NOT NULL DEFAULT 0;
ALTER TABLE runs ADD COLUMN name        TEXT NOT NULL DEFAULT '';   -- these three tell the legs of a matrix apart
ALTER TABLE runs ADD COLUMN variants    TEXT NOT NULL DEFAULT '';
ALTER TABLE runs ADD COLUMN analyzers   TEXT NOT NULL DEFAULT '';
ALTER TABLE runs ADD COLUMN attempt     TEXT NOT NULL DEFAULT '';   -- of the CI job, which its legs share
ALTER TABLE runs ADD COLUMN changed     INTEGER NOT NULL DEFAULT 0; -- lines of code
ALTER TABLE runs ADD COLUMN analyzed    INTEGER NOT NULL DEFAULT 0;
ALTER TABLE runs ADD COLUMN triaged     INTEGER NOT NULL DEFAULT 0; -- new findings that its verdict passes over
UPDATE runs SET received_ms = uploaded_at * 1000, commit_id = (
    SELECT id FROM commits c WHERE c.hash = runs.head AND c.repo = runs.repo AND c.pull_request = runs.pull_request
        AND (c.branch IS NULL OR c.branch = runs.branch AND c.position = runs.position));
DROP INDEX runs_by_position;
ALTER TABLE runs DROP COLUMN position;
CREATE INDEX runs_by_commit ON runs (commit_id);

ALTER TABLE changes ADD COLUMN kind  TEXT NOT NULL DEFAULT ''; -- of event, if its finding's state does not say
ALTER TABLE changes ADD COLUMN since TEXT NOT NULL DEFAULT ''; -- the commit that in_base is of, if not the run's base

-- The new findings of a pull request's runs. Those with one thread are one finding.
CREATE TABLE raised (
    run      INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    ordinal  INTEGER NOT NULL,
    thread   TEXT NOT NULL,
    sighting TEXT NOT NULL, -- as JSON
    PRIMARY KEY (run, ordinal)
) STRICT, WITHOUT ROWID;
INSERT INTO raised SELECT f.run, f.ordinal, f.fingerprint, '{}'
FROM runs r JOIN findings f ON f.run = r.seq WHERE r.pull_request > 0 AND f.state = 'new';
