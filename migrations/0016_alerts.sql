-- A row lives from a condition's first report until it is cleared. With neither
-- an account nor a project, it is for administrators.
CREATE TABLE alerts (
    id         text COLLATE "C" PRIMARY KEY,
    source     text COLLATE "C" NOT NULL,
    key        text COLLATE "C" NOT NULL,
    account_id bigint REFERENCES accounts ON DELETE CASCADE,
    project_id text COLLATE "C" REFERENCES projects ON DELETE CASCADE,
    severity   text NOT NULL CHECK (severity IN ('info', 'warning', 'critical')),
    message    text NOT NULL,
    link       text NOT NULL,
    reporting  text NOT NULL CHECK (reporting IN ('local-only', 'already-reported', 'problem')),
    category   text NOT NULL,
    -- A notification tells of an event, so nothing clears it but newer ones.
    notification boolean NOT NULL,
    since      timestamptz NOT NULL DEFAULT now(),
    -- Null while it is held. It moves when the alert gets worse.
    shown_at   timestamptz,
    UNIQUE (source, key),
    CHECK (account_id IS NULL OR project_id IS NULL)
);
CREATE INDEX alerts_account ON alerts (account_id);

CREATE TABLE alert_dismissals (
    alert_id   text COLLATE "C" NOT NULL REFERENCES alerts ON DELETE CASCADE,
    account_id bigint NOT NULL REFERENCES accounts ON DELETE CASCADE,
    PRIMARY KEY (alert_id, account_id)
);

-- The one rule for who sees an alert.
CREATE FUNCTION alert_reaches(a alerts, reader bigint) RETURNS boolean LANGUAGE sql STABLE
    RETURN a.shown_at IS NOT NULL AND CASE WHEN a.account_id IS NOT NULL THEN a.account_id = reader
        ELSE EXISTS (SELECT FROM accounts WHERE id = reader AND admin)
          OR EXISTS (SELECT FROM project_members m WHERE m.account_id = reader AND m.project_id = a.project_id) END;

CREATE TABLE problem_counts (
    source   text COLLATE "C" NOT NULL,
    category text COLLATE "C" NOT NULL,
    count    bigint NOT NULL,
    PRIMARY KEY (source, category)
);

-- The conversations in which a plugin may begin turns, by its own keys.
CREATE TABLE plugin_conversations (
    plugin          text COLLATE "C" NOT NULL,
    account_id      bigint NOT NULL,
    key             text COLLATE "C" NOT NULL,
    conversation_id text COLLATE "C" NOT NULL REFERENCES conversations ON DELETE CASCADE,
    PRIMARY KEY (plugin, account_id, key)
);
CREATE INDEX plugin_conversations_conversation ON plugin_conversations (conversation_id);
