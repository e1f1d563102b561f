package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/jackc/pgx/v5"
)

// connected lends a connection. None is kept, since its backend would count
// towards the server's memory.
func (r *rig) connected(ctx context.Context, use func(*pgx.Conn) error) error {
	conn, err := pgx.Connect(ctx, r.databaseURL)
	if err != nil {
		return err
	}
	return errors.Join(use(conn), conn.Close(ctx))
}

func (r *rig) exec(ctx context.Context, sql string) error {
	return r.connected(ctx, func(conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, sql)
		return err
	})
}

func (r *rig) scan(ctx context.Context, sql string, into ...any) error {
	return r.connected(ctx, func(conn *pgx.Conn) error { return conn.QueryRow(ctx, sql).Scan(into...) })
}

func (r *rig) describeServer(ctx context.Context) (description string, err error) {
	err = r.scan(ctx, `SELECT format('PostgreSQL %s with fsync %s and synchronous_commit %s',
		current_setting('server_version'), current_setting('fsync'), current_setting('synchronous_commit'))`, &description)
	return description, err
}

func (r *rig) postmaster(ctx context.Context) (pid int, err error) {
	err = r.scan(ctx, `SELECT split_part(pg_read_file('postmaster.pid'), E'\n', 1)::integer`, &pid)
	return pid, err
}

func (r *rig) printStatements(ctx context.Context, out io.Writer) error {
	if err := r.exec(ctx, "CREATE EXTENSION IF NOT EXISTS pg_stat_statements"); err != nil {
		return err
	}
	return r.connected(ctx, func(conn *pgx.Conn) error {
		var calls int64
		var total, blocks float64
		var sql string
		rows, _ := conn.Query(ctx, `SELECT calls, total_exec_time, (shared_blks_hit + shared_blks_read)::float / calls, query
			FROM pg_stat_statements WHERE calls > 1 ORDER BY total_exec_time DESC LIMIT 16`) // the rows carry the error
		_, err := pgx.ForEachRow(rows, []any{&calls, &total, &blocks, &sql}, func() error {
			_, err := fmt.Fprintf(out, "%7d calls %7.3f ms and %6.1f blocks each  %.80s\n",
				calls, total/float64(calls), blocks, strings.Join(strings.Fields(sql), " "))
			return err
		})
		return err
	})
}
