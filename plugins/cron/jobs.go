package cron

import (
	"cmp"
	"context"
	"errors"
	"math"
	"net/http"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/elowend/elowen/plugins/sdk"
)

const (
	maxJobs        = 100
	maxNameRunes   = 80
	maxPromptBytes = 32 << 10
	maxBudget      = 1e12
	defaultLate    = time.Hour
	pausedByOwner  = "Paused by you."
)

func invalid(format string, args ...any) error {
	return sdk.Refuse(http.StatusUnprocessableEntity, "invalid_job", format, args...)
}

func conflict(code, format string, args ...any) error {
	return sdk.Refuse(http.StatusConflict, code, format, args...)
}

// change sets the fields that are not nil.
type change struct {
	Name     *string `json:"name"`
	Prompt   *string `json:"prompt"`
	Schedule *string `json:"schedule"`
	MaxLate  *string `json:"maxLate"`
	Budget   *int64  `json:"budget"`
	Notify   *bool   `json:"notify"`
	Paused   *bool   `json:"paused"`
}

// apply changes a job and checks it.
func (s *service) apply(ctx context.Context, j *job, c change) (err error) {
	before := *j
	j.name, j.prompt = strings.TrimSpace(*cmp.Or(c.Name, &j.name)), *cmp.Or(c.Prompt, &j.prompt)
	j.schedule = strings.Join(strings.Fields(strings.ToLower(*cmp.Or(c.Schedule, &j.schedule))), " ")
	j.budget, j.notify = *cmp.Or(c.Budget, &j.budget), *cmp.Or(c.Notify, &j.notify)
	if c.MaxLate != nil {
		late, err := parseSpan(*c.MaxLate)
		if err != nil {
			return invalid("maxLate: %v", err)
		}
		j.lateSeconds = int64(late.Seconds())
	}
	if c.Paused != nil && *c.Paused {
		j.paused, j.dueAt = cmp.Or(j.paused, pausedByOwner), nil
	} else if c.Paused != nil && j.paused != "" {
		if j.paused, j.failures = "", 0; j.isOverBudget() {
			return conflict("budget_spent", "the job has spent its budget for this month: raise that to go on")
		}
	}
	if err := j.validate(); err != nil || j.kind != onSchedule || (j.schedule == before.schedule && j.paused == before.paused && before.schedule != "") {
		return err
	}
	times, err := parseSchedule(j.schedule)
	if err == nil && j.schedule != before.schedule && times.every > 0 {
		err = s.checkInterval(ctx, times.every)
	}
	if err == nil && j.paused == "" {
		j.plan(times, time.Now(), s.zone(ctx))
	}
	return err
}

func (j *job) validate() error {
	switch {
	case j.name == "" || utf8.RuneCountInString(j.name) > maxNameRunes || !isText(j.name) || strings.ContainsFunc(j.name, unicode.IsControl):
		return invalid("a job's name is one line of 1 to %d characters", maxNameRunes)
	case strings.TrimSpace(j.prompt) == "" || len(j.prompt) > maxPromptBytes || !isText(j.prompt):
		return invalid("a prompt is 1 byte to 32 KiB of text, without NUL")
	case j.budget < 0 || j.budget > maxBudget:
		return invalid("a budget is from 0, for none, to a million dollars")
	case j.kind != onSchedule && j.schedule != "":
		return invalid("a %s has no schedule", j.kind)
	}
	return nil
}

func (s *service) checkInterval(ctx context.Context, interval time.Duration) error {
	limits, err := s.settings(ctx)
	if err == nil && interval < limits.shortest() {
		return invalid("the shortest interval on this instance is %s", spanText(limits.shortest()))
	}
	return err
}

// plan sets the first due time after a given one.
func (j *job) plan(times schedule, after time.Time, zone *time.Location) {
	if j.dueAt, j.zone = new(times.next(after, zone)), zone.String(); j.dueAt.IsZero() {
		j.dueAt = nil
	}
}

func (j *job) follow(conversation sdk.Standing) {
	j.projectID, j.workDir, j.model = conversation.ProjectID, conversation.WorkDir, conversation.Model
}

func microDollars(dollars float64) int64 { return int64(math.Round(dollars * 1e6)) }

// add makes a job with its conversation, unless one has that id.
func (s *service) add(ctx context.Context, j *job, c change, options sdk.ConversationOptions) (*job, error) {
	if earlier, err := s.find(ctx, j.accountID, j.id, ""); !errors.Is(err, errNoJob) {
		return earlier, err
	}
	defaults, err := s.settings(ctx)
	if err != nil {
		return nil, err
	}
	j.lateSeconds, j.budget = int64(defaultLate.Seconds()), microDollars(defaults.BudgetDollars)
	if err := cmp.Or(s.apply(ctx, j, c), s.checkRoom(ctx, j.accountID)); err != nil {
		return nil, err
	}
	options.Title = j.name
	if _, err := s.conversations.Open(ctx, j.accountID, j.id, options); err != nil {
		return nil, err
	}
	conversation, err := s.conversations.Look(ctx, j.accountID, j.id)
	if err != nil {
		return nil, err
	}
	j.follow(conversation)
	defer s.changed(j.accountID)
	return j, s.insert(ctx, j)
}

func (s *service) checkRoom(ctx context.Context, accountID string) error {
	var count int
	err := s.db.Get(ctx, `SELECT count(*) FROM {schema}.jobs WHERE account_id = $1`, accountID).Scan(&count)
	if err == nil && count >= maxJobs {
		return conflict("too_many_jobs", "an account has at most %d jobs and wake-ups: remove one", maxJobs)
	}
	return err
}

// remove also stops a run that is under way, since no budget would hold it any more.
func (s *service) remove(ctx context.Context, accountID, id string) error {
	defer s.changed(accountID)
	return s.locked(ctx, accountID, id, func(ctx context.Context, j *job) error {
		open, _, err := s.openRuns(ctx, j)
		if err == nil && open > 0 {
			err = ignoring(sdk.ErrNotFound, s.conversations.Stop(ctx, accountID, id))
		}
		if err == nil && j.kind == onWebhook {
			err = s.Secrets(accountID).Delete(ctx, id)
		}
		if err != nil {
			return err
		}
		return s.discard(ctx, j)
	})
}

// spanText is the inverse of parseSpan.
func spanText(span time.Duration) string {
	text := span.String()
	if span%time.Minute == 0 {
		text = strings.TrimSuffix(text, "0s")
	}
	if span%time.Hour == 0 {
		text = strings.TrimSuffix(text, "0m")
	}
	return text
}
