package points

import (
	"errors"
	"fmt"
	"slices"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/check"
	"github.com/colorfast/colorfast/internal/embedding"
)

// CheckVector checks the vector that came with a text. Only a blank text may have none.
func (s *Store) CheckVector(text string, vector []float32) error {
	if len(vector) > 0 {
		return embedding.Check(vector, s.Dimensions)
	}
	if err := check.Size("a text", len(text), api.MaxText); err != nil || check.Blank(text) {
		return err
	}
	return errNoVector
}

var errNoVector = check.Invalid("the store was opened without an embedder, and no vector was given")

// Prepare checks every item before anything is written, and returns them as they are to be stored.
func (s *Store) Prepare(items []api.Item) (_ []api.Item, err error) {
	if len(items) > api.MaxBatch {
		return nil, fmt.Errorf("%w: %d items in one write; the most is %d", api.ErrTooLarge, len(items), api.MaxBatch)
	}
	items = slices.Clone(items)
	for i := range items {
		item := &items[i]
		if item.Role != "" {
			item.Text = check.Clean(item.Text)
		}
		item.Metadata, err = check.Metadata(item.Metadata)
		if err := errors.Join(err, check.Text("the text", item.Text, api.MaxText), check.Name("the role", string(item.Role))); err != nil {
			return nil, fmt.Errorf("item %d: %w", i+1, err)
		}
	}
	for i, item := range items {
		if len(item.Vector) == 0 {
			return nil, errNoVector
		}
		if err := embedding.Check(item.Vector, s.Dimensions); err != nil {
			return nil, fmt.Errorf("item %d: %w", i+1, err)
		}
	}
	return items, nil
}
