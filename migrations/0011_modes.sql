-- In plan mode a conversation changes nothing but its plan, which is in its journal.
ALTER TABLE conversations ADD COLUMN plan_mode boolean NOT NULL DEFAULT false;

CREATE TABLE goals (
    conversation_id text COLLATE "C" PRIMARY KEY REFERENCES conversations ON DELETE CASCADE
);
