package cli

import (
	"context"
	"net/http"

	"github.com/spf13/cobra"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/client"
)

const tokensPath = "/auth/tokens"

func (a *app) tokenCommand() *cobra.Command {
	list := listing[contract.Token]{
		usage: "list", summary: "List your tokens and logins", fetch: from[contract.Token](a, tokensPath),
		heading: []string{"ID", "KIND", "NAME", "CREATED", "EXPIRES"},
		row: func(t contract.Token) []string {
			expires := "never"
			if t.ExpiresAt != nil {
				expires = describeTime(*t.ExpiresAt)
			}
			if t.Current {
				t.Name += " (in use here)"
			}
			return []string{t.ID, t.Kind, t.Name, describeTime(t.CreatedAt), expires}
		},
	}
	return group("token", "Look after your tokens and logins", a.tokenCreateCommand(), list.command(a), a.tokenRevokeCommand())
}

func (a *app) tokenCreateCommand() *cobra.Command {
	var advisor, asJSON bool
	command := leaf("create NAME", "Create a token, and print it this once", func(ctx context.Context, args []string) error {
		want := contract.NewToken{Name: args[0]}
		if advisor {
			want.Kind = "advisor"
		}
		var issued contract.IssuedToken
		if err := a.call(ctx, http.MethodPost, tokensPath, want, &issued); err != nil {
			return err
		} else if asJSON {
			return a.out.json(issued)
		}
		a.log.linef("Created the token %s (%s). It is shown only this once:", want.Name, issued.ID)
		a.out.linef("%s", issued.Token)
		return nil
	})
	command.Example = "  export ELOWEN_TOKEN=$(elowen token create deploy)"
	command.Flags().BoolVar(&advisor, "advisor", false, "make one that can only read")
	jsonFlag(command, &asJSON)
	return command
}

func (a *app) tokenRevokeCommand() *cobra.Command {
	var sure bool
	command := leaf("revoke NAME", "Revoke a token or end a login, by its name or id", func(ctx context.Context, args []string) error {
		items, err := fetchAll[contract.Token](ctx, a, tokensPath)
		if err != nil {
			return err
		}
		token, err := directory[contract.Token]{"token", "token list", items, func(t contract.Token) (string, string) { return t.ID, t.Name }}.find(args[0])
		if err == nil && token.Current && !sure {
			err = a.confirm(ctx, "This command line uses that token, and will be refused without it. Revoke it?")
		}
		if err != nil {
			return err
		}
		return a.change(ctx, http.MethodDelete, tokensPath+client.Route(token.ID), nil, "Revoked "+token.Name)
	})
	command.Flags().BoolVarP(&sure, "yes", "y", false, "do not ask before revoking the token in use")
	return command
}
