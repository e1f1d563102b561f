-- One receipt for each paid request. Receipts and the ledgers by provider and
-- by origin outlive conversations and accounts. Money is in micro-dollars.
CREATE TABLE usage_receipts (
    id               text COLLATE "C" PRIMARY KEY,
    created_at       timestamptz NOT NULL DEFAULT now(),
    account_id       bigint NOT NULL,
    input            bigint NOT NULL,
    output           bigint NOT NULL,
    cache_read       bigint NOT NULL,
    cache_write      bigint NOT NULL,
    -- Null when the price is unknown.
    cost             bigint,
    failed           boolean NOT NULL,
    conversation_id  text COLLATE "C" NOT NULL,
    provider         text NOT NULL,
    provider_account text NOT NULL,
    model            text NOT NULL,
    purpose          text NOT NULL,
    surface          text NOT NULL
);

CREATE TABLE usage_by_provider (
    day              date NOT NULL,
    provider         text COLLATE "C" NOT NULL,
    provider_account text COLLATE "C" NOT NULL,
    model            text COLLATE "C" NOT NULL,
    requests         bigint NOT NULL,
    unpriced         bigint NOT NULL,
    input            bigint NOT NULL,
    output           bigint NOT NULL,
    cache_read       bigint NOT NULL,
    cache_write      bigint NOT NULL,
    cost             bigint NOT NULL,
    PRIMARY KEY (provider_account, day, provider, model)
) WITH (fillfactor = 50);

CREATE TABLE usage_by_origin (
    day         date NOT NULL,
    account_id  bigint NOT NULL,
    surface     text COLLATE "C" NOT NULL,
    computer    text COLLATE "C" NOT NULL,
    turns       bigint NOT NULL DEFAULT 0,
    errors      bigint NOT NULL DEFAULT 0,
    requests    bigint NOT NULL DEFAULT 0,
    unpriced    bigint NOT NULL DEFAULT 0,
    input       bigint NOT NULL DEFAULT 0,
    output      bigint NOT NULL DEFAULT 0,
    cache_read  bigint NOT NULL DEFAULT 0,
    cache_write bigint NOT NULL DEFAULT 0,
    cost        bigint NOT NULL DEFAULT 0,
    PRIMARY KEY (account_id, day, surface, computer)
) WITH (fillfactor = 50);

CREATE TABLE usage_by_conversation (
    conversation_id text COLLATE "C" PRIMARY KEY,
    requests        bigint NOT NULL,
    unpriced        bigint NOT NULL,
    input           bigint NOT NULL,
    output          bigint NOT NULL,
    cache_read      bigint NOT NULL,
    cache_write     bigint NOT NULL,
    cost            bigint NOT NULL
) WITH (fillfactor = 70);
