package sdk_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"

	"github.com/elowend/elowen/plugins/sdk"
)

// notes keeps each account's notes in its own schema, and tells the model how many there are.
type notes struct{}

func (notes) Manifest() sdk.Manifest {
	return sdk.Manifest{
		Name: "notes", Version: "1.0.0", Capabilities: []sdk.Capability{sdk.CanUseDB},
		Migrations: []string{`CREATE TABLE notes (account_id text NOT NULL, body text NOT NULL)`},
	}
}

func (notes) Register(host sdk.Host) error {
	db, err := host.DB()
	host.AddCommand(sdk.SlashCommand{
		Name: "note", Usage: "text", Description: "Keep a note", Anywhere: true,
		Run: func(ctx context.Context, place sdk.Place, text string) (sdk.CommandResult, error) {
			_, err := db.Exec(ctx, `INSERT INTO {schema}.notes VALUES ($1, $2)`, place.Sender.AccountID, text)
			return sdk.CommandResult{Text: "Kept."}, err
		},
	})
	host.AddTurnContext(sdk.AfterUserText, func(ctx context.Context, turn sdk.Turn) string {
		var count int
		if db.Get(ctx, `SELECT count(*) FROM {schema}.notes WHERE account_id = $1`, turn.Sender.AccountID).Scan(&count) != nil {
			return ""
		}
		return fmt.Sprintf("The person has %d notes.", count)
	})
	host.AddAccountCleanup(func(ctx context.Context, accountID string) error {
		_, err := db.Exec(ctx, `DELETE FROM {schema}.notes WHERE account_id = $1`, accountID)
		return err
	})
	return err
}

func ExamplePlugin() {
	var plugin sdk.Plugin = notes{}
	fmt.Println(plugin.Manifest().Name, plugin.Manifest().Capabilities)
	// Output: notes [db]
}

func ExampleJSONRoute() {
	greet := sdk.JSONRoute(func(r sdk.Request, in struct{ Greeting string }) (any, error) {
		if in.Greeting == "" {
			return nil, sdk.Refuse(http.StatusBadRequest, "no_greeting", "greeting is missing")
		}
		return in.Greeting + ", " + r.Caller.Name, nil
	})
	for _, body := range []string{`{"greeting": "Hello"}`, `{}`} {
		answer := httptest.NewRecorder()
		request := httptest.NewRequestWithContext(context.Background(), http.MethodPost, "/", strings.NewReader(body))
		greet(answer, sdk.Request{Request: request, Caller: sdk.Sender{Name: "admin"}})
		fmt.Print(answer.Code, " ", answer.Body)
	}
	// Output:
	// 200 "Hello, admin"
	// 400 {"status":400,"code":"no_greeting","detail":"greeting is missing"}
}

func ExampleParseRetryAfter() {
	fmt.Println(sdk.ParseRetryAfter("120", time.Now()))
	fmt.Println(sdk.ParseRetryAfter("-1", time.Now()))
	// Output:
	// 2m0s true
	// 0s false
}
