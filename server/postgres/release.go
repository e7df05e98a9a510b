package postgres

import (
	"context"
	"encoding/json"

	"github.com/lookbackdb/lookback/server/connector"
	"github.com/lookbackdb/lookback/sql/types"
)

// release drops what a dropped source made upstream.
func release(ctx context.Context, options *connector.Options, initial []byte) error {
	var p progress
	if err := json.Unmarshal(initial, &p); err != nil {
		return err
	}
	left, commands := "replication slot", "SELECT pg_drop_replication_slot('"+p.Slot+"');"
	if !options.Has("publication") {
		left, commands = "replication slot and publication", commands+" DROP PUBLICATION IF EXISTS "+p.Slot+";"
	}
	if err := dropUpstream(ctx, options, p.Slot); err != nil {
		return types.Errorf(types.Warning, "the %s %s may be left upstream", left, p.Slot).WithDetail("%s.", err).
			WithHint("A slot keeps the upstream's log from being removed, until its disk is full. Run there: %s", commands)
	}
	return nil
}

func dropUpstream(ctx context.Context, options *connector.Options, slot string) error {
	s, err := readSourceOptions(options)
	if err != nil {
		return err
	}
	sender, err := s.connect(ctx, replication)
	if err != nil {
		return err
	}
	defer sender.close()
	if err = lockSlot(ctx, sender, slot); err == nil {
		err = dropSlot(ctx, sender, slot)
	}
	if err == nil && s.publication == "" {
		err = sender.exec(ctx, impatient+"DROP PUBLICATION IF EXISTS "+slot)
	}
	return err
}
