// Package sdk is all that a plugin needs to extend Elowen. The bundled plugins
// use nothing else.
//
// A plugin is a Go package that is compiled into the binary. It describes
// itself with a [Manifest] and adds tools and prompt text through a [Host].
package sdk

import (
	"context"
	"log/slog"
)

// Plugin extends the agent.
type Plugin interface {
	Manifest() Manifest
	// Register adds what the plugin offers. If it fails or panics, nothing that
	// it added is kept, and the daemon goes on without it.
	Register(host Host) error
}

// Manifest describes a plugin.
type Manifest struct {
	// Name is lower-case letters, digits and hyphens, and unique in a build.
	Name        string
	Version     string
	Description string
	// Settings are the instance's, which administrators set. AccountSettings are
	// each account's own.
	Settings, AccountSettings []Setting
}

// Host is a plugin's view of the daemon. The Add methods work only during
// [Plugin.Register]; the others work at any time, from any goroutine.
type Host interface {
	AddTool(tool Tool)
	// AddSystemPrompt adds fixed text to the system prompt of new conversations.
	AddSystemPrompt(text string)
	// AddTurnContext adds text that a model gets with each input. It is stored
	// with that input and hidden from people, so it may change freely without
	// costing the prompt cache.
	AddTurnContext(where Placement, text TurnContext)
	// AddProjectCleanup makes the plugin a participant in deleting a project.
	AddProjectCleanup(cleanup ProjectCleanup)
	Routes

	// Settings decodes the plugin's settings, secrets included, as JSON by their
	// names. It reads them anew each time, and fails if any cannot be read.
	Settings(ctx context.Context, into any) error
	// AccountSettings does the same for an account, such as [Sender.AccountID].
	AccountSettings(ctx context.Context, accountID string, into any) error

	// Timezone reads the timezone setting as it was saved, which may be empty or
	// invalid. Under the context of a [TurnContext] it is the account's own.
	Timezone(ctx context.Context) (string, error)
	Logger() *slog.Logger
}

// Placement says on which side of the user's text a turn context goes.
type Placement int

// The placements of turn context.
const (
	BeforeUserText Placement = iota
	AfterUserText
)

// TurnContext returns the text for one input, or "" for none.
type TurnContext func(ctx context.Context, turn Turn) string
