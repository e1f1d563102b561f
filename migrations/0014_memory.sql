-- A category without an account is its project's, and shares what is in it. One
-- with both is personal. Either way, a project keeps recall to that project.
CREATE TABLE memory_categories (
    id          text COLLATE "C" PRIMARY KEY,
    account_id  bigint REFERENCES accounts ON DELETE CASCADE,
    project_id  text COLLATE "C" REFERENCES projects ON DELETE CASCADE,
    name        text NOT NULL,
    icon        text NOT NULL,
    description text NOT NULL,
    -- The tool call that made it, so that running that again makes nothing.
    origin      text COLLATE "C" UNIQUE,
    CHECK (account_id IS NOT NULL OR project_id IS NOT NULL)
);
CREATE UNIQUE INDEX memory_categories_own_name ON memory_categories (account_id, lower(name));
CREATE UNIQUE INDEX memory_categories_shared_name ON memory_categories (project_id, lower(name)) WHERE account_id IS NULL;

-- A memory belongs to an account or to a project, and goes with it.
CREATE TABLE memories (
    id          text COLLATE "C" PRIMARY KEY,
    account_id  bigint REFERENCES accounts ON DELETE CASCADE,
    project_id  text COLLATE "C" REFERENCES projects ON DELETE CASCADE,
    author_id   bigint REFERENCES accounts ON DELETE SET NULL,
    category_id text COLLATE "C" REFERENCES memory_categories ON DELETE SET NULL,
    kind        text NOT NULL CHECK (kind IN ('fact', 'preference', 'decision', 'feedback')),
    importance  integer NOT NULL CHECK (importance BETWEEN 1 AND 5),
    revision    bigint NOT NULL DEFAULT 1,
    uses        bigint NOT NULL DEFAULT 0,
    created_at  timestamptz NOT NULL DEFAULT now(),
    updated_at  timestamptz NOT NULL DEFAULT now(),
    -- Its last use, edit or restore.
    idle_since  timestamptz NOT NULL DEFAULT now(),
    deleted_at  timestamptz,
    -- When the sweep last deleted it. A restore keeps this, for the sweep's budget.
    faded_at    timestamptz,
    -- The space in which its present body has a vector, or empty.
    space       text COLLATE "C" NOT NULL DEFAULT '',
    -- The conversation and the entry that its body came from, if any.
    source_id   text COLLATE "C" NOT NULL,
    source_seq  bigint NOT NULL,
    origin      text COLLATE "C" UNIQUE,
    -- Kept apart, so that ranking reads no body.
    size        integer NOT NULL GENERATED ALWAYS AS (length(body)) STORED,
    body_hash   bytea NOT NULL,
    keywords    text[] COLLATE "C" NOT NULL,
    body        text NOT NULL,
    CHECK ((account_id IS NULL) <> (project_id IS NULL))
) WITH (fillfactor = 85);
CREATE INDEX memories_account ON memories (account_id, deleted_at);
CREATE INDEX memories_project ON memories (project_id, deleted_at) WHERE project_id IS NOT NULL;
CREATE INDEX memories_category ON memories (category_id) WHERE category_id IS NOT NULL;
CREATE INDEX memories_space ON memories (space) WHERE deleted_at IS NULL;

CREATE VIEW live_shares AS
SELECT m.account_id, m.project_id FROM project_members m JOIN projects p ON p.id = m.project_id WHERE NOT p.closed;

-- Whatever is read for a person is read through these two.
CREATE VIEW readable_memories AS
SELECT m.account_id AS reader_id, m.* FROM memories m
UNION ALL
SELECT s.account_id AS reader_id, m.* FROM memories m JOIN live_shares s ON s.project_id = m.project_id;

CREATE VIEW readable_categories AS
SELECT c.account_id AS reader_id, c.* FROM memory_categories c
UNION ALL
SELECT s.account_id AS reader_id, c.* FROM memory_categories c JOIN live_shares s ON s.project_id = c.project_id WHERE c.account_id IS NULL;

-- The same rule for a write, whose rows are found by their ids.
CREATE FUNCTION may_read(p_reader bigint, p_account bigint, p_project text) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN coalesce(p_account = p_reader, EXISTS (SELECT FROM live_shares s WHERE s.account_id = p_reader AND s.project_id = p_project));
END $$;

-- From 0 to 100. The exponent is bounded, because an underflow is an error.
CREATE FUNCTION vitality(p_importance integer, p_uses bigint, p_idle_since timestamptz, p_at timestamptz) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN 100 * (0.5::float8 + 0.5::float8 * p_uses / (p_uses + 5)) * CASE WHEN p_importance = 5 THEN 1 ELSE power(0.5::float8, least(200,
    greatest(0, date_part('epoch', p_at - p_idle_since)) / 86400 / (ARRAY[3, 7, 14, 30])[p_importance])) END;

CREATE FUNCTION recall_score(p_similarity float8, p_importance integer, p_vitality float8) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN 0.8::float8 * p_similarity + 0.1::float8 * (p_importance - 1) / 4 + 0.1::float8 * p_vitality / 100;

-- Background work that is owed. A row goes in the transaction that applies its outcome.
CREATE TABLE memory_chores (
    -- Chores with one subject run one after another.
    subject         text COLLATE "C" NOT NULL,
    kind            text NOT NULL,
    -- An entry of the conversation, or a digest's day.
    position        bigint NOT NULL,
    account_id      bigint REFERENCES accounts ON DELETE CASCADE,
    conversation_id text COLLATE "C" REFERENCES conversations ON DELETE CASCADE,
    attempts        integer NOT NULL DEFAULT 0,
    due_at          timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (subject, kind, position)
);
CREATE INDEX memory_chores_conversation ON memory_chores (conversation_id);
INSERT INTO memory_chores (subject, kind, position) VALUES ('fade', 'fade', 0);

-- A dream's history is reclaimed only once it has ended.
CREATE VIEW due_memory_chores AS
SELECT h.* FROM memory_chores h
WHERE h.due_at <= now()
  AND (h.kind <> 'reclaim' OR (SELECT c.status FROM conversations c WHERE c.id = h.conversation_id) IN ('idle', 'failed'));

-- An account's latest job of each kind.
CREATE TABLE memory_jobs (
    account_id bigint NOT NULL REFERENCES accounts ON DELETE CASCADE,
    kind       text NOT NULL CHECK (kind IN ('reindex', 'recategorize')),
    status     text NOT NULL DEFAULT 'running' CHECK (status IN ('running', 'done', 'failed')),
    -- The embedding space that it began in, and whether it leaves the vectors that are current.
    space      text COLLATE "C" NOT NULL,
    only_stale boolean NOT NULL,
    -- It goes through memories in the order of their ids.
    after_id   text COLLATE "C" NOT NULL DEFAULT '',
    done       integer NOT NULL DEFAULT 0,
    total      integer NOT NULL,
    problem    text NOT NULL DEFAULT '',
    started_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (account_id, kind)
);

CREATE TABLE digests (
    account_id bigint NOT NULL REFERENCES accounts ON DELETE CASCADE,
    day        date NOT NULL,
    status     text NOT NULL DEFAULT 'pending' CHECK (status IN ('pending', 'ready', 'failed')),
    -- The recap, or why there is none.
    body       text NOT NULL DEFAULT '',
    PRIMARY KEY (account_id, day)
);
