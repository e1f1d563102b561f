CREATE TABLE accounts (
    id            bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    username      text NOT NULL,
    admin         boolean NOT NULL,
    password_hash text NOT NULL DEFAULT '',
    -- Granted tool names, or wildcards.
    tools         text[] NOT NULL,
    instructions  text NOT NULL DEFAULT '',
    created_at    timestamptz NOT NULL DEFAULT now()
);
CREATE UNIQUE INDEX accounts_username ON accounts (lower(username));

CREATE TABLE tokens (
    id         text COLLATE "C" PRIMARY KEY,
    account_id bigint NOT NULL REFERENCES accounts ON DELETE CASCADE,
    kind       text NOT NULL,
    name       text NOT NULL,
    hash       bytea NOT NULL UNIQUE,
    created_at timestamptz NOT NULL DEFAULT now(),
    expires_at timestamptz
);
CREATE INDEX tokens_account ON tokens (account_id);

CREATE TABLE secrets (
    scope      text COLLATE "C" NOT NULL,
    -- Null for the instance's own.
    account_id bigint REFERENCES accounts ON DELETE CASCADE,
    name       text COLLATE "C" NOT NULL,
    -- Names the vault key, so that a wrong key is told from a damaged secret.
    key_id     text NOT NULL,
    sealed     bytea NOT NULL,
    UNIQUE NULLS NOT DISTINCT (scope, name, account_id)
);

CREATE TABLE projects (
    id         text COLLATE "C" PRIMARY KEY,
    name       text NOT NULL,
    kind       text NOT NULL CHECK (kind IN ('host', 'managed', 'local')),
    path       text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE UNIQUE INDEX projects_name ON projects (lower(name));

CREATE TABLE project_members (
    account_id bigint NOT NULL REFERENCES accounts ON DELETE CASCADE,
    project_id text COLLATE "C" NOT NULL REFERENCES projects ON DELETE CASCADE,
    PRIMARY KEY (account_id, project_id)
);

-- Rules apply in id order, and the last match wins.
CREATE TABLE permission_rules (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    account_id bigint NOT NULL REFERENCES accounts ON DELETE CASCADE,
    -- Null for every project.
    project_id text COLLATE "C" REFERENCES projects ON DELETE CASCADE,
    tool       text NOT NULL,
    command    text NOT NULL,
    action     text NOT NULL
);
CREATE INDEX permission_rules_account ON permission_rules (account_id, id);
