-- An archived conversation keeps its rows. A retired entry has version 0, and null for a payload.
ALTER TABLE conversations ADD COLUMN archived boolean NOT NULL DEFAULT false, ADD COLUMN restored_at timestamptz;

CREATE TABLE archives (
    conversation_id text COLLATE "C" PRIMARY KEY REFERENCES conversations ON DELETE CASCADE,
    -- Its name in the home's archives directory.
    file            text COLLATE "C" NOT NULL,
    sha256          bytea NOT NULL,
    bytes           bigint NOT NULL,
    -- It holds the entries up to last_seq. Those up to retired_seq are retired.
    last_seq        bigint NOT NULL,
    retired_seq     bigint NOT NULL DEFAULT 0,
    created_at      timestamptz NOT NULL DEFAULT now()
);

-- Files that are not, or no longer, an archive. A file that no row names is never removed.
CREATE TABLE archive_leftovers (
    file  text COLLATE "C" PRIMARY KEY,
    -- Set from before a file is written until it is an archive.
    draft boolean NOT NULL
);

CREATE FUNCTION leave_archive_file() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO archive_leftovers (file, draft) VALUES (OLD.file, false);
    RETURN NULL;
END $$;

CREATE TRIGGER leave_archive_file AFTER DELETE ON archives FOR EACH ROW EXECUTE FUNCTION leave_archive_file();

-- The conversations that nothing runs in or waits for, and since when.
CREATE VIEW resting_journals AS
SELECT c.id, c.last_seq, c.archived,
    greatest(c.active_at, c.restored_at, (SELECT e.created_at FROM entries e WHERE e.conversation_id = c.id AND e.seq = c.last_seq))::timestamptz AS since
FROM conversations c
WHERE c.last_seq > 0 AND c.status IN ('idle', 'failed') AND NOT c.owned
  AND NOT EXISTS (SELECT FROM delegation_calls d WHERE d.parent_id = c.id AND d.status = 'running')
  AND NOT EXISTS (SELECT FROM delegation_calls d WHERE d.child_id = c.id AND d.status = 'running')
  AND NOT EXISTS (SELECT FROM workflows w WHERE w.conversation_id IN (c.id, c.parent_id) AND w.status = 'running');

-- batch_end is the last entry of the batch that follows p_after. One that is too large is a batch by itself.
CREATE FUNCTION batch_end(p_id text, p_after bigint, p_upto bigint, p_rows integer, p_bytes bigint) RETURNS bigint LANGUAGE plpgsql STABLE AS $$
DECLARE
    entry record;
    last bigint := p_after;
BEGIN
    FOR entry IN SELECT seq, payload FROM entries WHERE conversation_id = p_id AND seq > p_after AND seq <= p_upto ORDER BY seq LIMIT p_rows LOOP
        p_bytes := p_bytes - octet_length(entry.payload::text);
        EXIT WHEN p_bytes < 0 AND last > p_after;
        last := entry.seq;
    END LOOP;
    RETURN last;
END $$;

-- An import writes its entries first and its conversation last, so that nobody sees a part of it.
CREATE TABLE imports (
    conversation_id text COLLATE "C" PRIMARY KEY,
    account_id      bigint NOT NULL
);
