package pgtest

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"time"
)

// Taking server connections in turn exposes any reliance on session state.
const pgBouncerConfig = `[databases]
* = host=%[1]s port=5432 user=elowen

[pgbouncer]
pool_mode = transaction
server_round_robin = 1
default_pool_size = 16
max_client_conn = 1000
auth_type = any
listen_port = 5432
unix_socket_dir = %[2]s
pidfile = %[2]s/pid
log_connections = 0
log_disconnections = 0
`

func (s *server) startPgBouncer(ctx context.Context, root string) error {
	program, err := exec.LookPath("pgbouncer")
	if err != nil {
		if program, err = exec.LookPath("/usr/sbin/pgbouncer"); err != nil {
			return errors.New("ELOWEN_TEST_PGBOUNCER needs the program pgbouncer: install it")
		}
	}
	dir, upstream := filepath.Join(root, "pgbouncer"), socketDir(s.adminURL)
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	config := filepath.Join(dir, "pgbouncer.ini")
	args := []string{config}
	if os.Geteuid() == 0 {
		// PgBouncer refuses root, and the cluster admits only root: a relay joins them.
		if err := s.relayForNobody(dir, upstream); err != nil {
			return err
		}
		upstream, args = filepath.Join(dir, "relay"), []string{"--user", "nobody", config}
	}
	if err := os.WriteFile(config, fmt.Appendf(nil, pgBouncerConfig, upstream, dir), 0o644); err != nil {
		return err
	}
	s.clientURL = withSocketDir(s.adminURL, dir)
	return s.runUntilListening(ctx, exec.Command(program, args...), dir)
}

// relayForNobody gives dir to the user nobody, with a way to upstream in dir/relay.
func (s *server) relayForNobody(dir, upstream string) error {
	nobody, err := user.Lookup("nobody")
	if err != nil {
		return err
	}
	uid, err := strconv.Atoi(nobody.Uid)
	if err != nil {
		return err
	}
	relayDir := filepath.Join(dir, "relay")
	if err := os.Mkdir(relayDir, 0o700); err != nil {
		return err
	}
	relay, err := listen(relayDir, upstream)
	if err != nil {
		return err
	}
	s.cleanups = append(s.cleanups, relay.Close)
	return errors.Join(os.Chown(dir, uid, -1), os.Chown(relayDir, uid, -1), os.Chown(filepath.Join(relayDir, socketName), uid, -1))
}

func (s *server) runUntilListening(ctx context.Context, cmd *exec.Cmd, dir string) error {
	log, err := os.Create(filepath.Join(dir, "log"))
	if err != nil {
		return err
	}
	defer log.Close()
	cmd.Stderr = log
	if err := cmd.Start(); err != nil {
		return err
	}
	exited := make(chan struct{})
	go func() {
		defer close(exited)
		_ = cmd.Wait() // it is killed, or its log says why it ended
	}()
	s.cleanups = append(s.cleanups, func() error {
		_ = cmd.Process.Kill() // it may have ended already
		<-exited
		return os.RemoveAll(filepath.Join(dir, "pid"))
	})
	for {
		if conn, err := net.Dial("unix", filepath.Join(dir, socketName)); err == nil {
			return conn.Close()
		}
		select {
		case <-time.After(5 * time.Millisecond):
		case <-ctx.Done():
			return ctx.Err()
		case <-exited:
			said, _ := os.ReadFile(log.Name())
			return fmt.Errorf("PgBouncer did not start: %s", said)
		}
	}
}
