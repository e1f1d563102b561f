package executor

import (
	"slices"
	"strings"
)

// The variables that commands inherit, by name and by prefix.
const (
	inheritedNames = "HOME USER LOGNAME SHELL PATH LANG LANGUAGE TZ TMPDIR " +
		"CC CXX AR CFLAGS CXXFLAGS CPPFLAGS LDFLAGS CPATH LIBRARY_PATH LD_LIBRARY_PATH MAKEFLAGS SDKROOT DEVELOPER_DIR " +
		"HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY SSL_CERT_FILE SSL_CERT_DIR CURL_CA_BUNDLE REQUESTS_CA_BUNDLE " +
		"VIRTUAL_ENV JAVA_HOME MAVEN_HOME GRADLE_USER_HOME ANDROID_HOME DOTNET_ROOT GEM_HOME GEM_PATH PNPM_HOME " +
		"NODE_PATH NODE_OPTIONS NODE_EXTRA_CA_CERTS GIT_AUTHOR_NAME GIT_AUTHOR_EMAIL GIT_COMMITTER_NAME GIT_COMMITTER_EMAIL"
	inheritedPrefixes = "LC_ XDG_ CGO_ PKG_CONFIG CARGO_ RUST PYTHON PYENV_ PIP_ UV_ CONDA_ MAMBA_ " +
		"NPM_CONFIG_ NVM_ RBENV_ ASDF_ MISE_ HOMEBREW_"
	secretWords = "KEY TOKEN SECRET PASS CREDENTIAL AUTH COOKIE PRIVATE_ DSN"
)

// commandEnvironment picks what toolchains need from this process's environment,
// and nothing that looks like a secret.
func commandEnvironment(inherited []string, path string) []string {
	names, prefixes, secrets := strings.Fields(inheritedNames), strings.Fields(inheritedPrefixes), strings.Fields(secretWords)
	// Nobody is at a terminal to page through output or to type a password.
	environment := []string{"TERM=dumb", "PAGER=cat", "GIT_PAGER=cat", "GIT_EDITOR=true", "GIT_TERMINAL_PROMPT=0"}
	for _, variable := range inherited {
		name, value, _ := strings.Cut(variable, "=")
		name = strings.ToUpper(name)
		inFamily := isGoVariable(name) || slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(name, p) })
		secret := slices.ContainsFunc(secrets, func(word string) bool { return strings.Contains(name, word) })
		if (slices.Contains(names, name) || inFamily && !secret) && !holdsCredentials(value) {
			environment = append(environment, variable)
		}
	}
	if path != "" {
		environment = append(environment, "PATH="+path) // the last one wins
	}
	return environment
}

// isGoVariable tells GOPATH and GOFLAGS from GOOGLE_CLIENT_ID.
func isGoVariable(name string) bool {
	return strings.HasPrefix(name, "GO") && !strings.Contains(name, "_")
}

// holdsCredentials finds a URL with a user or a query, and the user:password@host
// that proxy settings allow.
func holdsCredentials(value string) bool {
	parts := strings.Split(value, "://")
	for _, url := range parts[1:] {
		if authority, _, _ := strings.Cut(url, "/"); strings.Contains(authority, "@") || strings.Contains(url, "?") {
			return true
		}
	}
	user, _, found := strings.Cut(parts[0], "@")
	return found && strings.Contains(user, ":") && !strings.Contains(user, "/")
}
