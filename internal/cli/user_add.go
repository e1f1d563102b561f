package cli

import (
	"cmp"
	"context"
	"fmt"
	"net/http"

	"github.com/spf13/cobra"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/client"
)

// userFlags is what `user add` was told.
type userFlags struct {
	user                contract.NewUser
	grants              grants
	limit               monthlyCap
	password            secretSource
	preset              string
	chatbot, noPassword bool
}

func (a *app) userAddCommand() *cobra.Command {
	var f userFlags
	command := leaf("add NAME", "Create an account", func(ctx context.Context, args []string) error {
		f.user.Username = args[0]
		return a.addUser(ctx, f)
	})
	command.Long = "Create an account. A person who is no administrator needs a project. What you do not\n" +
		"choose comes from the default preset; without one, that is no tool, and every plugin and model."
	command.Example = "  elowen user add dana --personal-project --tool '*' --cap 20\n  elowen user add helpdesk --chatbot --tool Read"
	flags := command.Flags()
	flags.BoolVar(&f.user.Admin, "admin", false, "make it an administrator")
	flags.BoolVar(&f.chatbot, "chatbot", false, "make it a chatbot, which cannot log in")
	flags.BoolVar(&f.user.PersonalProject, "personal-project", false, "give it a new project of its own")
	flags.StringVar(&f.preset, "preset", "", "follow the preset of this `NAME`, in place of grants")
	flags.Var(&f.limit, "cap", "the most that it may spend in a month")
	flags.BoolVar(&f.noPassword, "no-password", false, "set no password, as for single sign-on")
	f.grants.flags(command)
	f.password.flags(command, "password")
	return command
}

func (a *app) addUser(ctx context.Context, f userFlags) error {
	want, err := a.describeUser(ctx, f)
	if err != nil {
		return err
	}
	var added contract.User
	if err := a.call(ctx, http.MethodPost, "/users", want, &added); client.HasCode(err, "project_required") {
		return fmt.Errorf("%w (--project NAME or --personal-project)", err)
	} else if err != nil {
		return err
	}
	a.out.linef("Added the %s %s (id %s)", describeRole(added), added.Username, added.ID)
	if len(added.Tools) == 0 {
		a.log.styledf(yellow, "%s has no tool yet. To grant every tool: elowen grant add --tool '*' %s", added.Username, asArgument(added))
	}
	return nil
}

// asArgument names an account in a command that is to be copied.
func asArgument(user contract.User) string {
	if user.Username[0] == '-' {
		return user.ID
	}
	return user.Username
}

// describeUser turns the flags into a request. The password is asked for last, so
// that a mistyped name does not waste it.
func (a *app) describeUser(ctx context.Context, f userFlags) (want contract.NewUser, err error) {
	switch {
	case f.password.given() && (f.chatbot || f.noPassword):
		return want, usagef("--chatbot and --no-password take no password")
	case f.preset != "" && f.grants.chooses():
		return want, usagef("give --preset or grants, not both")
	}
	chosen, err := a.resolveGrants(ctx, f.grants)
	if err != nil {
		return want, err
	}
	want = f.user
	want.Tools, want.Plugins, want.Models, want.ProjectIDs = chosen.tools, chosen.plugins, chosen.models, chosen.projects
	want.MonthlyCap = f.limit.change.MicroDollars
	if want.PresetID, err = a.presetID(ctx, cmp.Or(f.preset, none)); err != nil {
		return want, err
	}
	if f.chatbot {
		want.Kind = "chatbot"
	} else if !f.noPassword {
		want.Password, err = a.newPassword(ctx, f.password, want.Username)
	}
	return want, err
}
