CREATE UNIQUE INDEX tokens_one_advisor ON tokens (account_id) WHERE kind = 'advisor';

-- An account has a row while its logins need a code. The secret is in the vault.
CREATE TABLE second_factors (
    account_id bigint PRIMARY KEY REFERENCES accounts ON DELETE CASCADE,
    -- The last accepted time step.
    last_step  bigint NOT NULL
);

CREATE TABLE recovery_codes (
    account_id bigint NOT NULL REFERENCES second_factors ON DELETE CASCADE,
    hash       bytea NOT NULL,
    used       boolean NOT NULL DEFAULT false,
    PRIMARY KEY (account_id, hash)
);

-- The client secret is in the vault.
CREATE TABLE sso_provider (
    only_row  boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    issuer    text NOT NULL,
    client_id text NOT NULL
);

-- Anyone can cause these records, so only the latest are kept.
CREATE INDEX audit_log_refusals ON audit_log (id) WHERE action = 'login.refuse';
