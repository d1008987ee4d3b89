package embedded

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"

	"github.com/tidwall/gjson"

	"github.com/colorfast/colorfast/adapter"
	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/internal/filter"
	"github.com/colorfast/colorfast/internal/sqlite"
)

// Prepare implements adapter.Backend.
func (b *Backend) Prepare(ctx context.Context, dimensions int) error {
	return b.transact(ctx, b.writer, sqlite.Writing, func(c *conn) error { return c.prepare(dimensions) })
}

// Put implements adapter.Backend. It stores all of the points or none.
func (b *Backend) Put(ctx context.Context, points []adapter.Point) error {
	if len(points) == 0 {
		return nil
	}
	for _, p := range points {
		if err := checkPoint(p); err != nil {
			return err
		}
	}
	return b.transact(ctx, b.writer, sqlite.Writing, func(c *conn) error {
		var vector []byte
		for i, p := range points {
			if i == 0 || len(p.Vector) != len(points[0].Vector) {
				if err := c.prepare(len(p.Vector)); err != nil {
					return err
				}
			}
			vector = vector[:0]
			for _, x := range p.Vector {
				vector = binary.LittleEndian.AppendUint32(vector, math.Float32bits(x))
			}
			err := c.Run("INSERT OR REPLACE INTO points VALUES (?, ?, ?, ?, ?, ?, ?)", nil,
				p.ID, p.Scope, string(p.Shelf), p.Message, p.Text, string(p.Metadata), vector)
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func checkPoint(p adapter.Point) error {
	if id, _ := filter.CanonicalID(p.ID); id != p.ID {
		return fmt.Errorf("%w: the point ID %.60q is not a canonical UUID or a whole number", api.ErrInvalid, p.ID)
	}
	if len(p.Metadata) > 0 && (!gjson.ValidBytes(p.Metadata) || !gjson.ParseBytes(p.Metadata).IsObject()) {
		return fmt.Errorf("%w: metadata must be a JSON object", api.ErrInvalid)
	}
	return checkFinite(p.Vector)
}

var errNotFinite = fmt.Errorf("%w: a vector holds NaN or infinity; check the embedder", api.ErrInvalid)

func checkFinite(v []float32) error {
	if n := length(v); math.IsNaN(n) || math.IsInf(n, 0) {
		return errNotFinite
	}
	return nil
}

// Shelve implements adapter.Backend.
func (b *Backend) Shelve(ctx context.Context, ids []string, scope string, shelf adapter.Shelf) error {
	return b.transact(ctx, b.writer, sqlite.Writing, func(c *conn) error {
		for _, id := range ids {
			if err := c.Run("UPDATE points SET scope = ?, shelf = ? WHERE id = ?", nil, scope, string(shelf), id); err != nil {
				return err
			}
		}
		return nil
	})
}

// Delete implements adapter.Backend. When it returns nil, the points' text,
// metadata and vectors are in none of the store's files.
func (b *Backend) Delete(ctx context.Context, ids []string) error {
	if len(ids) == 0 {
		return nil
	}
	err := b.transact(ctx, b.writer, sqlite.Writing, func(c *conn) error {
		for _, id := range ids {
			if err := c.Run("DELETE FROM points WHERE id = ?", nil, id); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return b.explain(ctx, b.writer.use(ctx, func(c *conn) error { return c.Scrub(ctx) }))
}
