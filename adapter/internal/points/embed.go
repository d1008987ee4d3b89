package points

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/check"
)

// Embed returns have if it is set or the text is blank, and else the text's vector.
func (s *Store) Embed(ctx context.Context, text string, have []float32) ([]float32, error) {
	vector, err := api.EmbedText(ctx, s.Embedder, text, have)
	if err != nil || len(vector) == 0 {
		return nil, err
	}
	return vector, s.checkVector(vector)
}

func (s *Store) checkVector(vector []float32) error {
	if want := s.Dimensions; want != 0 && len(vector) != want {
		return fmt.Errorf("%w: got %d dimensions, and the store has %d", api.ErrDimensions, len(vector), want)
	}
	var sum float32
	for _, x := range vector {
		sum += x - x
	}
	if math.IsNaN(float64(sum)) {
		return check.Invalid("a vector holds a number that is not finite")
	}
	return nil
}

// Prepare checks every item before anything is written, and embeds them.
func (s *Store) Prepare(ctx context.Context, items []api.Item) (_ []api.Item, err error) {
	if len(items) > api.MaxBatch {
		return nil, fmt.Errorf("%w: %d items in one write; the most is %d", api.ErrTooLarge, len(items), api.MaxBatch)
	}
	items = slices.Clone(items)
	for i := range items {
		item := &items[i]
		item.Metadata, err = check.Metadata(item.Metadata)
		if err := errors.Join(err, check.Text("the text", item.Text, api.MaxText), check.Name("the role", string(item.Role))); err != nil {
			return nil, fmt.Errorf("item %d: %w", i+1, err)
		}
	}
	if items, err = api.EmbedItems(ctx, s.Embedder, items); err != nil {
		return nil, err
	}
	for i, item := range items {
		if err := s.checkVector(item.Vector); err != nil {
			return nil, fmt.Errorf("item %d: %w", i+1, err)
		}
	}
	return items, nil
}
