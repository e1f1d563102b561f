package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/provider"
	"github.com/elowend/elowen/internal/provider/catalog"
)

func (a *app) readHeaders(flags []string) (headers map[string]string, err error) {
	headers = map[string]string{}
	for _, flag := range flags {
		name, variable, ok := strings.Cut(flag, "=")
		if !ok || name == "" || strings.ContainsAny(name, ": ") {
			return nil, usagef("--header is NAME=VAR, where the environment variable VAR holds the value")
		}
		if headers[name], err = a.secretFrom("--header", variable); err != nil {
			return nil, err
		}
	}
	return headers, nil
}

// secretFrom reads the variable that a flag names. It does not repeat what is
// no such name, since that may be the secret itself.
func (a *app) secretFrom(flag, variable string) (string, error) {
	const inName = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"
	if secret := strings.TrimSpace(strings.TrimPrefix(a.Getenv(variable), byteOrderMark)); secret != "" {
		return secret, nil
	}
	if variable == "" || strings.Trim(variable, inName) != "" || (len(variable) > 30 && variable != strings.ToUpper(variable)) {
		return "", usagef("%s takes the name of an environment variable, not its value", flag)
	}
	return "", fmt.Errorf("the variable %s, which %s names, is unset or empty: export it first", variable, flag)
}

// findKey returns a provider's key, which is empty for one that needs none.
func (a *app) findKey(ctx context.Context, want contract.NewProvider, keyEnv string) (key string, err error) {
	if keyEnv != "" {
		return a.secretFrom("--api-key-env", keyEnv)
	}
	named, _ := catalog.Known(want.Name)
	// A service's usual variable goes to that service alone, whatever the name.
	owner := serviceAt(cmp.Or(want.BaseURL, named.BaseURL, catalog.DefaultURL(provider.API(want.API))))
	if owner.KeyEnv != "" && a.env(owner.KeyEnv) != "" {
		a.log.linef("Using the key in %s", owner.KeyEnv)
		return a.env(owner.KeyEnv), nil
	}
	if console := a.openConsole(); console != nil && !named.Keyless && !owner.Keyless {
		key, err = console.readSecret(ctx, "API key for "+want.Name+" (hidden; Enter for none): ")
	}
	if err == nil && key == "" && owner.KeyEnv != "" && !want.Replace {
		err = fmt.Errorf("%s needs a key: export %s, or name another variable with --api-key-env", want.Name, owner.KeyEnv)
	}
	return key, err
}

// serviceAt returns the well-known service at a URL, or the zero value.
func serviceAt(baseURL string) catalog.Service {
	for _, service := range catalog.Services() {
		if strings.EqualFold(strings.TrimRight(strings.TrimSpace(baseURL), "/"), service.BaseURL) {
			return service
		}
	}
	return catalog.Service{}
}
