package skills

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/elowend/elowen/plugins/sdk"
)

const maxOfFolder = 200

// library finds skills.
type library struct{ host sdk.Host }

// folder is where an account's skills are kept on the server, or for "" the instance's.
func (l library) folder(accountID string) (string, error) {
	dir, err := l.host.DataDir()
	if accountID == "" {
		return filepath.Join(dir, ofInstance), err
	}
	return filepath.Join(dir, "accounts", accountID), err
}

// all returns those that a place has, the nearest first.
func (l library) all(ctx context.Context, place sdk.Place) (found []skill, err error) {
	if place.Executor != nil {
		for _, folder := range []string{".elowen", ".agents", ".claude"} {
			found = append(found, inProject(ctx, place.Executor, path.Join(place.Project.Root, folder, "skills"))...)
		}
	}
	for _, kept := range [][2]string{{ofAccount, place.Sender.AccountID}, {ofInstance, ""}} {
		dir, err := l.folder(kept[1])
		if err != nil {
			return nil, err
		}
		found = append(found, onServer(kept[0], dir)...)
	}
	added, err := l.host.Skills(ctx, place.Sender.AccountID)
	for _, s := range added {
		found = append(found, skill{Name: strings.ToLower(s.Name), Description: s.Description, Scope: ofPlugin, body: s.Body})
	}
	return found, err
}

// usable leaves out those that are broken, or hidden by a nearer one of their name.
func (l library) usable(ctx context.Context, place sdk.Place) (kept []skill, _ error) {
	found, err := l.all(ctx, place)
	for _, s := range found {
		if s.Problem == "" && !slices.ContainsFunc(kept, func(nearer skill) bool { return nearer.Name == s.Name }) {
			kept = append(kept, s)
		}
	}
	return kept, err
}

func inProject(ctx context.Context, executor sdk.Executor, dir string) (found []skill) {
	folders, _ := executor.ListDir(ctx, dir, maxOfFolder) // most projects have none
	for _, folder := range folders.Entries {
		own := path.Join(dir, folder.Name)
		files, _ := executor.ListDir(ctx, own, maxOfFolder)
		if i := slices.IndexFunc(files.Entries, func(file sdk.DirEntry) bool { return strings.EqualFold(file.Name, mainFile) }); i >= 0 {
			found = append(found, readSkill(ofProject, own, folder.Name, func() ([]byte, error) {
				return executor.ReadFile(ctx, path.Join(own, files.Entries[i].Name), maxSkillBytes)
			}))
		}
	}
	return found
}

func onServer(scope, dir string) (found []skill) {
	folders, _ := os.ReadDir(dir)
	for _, folder := range folders {
		own := filepath.Join(dir, folder.Name())
		files, _ := os.ReadDir(own)
		i := slices.IndexFunc(files, func(file os.DirEntry) bool { return strings.EqualFold(file.Name(), mainFile) })
		if i >= 0 && !strings.HasPrefix(folder.Name(), ".") {
			found = append(found, readSkill(scope, own, folder.Name(), func() ([]byte, error) { return os.ReadFile(filepath.Join(own, files[i].Name())) }))
		}
	}
	return found
}
