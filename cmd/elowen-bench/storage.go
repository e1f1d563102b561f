package main

import (
	"context"
	"fmt"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/client"
)

// What a conversation may take on disk.
const (
	bytesPerTextByte = 3
	bytesPerEntry    = 1500
)

// measureStorage counts what every table and index has grown by.
func measureStorage(ctx context.Context, r *rig, o options) ([]figure, error) {
	empty, _, err := r.vacuumedSize(ctx)
	if err != nil {
		return nil, err
	}
	var all []conversation
	return atScale(o.kept, func(n int) (figure, error) {
		added, err := r.runTurns(ctx, n-len(all), o.steps)
		if err != nil {
			return figure{}, err
		}
		all = append(all, added...)
		text, err := r.textBytes(ctx, all)
		if err != nil {
			return figure{}, err
		}
		size, entries, err := r.vacuumedSize(ctx)
		return figure{
			fmt.Sprintf("Storage for %d conversations of %d steps", n, o.steps), mebibytes(size - empty), "MiB",
			mebibytes(bytesPerTextByte*text + bytesPerEntry*entries), fmt.Sprintf("%d entries, %s MiB of text", entries, rounded(mebibytes(text))),
		}, err
	})
}

func (r *rig) vacuumedSize(ctx context.Context) (bytes, entries int64, err error) {
	if err = r.exec(ctx, "VACUUM"); err == nil {
		err = r.scan(ctx, `SELECT sum(pg_total_relation_size(relid))::bigint, (SELECT count(*) FROM entries) FROM pg_stat_user_tables`, &bytes, &entries)
	}
	return bytes, entries, err
}

// textBytes adds up what people, the model and tools have said.
func (r *rig) textBytes(ctx context.Context, all []conversation) (total int64, err error) {
	for _, c := range all {
		messages, err := client.All[contract.Message](ctx, r.api, string(c)+"/messages")
		if err != nil {
			return 0, err
		}
		for _, message := range messages {
			total += int64(len(message.Text))
		}
	}
	return total, nil
}
