package main

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"

	"github.com/elowend/elowen/internal/api/contract"
)

const remoteTarget = 1 // millisecond more than on the host

// measureTargets takes the same steps on each target in turn, so that the
// machine's noise falls on all alike.
func measureTargets(ctx context.Context, r *rig, o options) (figures []figure, err error) {
	if err := r.pair(ctx, r.api.URL); err != nil {
		return nil, err
	}
	managed, err := r.managedProject(ctx)
	if err != nil {
		return nil, err
	}
	targets := []struct {
		name, project string
		steps         samples
	}{{name: "the host"}, {name: "a sandbox", project: managed}, {name: "a paired computer", project: r.computer.id}}
	for range o.rounds {
		for i := range targets {
			r.project = targets[i].project
			steps, _, err := r.timeSteps(ctx, 2*tenth(o.steps), false)
			if err != nil {
				return nil, fmt.Errorf("on %s: %w", targets[i].name, err)
			}
			targets[i].steps = append(targets[i].steps, steps...)
		}
	}
	host := targets[0].steps
	for _, t := range targets[1:] {
		figures = append(figures, figure{
			name: "A tool call on " + t.name + ", over the host", value: t.steps.median() - host.median(), unit: "ms", target: remoteTarget,
			detail: fmt.Sprintf("a step takes %s ms there, and %s ms on the host", rounded(t.steps.median()), rounded(host.median())),
		})
	}
	return figures, nil
}

// managedProject returns the id of one that has the notes.
func (r *rig) managedProject(ctx context.Context) (string, error) {
	var made contract.Project
	if err := r.api.Call(ctx, http.MethodPost, "/projects", contract.NewProject{Name: "managed", Kind: "managed"}, &made); err != nil {
		return "", err
	}
	files := r.home.ProjectFiles(made.ID)
	if err := os.MkdirAll(files, 0o700); err != nil {
		return "", err
	}
	return made.ID, os.WriteFile(filepath.Join(files, notesFile), []byte(notes), 0o644)
}
