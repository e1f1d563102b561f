package process

import (
	"context"
	"time"

	"github.com/elowend/elowen/plugins/sdk"
)

// statusTimeout bounds the wait for a shell that even a kill does not end.
const statusTimeout = 200 * time.Millisecond

// supervisor follows one command from its release until its tree is gone. It
// alone writes the command's record, so that no Save can follow the Finish.
type supervisor struct {
	registry *Registry
	command  *command
	process  sdk.Process
	record   Record
}

func (s *supervisor) run() {
	status, reason := s.awaitShell()
	exit := s.command.settle(s.record, status, reason)
	if status.Lingering {
		s.linger(exit)
		s.registry.finish(s.record, nil)
	} else {
		s.registry.finish(s.record, exit)
	}
	s.registry.remove(s.command, exit != nil || status.Lingering)
}

// awaitShell returns the shell's status, with the reason if it had to be ended.
func (s *supervisor) awaitShell() (sdk.ExitStatus, error) {
	var unreachable <-chan struct{}
	if linked, ok := s.process.(interface{ Unreachable() <-chan struct{} }); ok {
		unreachable = linked.Unreachable()
	}
	for {
		select {
		case status := <-s.process.Exited():
			return status, nil
		case <-unreachable: // it reports when its computer is back
			if unreachable = nil; len(s.process.Exited()) == 0 {
				s.moveToBackground()
			}
		case <-s.command.detaching:
			s.moveToBackground()
		case <-s.command.ending.Done():
			s.kill()
			status := sdk.ExitStatus{Code: -1}
			select {
			case status = <-s.process.Exited():
			case <-time.After(statusTimeout):
			}
			status.Lingering = false
			return status, context.Cause(s.command.ending)
		}
	}
}

func (s *supervisor) moveToBackground() {
	if s.record.Mode != sdk.ProcessForeground {
		return
	}
	job := s.record
	job.Mode = sdk.ProcessJob
	s.save(job)
	if s.command.ending.Err() != nil {
		return // its tool call is still there to report the end
	}
	s.record = job
	s.command.update(func(state *sdk.ProcessReport) { state.Mode = job.Mode })
	s.registry.changed(job.ConversationID)
	close(s.command.released)
}

// linger watches over the processes that the shell left behind. They keep a
// foreground record, which recovery ends without a second exit.
func (s *supervisor) linger(exit *Exit) {
	if exit != nil {
		reported := s.record
		s.record.ID, s.record.Mode = reported.ID+"-rest", sdk.ProcessForeground
		s.save(s.record)
		// A store that is down must not delay a kill.
		stop := context.AfterFunc(s.command.ending, s.kill)
		s.registry.finish(reported, exit)
		stop()
	}
	s.command.update(func(state *sdk.ProcessReport) { state.Mode, state.Lingering = sdk.ProcessService, true })
	s.registry.changed(s.record.ConversationID)
	if exit == nil {
		close(s.command.released)
	}
	select {
	case <-s.process.Gone():
	case <-s.command.ending.Done():
		s.kill()
	}
	s.command.update(func(state *sdk.ProcessReport) { state.Lingering = false })
}

// save carries on after a failure: the command is running either way.
func (s *supervisor) save(record Record) {
	if err := s.registry.save(s.command.ending, record); err != nil && s.command.ending.Err() == nil {
		s.registry.logger.Error("cannot update a process's record", "process", record.ID, "error", err)
	}
}

func (s *supervisor) kill() {
	if err := s.process.Kill(); err != nil {
		s.registry.logger.Warn("cannot end all of a process's tree", "process", s.command.id, "error", err)
	}
}
