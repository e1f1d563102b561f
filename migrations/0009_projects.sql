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

-- A conversation may have stored files on any computer that its account works on.
CREATE FUNCTION intend_removal(p_conversation text, p_account bigint, p_project text, p_whole boolean) RETURNS void LANGUAGE sql AS $$
    INSERT INTO artifact_intents (computer_id, account_id, conversation_id, whole)
    SELECT target, p_account, p_conversation, p_whole FROM (
        SELECT '' AS target
        UNION
        SELECT c.id FROM computers c WHERE c.token_id IS NOT NULL
           AND (c.id = p_project OR c.id IN (SELECT m.project_id FROM project_members m WHERE m.account_id = p_account))
    ) targets
$$;

CREATE FUNCTION intend_removal_of_deleted() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM intend_removal(OLD.id, OLD.account_id, OLD.project_id, true);
    RETURN NULL;
END $$;

-- Sub-agents store their files with their root's, which is the last to refer to them.
CREATE TRIGGER conversations_remove_artifacts AFTER DELETE ON conversations
FOR EACH ROW WHEN (OLD.parent_id IS NULL) EXECUTE FUNCTION intend_removal_of_deleted();

CREATE INDEX conversations_project ON conversations (project_id);
