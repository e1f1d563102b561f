package daemon

import (
	"context"

	"github.com/elowend/elowen/internal/cluster"
	"github.com/elowend/elowen/internal/db"
	"github.com/elowend/elowen/internal/store"
)

// openDatabase connects to the external server, or else starts the private one.
func (d *daemon) openDatabase(ctx context.Context) error {
	config := db.Config{URL: d.config.DatabaseURL, MaxConns: d.config.PoolSize, Logger: d.Logger}
	if config.URL == "" {
		private, err := cluster.Start(ctx, cluster.Config{Dir: d.Home.Postgres(), Getenv: d.Getenv, Progress: d.Out, Logger: d.Logger})
		if err != nil {
			return err
		}
		d.onStop(stopTimeout, "stop PostgreSQL", private.Stop)
		d.background(private.Supervise)
		config.URL, config.Direct, d.denied = private.URL(), true, private.Paths()
	}
	database, err := db.Open(ctx, config)
	if err != nil {
		return err
	}
	d.stops = append(d.stops, database.Close)
	d.database, d.store = config, store.New(database)
	return nil
}
