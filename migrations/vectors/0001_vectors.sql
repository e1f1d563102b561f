CREATE EXTENSION IF NOT EXISTS vector;

-- The columns have no width, so that a change of model needs no migration.
-- Kept in the row, a vector is read four times as fast as from TOAST.
CREATE TABLE memory_vectors (
    memory_id text COLLATE "C" PRIMARY KEY REFERENCES memories ON DELETE CASCADE,
    space     text COLLATE "C" NOT NULL,
    width     integer NOT NULL,
    body_hash bytea NOT NULL,
    embedding halfvec NOT NULL
) WITH (toast_tuple_target = 8160);
ALTER TABLE memory_vectors ALTER embedding SET STORAGE MAIN;

CREATE TABLE help_vectors (
    corpus    text COLLATE "C" NOT NULL,
    space     text COLLATE "C" NOT NULL,
    text_hash text COLLATE "C" NOT NULL,
    width     integer NOT NULL,
    embedding halfvec NOT NULL,
    PRIMARY KEY (corpus, space, text_hash)
) WITH (toast_tuple_target = 8160);
ALTER TABLE help_vectors ALTER embedding SET STORAGE MAIN;

-- A zero vector scores zero. Rounding keeps "1 - distance" from slipping under an inclusive threshold.
CREATE FUNCTION cosine(a halfvec, b halfvec) RETURNS float8 LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN round(coalesce(1 - nullif(a <=> b, 'NaN'), 0) * 1e9::float8) / 1e9::float8;
