package cli

import (
	"context"
	"net/http"

	"github.com/spf13/cobra"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/client"
)

func (a *app) passwdCommand() *cobra.Command {
	var current, chosen secretSource
	command := leaf("passwd [NAME]", "Set an account's password, or your own, and end its logins", func(ctx context.Context, args []string) error {
		user, isMe, err := a.userOrMe(ctx, optional(args))
		switch {
		case err != nil:
			return err
		case isMe && (!user.Admin || current.given()):
			return a.changeOwnPassword(ctx, user, current, chosen)
		case current.given():
			return usagef("another account's current password is not needed")
		}
		password, err := a.newPassword(ctx, chosen, user.Username)
		if err != nil {
			return err
		}
		return a.change(ctx, http.MethodPut, client.Route("users", user.ID, "password"), contract.NewPassword{Password: password}, "Set the password of "+user.Username)
	})
	command.Long = "Set an account's password, or your own, and end its logins. An administrator, such as the\n" +
		"holder of client.json, needs neither the current password nor the first start's link."
	chosen.flags(command, "password")
	current.flags(command, "current-password")
	command.MarkFlagsMutuallyExclusive("password-stdin", "current-password-stdin")
	return command
}

func (a *app) changeOwnPassword(ctx context.Context, me contract.User, current, chosen secretSource) (err error) {
	var change contract.PasswordChange
	if change.Current, err = a.secret(ctx, current, "Current password (hidden): "); err != nil {
		return err
	}
	if change.Password, err = a.newPassword(ctx, chosen, me.Username); err != nil {
		return err
	}
	return a.change(ctx, http.MethodPost, "/auth/password", change, "Changed your password")
}
