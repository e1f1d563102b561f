// Package e2e tests the real binary from outside: over HTTP and from the command
// line, on real PostgreSQL, with a scripted model.
package e2e
