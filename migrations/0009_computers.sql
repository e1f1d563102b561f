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
