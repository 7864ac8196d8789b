openapi: 3.1.0
info:
  title: diffgate-server
  version: "1"
  description: |
    Stores the results of diffgate and answers questions about their history.
    A list comes in parts: while more follows, an answer has the address of the
    next part in `next`. A public repository can be read without a token.
    Fields may be added.
  license: {name: Apache-2.0, identifier: Apache-2.0}
security: [{token: []}, {}]

paths:
  /healthz:
    get:
      operationId: health
      summary: Whether the service and its database answer
      security: []
      responses:
        "200":
          description: They do.
          content:
            application/json:
              schema: {type: object, required: [status], properties: {status: {const: ok}}}

  /metrics:
    get:
      operationId: metrics
      summary: Metrics for Prometheus
      security: []
      responses:
        "200": {description: The text exposition format., content: {text/plain: {}}}

  /api/v1/openapi.yaml:
    get:
      operationId: describe
      summary: This description
      security: []
      responses:
        "200": {description: OpenAPI 3.1., content: {application/yaml: {}}}

  /api/v1/repos:
    get:
      operationId: listRepos
      summary: The public repositories and the token's, by name
      parameters: [$ref: "#/components/parameters/limit", $ref: "#/components/parameters/cursor"]
      responses:
        default: {$ref: "#/components/responses/Error"}
        "200":
          description: A part of the list.
          content:
            application/json:
              schema:
                type: object
                required: [repos]
                properties:
                  repos: {type: array, items: {$ref: "#/components/schemas/Repo"}}
                  next: {$ref: "#/components/schemas/Next"}

  /api/v1/repos/{owner}/{name}:
    parameters: [$ref: "#/components/parameters/owner", $ref: "#/components/parameters/name"]
    get:
      operationId: getRepo
      summary: A repository
      responses:
        default: {$ref: "#/components/responses/Error"}
        "200":
          description: Its settings.
          content: {application/json: {schema: {$ref: "#/components/schemas/Repo"}}}

  /api/v1/repos/{owner}/{name}/branches:
    parameters:
      - $ref: "#/components/parameters/owner"
      - $ref: "#/components/parameters/name"
    get:
      operationId: listBranches
      summary: The branches, the one with the latest commit first
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        default: {$ref: "#/components/responses/Error"}
        "200":
          description: A part of the list.
          content:
            application/json:
              schema:
                type: object
                required: [branches]
                properties:
                  branches: {type: array, items: {$ref: "#/components/schemas/Branch"}}
                  next: {$ref: "#/components/schemas/Next"}
    delete:
      operationId: deleteBranch
      summary: Delete a branch and its runs, which takes a token with delete scope
      security: [{token: []}]
      parameters:
        - {name: branch, in: query, required: true, schema: {type: string}}
      responses:
        default: {$ref: "#/components/responses/Error"}
        "204": {description: It is gone.}

  /api/v1/repos/{owner}/{name}/backlog:
    parameters:
      - $ref: "#/components/parameters/owner"
      - $ref: "#/components/parameters/name"
    get:
      operationId: listBacklog
      summary: A branch's backlog at each commit with a complete run, the latest first
      parameters:
        - $ref: "#/components/parameters/branch"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        default: {$ref: "#/components/responses/Error"}
        "200":
          description: A part of the list.
          content:
            application/json:
              schema:
                type: object
                required: [backlog]
                properties:
                  backlog: {type: array, items: {$ref: "#/components/schemas/Point"}}
                  next: {$ref: "#/components/schemas/Next"}

  /api/v1/repos/{owner}/{name}/findings:
    parameters:
      - $ref: "#/components/parameters/owner"
      - $ref: "#/components/parameters/name"
    get:
      operationId: listOpenFindings
      summary: A branch's open findings
      parameters:
        - $ref: "#/components/parameters/branch"
        - $ref: "#/components/parameters/severity"
        - $ref: "#/components/parameters/rule"
        - $ref: "#/components/parameters/path"
        - $ref: "#/components/parameters/file"
        - $ref: "#/components/parameters/triage"
        - $ref: "#/components/parameters/q"
        - $ref: "#/components/parameters/limit"
      responses:
        default: {$ref: "#/components/responses/Error"}
        "307":
          description: Leads to the open findings of the branch's latest complete run, which no later upload shifts.

  /api/v1/repos/{owner}/{name}/rules:
    parameters:
      - $ref: "#/components/parameters/owner"
      - $ref: "#/components/parameters/name"
    get:
      operationId: listNoisyRules
      summary: The rules in a branch's backlog, the one with most findings first
      parameters:
        - $ref: "#/components/parameters/branch"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        default: {$ref: "#/components/responses/Error"}
        "200":
          description: A part of the list.
          content:
            application/json:
              schema:
                type: object
                required: [rules]
                properties:
                  rules: {type: array, items: {$ref: "#/components/schemas/Count"}}
                  next: {$ref: "#/components/schemas/Next"}

  /api/v1/repos/{owner}/{name}/files:
    parameters:
      - $ref: "#/components/parameters/owner"
      - $ref: "#/components/parameters/name"
    get:
      operationId: listNoisyFiles
      summary: The files in a branch's backlog, the one with most findings first
      parameters:
        - $ref: "#/components/parameters/branch"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        default: {$ref: "#/components/responses/Error"}
        "200":
          description: A part of the list.
          content:
            application/json:
              schema:
                type: object
                required: [files]
                properties:
                  files: {type: array, items: {$ref: "#/components/schemas/Count"}}
                  next: {$ref: "#/components/schemas/Next"}

  /api/v1/repos/{owner}/{name}/pulls:
    parameters:
      - $ref: "#/components/parameters/owner"
      - $ref: "#/components/parameters/name"
    get:
      operationId: listPullRequests
      summary: The pull requests, the highest number first
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        default: {$ref: "#/components/responses/Error"}
        "200":
          description: A part of the list.
          content:
            application/json:
              schema:
                type: object
                required: [pulls]
                properties:
                  pulls: {type: array, items: {$ref: "#/components/schemas/PullRequest"}}
                  next: {$ref: "#/components/schemas/Next"}

  /api/v1/repos/{owner}/{name}/pulls/{number}/findings:
    parameters:
      - $ref: "#/components/parameters/owner"
      - $ref: "#/components/parameters/name"
      - $ref: "#/components/parameters/number"
    get:
      operationId: listRaisedFindings
      summary: The findings that were new in any run of a pull request, the open ones first
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        default: {$ref: "#/components/responses/Error"}
        "200":
          description: A part of the list.
          content:
            application/json:
              schema:
                type: object
                required: [findings]
                properties:
                  findings: {type: array, items: {$ref: "#/components/schemas/Raised"}}
                  next: {$ref: "#/components/schemas/Next"}

  /api/v1/repos/{owner}/{name}/runs:
    parameters:
      - $ref: "#/components/parameters/owner"
      - $ref: "#/components/parameters/name"
    get:
      operationId: listRuns
      summary: The runs, the last uploaded first
      parameters:
        - $ref: "#/components/parameters/runBranch"
        - $ref: "#/components/parameters/pullRequest"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        default: {$ref: "#/components/responses/Error"}
        "200":
          description: A part of the list.
          content:
            application/json:
              schema:
                type: object
                required: [runs]
                properties:
                  runs: {type: array, items: {$ref: "#/components/schemas/Run"}}
                  next: {$ref: "#/components/schemas/Next"}
    post:
      operationId: upload
      summary: Store a result, which takes a token with write scope
      parameters:
        - $ref: "#/components/parameters/runBranch"
        - $ref: "#/components/parameters/pullRequest"
        - {name: name, in: query, description: Of the job; it tells the legs of a matrix apart., schema: {type: string}}
        - {name: commit, in: query, description: The commit that was pushed if the result's head is its test merge., schema: {type: string}}
        - {name: ancestors, in: query, description: "Up to 50 of its first parents, the nearest first, between commas.", schema: {type: string}}
        - {name: pushed_at, in: query, description: When the commit became the tip., schema: {type: string, format: date-time}}
        - {name: job, in: query, description: A number that rises with each push and stays when a job is run again., schema: {type: integer, minimum: 1}}
        - {name: attempt, in: query, description: Of that job., schema: {type: integer, minimum: 1}}
      security: [{token: []}]
      requestBody:
        required: true
        description: May be compressed, with `Content-Encoding` set to `gzip`.
        content: {application/json: {schema: {$ref: "#/components/schemas/Result"}}}
      responses:
        default: {$ref: "#/components/responses/Error"}
        "201":
          description: The run is on the disk.
          content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}
        "200":
          description: An equal upload stored this run before.
          content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}
        "400":
          description: The result is malformed, of a newer format or a shard's part.
          content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
        "413":
          description: The result is too large.
          content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
        "429":
          description: The repository uploads too often. `Retry-After` says when it may again.
          content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}

  /api/v1/repos/{owner}/{name}/runs/{run}:
    parameters:
      - $ref: "#/components/parameters/owner"
      - $ref: "#/components/parameters/name"
      - $ref: "#/components/parameters/run"
    get:
      operationId: getRun
      summary: A run
      responses:
        default: {$ref: "#/components/responses/Error"}
        "200":
          description: Its counts.
          content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}
    delete:
      operationId: deleteRun
      summary: Delete a run, which takes a token with delete scope
      security: [{token: []}]
      responses:
        default: {$ref: "#/components/responses/Error"}
        "204": {description: It is gone.}

  /api/v1/repos/{owner}/{name}/runs/{run}/result:
    parameters:
      - $ref: "#/components/parameters/owner"
      - $ref: "#/components/parameters/name"
      - $ref: "#/components/parameters/run"
    get:
      operationId: getResult
      summary: A run's whole result, which `diffgate report` can render
      responses:
        default: {$ref: "#/components/responses/Error"}
        "200":
          description: The result.
          content: {application/json: {schema: {$ref: "#/components/schemas/Result"}}}

  /api/v1/repos/{owner}/{name}/runs/{run}/findings:
    parameters:
      - $ref: "#/components/parameters/owner"
      - $ref: "#/components/parameters/name"
      - $ref: "#/components/parameters/run"
    get:
      operationId: listFindings
      summary: A run's findings, in its result's order
      parameters:
        - $ref: "#/components/parameters/state"
        - $ref: "#/components/parameters/severity"
        - $ref: "#/components/parameters/rule"
        - $ref: "#/components/parameters/path"
        - $ref: "#/components/parameters/file"
        - $ref: "#/components/parameters/triage"
        - $ref: "#/components/parameters/q"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        default: {$ref: "#/components/responses/Error"}
        "200":
          description: A part of the list.
          content:
            application/json:
              schema:
                type: object
                required: [findings]
                properties:
                  findings: {type: array, items: {$ref: "#/components/schemas/Finding"}}
                  next: {$ref: "#/components/schemas/Next"}

  /api/v1/repos/{owner}/{name}/runs/{run}/findings/{fingerprint}:
    parameters:
      - $ref: "#/components/parameters/owner"
      - $ref: "#/components/parameters/name"
      - $ref: "#/components/parameters/run"
      - $ref: "#/components/parameters/fingerprint"
    get:
      operationId: getLife
      summary: A finding's life on the run's branch
      parameters:
        - $ref: "#/components/parameters/lifeState"
      responses:
        default: {$ref: "#/components/responses/Error"}
        "200":
          description: The finding and its events.
          content: {application/json: {schema: {$ref: "#/components/schemas/Life"}}}

  /api/v1/repos/{owner}/{name}/runs/{run}/triage:
    parameters:
      - $ref: "#/components/parameters/owner"
      - $ref: "#/components/parameters/name"
      - $ref: "#/components/parameters/run"
    post:
      operationId: triage
      summary: Triage the run's open findings that pass a filter, which takes a token with triage scope
      description: At least one filter is needed. Up to 10,000 findings may pass it.
      security: [{token: []}]
      parameters:
        - {name: fingerprint, in: query, description: One finding., schema: {type: string}}
        - $ref: "#/components/parameters/state"
        - $ref: "#/components/parameters/severity"
        - $ref: "#/components/parameters/rule"
        - $ref: "#/components/parameters/path"
        - $ref: "#/components/parameters/file"
        - $ref: "#/components/parameters/triage"
        - $ref: "#/components/parameters/q"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [status, reason]
              properties:
                status: {$ref: "#/components/schemas/Status"}
                reason: {type: string, minLength: 1, maxLength: 1000}
      responses:
        default: {$ref: "#/components/responses/Error"}
        "200":
          description: The decisions, which take the place of earlier ones about the same findings.
          content:
            application/json:
              schema:
                type: object
                required: [decisions]
                properties:
                  decisions: {type: array, items: {$ref: "#/components/schemas/Decision"}}

  /api/v1/repos/{owner}/{name}/triage:
    parameters:
      - $ref: "#/components/parameters/owner"
      - $ref: "#/components/parameters/name"
    get:
      operationId: listDecisions
      summary: The decisions that stand, the last made first
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        default: {$ref: "#/components/responses/Error"}
        "200":
          description: A part of the list.
          content:
            application/json:
              schema:
                type: object
                required: [decisions]
                properties:
                  decisions: {type: array, items: {$ref: "#/components/schemas/Decision"}}
                  next: {$ref: "#/components/schemas/Next"}

  /api/v1/repos/{owner}/{name}/triage/log:
    parameters:
      - $ref: "#/components/parameters/owner"
      - $ref: "#/components/parameters/name"
    get:
      operationId: listTriageLog
      summary: Every decision and undoing, the latest first
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        default: {$ref: "#/components/responses/Error"}
        "200":
          description: A part of the list.
          content:
            application/json:
              schema:
                type: object
                required: [log]
                properties:
                  log: {type: array, items: {$ref: "#/components/schemas/LogEntry"}}
                  next: {$ref: "#/components/schemas/Next"}

  /api/v1/repos/{owner}/{name}/triage/{decision}:
    parameters:
      - $ref: "#/components/parameters/owner"
      - $ref: "#/components/parameters/name"
      - {name: decision, in: path, required: true, schema: {type: integer}}
    delete:
      operationId: undoTriage
      summary: Undo a decision, which takes a token with triage scope
      security: [{token: []}]
      parameters:
        - {name: reason, in: query, description: For the log., schema: {type: string, maxLength: 1000}}
      responses:
        default: {$ref: "#/components/responses/Error"}
        "204": {description: It is gone.}

