package backend

import "context"

// A ScopeLister is a Backend that can list one scope's points without reading all the others.
type ScopeLister interface {
	// ScopeIDs returns the IDs of the points that have this scope.
	ScopeIDs(ctx context.Context, scope string) ([]string, error)
}

// ScopeIDs returns the IDs of the points that have a scope, from any Backend.
func ScopeIDs(ctx context.Context, b Backend, scope string) (ids []string, err error) {
	if lister, ok := b.(ScopeLister); ok {
		return lister.ScopeIDs(ctx, scope)
	}
	for cursor := ""; ; {
		var page []Point
		if page, cursor, err = b.Scan(ctx, nil, cursor, 512); err != nil {
			return nil, err
		}
		for _, p := range page {
			if p.Scope == scope {
				ids = append(ids, p.ID)
			}
		}
		if cursor == "" {
			return ids, nil
		}
	}
}
