package embedding

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/colorfast/colorfast/adapter/api"
)

// A Backfill is api.Upkeep's method of that name.
type Backfill func(ctx context.Context, done []api.Embedding) ([]api.Memory, error)

const (
	firstPause = 500 * time.Millisecond
	lastPause  = 30 * time.Second
	pageTime   = 5 * time.Minute // for one page, after which the embedder counts as hung
)

// Start replaces placeholders in the background, those that earlier processes left too, until stop is called.
func (c *Client) Start(ctx context.Context, backfill Backfill) (stop func() error) {
	if c.e == nil {
		return func() error { return nil }
	}
	if waiting, err := backfill(ctx, nil); err != nil || len(waiting) > 0 {
		c.wake <- struct{}{}
	}
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var loop sync.WaitGroup
	loop.Go(func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-c.wake:
			}
			for wait := firstPause; pause(ctx, wait); wait = min(2*wait, lastPause) {
				if c.fill(ctx, backfill) == nil {
					break
				}
			}
		}
	})
	return func() error {
		cancel()
		loop.Wait()
		return nil
	}
}

// catchUp wakes the loop after a write. A request's placeholder is stored only when its run ends, so any write may hold one.
func (c *Client) catchUp() {
	if c.deferred.Load() == 0 {
		return
	}
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

// fill embeds until no memory waits.
func (c *Client) fill(ctx context.Context, backfill Backfill) error {
	var done []api.Embedding
	for {
		waiting, err := backfill(ctx, done)
		if err != nil || len(waiting) == 0 {
			return err
		}
		done, err = c.page(ctx, waiting)
		if ctx.Err() == nil {
			c.note(err)
		}
		if err != nil {
			return err
		}
	}
}

// page embeds some memories. One that the embedder refuses gets no vector, so that it holds up no other.
func (c *Client) page(ctx context.Context, memories []api.Memory) (done []api.Embedding, err error) {
	ctx, cancel := context.WithTimeout(ctx, pageTime)
	defer cancel()
	items := make([]api.Item, len(memories))
	for i, m := range memories {
		items[i].Text = m.Text[:min(len(m.Text), api.MaxText)] // a rewritten one can be of any size
	}
	items, err = c.items(ctx, Reliable(c.e), items)
	switch refused := errors.Is(err, errRefused); {
	case refused && len(memories) == 1:
		c.log.Warn().Str("record", memories[0].Label.Record).Msg("the embedder refuses a memory, which only its words will find")
		return []api.Embedding{{Memory: memories[0].ID}}, nil
	case refused:
		for one := range slices.Chunk(memories, 1) {
			more, err := c.page(ctx, one)
			if err != nil {
				return nil, err
			}
			done = append(done, more...)
		}
		return done, nil
	case err != nil:
		return nil, err
	}
	for i, m := range memories {
		done = append(done, api.Embedding{Memory: m.ID, Vector: items[i].Vector})
	}
	return done, nil
}
