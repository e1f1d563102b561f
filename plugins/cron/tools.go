package cron

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/elowend/elowen/plugins/sdk"
)

func (s *service) addTools(host sdk.Registrar) {
	spec := func(name, description string) sdk.Spec {
		return sdk.Spec{Name: name, Description: description, Repeatable: true, Deferred: true, InDaemon: true}
	}
	list := spec("CronList", "List the person's scheduled jobs, webhooks and wake-ups.")
	list.ReadOnly = true
	host.AddTool(sdk.NewTool(spec("CronAdd", "Run a prompt on a schedule, in a new conversation in this project. "+
		"That sees nothing of this one and nobody attends it, so the prompt must stand alone, and a call that needs approval is denied."), s.addByModel))
	host.AddTool(sdk.NewTool(list, s.listForModel))
	host.AddTool(sdk.NewTool(spec("CronRemove", "Remove a job or a wake-up."), s.removeByModel))
	host.AddTool(sdk.NewTool(spec("ScheduleWakeup", "Come back to this conversation once, later, with a prompt. "+
		"End your turn afterwards. Nobody attends the turn that it begins."), s.scheduleWakeup))
}

// idOf is the same when a call is run again. A call's id can come back after a
// clear, so its arguments count too.
func idOf(call sdk.Call, arguments any) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q%q%#v", call.Turn().ConversationID, call.ID(), arguments))
	return hex.EncodeToString(sum[:])[:idLength]
}

type addInput struct {
	Name     string  `json:"name"`
	Schedule string  `json:"schedule" jsonschema:"every 15m, daily 07:30, weekly sun 20:00, or five cron fields. In the instance's timezone"`
	Prompt   string  `json:"prompt"`
	MaxLate  string  `json:"max_late,omitempty" jsonschema:"How late it may still run. Default 1h"`
	Budget   float64 `json:"budget,omitempty" jsonschema:"Dollars a month, if less than the default"`
	Notify   bool    `json:"notify,omitempty" jsonschema:"Send the person each run's answer"`
	Yolo     bool    `json:"yolo,omitempty" jsonschema:"Allow what needs approval. Only if this conversation does"`
}

func (in addInput) Validate() error {
	_, err := parseSchedule(in.Schedule)
	return err
}

func (s *service) addByModel(ctx context.Context, call sdk.Call, in addInput) (sdk.Result, error) {
	turn := call.Turn()
	limits, err := s.settings(ctx)
	switch {
	case err != nil:
		return sdk.Result{}, err
	case turn.Unattended: // or a job could outgrow its budget by making others
		return sdk.Result{}, errors.New("a job can be added only while the person is there")
	case in.Budget > cmp.Or(limits.BudgetDollars, maxBudget/1e6):
		return sdk.Result{}, fmt.Errorf("only the person can give a job more than $%g a month", cmp.Or(limits.BudgetDollars, maxBudget/1e6))
	}
	want := change{Name: &in.Name, Prompt: &in.Prompt, Schedule: &in.Schedule, Notify: &in.Notify}
	if in.MaxLate != "" {
		want.MaxLate = &in.MaxLate
	}
	if budget := microDollars(in.Budget); budget != 0 {
		want.Budget = &budget
	}
	j := &job{id: idOf(call, in), accountID: turn.Sender.AccountID, kind: onSchedule}
	if j, err = s.add(ctx, j, want, sdk.ConversationOptions{Within: turn.ConversationID, Yolo: in.Yolo}); err != nil {
		return sdk.Result{}, err
	}
	return sdk.Result{Text: "Added " + j.describe(s.zone(ctx))}, nil
}

func (j *job) describe(zone *time.Location) string {
	text := fmt.Sprintf("%s %q (%s)", j.id, j.name, cmp.Or(j.schedule, j.kind))
	if j.dueAt != nil {
		text += ", next due " + j.dueAt.In(zone).Format("Mon 2006-01-02 15:04 MST")
	}
	if j.paused != "" {
		text += ". " + j.paused
	}
	return text
}

func (s *service) listForModel(ctx context.Context, call sdk.Call, _ struct{}) (sdk.Result, error) {
	jobs, err := s.jobsOf(ctx, call.Turn().Sender.AccountID)
	lines, zone := make([]string, len(jobs)), s.zone(ctx)
	for i, j := range jobs {
		lines[i] = j.describe(zone) + "\n  " + excerpt(j.prompt)
	}
	return sdk.Result{Text: cmp.Or(strings.Join(lines, "\n"), "There is no job.")}, err
}

type removeInput struct {
	ID string `json:"id" jsonschema:"From CronList"`
}

func (s *service) removeByModel(ctx context.Context, call sdk.Call, in removeInput) (sdk.Result, error) {
	err := s.remove(ctx, call.Turn().Sender.AccountID, in.ID)
	if errors.Is(err, errNoJob) { // perhaps this very call has removed it, before a crash
		return sdk.Result{Text: fmt.Sprintf("There is no job %q, or none any more.", in.ID)}, nil
	}
	return sdk.Result{Text: "Removed " + in.ID}, err
}

type wakeupInput struct {
	After  string `json:"after" jsonschema:"Such as 20m, 3h or 2d"`
	Prompt string `json:"prompt" jsonschema:"What to do then"`
}

func (in wakeupInput) Validate() error {
	_, err := parseSpan(in.After)
	return err
}

func (s *service) scheduleWakeup(ctx context.Context, call sdk.Call, in wakeupInput) (sdk.Result, error) {
	turn := call.Turn()
	after, _ := parseSpan(in.After) // Validate has read it
	title := []rune(excerpt(in.Prompt))
	j := &job{
		id: idOf(call, in), accountID: turn.Sender.AccountID, kind: wakeup, prompt: in.Prompt, projectID: turn.Project.ID,
		name: string(title[:min(len(title), maxNameRunes)]), dueAt: new(time.Now().Add(after)),
	}
	if j.name == "" {
		j.name = wakeup // so that the refusal names the prompt
	}
	if err := cmp.Or(j.validate(), s.checkInterval(ctx, after), s.checkNoRun(ctx, turn)); err != nil {
		return sdk.Result{}, err
	}
	defer s.changed(j.accountID)
	err := s.db.Tx(ctx, func(ctx context.Context) error {
		if earlier, err := s.find(ctx, j.accountID, j.id, ""); !errors.Is(err, errNoJob) {
			j = cmp.Or(earlier, j)
			return err
		}
		if err := s.checkRoom(ctx, j.accountID); err != nil {
			return err
		}
		if err := s.conversations.Adopt(ctx, call, j.id); err != nil {
			return err
		}
		return s.insert(ctx, j)
	})
	return sdk.Result{Text: "Scheduled " + j.describe(s.zone(ctx))}, err
}

// checkNoRun refuses a job's own conversation, where a wake-up would escape the budget.
func (s *service) checkNoRun(ctx context.Context, turn sdk.Turn) error {
	jobs, err := s.jobs(ctx, `WHERE account_id = $1 AND id IN (SELECT job_id FROM {schema}.runs WHERE outcome = 'running')`, turn.Sender.AccountID)
	if err != nil {
		return err
	}
	for _, j := range jobs {
		conversation, err := s.conversations.Look(ctx, j.accountID, j.id)
		if conversation.ID == turn.ConversationID {
			return errors.New("this is a job's run, which cannot schedule a wake-up: leave the rest to its next run")
		} else if ignoring(sdk.ErrNotFound, err) != nil {
			return err
		}
	}
	return nil
}
