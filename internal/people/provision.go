package people

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/store/accounts"
	"github.com/elowend/elowen/internal/store/audit"
	"github.com/elowend/elowen/internal/store/presets"
	"github.com/elowend/elowen/internal/store/projects"
	"github.com/elowend/elowen/plugins/sdk"
)

// MaxUsernameLength bounds a username.
const MaxUsernameLength = 64

var errChatbot = fault.New(fault.Invalid, "invalid_chatbot", "a chatbot has no password and no preset, and is no administrator")

// NewAccount describes an account to create.
type NewAccount struct {
	Username     string
	PasswordHash string
	Chatbot      bool
	Admin        bool
	MonthlyCap   *int64
	// Grants that are not chosen come from the default preset. Without one, an
	// account has no tool, and every plugin and model.
	Grants
	// PresetID is the preset to follow. A person for whom nothing is chosen
	// follows the default one.
	PresetID        string
	PersonalProject bool
	// Identity, if set, is linked to the account.
	Identity *accounts.Identity
}

// Create adds an account. It commits with its memberships, personal project and
// identity, or leaves nothing behind.
func (s *Service) Create(ctx context.Context, want NewAccount) (account accounts.Account, err error) {
	if want.Username == "" || len(want.Username) > MaxUsernameLength || strings.ContainsFunc(want.Username, NotInUsername) {
		return account, fault.New(fault.Invalid, "invalid_username", "a username is 1 to %d ASCII letters, digits and . _ - + @", MaxUsernameLength)
	}
	if want.Chatbot && (want.Admin || want.PasswordHash != "" || want.PresetID != "") {
		return account, errChatbot
	}
	err = s.change(ctx, func(ctx context.Context) error {
		projectIDs, err := s.draft(ctx, want, &account)
		if err != nil {
			return err
		}
		if account, err = s.store.Accounts.Create(ctx, account); err != nil {
			return err
		}
		if err := s.store.Projects.SetMemberships(ctx, account.ID, projectIDs); err != nil {
			return err
		}
		if want.PersonalProject {
			if _, err := s.createPersonalProject(ctx, account.ID, account.Username, true); err != nil {
				return err
			}
		}
		if want.Identity != nil {
			if err := s.store.Accounts.Link(ctx, account.ID, *want.Identity); err != nil {
				return err
			}
		}
		return s.record(ctx, "account.create", account)
	})
	return account, err
}

// draft works out a new account's grants, and returns its projects.
func (s *Service) draft(ctx context.Context, want NewAccount, account *accounts.Account) ([]string, error) {
	if want.PresetID != "" && want.chooses() {
		return nil, errPresetAndGrants
	}
	if err := s.validate(ctx, want.Grants); err != nil {
		return nil, err
	}
	*account = accounts.Account{Username: want.Username, Kind: accounts.Person, PasswordHash: want.PasswordHash, MonthlyCap: want.MonthlyCap}
	account.Admin = want.Admin

	preset, err := presets.Preset{Plugins: []string{"*"}, Models: []string{"*"}}, error(nil)
	switch {
	case want.Chatbot:
		account.Kind = accounts.Chatbot
	case want.PresetID != "":
		preset, err = s.store.Presets.Get(ctx, want.PresetID)
	default:
		if found, lookup := s.store.Presets.Default(ctx); !errors.Is(lookup, presets.ErrNotFound) {
			preset, err = found, lookup
		}
	}
	if err != nil {
		return nil, err
	}
	if follow(account, preset); want.chooses() {
		detach(account)
		want.applyTo(account)
	}
	if want.ProjectIDs != nil {
		return want.ProjectIDs, nil
	}
	if !want.Admin || want.PersonalProject || len(preset.ProjectIDs) > 0 {
		return preset.ProjectIDs, nil
	}
	// An administrator could join it anyway, and can then start at once.
	all, err := s.store.Projects.List(ctx)
	if i := slices.IndexFunc(all, func(p projects.Project) bool { return p.Kind == string(sdk.ProjectHost) }); i >= 0 {
		return []string{all[i].ID}, err
	}
	return nil, err
}

// CreatePersonalProject gives an account a managed project of its own. Nothing
// is started for it until it is used.
func (s *Service) CreatePersonalProject(ctx context.Context, accountID int64, name string) (project projects.Project, err error) {
	err = s.change(ctx, func(ctx context.Context) error {
		if project, err = s.createPersonalProject(ctx, accountID, name, false); err != nil {
			return err
		}
		return s.store.Audit.Record(ctx, "project.create", project.Name, audit.Detail{"kind": project.Kind})
	})
	return project, err
}

func (s *Service) createPersonalProject(ctx context.Context, accountID int64, name string, mayRename bool) (projects.Project, error) {
	all, err := s.store.Projects.List(ctx)
	if err != nil {
		return projects.Project{}, err
	}
	owned := slices.DeleteFunc(slices.Clone(all), func(p projects.Project) bool {
		return !p.OwnedBy(accountID) || p.Kind != string(sdk.ProjectManaged)
	})
	if limit := s.settings.Current().PersonalProjectLimit; len(owned) >= limit {
		return projects.Project{}, fault.New(fault.Conflict, "personal_project_limit", "an account can have %d personal projects (the personalProjectLimit setting)", limit)
	}
	project := projects.Project{Name: name, Kind: string(sdk.ProjectManaged), Path: "/" + slug(name), OwnerID: &accountID}
	taken := func(p projects.Project) bool { return strings.EqualFold(p.Name, project.Name) }
	for n := 2; mayRename && slices.ContainsFunc(all, taken); n++ {
		project.Name = fmt.Sprintf("%s-%d", name, n)
	}
	return s.store.Projects.Create(ctx, project, accountID)
}

// slug names the directory at the top of a project's own environment, where a
// Linux system's directories are taken.
func slug(name string) string {
	const reserved = " bin boot dev etc home lib lib32 lib64 media mnt opt proc root run sbin srv sys tmp usr var "
	words := strings.FieldsFunc(strings.ToLower(name), func(c rune) bool { return (c < 'a' || c > 'z') && (c < '0' || c > '9') })
	if len(words) == 0 || strings.Contains(reserved, " "+strings.Join(words, "-")+" ") {
		words = append(words, "project")
	}
	return strings.Join(words, "-")
}

// NotInUsername reports whether a username cannot hold a character. Beyond
// ASCII, two names could look the same.
func NotInUsername(c rune) bool {
	return c > unicode.MaxASCII || (!unicode.IsLetter(c) && !unicode.IsDigit(c) && !strings.ContainsRune("._-+@", c))
}
