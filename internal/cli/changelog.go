package cli

import (
	"context"
	"net/http"

	"github.com/spf13/cobra"

	"github.com/elowend/elowen/internal/api/contract"
)

type release struct {
	Version  string `json:"version"`
	Unread   bool   `json:"unread"`
	Features []struct {
		Title string `json:"title"`
		Text  string `json:"text"`
	} `json:"features"`
}

func (a *app) changelogCommand() *cobra.Command {
	var asJSON bool
	command := leaf("changelog", "Read what each release offers you", func(ctx context.Context, _ []string) error {
		releases, err := fetchAll[release](ctx, a, "/plugins/changelog/releases")
		if err != nil {
			return err
		} else if asJSON {
			return a.out.json(contract.List[release]{Items: releases})
		}
		for _, r := range releases {
			a.out.linef("Elowen %s", r.Version)
			for _, feature := range r.Features {
				a.out.linef("  %s: %s", feature.Title, feature.Text)
			}
		}
		_ = a.call(ctx, http.MethodPost, "/plugins/changelog/read", nil, nil) // a token that can only read leaves the badge
		return nil
	})
	jsonFlag(command, &asJSON)
	return command
}
