package cli

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/elowend/elowen/internal/api/contract"
)

// directory finds things by name or by id.
type directory[T any] struct {
	// kind is what one thing is called, and listedBy the command that shows all.
	kind, listedBy string
	items          []T
	identify       func(T) (id, name string)
}

// find returns the one thing that has an id or, in any letter case, a name.
func (d directory[T]) find(wanted string) (found T, err error) {
	var matches []string
	for _, item := range d.items {
		if id, name := d.identify(item); id == wanted || strings.EqualFold(name, wanted) {
			found, matches = item, append(matches, fmt.Sprintf("%s (id %s)", name, id))
		}
	}
	switch len(matches) {
	case 0:
		err = fmt.Errorf("there is no %s %q: `elowen %s` names them", d.kind, wanted, d.listedBy)
	case 1:
	default:
		err = fmt.Errorf("%q could mean %s: give a name or an id that only one has", wanted, strings.Join(matches, " or "))
	}
	return found, err
}

// ids finds several things. Nil, which makes no choice, stays nil.
func (d directory[T]) ids(wanted []string) ([]string, error) {
	ids := slices.Clone(wanted)
	for i, name := range wanted {
		item, err := d.find(name)
		if err != nil {
			return nil, err
		}
		ids[i], _ = d.identify(item)
	}
	return ids, nil
}

// names returns the name for each id, or the id of what is gone.
func (d directory[T]) names(ids ...string) []string {
	names := slices.Clone(ids)
	for _, item := range d.items {
		if id, name := d.identify(item); slices.Contains(ids, id) {
			names[slices.Index(ids, id)] = name
		}
	}
	return names
}

func (a *app) users(ctx context.Context) (directory[contract.User], error) {
	items, err := fetchAll[contract.User](ctx, a, usersPath)
	return directory[contract.User]{"account", "user list", items, func(u contract.User) (string, string) { return u.ID, u.Username }}, err
}

func (a *app) presets(ctx context.Context) (directory[contract.Preset], error) {
	items, err := fetchAll[contract.Preset](ctx, a, "/presets")
	return directory[contract.Preset]{"preset", "preset list", items, func(p contract.Preset) (string, string) { return p.ID, p.Name }}, err
}

// projects holds the caller's projects or, for an administrator, all.
func (a *app) projects(ctx context.Context, all bool) (directory[contract.Project], error) {
	path, listedBy := "/projects", "project list"
	if all {
		path, listedBy = path+"?all=true", listedBy+" --all"
	}
	items, err := fetchAll[contract.Project](ctx, a, path)
	return directory[contract.Project]{"project", listedBy, items, func(p contract.Project) (string, string) { return p.ID, p.Name }}, err
}

func (a *app) findUser(ctx context.Context, name string) (contract.User, error) {
	users, err := a.users(ctx)
	if err != nil {
		return contract.User{}, err
	}
	return users.find(name)
}

func (a *app) findPreset(ctx context.Context, name string) (contract.Preset, error) {
	presets, err := a.presets(ctx)
	if err != nil {
		return contract.Preset{}, err
	}
	return presets.find(name)
}

func (a *app) findProject(ctx context.Context, name string) (contract.Project, error) {
	projects, err := a.projects(ctx, false)
	if err != nil {
		return contract.Project{}, err
	}
	return projects.find(name)
}

func (a *app) me(ctx context.Context) (contract.User, error) {
	var me contract.User
	err := a.call(ctx, http.MethodGet, "/me", nil, &me)
	return me, err
}

// userOrMe finds an account. For no name or their own, the caller need not be an
// administrator.
func (a *app) userOrMe(ctx context.Context, name string) (user contract.User, isMe bool, err error) {
	me, err := a.me(ctx)
	if err != nil || name == "" || (!me.Admin && (name == me.ID || strings.EqualFold(name, me.Username))) {
		return me, true, err
	}
	user, err = a.findUser(ctx, name)
	return user, user.ID == me.ID, err
}

// optional returns the argument of a command that takes at most one.
func optional(args []string) string { return strings.Join(args, "") }

func describeList(names []string) string { return cmp.Or(strings.Join(names, ", "), none) }
