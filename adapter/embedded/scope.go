package embedded

import (
	"context"

	"github.com/colorfast/colorfast/internal/sqlite"
)

// ScopeIDs returns the IDs of the points that have this scope.
func (b *Backend) ScopeIDs(ctx context.Context, scope string) (ids []string, err error) {
	err = b.transact(ctx, b.reader, sqlite.Reading, func(c *conn) error {
		ids = nil
		return c.Run("SELECT id FROM points WHERE scope = ?", func(s *sqlite.Row) { ids = append(ids, s.ColumnText(0)) }, scope)
	})
	return ids, err
}
