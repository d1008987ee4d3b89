package catalog

import (
	"context"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/colorfast/colorfast/adapter/internal/state"
)

// maxTextBytes bounds the texts that are kept for searching. Any others are fetched for each search.
const maxTextBytes = 256 << 20

func fold(text string) string { return strings.ToLower(norm.NFC.String(text)) }

// search returns those of the candidates whose folded text matches, in order. A point is
// fetched the first time that it is searched, and the index is not locked meanwhile.
func (s *Service) search(ctx context.Context, candidates func(*index, *state.Snapshot) []pos, matches func(string) bool) (found []pos, err error) {
	var unread []pos
	var ids []string
	err = s.read(ctx, func(x *index, snap *state.Snapshot) error {
		for _, p := range candidates(x, snap) {
			if c := &x.contents[x.rows[p].content]; c.point != "" {
				unread, ids = append(unread, p), append(ids, c.point)
			} else if matches(c.text) {
				found = append(found, p)
			}
		}
		return nil
	})
	for from := 0; err == nil && from < len(unread); from += state.PageSize {
		to := min(from+state.PageSize, len(unread))
		var texts map[pos]string
		texts, err = s.loadTexts(ctx, unread[from:to], ids[from:to])
		for p, text := range texts {
			if matches(text) {
				found = append(found, p)
			}
		}
	}
	slices.Sort(found)
	return found, err
}

// loadTexts fetches points, and keeps their texts if there is room. A missing one is asked for again next time.
func (s *Service) loadTexts(ctx context.Context, positions []pos, ids []string) (map[pos]string, error) {
	points, err := s.Backend.Get(ctx, ids, false)
	if err != nil {
		return nil, err
	}
	byID, texts := map[string]string{}, map[pos]string{}
	for _, point := range points {
		byID[point.ID] = fold(point.Text)
	}
	return texts, s.read(ctx, func(x *index, _ *state.Snapshot) error {
		for i, p := range positions {
			if text, stored := byID[ids[i]]; stored && !x.rows[p].is(gone) {
				if texts[p] = text; x.textBytes+len(text) <= maxTextBytes {
					x.setContent(&x.rows[p], content{text: text, words: sign(text)})
				}
			}
		}
		return nil
	})
}
