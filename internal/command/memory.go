package command

import (
	"context"
	"strings"

	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/memory"
	"github.com/elowend/elowen/internal/store/memories"
	"github.com/elowend/elowen/plugins/sdk"
)

const listedMemories = 10

func (b builtins) memoryCommands() []Command {
	return []Command{
		{Name: "remember", Usage: "text", Description: "Keep something for other conversations, for good", Anywhere: true, Run: b.remember},
		{Name: "memory", Usage: "[words]", Description: "List or search what is remembered", Anywhere: true, Run: b.listMemories},
		{Name: "forget", Usage: "[id|words]", Description: "Choose a memory to delete", Anywhere: true, Run: b.forget},
		{Name: "docs", Usage: "question", Description: "Search Elowen's manual", Anywhere: true, Run: b.docs},
	}
}

// remember gives the highest importance: what a person asks to have kept must not fade.
func (b builtins) remember(ctx context.Context, r Request) (Result, error) {
	if r.Argument == "" {
		return Result{}, badArgument("/remember needs the text to keep")
	}
	_, err := b.Memory.Add(ctx, memory.Person(r.Account.ID), sdk.MemoryDraft{Body: r.Argument, Importance: 5})
	return say("Remembered."), err
}

func (b builtins) findMemories(ctx context.Context, r Request) (found []memories.Memory, err error) {
	if r.Argument == "" {
		return b.Store.Memories.List(ctx, r.Account.ID, memories.Page{Limit: listedMemories})
	}
	matches, _, err := b.Memory.Search(ctx, memory.Person(r.Account.ID), r.Argument, memory.Related, listedMemories)
	for _, match := range matches {
		found = append(found, match.Memory)
	}
	return found, err
}

func (b builtins) listMemories(ctx context.Context, r Request) (Result, error) {
	found, err := b.findMemories(ctx, r)
	if len(found) == 0 {
		return say("No memories were found."), err
	}
	var lines []string
	for _, m := range found {
		lines = append(lines, "- "+m.Body)
	}
	return Result{Text: strings.Join(lines, "\n")}, nil
}

func (b builtins) forget(ctx context.Context, r Request) (Result, error) {
	if m, err := b.Store.Memories.Get(ctx, r.Account.ID, journal.Printable(r.Argument)); err == nil {
		return say("Deleted: %s", journal.Title(m.Body)), b.Memory.SetDeleted(ctx, memory.Person(r.Account.ID), m.ID, true)
	}
	found, err := b.findMemories(ctx, r)
	if len(found) == 0 {
		return say("No memories were found."), err
	}
	result := say("Choose the memory to delete.")
	for _, m := range found {
		choice := Choice{Label: journal.Title(m.Body), Line: "/forget " + m.ID}
		if m.ProjectID != "" {
			choice.Detail = "shared"
		}
		result.Choices = append(result.Choices, choice)
	}
	return result, nil
}

func (b builtins) docs(ctx context.Context, r Request) (Result, error) {
	if r.Argument == "" {
		return Result{}, badArgument("/docs needs something to look for")
	}
	found, _ := b.Help.Search(ctx, r.Account.ID, r.Argument, 2)
	if len(found) == 0 {
		return say("Nothing was found."), nil
	}
	var passages []string
	for _, article := range found {
		passages = append(passages, article.Title+"\n\n"+article.Text)
	}
	return Result{Text: strings.Join(passages, "\n\n")}, nil
}
