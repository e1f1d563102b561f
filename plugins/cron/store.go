package cron

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/elowend/elowen/plugins/sdk"
)

// The kinds of job.
const (
	onSchedule = "schedule"
	onWebhook  = "webhook"
	wakeup     = "wakeup"
)

// The outcomes of a run, beside those of a turn.
const (
	running = "running"
	missed  = "missed"
	done    = "done"
	failed  = "failed"
)

const (
	keepRuns   = 30 * day
	listedRuns = 100
)

var errNoJob = sdk.Refuse(http.StatusNotFound, "job_not_found", "there is no such job")

// job is a row of the table, which describes its fields. Its id is also the key
// of its conversation and its secret.
type job struct {
	id, accountID, kind, name, prompt, schedule string
	projectID, workDir, model                   string
	notify                                      bool
	lateSeconds, budget                         int64
	paused                                      string
	dueAt                                       *time.Time
	zone                                        string
	failures                                    int
	month                                       string
	spent, seenCost, seenUnpriced               int64
}

const (
	jobColumns = `id, account_id, kind, name, prompt, schedule, project_id, work_dir, model, notify, late_seconds, budget,
		paused, due_at, zone, failures, month, spent, seen_cost, seen_unpriced`
	jobValues = `($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, $20)`
)

// fields serves to scan and to write, in the order of jobColumns.
func (j *job) fields() []any {
	return []any{
		&j.id, &j.accountID, &j.kind, &j.name, &j.prompt, &j.schedule, &j.projectID, &j.workDir, &j.model, &j.notify, &j.lateSeconds, &j.budget,
		&j.paused, &j.dueAt, &j.zone, &j.failures, &j.month, &j.spent, &j.seenCost, &j.seenUnpriced,
	}
}

func (s *service) jobs(ctx context.Context, where string, args ...any) (jobs []*job, _ error) {
	err := s.db.Each(ctx, func(row sdk.Row) error {
		jobs = append(jobs, new(job))
		return row.Scan(jobs[len(jobs)-1].fields()...)
	}, `SELECT `+jobColumns+` FROM {schema}.jobs `+where, args...)
	return jobs, err
}

func (s *service) jobsOf(ctx context.Context, accountID string) ([]*job, error) {
	return s.jobs(ctx, `WHERE account_id = $1 ORDER BY created_at, id`, accountID)
}

// find returns an account's job, or for "" anyone's.
func (s *service) find(ctx context.Context, accountID, id, lock string) (*job, error) {
	if !isText(id) {
		return nil, errNoJob
	}
	jobs, err := s.jobs(ctx, `WHERE id = $1 AND $2 IN ('', account_id) `+lock, id, accountID)
	if err != nil {
		return nil, err
	} else if len(jobs) == 0 {
		return nil, errNoJob
	}
	return jobs[0], nil
}

// locked changes a job in one transaction. A job is locked before its conversation.
func (s *service) locked(ctx context.Context, accountID, id string, change func(context.Context, *job) error) error {
	return s.db.Tx(ctx, func(ctx context.Context) error {
		j, err := s.find(ctx, accountID, id, `FOR UPDATE`)
		if err != nil {
			return err
		}
		before := *j
		if err := change(ctx, j); err != nil || *j == before {
			return err
		}
		_, err = s.db.Exec(ctx, `UPDATE {schema}.jobs SET (`+jobColumns+`) = `+jobValues+` WHERE id = $1`, j.fields()...)
		return err
	})
}

func (s *service) insert(ctx context.Context, j *job) error {
	_, err := s.db.Exec(ctx, `INSERT INTO {schema}.jobs (`+jobColumns+`) VALUES `+jobValues+` ON CONFLICT DO NOTHING`, j.fields()...)
	return err
}

// run is a job's firing, or its missing one or more due times.
type run struct {
	ID      int64     `json:"id,string"`
	DueAt   time.Time `json:"dueAt"`
	Times   int       `json:"times"`
	Outcome string    `json:"outcome"`
	Note    string    `json:"note"`
	Cost    int64     `json:"cost"`
}

func (s *service) record(ctx context.Context, j *job, r run) error {
	_, err := s.db.Exec(ctx, `
		WITH expired AS (DELETE FROM {schema}.runs WHERE job_id = $1 AND due_at < $6 AND outcome <> 'running')
		INSERT INTO {schema}.runs (job_id, due_at, times, outcome, note) VALUES ($1, $2, $3, $4, $5)`,
		j.id, r.DueAt, max(r.Times, 1), r.Outcome, excerpt(r.Note), time.Now().Add(-keepRuns))
	return err
}

func (s *service) runsOf(ctx context.Context, j *job, limit int) ([]run, error) {
	runs := []run{}
	err := s.db.Each(ctx, func(row sdk.Row) error {
		var r run
		err := row.Scan(&r.ID, &r.DueAt, &r.Times, &r.Outcome, &r.Note, &r.Cost)
		r.DueAt = r.DueAt.UTC()
		runs = append(runs, r)
		return err
	}, `SELECT id, due_at, times, outcome, note, cost FROM {schema}.runs WHERE job_id = $1 ORDER BY due_at DESC, id DESC LIMIT $2`, j.id, limit)
	return runs, err
}

// openRuns counts those that are running, and names the oldest.
func (s *service) openRuns(ctx context.Context, j *job) (count int, oldest int64, err error) {
	err = s.db.Get(ctx, `SELECT count(*), coalesce(min(id), 0) FROM {schema}.runs WHERE job_id = $1 AND outcome = 'running'`, j.id).Scan(&count, &oldest)
	return count, oldest, err
}

// discard removes a locked job. Its conversation stays.
func (s *service) discard(ctx context.Context, j *job) error {
	if _, err := s.db.Exec(ctx, `DELETE FROM {schema}.jobs WHERE id = $1`, j.id); err != nil {
		return err
	}
	return errors.Join(s.conversations.Release(ctx, j.accountID, j.id), s.alerts.Clear(ctx, pausedAlert+j.id), s.alerts.Clear(ctx, unpricedAlert+j.id))
}

func isText(text string) bool {
	return strings.ToValidUTF8(text, "") == text && !strings.ContainsRune(text, 0)
}

// excerpt is the start of a text, on one line.
func excerpt(text string) string {
	const maxRunes = 300
	runes := []rune(strings.Join(strings.Fields(strings.ReplaceAll(text, "\x00", " ")), " "))
	if len(runes) > maxRunes {
		return string(runes[:maxRunes]) + "…"
	}
	return string(runes)
}
