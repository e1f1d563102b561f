package capability

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/elowend/elowen/internal/pluginhost"
	"github.com/elowend/elowen/internal/provider/catalog"
	"github.com/elowend/elowen/internal/provider/door"
	"github.com/elowend/elowen/internal/store/usage"
	"github.com/elowend/elowen/plugins/sdk"
)

type providers struct {
	plugin
	// onlyNamed confines the plugin to those that its settings name.
	onlyNamed bool
}

func (h holder) Providers() (sdk.Providers, error) {
	all, err := give[sdk.Providers](h, sdk.CanUseProviders, providers{plugin: h.plugin})
	if err != nil && slices.ContainsFunc(h.settings, func(s sdk.Setting) bool { return s.NamesProvider }) {
		return providers{h.plugin, true}, nil
	}
	return all, err
}

func (p providers) reachable(ctx context.Context) ([]door.Info, error) {
	all, err := p.Door.List(ctx)
	if err != nil || !p.onlyNamed {
		return all, err
	}
	named, err := p.Plugins.NamedProviders(ctx, p.name)
	return slices.DeleteFunc(all, func(info door.Info) bool { return !slices.Contains(named, info.Name) }), err
}

func (p providers) List(ctx context.Context) ([]sdk.Provider, error) {
	list, err := p.reachable(ctx)
	return mapped(list, func(info door.Info) sdk.Provider {
		known, _ := catalog.Known(info.Name)
		return sdk.Provider{ID: info.Name, Label: cmp.Or(known.Label, info.Name), Type: string(info.API)}
	}), err
}

func (p providers) Image(ctx context.Context, call sdk.Call, request sdk.ImageRequest) (_ sdk.Image, err error) {
	if request.Provider, err = p.imageProvider(ctx, request.Provider); err != nil {
		return sdk.Image{}, err
	}
	c, err := p.Store.Conversations.Get(ctx, call.Turn().ConversationID)
	if err != nil {
		return sdk.Image{}, pluginhost.Public(err)
	}
	if _, err := p.granted(ctx, idOf(c.AccountID)); err != nil {
		return sdk.Image{}, err
	}
	return p.Door.Draw(ctx, usage.Origin{AccountID: c.AccountID, Surface: pluginSurface}, c.Lineage(), request)
}

func (p providers) imageProvider(ctx context.Context, name string) (string, error) {
	list, err := p.reachable(ctx)
	i := slices.IndexFunc(list, func(info door.Info) bool { return info.Name == name || name == "" && info.KnownForImages() })
	switch {
	case err != nil:
		return "", err
	case i >= 0:
		return list[i].Name, nil
	case p.onlyNamed:
		return "", fmt.Errorf("%w: name the provider in its settings, or declare %q in its manifest", sdk.ErrNoCapability, sdk.CanUseProviders)
	case name == "":
		return "", errors.New("no provider makes images: an administrator can add openai or openrouter with `elowen provider add`")
	}
	return "", fmt.Errorf("%w: there is no provider %.100q", sdk.ErrNotFound, name)
}
