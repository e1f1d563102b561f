-- The one daemon that may dispatch work. Expiry is on database time.
CREATE TABLE daemon_lease (
    only_row   boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    holder     text NOT NULL,
    -- The same for two daemons that contend for one home's file lock.
    seat       text NOT NULL,
    label      text NOT NULL,
    expires_at timestamptz NOT NULL
);

CREATE TABLE settings (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    revision bigint NOT NULL,
    -- Text, so that a document which cannot be read keeps its bytes.
    document text NOT NULL
);
INSERT INTO settings (revision, document) VALUES (1, '{}');

-- Keys and custom headers are in the secrets table.
CREATE TABLE providers (
    name           text COLLATE "C" PRIMARY KEY,
    api            text NOT NULL,
    base_url       text NOT NULL,
    ca_cert        text NOT NULL,
    idle_seconds   integer NOT NULL,
    models         text NOT NULL,
    created_at     timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE provider_accounts (
    id         text COLLATE "C" PRIMARY KEY,
    provider   text COLLATE "C" NOT NULL REFERENCES providers ON DELETE CASCADE,
    label      text NOT NULL,
    paused     boolean NOT NULL DEFAULT false,
    -- In micro-dollars for each UTC month. Null is no cap.
    monthly_cap bigint CHECK (monthly_cap >= 0),
    created_at timestamptz NOT NULL DEFAULT clock_timestamp()
);
