//go:build !linux

package daemon

// Conceal does nothing here. On Linux it keeps this process's environment and
// memory from the other processes of its user.
func Conceal() error { return nil }
