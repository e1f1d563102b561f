package memory

import (
	"context"
	_ "embed"
	"slices"
	"strings"

	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/keywords"
	"github.com/elowend/elowen/internal/provider"
	"github.com/elowend/elowen/internal/provider/door"
	"github.com/elowend/elowen/internal/store/chores"
	"github.com/elowend/elowen/internal/store/memories"
	"github.com/elowend/elowen/internal/store/vectors"
	"github.com/elowend/elowen/plugins/sdk"
)

const (
	maxCurated = 2
	// leastKeywords spares the model an "ok" or a "thanks".
	leastKeywords = 2
	shownRelated  = 12
)

//go:embed curator.md
var curatorPrompt string

// curation is one change that the curator asks for.
type curation struct {
	Action, ID string
	sdk.MemoryDraft

	revision int64
	vector   vectors.Vector
}

// curate has a model look at an exchange. It is shown no tool's result, and
// changes nothing that is shared.
func (s *Service) curate(ctx context.Context, chore chores.Chore) error {
	c, err := s.Store.Conversations.Get(ctx, chore.ConversationID)
	if err != nil {
		return err
	}
	exchange, err := s.Store.Chores.Exchange(ctx, c.ID, chore.Position)
	if err != nil {
		return err
	}
	said, replied := textOf(exchange, journal.RoleUser), textOf(exchange, journal.RoleAssistant)
	if !s.Settings.Current().Curator || len(keywords.Of(said)) < leastKeywords {
		return s.Store.Chores.Finish(ctx, chore)
	}
	a := Actor{AccountID: c.AccountID, Lineage: c.Lineage(), Seq: exchange[0].Seq}
	changes, err := s.askCurator(ctx, a, c.Model, said, replied)
	if err != nil {
		return err
	}
	err = s.finish(ctx, chore, a.AccountID, func(ctx context.Context) error {
		for i := range changes {
			// What has become impossible meanwhile, or was ill-formed, is left out.
			if err := s.applyCuration(ctx, a, &changes[i]); fault.From(err) != nil {
				changes[i].vector = vectors.Vector{}
			} else if err != nil {
				return err
			}
		}
		return nil
	})
	for i := 0; i < len(changes) && err == nil; i++ {
		s.putVector(ctx, changes[i].ID, changes[i].Body, changes[i].vector)
	}
	return err
}

func (s *Service) askCurator(ctx context.Context, a Actor, model, said, replied string) ([]curation, error) {
	related, err := s.matches(ctx, memories.Ranking{Reader: a.AccountID, Limit: shownRelated}, s.probe(ctx, a, said))
	if err != nil {
		return nil, err
	}
	categories, err := s.plainCategories(ctx, a.AccountID)
	if err != nil {
		return nil, err
	}
	answer, err := s.ask(ctx, a, door.Chore{Purpose: "curator", Model: model, System: curatorPrompt}, map[string]any{
		"person": said, "assistant": replied, "categories": each(categories, describeCategory),
		"related": each(related, func(m Match) map[string]string { return map[string]string{"id": m.ID, "body": m.Body} }),
	})
	var asked struct{ Changes []curation }
	if err == nil {
		err = readAnswer(answer, &asked)
	}
	var changes []curation
	for _, change := range asked.Changes[:min(len(asked.Changes), maxCurated)] {
		if !slices.ContainsFunc(categories, func(c memories.Category) bool { return strings.EqualFold(c.Name, change.Category) }) {
			change.Category = ""
		}
		if i := slices.IndexFunc(related, func(m Match) bool { return m.ID == change.ID }); i >= 0 {
			change.revision = related[i].Revision
		}
		if change.Body = cleanText(change.Body); change.Action != "delete" {
			change.vector = s.embed(ctx, a, journal.FirstRunes(change.Body, MaxBody))
		}
		changes = append(changes, change)
	}
	return changes, err
}

func (s *Service) applyCuration(ctx context.Context, a Actor, change *curation) (err error) {
	if change.Action == "add" {
		match, found, err := s.nearDuplicate(ctx, a, *change)
		if err != nil {
			return err
		} else if !found {
			change.ID, err = s.add(ctx, a, change.MemoryDraft)
			return err
		}
		change.Action, change.ID, change.revision = "update", match.ID, match.Revision
		change.Importance, change.Category = max(change.Importance, int(match.Importance)), ""
	}
	switch version := (Version{change.ID, change.revision}); {
	case change.revision == 0:
		return invalid("the curator was not shown that memory")
	case change.Action == "update":
		return s.update(ctx, a, version, change.MemoryDraft)
	case change.Action == "delete":
		if _, err := s.lockCurrent(ctx, a, version); err != nil {
			return err
		}
		return s.Store.Memories.SetDeleted(ctx, a.AccountID, true, change.ID)
	}
	return invalid("the curator cannot %q", change.Action)
}

func (s *Service) nearDuplicate(ctx context.Context, a Actor, change curation) (memories.Memory, bool, error) {
	p := probe{keywords.Of(change.Body), change.vector}
	ranked, err := s.rank(ctx, memories.Ranking{Reader: a.AccountID, Threshold: sameWords, Limit: shownRelated}, p)
	if err != nil {
		return memories.Memory{}, false, err
	}
	near, err := s.Store.Memories.GetMany(ctx, a.AccountID, idsOf(ranked))
	for _, m := range near {
		words := keywords.Of(m.Body)
		alike := float64(keywords.Shared(words, p.words)) >= sameWords*float64(max(len(words), len(p.words)))
		if p.vector.Space != "" && m.Space == p.vector.Space {
			alike = slices.ContainsFunc(ranked, func(c memories.Candidate) bool { return c.ID == m.ID && c.Similarity >= sameMeaning })
		}
		if alike {
			return m, true, nil
		}
	}
	return memories.Memory{}, false, err
}

// ask puts material to the chore model as JSON, in which no text can pass for an instruction.
func (s *Service) ask(ctx context.Context, a Actor, chore door.Chore, material any) (answer string, err error) {
	if chore.Payer, err = s.Store.Accounts.Get(ctx, a.AccountID); err != nil {
		return "", err
	}
	chore.Lineage, chore.Text = a.Lineage, string(provider.JSON(material))
	return s.Door.Ask(ctx, chore)
}

// plainCategories are those that a model may file under: they neither share nor limit recall.
func (s *Service) plainCategories(ctx context.Context, accountID int64) ([]memories.Category, error) {
	all, err := s.Store.Memories.Categories(ctx, accountID)
	return slices.DeleteFunc(all, func(c memories.Category) bool { return c.ProjectID != "" }), err
}

func describeCategory(c memories.Category) map[string]string {
	return map[string]string{"name": c.Name, "description": c.Description}
}

func textOf(exchange []chores.Said, role journal.Role) string {
	var texts []string
	for _, said := range exchange {
		if said.Role == role {
			texts = append(texts, journal.FirstRunes(said.Text, MaxBody))
		}
	}
	return journal.FirstRunes(strings.Join(texts, "\n\n"), 2*MaxBody)
}
