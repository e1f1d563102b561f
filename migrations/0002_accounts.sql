CREATE TABLE presets (
    id         text COLLATE "C" PRIMARY KEY,
    name       text NOT NULL,
    revision   bigint NOT NULL DEFAULT 1,
    -- New people start with the default preset.
    is_default boolean NOT NULL,
    tools      text[] NOT NULL,
    plugins    text[] NOT NULL,
    models     text[] NOT NULL,
    settings   text NOT NULL
);
CREATE UNIQUE INDEX presets_name ON presets (lower(name));
CREATE UNIQUE INDEX presets_one_default ON presets (is_default) WHERE is_default;

CREATE TABLE accounts (
    id                bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    username          text NOT NULL,
    kind              text NOT NULL CHECK (kind IN ('person', 'chatbot')),
    admin             boolean NOT NULL,
    disabled          boolean NOT NULL DEFAULT false,
    -- Rises with each change by an administrator.
    revision          bigint NOT NULL DEFAULT 1,
    password_hash     text NOT NULL,
    -- Granted names, or wildcards.
    tools             text[] NOT NULL,
    plugins           text[] NOT NULL,
    models            text[] NOT NULL,
    -- In micro-dollars for each UTC month. Null is no cap.
    monthly_cap       bigint CHECK (monthly_cap >= 0),
    preset_id         text COLLATE "C" REFERENCES presets,
    -- JSON objects kept as text, so that what cannot be read keeps its bytes.
    preset_settings   text NOT NULL DEFAULT '{}',
    settings          text NOT NULL DEFAULT '{}',
    settings_revision bigint NOT NULL DEFAULT 1,
    instructions      text NOT NULL DEFAULT '',
    created_at        timestamptz NOT NULL DEFAULT now(),
    CHECK (kind = 'person' OR (NOT admin AND preset_id IS NULL))
);
CREATE UNIQUE INDEX accounts_username ON accounts (lower(username));

CREATE TABLE external_identities (
    issuer     text COLLATE "C" NOT NULL,
    subject    text COLLATE "C" NOT NULL,
    account_id bigint NOT NULL REFERENCES accounts ON DELETE CASCADE,
    PRIMARY KEY (issuer, subject)
);
CREATE INDEX external_identities_account ON external_identities (account_id);

-- Names are copied in, because the log outlives the accounts that it is about.
CREATE TABLE audit_log (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    created_at timestamptz NOT NULL DEFAULT now(),
    actor_id   bigint NOT NULL,
    actor      text NOT NULL,
    address    text NOT NULL,
    action     text NOT NULL,
    subject    text NOT NULL,
    detail     json NOT NULL
);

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

-- A plugin's secrets are not here but in the secrets table.
CREATE TABLE plugin_settings (
    plugin     text COLLATE "C" NOT NULL,
    layer      text NOT NULL CHECK (layer IN ('instance', 'defaults', 'account')),
    account_id bigint REFERENCES accounts ON DELETE CASCADE,
    revision   bigint NOT NULL,
    document   text NOT NULL,
    UNIQUE NULLS NOT DISTINCT (plugin, layer, account_id),
    CHECK ((layer = 'account') = (account_id IS NOT NULL))
);

CREATE TABLE projects (
    id         text COLLATE "C" PRIMARY KEY,
    name       text NOT NULL,
    kind       text NOT NULL CHECK (kind IN ('host', 'managed', 'local')),
    path       text NOT NULL,
    -- Set for a personal project and for a computer.
    owner_id   bigint REFERENCES accounts ON DELETE SET NULL,
    -- Set once its deletion has begun: nothing starts or resumes there.
    closed     boolean NOT NULL DEFAULT false,
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE UNIQUE INDEX projects_name ON projects (lower(name));
-- Conversations that have no project have this one, which is never listed.
INSERT INTO projects (id, name, kind, path, closed) VALUES ('', '', 'host', '', true);

CREATE TABLE project_members (
    account_id bigint NOT NULL REFERENCES accounts ON DELETE CASCADE,
    project_id text COLLATE "C" NOT NULL REFERENCES projects ON DELETE CASCADE,
    PRIMARY KEY (account_id, project_id)
);

CREATE TABLE preset_projects (
    preset_id  text COLLATE "C" NOT NULL REFERENCES presets ON DELETE CASCADE,
    project_id text COLLATE "C" NOT NULL REFERENCES projects ON DELETE CASCADE,
    PRIMARY KEY (preset_id, project_id)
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
