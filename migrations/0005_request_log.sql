-- A log is named after a conversation for its turns, ID.chores for other requests
-- about it, or account.N for those about none. Its row is written by its own requests alone.
CREATE TABLE request_logs (
    id           text COLLATE "C" PRIMARY KEY,
    -- The requests before the first have expired.
    first_number bigint NOT NULL DEFAULT 1,
    last_number  bigint NOT NULL DEFAULT 0,
    -- Its segments' bodies, and its requests' hashes and inserts.
    bytes        bigint NOT NULL DEFAULT 0,
    -- Set while expired requests may have left segments behind.
    untidy       boolean NOT NULL DEFAULT false,
    last_at      timestamptz NOT NULL DEFAULT now()
) WITH (fillfactor = 70, autovacuum_vacuum_threshold = 500, autovacuum_vacuum_scale_factor = 0.02);

-- A request is the first `shared` segments of the one before it, then its own.
CREATE TABLE requests (
    log_id     text COLLATE "C" NOT NULL,
    number     bigint NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    -- The newest entry of the conversation when it was sent.
    seq        bigint NOT NULL,
    -- Its length on the wire.
    size       integer NOT NULL,
    shared     integer NOT NULL,
    -- Set if it does not begin with all of the one before.
    diverges   boolean NOT NULL,
    -- Set if `added` lists every segment, so that it can be read alone.
    whole      boolean NOT NULL,
    failed     boolean NOT NULL,
    -- SHA-256 hashes, end to end.
    added      bytea NOT NULL,
    -- The hash chain over all of its segments.
    digest     bytea NOT NULL,
    -- Text that was spliced in at send time, such as cache markers.
    inserts    text NOT NULL,
    purpose    text NOT NULL,
    model      text NOT NULL,
    receipt_id text NOT NULL,
    PRIMARY KEY (log_id, number)
) WITH (autovacuum_vacuum_threshold = 500, autovacuum_vacuum_scale_factor = 0.02);

-- Segments belong to one log, so that deleting a conversation deletes its text.
CREATE TABLE request_segments (
    log_id   text COLLATE "C" NOT NULL,
    -- The latest request that has it in `added`.
    added_by bigint NOT NULL,
    hash     bytea NOT NULL,
    body     bytea NOT NULL,
    PRIMARY KEY (log_id, hash)
) WITH (autovacuum_vacuum_threshold = 500, autovacuum_vacuum_scale_factor = 0.02);

-- LZ4 is several times faster than the default, on a server that is built with it.
DO $$ BEGIN
    ALTER TABLE request_segments ALTER body SET COMPRESSION lz4;
    ALTER TABLE entries ALTER payload SET COMPRESSION lz4;
EXCEPTION WHEN feature_not_supported THEN NULL;
END $$;

-- log_request stores a request with the segments that it adds, and counts the bytes.
CREATE FUNCTION log_request(
    p_log text, p_number bigint, p_seq bigint, p_size integer, p_shared integer, p_diverges boolean, p_failed boolean,
    p_added bytea, p_bodies bytea[], p_digest bytea, p_inserts text, p_purpose text, p_model text, p_receipt text
) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    stored bigint := length(p_added) + octet_length(p_inserts);
    place integer := 1;
    content bytea;
BEGIN
    FOREACH content IN ARRAY coalesce(p_bodies, '{}') LOOP
        INSERT INTO request_segments VALUES (p_log, p_number, substr(p_added, place, 32), content) ON CONFLICT DO NOTHING;
        IF FOUND THEN
            stored := stored + length(content);
        ELSE
            UPDATE request_segments SET added_by = p_number WHERE log_id = p_log AND hash = substr(p_added, place, 32) AND body = content;
            IF NOT FOUND THEN
                RAISE 'hash collision in the request log: other bytes are stored under %', encode(substr(p_added, place, 32), 'hex');
            END IF;
        END IF;
        place := place + 32;
    END LOOP;
    INSERT INTO requests (log_id, number, seq, size, shared, diverges, whole, failed, added, digest, inserts, purpose, model, receipt_id)
    VALUES (p_log, p_number, p_seq, p_size, p_shared, p_diverges, p_shared = 0, p_failed, p_added, p_digest, p_inserts, p_purpose, p_model, p_receipt);
    UPDATE request_logs SET last_number = p_number, bytes = bytes + stored, last_at = now() WHERE id = p_log;
    IF NOT FOUND THEN
        INSERT INTO request_logs (id, first_number, last_number, bytes) VALUES (p_log, p_number, p_number, stored);
    END IF;
END $$;

CREATE FUNCTION delete_request_log(p_log text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM request_logs WHERE id = p_log;
    DELETE FROM requests WHERE log_id = p_log;
    DELETE FROM request_segments WHERE log_id = p_log;
END $$;

CREATE FUNCTION delete_conversation_rows() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM entries WHERE conversation_id = OLD.id;
    DELETE FROM search_texts WHERE conversation_id = OLD.id;
    PERFORM delete_request_log(OLD.id), delete_request_log(OLD.id || '.chores');
    DELETE FROM usage_by_conversation WHERE conversation_id = OLD.id;
    RETURN NULL;
END $$;

CREATE TRIGGER delete_conversation_rows AFTER DELETE ON conversations
    FOR EACH ROW EXECUTE FUNCTION delete_conversation_rows();

CREATE FUNCTION delete_account_requests() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM delete_request_log('account.' || OLD.id);
    RETURN NULL;
END $$;

CREATE TRIGGER delete_account_requests AFTER DELETE ON accounts
    FOR EACH ROW EXECUTE FUNCTION delete_account_requests();
