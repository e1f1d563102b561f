ALTER TABLE conversations
    -- In plan mode a conversation changes nothing but its plan, which is in its journal.
    ADD COLUMN plan_mode boolean NOT NULL DEFAULT false,
    -- Set for good by the first of each, so that showing any other conversation needs no query for them.
    ADD COLUMN had_goal  boolean NOT NULL DEFAULT false,
    ADD COLUMN had_card  boolean NOT NULL DEFAULT false;

CREATE TABLE goals (
    conversation_id text COLLATE "C" PRIMARY KEY REFERENCES conversations ON DELETE CASCADE,
    -- New with each goal. With the turn's number it is that turn's key in the inbox.
    id              text NOT NULL,
    body            text NOT NULL,
    status          text NOT NULL CHECK (status IN ('draft', 'active', 'paused', 'done')),
    note            text NOT NULL,
    subgoals        json NOT NULL,
    turns           integer NOT NULL,
    max_turns       integer NOT NULL,
    max_cost        bigint,
    -- The conversation's ledger as the goal's first turn began.
    cost_before     bigint NOT NULL,
    unpriced_before bigint NOT NULL
);
CREATE INDEX goals_active ON goals (conversation_id) WHERE status = 'active';

CREATE TABLE cards (
    conversation_id text COLLATE "C" NOT NULL REFERENCES conversations ON DELETE CASCADE,
    plugin          text COLLATE "C" NOT NULL,
    key             text COLLATE "C" NOT NULL,
    body            json NOT NULL,
    PRIMARY KEY (conversation_id, plugin, key)
);

-- If set, an intent removes only the output of this name.
ALTER TABLE artifact_intents ADD COLUMN name text NOT NULL DEFAULT '';
