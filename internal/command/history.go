package command

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/elowend/elowen/internal/conversation"
	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/store/conversations"
	"github.com/elowend/elowen/internal/turn"
)

const (
	rewindOffered = 20
	messagePage   = 200
	// What /rewind does with files.
	restoreFiles = "files"
	keepFiles    = "keep"
)

func (b builtins) fork(ctx context.Context, r Request) (Result, error) {
	fork, err := b.Fork(ctx, r.Account, r.Conversation, 0, r.Argument)
	return Result{Text: "Forked: " + fork.Title, ConversationID: fork.ID}, err
}

// rewind asks for what its line leaves open: first the message, then the files.
func (b builtins) rewind(ctx context.Context, r Request) (Result, error) {
	if r.Argument == "" {
		return b.offerMessages(ctx, r.Conversation)
	}
	message, files, _ := strings.Cut(strings.ToLower(journal.OneLine(r.Argument)), " ")
	from, err := strconv.ParseInt(message, 10, 64)
	if err != nil || !slices.Contains([]string{"", restoreFiles, keepFiles}, files) {
		return Result{}, badArgument("/rewind takes a message's id, and then files or keep: a bare /rewind offers them")
	}
	if files == "" {
		if changed, err := b.ChangedFiles(ctx, r.Conversation, from); err != nil || len(changed) > 0 {
			return offerFiles(r.Conversation, from, changed), err
		}
	}
	done, err := b.Rewind(ctx, r.Account, r.Conversation, conversation.Rewind{From: from, RestoreFiles: files == restoreFiles})
	result := Result{Text: "Rewound the conversation.", Draft: done.Text}
	if len(done.Restored) > 0 {
		result.Text += " Restored " + listed(r.Conversation, done.Restored) + "."
	}
	return result, err
}

func (b builtins) offerMessages(ctx context.Context, c conversations.Conversation) (Result, error) {
	written, err := b.lastWritten(ctx, c, rewindOffered)
	if len(written) == 0 {
		return say("There is no message to go back to."), err
	}
	result := say("Go back to before which message?")
	for _, entry := range written {
		_, text := journal.Display(entry.Payload)
		result.Choices = append(result.Choices, Choice{Label: cmp.Or(journal.Title(text), "(files)"), Line: fmt.Sprint("/rewind ", entry.Seq)})
	}
	return result, err
}

func offerFiles(c conversations.Conversation, from int64, changed []string) Result {
	result := say("Files have been changed since: %s.", listed(c, changed))
	result.Choices = []Choice{
		{Label: "Keep the files as they are", Line: fmt.Sprint("/rewind ", from, " ", keepFiles)},
		{Label: "Restore the files too", Line: fmt.Sprint("/rewind ", from, " ", restoreFiles)},
	}
	return result
}

func listed(c conversations.Conversation, paths []string) string {
	const named = 10
	var names []string
	for _, path := range paths[:min(len(paths), named)] {
		names = append(names, strings.TrimPrefix(path, c.WorkDir+"/"))
	}
	if len(paths) > named {
		names = append(names, fmt.Sprintf("and %d more", len(paths)-named))
	}
	return strings.Join(names, ", ")
}

// lastWritten returns up to so many of the person's messages, newest first.
func (b builtins) lastWritten(ctx context.Context, c conversations.Conversation, count int) (written []journal.Entry, _ error) {
	for before := c.LastSeq + 1; len(written) < count; {
		page, err := b.Store.Entries.MessagesBefore(ctx, c.ID, before, messagePage)
		if len(page) == 0 {
			return written, err
		}
		for _, entry := range slices.Backward(page) {
			if input, ok := entry.Payload.(*journal.Input); ok && input.Source == journal.SourceUser {
				written = append(written, entry)
			}
		}
		before = page[0].Seq
	}
	return written[:count], nil
}

func (b builtins) edit(ctx context.Context, r Request) (Result, error) {
	if r.Argument == "" {
		return Result{}, badArgument("/edit takes the new text of your last message")
	}
	written, err := b.lastWritten(ctx, r.Conversation, 1)
	if len(written) == 0 {
		return Result{}, cmp.Or[error](err, fault.New(fault.NotFound, "message_not_found", "you have written no message to edit"))
	}
	_, err = b.Resend(ctx, r.Account, r.Conversation, conversation.Rewind{From: written[0].Seq}, turn.Message{Text: r.Argument})
	return Result{}, err
}

func (b builtins) retry(ctx context.Context, r Request) (Result, error) {
	_, err := b.Retry(ctx, r.Conversation)
	return Result{}, err
}

func (b builtins) pin(ctx context.Context, r Request) (Result, error) {
	pinned := r.Conversation.PinnedAt == nil
	_, err := b.Change(ctx, r.Account, r.Conversation, conversation.Change{Change: conversations.Change{Pinned: &pinned}})
	if pinned {
		return say("Pinned."), err
	}
	return say("Unpinned."), err
}
