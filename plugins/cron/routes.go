package cron

import (
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/elowend/elowen/plugins/sdk"
)

const idLength = 16

func newID() string { return strings.ToLower(rand.Text()[:idLength]) }

// view is a job as its owner sees it.
type view struct {
	ID       string `json:"id"`
	Kind     string `json:"kind"`
	Name     string `json:"name"`
	Prompt   string `json:"prompt"`
	Schedule string `json:"schedule,omitempty"`
	URL      string `json:"url,omitempty"`
	// Secret is in the answer that makes it, and no other.
	Secret         string     `json:"secret,omitempty"`
	MaxLate        string     `json:"maxLate,omitempty"`
	Budget         int64      `json:"budget"`
	Spent          int64      `json:"spent"`
	Notify         bool       `json:"notify"`
	Paused         string     `json:"paused,omitempty"`
	DueAt          *time.Time `json:"dueAt,omitempty"`
	LastRun        *run       `json:"lastRun,omitempty"`
	ProjectID      string     `json:"projectId"`
	ConversationID string     `json:"conversationId,omitempty"`
	Yolo           bool       `json:"yolo"`
	AcceptEdits    bool       `json:"acceptEdits"`
}

func (s *service) view(ctx context.Context, j *job) (view, error) {
	conversation, err := s.conversations.Look(ctx, j.accountID, j.id)
	if err == nil {
		j.follow(conversation)
	} else if !errors.Is(err, sdk.ErrNotFound) {
		return view{}, err
	}
	v := view{
		ID: j.id, Kind: j.kind, Name: j.name, Prompt: j.prompt, Schedule: j.schedule, Budget: j.budget, Spent: j.spentThisMonth(), Notify: j.notify,
		Paused: j.paused, ProjectID: j.projectID, ConversationID: conversation.ID, Yolo: conversation.Yolo, AcceptEdits: conversation.AcceptEdits,
	}
	if j.dueAt != nil {
		v.DueAt = new(j.dueAt.UTC())
	}
	switch j.kind {
	case onSchedule:
		v.MaxLate = spanText(time.Duration(j.lateSeconds) * time.Second)
	case onWebhook:
		v.URL = strings.TrimSuffix(s.PublicURL(), "/") + "/hooks/" + name + "/" + j.id
	}
	latest, err := s.runsOf(ctx, j, 1)
	if len(latest) > 0 {
		v.LastRun = &latest[0]
	}
	return v, err
}

func (s *service) addRoutes(host sdk.Routes) {
	host.AddRoute("GET /jobs", sdk.JSONRoute(s.listJobs))
	host.AddRoute("POST /jobs", sdk.JSONRoute(s.addJob))
	host.AddRoute("PATCH /jobs/{id}", sdk.JSONRoute(s.changeJob))
	host.AddRoute("DELETE /jobs/{id}", sdk.JSONRoute(func(r sdk.Request, _ struct{}) (any, error) {
		return nil, s.remove(r.Context(), r.Caller.AccountID, r.PathValue("id"))
	}))
	host.AddRoute("GET /jobs/{id}/runs", sdk.JSONRoute(s.listRuns))
	host.AddRoute("POST /jobs/{id}/runs", sdk.JSONRoute(s.runNow))
	host.AddRoute("POST /jobs/{id}/secret", sdk.JSONRoute(s.replaceSecret))
}

func (s *service) listJobs(r sdk.Request, _ struct{}) (any, error) {
	jobs, err := s.jobsOf(r.Context(), r.Caller.AccountID)
	views := make([]view, len(jobs))
	for i := 0; i < len(jobs) && err == nil; i++ {
		views[i], err = s.view(r.Context(), jobs[i])
	}
	return map[string]any{"items": views, "next": nil, "timezone": s.zone(r.Context()).String()}, err
}

type newJob struct {
	change
	Webhook     bool   `json:"webhook"`
	ProjectID   string `json:"projectId"`
	WorkDir     string `json:"workDir"`
	Model       string `json:"model"`
	Yolo        bool   `json:"yolo"`
	AcceptEdits bool   `json:"acceptEdits"`
}

