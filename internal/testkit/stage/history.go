package main

import (
	"context"
	"fmt"
	"time"

	"github.com/elowend/elowen/internal/db"
	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/store"
	"github.com/elowend/elowen/internal/store/conversations"
)

// answers differ in height, as a list finds that hardest.
var answers = []string{
	"Yes, that is all it does.",
	"It has three parts:\n\n1. **Parsing** reads the request.\n2. `validate` checks it.\n3. The handler stores it, and replies once that is committed.",
	"The loop should end early:\n\n```go\nfor _, item := range items {\n\tif item.Done {\n\t\tbreak // nothing follows it\n\t}\n\ttotal += item.Cents\n}\n```\n\nThe tests pass with that.",
	"| Case | Before | After |\n| --- | --: | --: |\n| Empty | 3 ms | 1 ms |\n| Full | 90 ms | 12 ms |",
}

// turnOf is four messages: a question, a call, its result and an answer.
func turnOf(n int) []journal.Payload {
	call := &journal.Call{ID: fmt.Sprint("call_", n), Name: "Read", Arguments: fmt.Sprintf(`{"file_path":"part%d.go"}`, n)}
	reply := func(block journal.Block) *journal.Reply {
		return &journal.Reply{Model: "acme/sage-large", Finish: journal.FinishStop, Blocks: []journal.Block{block}}
	}
	return []journal.Payload{
		&journal.Input{Source: journal.SourceUser, ID: fmt.Sprint("input_", n), Text: fmt.Sprintf("Question %d: what does it do?", n)},
		reply(journal.Block{Type: journal.BlockCall, Call: call}),
		&journal.Result{CallID: call.ID, Text: "1\tpackage shop\n"},
		reply(journal.Block{Type: journal.BlockText, Text: fmt.Sprintf("Answer %d.\n\n%s", n, answers[n%len(answers)])}),
		&journal.End{Outcome: journal.OutcomeDone},
	}
}

// fill writes finished turns into an empty conversation, far faster than a model could play them.
func fill(ctx context.Context, database, id string, turns int) error {
	pool, err := db.Open(ctx, db.Config{URL: database})
	if err != nil {
		return err
	}
	defer pool.Close()
	var all []journal.Entry
	for n := range turns {
		for _, payload := range turnOf(n + 1) {
			entry := journal.Entry{Seq: int64(len(all) + 1), Parent: int64(len(all)), At: time.Now()}
			if entry.JSON, entry.Payload, err = journal.Encode(payload); err != nil {
				return err
			}
			all = append(all, entry)
		}
	}
	s, fence := store.New(pool), conversations.Fence{ConversationID: id, Write: 1, Appended: len(all)}
	if fence.Epoch, err = s.Conversations.Seize(ctx, id); err != nil {
		return err
	}
	return s.Conversations.Commit(ctx, fence, func(ctx context.Context) error {
		for _, entry := range all {
			if err := s.Entries.Append(ctx, id, entry); err != nil {
				return err
			}
		}
		return nil
	})
}

// age moves every conversation to the day before.
func age(ctx context.Context, database string) error {
	pool, err := db.Open(ctx, db.Config{URL: database})
	if err != nil {
		return err
	}
	defer pool.Close()
	_, err = pool.Exec(ctx, `UPDATE entries SET created_at = created_at - interval '24 hours';
		UPDATE conversations SET created_at = created_at - interval '24 hours'`)
	return err
}
