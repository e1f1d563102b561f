-- A paired computer has its project's id. The row outlives that project, and
-- its owner, so that usage keeps the name.
CREATE TABLE computers (
    id           text COLLATE "C" PRIMARY KEY,
    account_id   bigint REFERENCES accounts ON DELETE SET NULL,
    name         text NOT NULL,
    -- Null once it is revoked.
    token_id     text COLLATE "C" UNIQUE REFERENCES tokens ON DELETE SET NULL,
    -- What it said of itself when it last connected.
    dirs         text[] NOT NULL,
    system       text NOT NULL,
    version      text NOT NULL,
    created_at   timestamptz NOT NULL DEFAULT now(),
    last_seen_at timestamptz
);
CREATE INDEX computers_account ON computers (account_id);

CREATE TABLE computer_activity (
    computer_id text COLLATE "C" NOT NULL,
    day         date NOT NULL,
    commands    bigint NOT NULL,
    edits       bigint NOT NULL,
    PRIMARY KEY (computer_id, day)
) WITH (fillfactor = 50);

CREATE INDEX waits_for_computers ON waits (subject) WHERE kind = 'computer';

-- A project's deletion, from when it is asked for until its last transaction.
CREATE TABLE project_deletions (
    project_id   text COLLATE "C" PRIMARY KEY REFERENCES projects ON DELETE CASCADE,
    asked_by_id  bigint NOT NULL,
    asked_by     text NOT NULL,
    delete_files boolean NOT NULL,
    paths        text[] NOT NULL,
    -- The first so many have acknowledged their step.
    participants text[] NOT NULL,
    acknowledged integer NOT NULL DEFAULT 0,
    -- Confirmed paths that were left, because they no longer led where they had.
    kept         text[] NOT NULL DEFAULT '{}',
    blocked_by   text NOT NULL DEFAULT '',
    reason       text NOT NULL DEFAULT '',
    created_at   timestamptz NOT NULL DEFAULT now()
);

-- File work that a commit has made due: removing what a conversation stored.
CREATE TABLE artifact_intents (
    id              bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    -- Empty for the server.
    computer_id     text COLLATE "C" NOT NULL,
    account_id      bigint NOT NULL,
    conversation_id text NOT NULL,
    -- If not, the conversation goes on, and only its outputs so far are removed.
    whole           boolean NOT NULL,
    created_at      timestamptz NOT NULL DEFAULT clock_timestamp()
);
CREATE INDEX artifact_intents_target ON artifact_intents (computer_id, id);

CREATE INDEX conversations_project ON conversations (project_id);