func (s *service) addJob(r sdk.Request, in newJob) (any, error) {
	j := &job{id: newID(), accountID: r.Caller.AccountID, kind: onSchedule}
	if in.Webhook {
		j.kind = onWebhook
	}
	j, err := s.add(r.Context(), j, in.change, sdk.ConversationOptions{
		ProjectID: in.ProjectID, WorkDir: in.WorkDir, Model: in.Model, Yolo: in.Yolo, AcceptEdits: in.AcceptEdits,
	})
	if err != nil {
		return nil, err
	} else if in.Webhook {
		return s.withNewSecret(r.Context(), j)
	}
	return s.view(r.Context(), j)
}

func (s *service) changeJob(r sdk.Request, in change) (any, error) {
	defer s.changed(r.Caller.AccountID)
	var changed view
	err := s.locked(r.Context(), r.Caller.AccountID, r.PathValue("id"), func(ctx context.Context, j *job) (err error) {
		if j.kind == wakeup {
			return conflict("wakeup", "a wake-up can only be removed")
		}
		if err = s.apply(ctx, j, in); err == nil && j.paused == "" {
			err = s.alerts.Clear(ctx, pausedAlert+j.id)
		}
		if err == nil {
			changed, err = s.view(ctx, j)
		}
		return err
	})
	return changed, err
}

func (s *service) listRuns(r sdk.Request, _ struct{}) (any, error) {
	j, err := s.find(r.Context(), r.Caller.AccountID, r.PathValue("id"), "")
	if err != nil {
		return nil, err
	}
	runs, err := s.runsOf(r.Context(), j, listedRuns)
	return map[string]any{"items": runs, "next": nil}, err
}

// runNow also runs a job that is paused, so that its owner can try it.
func (s *service) runNow(r sdk.Request, _ struct{}) (any, error) {
	j, err := s.find(r.Context(), r.Caller.AccountID, r.PathValue("id"), "")
	if err != nil {
		return nil, err
	} else if j.kind == wakeup {
		return nil, conflict("wakeup", "a wake-up can only be removed")
	}
	return nil, s.trigger(r.Context(), j, sdk.Errand{Key: j.id + ":now:" + newID(), About: j.name + ", run by its owner", Text: j.prompt})
}

func (s *service) replaceSecret(r sdk.Request, _ struct{}) (any, error) {
	j, err := s.find(r.Context(), r.Caller.AccountID, r.PathValue("id"), "")
	if err != nil {
		return nil, err
	} else if j.kind != onWebhook {
		return nil, conflict("no_webhook", "only a webhook has a secret")
	}
	return s.withNewSecret(r.Context(), j)
}

func (s *service) withNewSecret(ctx context.Context, j *job) (view, error) {
	v, err := s.view(ctx, j)
	if err != nil {
		return v, err
	}
	v.Secret = rand.Text()
	return v, s.Secrets(j.accountID).Set(ctx, j.id, v.Secret)
}

// trigger fires a job outside its schedule. The prompt joins a run that is under way.
func (s *service) trigger(ctx context.Context, seen *job, prompt sdk.Errand) error {
	const maxOpenRuns = 20
	if err := s.reopen(ctx, seen); err != nil {
		return err
	}
	defer s.changed(seen.accountID)
	// What has ended is closed first, in a transaction that no refusal takes back.
	err := s.locked(ctx, seen.accountID, seen.id, func(ctx context.Context, j *job) error {
		_, _, err := s.watch(ctx, j)
		return err
	})
	if err != nil {
		return err
	}
	return s.locked(ctx, seen.accountID, seen.id, func(ctx context.Context, j *job) error {
		open, _, err := s.openRuns(ctx, j)
		switch {
		case err != nil:
		case j.isOverBudget():
			err = conflict("budget_spent", "the job has spent its budget for this month")
		case open >= maxOpenRuns:
			err = sdk.Refuse(http.StatusTooManyRequests, "job_busy", "the job has %d runs under way, which is the limit", open)
		default:
			_, err = s.fire(ctx, j, time.Now(), prompt)
		}
		return err
	})
}
