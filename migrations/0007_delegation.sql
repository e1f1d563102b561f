-- A call is one piece of work that a parent has given a child. Its id is the
-- result's: the call ends, and its result is queued, in one transaction.
CREATE TABLE delegation_calls (
    id          text COLLATE "C" PRIMARY KEY,
    parent_id   text COLLATE "C" NOT NULL REFERENCES conversations ON DELETE CASCADE,
    -- No foreign key: the parent of a child that is gone is still owed a result.
    child_id    text COLLATE "C" NOT NULL,
    name        text NOT NULL,
    -- The child's last entry before the call.
    after_seq   bigint NOT NULL,
    unattended  boolean NOT NULL,
    -- Set for a workflow's node, whose result goes to the workflow.
    workflow_id text COLLATE "C" NOT NULL,
    status      text NOT NULL DEFAULT 'running' CHECK (status IN ('running', 'done', 'error', 'stopped')),
    -- Bytes, because a result may hold a NUL.
    result      bytea NOT NULL DEFAULT '',
    started_at  timestamptz NOT NULL DEFAULT clock_timestamp(),
    ended_at    timestamptz
);
CREATE UNIQUE INDEX delegation_calls_one_open ON delegation_calls (child_id) WHERE status = 'running';
CREATE INDEX delegation_calls_open ON delegation_calls (parent_id) WHERE status = 'running';
CREATE INDEX delegation_calls_parent ON delegation_calls (parent_id, child_id, started_at);

-- What a tool call has created, so that running it again creates nothing.
CREATE TABLE delegation_requests (
    conversation_id text COLLATE "C" NOT NULL REFERENCES conversations ON DELETE CASCADE,
    tool_call_id    text COLLATE "C" NOT NULL,
    subject_id      text NOT NULL,
    result_id       text NOT NULL,
    PRIMARY KEY (conversation_id, tool_call_id)
);

CREATE TABLE agent_definitions (
    name     text COLLATE "C" PRIMARY KEY,
    markdown text NOT NULL
);

CREATE TABLE workflows (
    id              text COLLATE "C" PRIMARY KEY,
    conversation_id text COLLATE "C" NOT NULL REFERENCES conversations ON DELETE CASCADE,
    title           text NOT NULL,
    status          text NOT NULL DEFAULT 'running' CHECK (status IN ('running', 'done', 'error', 'stopped')),
    -- Raised by a resume alone. Every write names it.
    generation      integer NOT NULL DEFAULT 1,
    -- Counts the steps that have committed, so that two cannot act on one reading.
    steps           bigint NOT NULL DEFAULT 0,
    -- Nodes that fork inherit the conversation's entries before this one.
    fork_seq        bigint NOT NULL,
    unattended      boolean NOT NULL,
    -- Set when a person began this run, so that its summary starts no turn.
    by_person       boolean NOT NULL,
    created_at      timestamptz NOT NULL DEFAULT clock_timestamp(),
    ended_at        timestamptz
);
CREATE INDEX workflows_conversation ON workflows (conversation_id, created_at);
CREATE INDEX workflows_running ON workflows (conversation_id) WHERE status = 'running';

CREATE TABLE workflow_nodes (
    workflow_id text COLLATE "C" NOT NULL REFERENCES workflows ON DELETE CASCADE,
    id          text COLLATE "C" NOT NULL,
    position    integer NOT NULL,
    deps        text[] NOT NULL,
    approval    boolean NOT NULL,
    spec        json NOT NULL,
    status      text NOT NULL DEFAULT 'pending' CHECK (status IN ('pending', 'waiting', 'running', 'done', 'error', 'skipped')),
    child_id    text COLLATE "C" NOT NULL DEFAULT '',
    call_id     text COLLATE "C" NOT NULL DEFAULT '',
    -- What dependents are handed, or why the node failed.
    note        text NOT NULL DEFAULT '',
    result_path text NOT NULL DEFAULT '',
    output_path text NOT NULL DEFAULT '',
    PRIMARY KEY (workflow_id, id)
);
