package cli

import (
	"context"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/elowend/elowen/internal/home"
	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/tui"
)

func (a *app) chatCommand() *cobra.Command {
	var f runFlags
	command := leaf("chat", "Chat in this directory, as `elowen` alone does", func(ctx context.Context, _ []string) error { return a.chat(ctx, f) })
	command.Use = "chat [-c] [--conversation ID] [--model P/M] [--yolo]"
	command.Long = "Chat in this directory, with your PATH. In the chat, /help lists commands and keys."
	f.addConversation(command)
	f.addApprovals(command)
	return command
}

func (a *app) chat(ctx context.Context, f runFlags) error {
	if err := f.check(); err != nil {
		return err
	}
	if asTerminal(a.Stdin) == nil || !a.out.terminal || a.Getenv("TERM") == "dumb" {
		return usagef("the chat needs a terminal: in a script or a pipe, use `elowen run PROMPT`")
	}
	if err := a.ensureDaemon(ctx); err != nil {
		return err
	}
	options := tui.Options{Find: a.connect, SearchPath: a.Getenv("PATH"), Version: a.Version, Colour: a.out.colour, In: a.Stdin, Out: asTerminal(a.Stdout)}
	var err error
	if options.Conversation, options.Created, err = a.openConversation(ctx, f); err != nil {
		return err
	}
	if dir, err := home.Find(a.Getenv); err == nil { // a daemon elsewhere needs no home here
		options.HistoryFile = dir.HistoryFile()
	}
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGHUP)
	defer stop()
	parting, err := tui.Run(ctx, options)
	for _, text := range parting.Unsent {
		a.notef(yellow, "The daemon did not confirm: %s", shorten(journal.OneLine(text)))
	}
	if c := parting.Conversation; c.ID != "" {
		a.notef(plain, "")
		if c.Status == "working" || c.Status == "waiting" || c.PendingResults > 0 {
			a.notef(plain, "The work goes on in the daemon.")
		}
		a.notef(faint, "To come back: elowen chat --conversation %s", c.ID)
	}
	if err == nil {
		err = ctx.Err()
	}
	return err
}
