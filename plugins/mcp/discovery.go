package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"
)

// authority is the authorization server of an MCP server, and what to ask it for.
type authority struct {
	*oauthex.AuthServerMeta
	resource string
	scopes   []string
}

// findAuthority follows RFC 9728 and then RFC 8414. A server that does not
// describe itself is taken to be its own authority, as older ones are.
func findAuthority(ctx context.Context, serverURL string) (a authority, err error) {
	address, err := url.Parse(serverURL)
	if err != nil {
		return a, err
	}
	challenge := challengeOf(ctx, serverURL)
	origin := address.Scheme + "://" + address.Host
	issuer, wellKnown := origin, origin+"/.well-known/oauth-protected-resource"
	a.resource, a.scopes = origin+address.EscapedPath(), strings.Fields(challenge["scope"])
	places := []string{challenge["resource_metadata"], wellKnown + strings.TrimSuffix(address.EscapedPath(), "/"), wellKnown}
	if described := describedResource(ctx, places, []string{a.resource, origin, origin + "/"}); described != nil {
		if issuer, a.resource = described.AuthorizationServers[0], described.Resource; len(a.scopes) == 0 {
			a.scopes = described.ScopesSupported
		}
	}
	switch a.AuthServerMeta, err = auth.GetAuthServerMetadata(ctx, issuer, oauthClient()); {
	case err != nil:
		return a, err
	case a.AuthServerMeta == nil:
		return a, fmt.Errorf("%s publishes no OAuth metadata: if the server takes a key, add it again with that as a header", issuer)
	case !slices.Contains(a.CodeChallengeMethodsSupported, "S256"):
		return a, fmt.Errorf("%s does not offer PKCE with S256", issuer)
	case !strings.HasPrefix(a.AuthorizationEndpoint, "http://") && !strings.HasPrefix(a.AuthorizationEndpoint, "https://"):
		return a, fmt.Errorf("%s names no page to log in at", issuer)
	}
	return a, nil
}

// describedResource returns the first metadata that is about one of the resources.
func describedResource(ctx context.Context, places, resources []string) *oauthex.ProtectedResourceMetadata {
	for _, place := range places {
		for _, resource := range resources {
			described, err := oauthex.GetProtectedResourceMetadata(ctx, place, resource, oauthClient())
			if err == nil && described != nil && len(described.AuthorizationServers) > 0 {
				return described
			}
		}
	}
	return nil
}

// challengeOf returns the parameters with which a server refuses a stranger, if any.
func challengeOf(ctx context.Context, serverURL string) map[string]string {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, serverURL, strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"ping"}`))
	if err != nil {
		return nil
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")
	response, err := oauthClient().Do(request)
	if err != nil {
		return nil
	}
	_ = response.Body.Close()
	challenges, _ := oauthex.ParseWWWAuthenticate(response.Header.Values("WWW-Authenticate")) // the well-known places are left
	for _, challenge := range challenges {
		if strings.EqualFold(challenge.Scheme, "bearer") {
			return challenge.Params
		}
	}
	return nil
}

// client returns a login without a token, for the given client or a newly registered one.
func (a authority) client(ctx context.Context, id, secret, name, callback string) (login, error) {
	method := "client_secret_basic"
	if slices.Contains(a.TokenEndpointAuthMethodsSupported, "client_secret_post") {
		method = "client_secret_post"
	}
	if id == "" {
		if a.RegistrationEndpoint == "" {
			return login{}, errors.New("it registers no clients: make one there with the redirect URI " + callback + ", and add the server again with its client id")
		}
		if slices.Contains(a.TokenEndpointAuthMethodsSupported, "none") {
			method = "none"
		}
		registered, err := oauthex.RegisterClient(ctx, a.RegistrationEndpoint, &oauthex.ClientRegistrationMetadata{
			ClientName: name, RedirectURIs: []string{callback}, TokenEndpointAuthMethod: method, Scope: strings.Join(a.scopes, " "),
			GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"},
		}, oauthClient())
		if err != nil {
			return login{}, err
		}
		id, secret, method = registered.ClientID, registered.ClientSecret, cmp.Or(registered.TokenEndpointAuthMethod, method)
	}
	l := login{ClientID: id, ClientSecret: secret, AuthStyle: oauth2.AuthStyleInParams, TokenURL: a.TokenEndpoint, Resource: a.resource}
	if secret != "" && method == "client_secret_basic" {
		l.AuthStyle = oauth2.AuthStyleInHeader
	}
	return l, nil
}
