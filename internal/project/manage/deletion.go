package manage

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/elowend/elowen/internal/events"
	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/store/accounts"
	"github.com/elowend/elowen/internal/store/audit"
	"github.com/elowend/elowen/internal/store/deletions"
	"github.com/elowend/elowen/internal/store/projects"
	"github.com/elowend/elowen/plugins/sdk"
)

// Outlook is what deleting a project would do.
type Outlook struct {
	Conversations int
	// Path is where its files are. Obstacle is why they cannot be deleted, if they cannot.
	Path     string
	Obstacle error
	// Stranded are the people who have no other project.
	Stranded []string
	// Begun is set if it is being deleted already.
	Begun *deletions.Deletion
}

// Choice is what a person has decided about a project's files.
type Choice struct {
	DeleteFiles bool
	// Paths confirm those of the [Outlook].
	Paths []string
}

// Progress is a deletion after an attempt to finish it.
type Progress struct {
	deletions.Deletion
	Done bool
}

// Outlook changes nothing.
func (s *Service) Outlook(ctx context.Context, who accounts.Account, id string) (o Outlook, err error) {
	p, err := s.deletable(ctx, who, id)
	if err != nil {
		return o, err
	}
	o.Path = s.Projects.Tree(p)
	o.Obstacle = s.checkTree(ctx, who, p, o.Path)
	if begun, err := s.Store.Deletions.Get(ctx, id); err == nil {
		o.Begun = &begun
	} else if !errors.Is(err, deletions.ErrNotFound) {
		return o, err
	}
	if o.Stranded, err = s.Store.Deletions.Stranded(ctx, id); err != nil {
		return o, err
	}
	o.Conversations, err = s.Store.Deletions.Count(ctx, id)
	return o, err
}

func (s *Service) checkTree(ctx context.Context, who accounts.Account, p projects.Project, path string) error {
	if p.Kind == string(sdk.ProjectLocal) && !p.OwnedBy(who.ID) {
		return errors.New("only a computer's owner deletes files on it")
	}
	return s.Projects.CheckTree(ctx, p, path)
}

// Delete begins a deletion, or takes one up again, and goes as far as it can.
func (s *Service) Delete(ctx context.Context, who accounts.Account, id string, choice Choice) (Progress, error) {
	if err := s.begin(ctx, who, id, choice); err != nil {
		return Progress{}, err
	}
	return s.attempt(context.WithoutCancel(ctx), id)
}

// begin is the first phase. It never changes the choice of one that has begun.
func (s *Service) begin(ctx context.Context, who accounts.Account, id string, choice Choice) error {
	p, err := s.deletable(ctx, who, id)
	if err != nil || p.Closed {
		return err
	}
	if err := s.checkChoice(ctx, who, p, choice); err != nil {
		return err
	}
	return s.Store.DB.Tx(ctx, func(ctx context.Context) (err error) {
		if p, err = s.lock(ctx, id); err != nil || p.Closed {
			return err
		}
		// The last transaction checks again, but by then files may be gone.
		if err := s.checkNobodyStranded(ctx, id); err != nil {
			return err
		}
		return s.record(ctx, who, p, choice)
	})
}

// record closes a locked project.
func (s *Service) record(ctx context.Context, who accounts.Account, p projects.Project, choice Choice) error {
	d := deletions.Deletion{ProjectID: p.ID, AskedByID: who.ID, AskedBy: who.Username, DeleteFiles: choice.DeleteFiles, Paths: choice.Paths}
	d.Participants = s.participantsOf(p, choice)
	if err := s.Store.Deletions.Begin(ctx, d); err != nil {
		return err
	}
	if err := s.announce(ctx, p.ID); err != nil {
		return err
	}
	return s.Store.Audit.Record(ctx, "project.close", p.Name, audit.Detail{"deleteFiles": d.DeleteFiles, "paths": d.Paths})
}

func (s *Service) checkChoice(ctx context.Context, who accounts.Account, p projects.Project, choice Choice) error {
	refuse := func(format string, args ...any) error {
		return fault.New(fault.Invalid, "invalid_deletion", format, args...)
	}
	switch tree := s.Projects.Tree(p); {
	case !choice.DeleteFiles && len(choice.Paths) > 0:
		return refuse("paths are confirmed only with deleteFiles")
	case !choice.DeleteFiles:
		return nil
	case !slices.Equal(choice.Paths, []string{tree}):
		return refuse("to delete the files, confirm exactly the path %s", tree)
	default:
		if err := s.checkTree(ctx, who, p, tree); err != nil {
			return refuse("the files cannot be deleted: %v", err)
		}
		return nil
	}
}

// lock takes what every change of memberships does, and then reads the project.
func (s *Service) lock(ctx context.Context, id string) (projects.Project, error) {
	if err := s.Store.Settings.Lock(ctx); err != nil {
		return projects.Project{}, err
	}
	return s.Store.Projects.Get(ctx, id)
}

func (s *Service) checkNobodyStranded(ctx context.Context, id string) error {
	stranded, err := s.Store.Deletions.Stranded(ctx, id)
	if len(stranded) > 0 {
		return fault.New(fault.Conflict, "last_project", "%s would be left without a project: give them another first", strings.Join(stranded, ", "))
	}
	return err
}

// announce tells a project's present members, after the commit, that it is different.
func (s *Service) announce(ctx context.Context, id string) error {
	members, err := s.Store.Projects.Members(ctx, id)
	s.Store.DB.AfterCommit(ctx, func() {
		for _, account := range members {
			s.Events.Publish(events.Account(account), events.ProjectChanged{ID: id})
		}
	})
	return err
}
