-- A request is the first `shared` segments of the one before it, then its own.
CREATE TABLE requests (
    conversation_id text COLLATE "C" NOT NULL,
    number          bigint NOT NULL,
    created_at      timestamptz NOT NULL DEFAULT now(),
    shared          integer NOT NULL,
    -- SHA-256 hashes, end to end.
    added           bytea NOT NULL,
    -- The hash chain over all of its segments.
    digest          bytea NOT NULL,
    -- Text that was spliced in at send time, such as cache markers.
    inserts         text NOT NULL,
    receipt_id      text NOT NULL,
    PRIMARY KEY (conversation_id, number)
) WITH (autovacuum_vacuum_threshold = 500, autovacuum_vacuum_scale_factor = 0.02);

-- Segments belong to one conversation, so that deleting it deletes its text.
CREATE TABLE request_segments (
    conversation_id text COLLATE "C" NOT NULL,
    hash            bytea NOT NULL,
    body            bytea NOT NULL,
    PRIMARY KEY (conversation_id, hash)
) WITH (autovacuum_vacuum_threshold = 500, autovacuum_vacuum_scale_factor = 0.02);

-- LZ4 is several times faster than the default, on a server that is built with it.
DO $$ BEGIN
    ALTER TABLE request_segments ALTER body SET COMPRESSION lz4;
    ALTER TABLE entries ALTER payload SET COMPRESSION lz4;
EXCEPTION WHEN feature_not_supported THEN NULL;
END $$;

CREATE FUNCTION delete_conversation_rows() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM entries WHERE conversation_id = OLD.id;
    DELETE FROM search_texts WHERE conversation_id = OLD.id;
    DELETE FROM requests WHERE conversation_id = OLD.id;
    DELETE FROM request_segments WHERE conversation_id = OLD.id;
    DELETE FROM usage_by_conversation WHERE conversation_id = OLD.id;
    RETURN NULL;
END $$;

CREATE TRIGGER delete_conversation_rows AFTER DELETE ON conversations
    FOR EACH ROW EXECUTE FUNCTION delete_conversation_rows();