components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: From `diffgate-server token create`.}

  parameters:
    owner: {name: owner, in: path, required: true, schema: {type: string}}
    name: {name: name, in: path, required: true, schema: {type: string}}
    run: {name: run, in: path, required: true, schema: {type: string}}
    number: {name: number, in: path, required: true, schema: {type: integer, minimum: 1}}
    fingerprint: {name: fingerprint, in: path, required: true, schema: {type: string}}
    limit: {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 100}}
    cursor: {name: cursor, in: query, description: As in `next`., schema: {type: string}}
    branch: {name: branch, in: query, description: If absent the default branch., schema: {type: string}}
    runBranch: {name: branch, in: query, description: An upload without it goes to the result's `head.ref`., schema: {type: string}}
    pullRequest: {name: pull_request, in: query, schema: {type: integer, minimum: 1, maximum: 2147483647}}
    state: {name: state, in: query, description: The open are the new and the existing., schema: {enum: [new, existing, fixed, open]}}
    lifeState: {name: state, in: query, description: Chooses the base's finding where the head has one with the same fingerprint., schema: {const: fixed}}
    severity: {name: severity, in: query, schema: {$ref: "#/components/schemas/Severity"}}
    rule: {name: rule, in: query, description: As analyzer/rule., schema: {type: string}}
    path: {name: path, in: query, description: A part of the path; its start if it begins with ./, schema: {type: string}}
    file: {name: file, in: query, description: The whole path., schema: {type: string}}
    triage: {name: triage, in: query, schema: {enum: [none, any, false-positive, accepted]}}
    q: {name: q, in: query, description: "A part of the message, rule or path.", schema: {type: string}}

  responses:
    Error:
      description: Why the request was refused. 401 lacks a valid token; with 403 the token is for another repository or scope.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}

  schemas:
    Error:
      type: object
      required: [error]
      properties:
        error: {type: string}
    Next: {type: string, format: uri, description: The address of the list's next part.}
    Severity: {enum: [error, warning, note]}
    Verdict: {enum: [pass, fail, error]}
    Status: {enum: [false-positive, accepted]}
    Result:
      type: object
      description: What `diffgate check --json` writes.
      additionalProperties: true
      required: [version, verdict]
      properties:
        version: {const: 1}
        verdict: {$ref: "#/components/schemas/Verdict"}
    Repo:
      type: object
      required: [name, visibility]
      properties:
        name: {type: string}
        visibility: {enum: [private, badge, public]}
        web_url: {type: string}
        default_branch: {type: string}
    Branch:
      type: object
      required: [name]
      properties:
        name: {type: string}
    Run:
      type: object
      required: [id, branch, commit, base_commit, committed_at, uploaded_at, verdict, complete, new, fixed, existing, open]
      properties:
        id: {type: string}
        url: {type: string, format: uri, description: The report's stable address. Left out where the run is a part of something else.}
        branch: {type: string, description: HEAD if the upload named none.}
        pull_request: {type: integer}
        commit: {type: string, description: The one that was pushed.}
        base_commit: {type: string}
        test_merge: {type: string, description: The commit that was analysed in its place.}
        dirty: {type: boolean, description: Whether uncommitted changes were analysed too.}
        dropped: {type: boolean, description: Whether a rebase or a force push replaced the commit.}
        name: {type: string, description: Of its job.}
        variants: {type: array, items: {type: string}}
        triaged: {type: integer, description: New findings that the verdict passes over.}
        coverage:
          type: object
          description: Changed lines of code. Absent if there are none or the result does not say.
          required: [changed, analyzed]
          properties: {changed: {type: integer}, analyzed: {type: integer}}
        committed_at: {type: string, format: date-time}
        uploaded_at: {type: string, format: date-time}
        verdict: {$ref: "#/components/schemas/Verdict"}
        complete: {type: boolean, description: Whether its open findings are all that the commit has.}
        new: {type: integer}
        fixed: {type: integer}
        existing: {type: integer}
        open:
          type: object
          description: The new and the existing findings.
          required: [error, warning, note]
          properties: {error: {type: integer}, warning: {type: integer}, note: {type: integer}}
    Point:
      type: object
      required: [run, rules]
      properties:
        run: {$ref: "#/components/schemas/Run"}
        rules: {type: object, description: Open findings by analyzer/rule., additionalProperties: {type: integer}}
    Count:
      type: object
      required: [name, open]
      properties:
        name: {type: string}
        open: {type: integer}
    PullRequest:
      type: object
      required: [number, runs, verdict, latest, legs]
      properties:
        number: {type: integer}
        runs: {type: integer}
        verdict: {$ref: "#/components/schemas/Verdict", description: The worst of the legs.}
        latest: {$ref: "#/components/schemas/Run", description: The last leg with that verdict.}
        legs: {type: array, description: The runs of its latest head that no later one replaces., items: {$ref: "#/components/schemas/Run"}}
    Finding:
      type: object
      required: [fingerprint, state, severity, rule, path, line, message]
      properties:
        fingerprint: {type: string}
        state: {enum: [new, existing, fixed]}
        severity: {$ref: "#/components/schemas/Severity"}
        rule: {type: string, description: As analyzer/rule.}
        path: {type: string}
        line: {type: integer}
        message: {type: string}
        triage:
          type: object
          required: [id, status, reason, by, time]
          properties:
            id: {type: integer, description: Of the decision.}
            status: {$ref: "#/components/schemas/Status"}
            reason: {type: string}
            by: {type: string}
            time: {type: string, format: date-time}
    Decision:
      type: object
      required: [id, status, reason, by, time, finding]
      properties:
        id: {type: integer}
        status: {$ref: "#/components/schemas/Status"}
        reason: {type: string}
        by: {type: string, description: The token's note and id.}
        time: {type: string, format: date-time}
        code: {type: string, description: The finding's line when the decision was made.}
        finding:
          type: object
          description: The finding as it was last seen, with the lines by which it is recognised.
          required: [fingerprint, rule, path, line, message]
          properties:
            fingerprint: {type: string}
            rule: {type: string}
            path: {type: string}
            line: {type: integer}
            function: {type: string}
            message: {type: string}
            code: {type: string}
            above: {type: array, items: {type: string}}
            below: {type: array, items: {type: string}}
    LogEntry:
      type: object
      required: [decision, status, reason, by, time, rule, path, line, message]
      properties:
        decision: {type: integer}
        status: {enum: [false-positive, accepted, undone]}
        reason: {type: string}
        by: {type: string}
        time: {type: string, format: date-time}
        rule: {type: string}
        path: {type: string}
        line: {type: integer}
        message: {type: string}
    Raised:
      type: object
      required: [finding, run, open]
      properties:
        finding: {$ref: "#/components/schemas/Finding"}
        run: {type: string, description: The last run that had it.}
        open: {type: boolean, description: Whether the pull request still has it.}
    Life:
      type: object
      required: [finding, events]
      properties:
        finding: {$ref: "#/components/schemas/Finding"}
        events:
          type: array
          description: The oldest first.
          items:
            type: object
            required: [kind, run]
            properties:
              kind:
                enum: [introduced, first_seen, moved, edited, fixed, suppressed, dropped, gone, last_seen]
                description: With first_seen and gone no stored run saw the change itself. A life that ends in last_seen is open.
              run: {$ref: "#/components/schemas/Run"}
              finding: {$ref: "#/components/schemas/Finding"}
              old_path: {type: string}
              old_line: {type: integer}
              since: {type: string, description: The run compared several commits; the event lies after this one.}
