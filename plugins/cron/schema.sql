CREATE TABLE {schema}.jobs (
    id            text COLLATE "C" PRIMARY KEY,
    account_id    text COLLATE "C" NOT NULL,
    kind          text NOT NULL CHECK (kind IN ('schedule', 'webhook', 'wakeup')),
    name          text NOT NULL,
    prompt        text NOT NULL,
    schedule      text NOT NULL,
    -- Where its conversation was last seen, to open another if that is deleted.
    project_id    text COLLATE "C" NOT NULL,
    work_dir      text NOT NULL,
    model         text NOT NULL,
    notify        boolean NOT NULL,
    late_seconds  bigint NOT NULL,
    -- Micro-dollars in a UTC month. Zero is no limit.
    budget        bigint NOT NULL,
    -- Why it is paused, or empty.
    paused        text NOT NULL,
    -- Null for a webhook, and while it is paused. It was worked out in that zone.
    due_at        timestamptz,
    zone          text NOT NULL,
    failures      integer NOT NULL,
    month         text NOT NULL,
    spent         bigint NOT NULL,
    -- The conversation's ledger when it was last looked at.
    seen_cost     bigint NOT NULL,
    seen_unpriced bigint NOT NULL,
    created_at    timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX jobs_account ON {schema}.jobs (account_id);

CREATE TABLE {schema}.runs (
    id      bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    job_id  text COLLATE "C" NOT NULL REFERENCES {schema}.jobs ON DELETE CASCADE,
    due_at  timestamptz NOT NULL,
    -- One row stands for all the due times that were missed in a row.
    times   integer NOT NULL,
    outcome text NOT NULL CHECK (outcome IN ('running', 'done', 'failed', 'stopped', 'missed')),
    note    text NOT NULL,
    cost    bigint NOT NULL DEFAULT 0
);
CREATE INDEX runs_job ON {schema}.runs (job_id, due_at);
CREATE INDEX runs_open ON {schema}.runs (job_id) WHERE outcome = 'running';
