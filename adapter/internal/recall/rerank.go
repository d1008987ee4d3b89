package recall

import (
	"context"
	"slices"
)

// rerankDepth is how many memories a reranker sees for each place.
const rerankDepth = 3

func (s *search) reranks() bool { return s.Reranker != nil && !s.Documents && s.Text != "" }

// rerank keeps the best checked hits, in the reranker's order. If that fails, they keep their own.
func (r *ranking) rerank(ctx context.Context) (err error) {
	if r.hits, err = r.pickChecked(ctx, rerankDepth*r.Limit); err != nil || len(r.hits) < 2 {
		return err
	}
	texts := make([]string, len(r.hits))
	for i, c := range r.hits {
		texts[i] = c.Text
	}
	scores, err := r.Reranker.Rerank(ctx, r.Text, texts)
	if err != nil || len(scores) != len(texts) {
		// Its error may quote the texts, so it is not logged.
		r.Logger.Warn().Int("texts", len(texts)).Int("scores", len(scores)).Msg("the reranker failed, and recall kept its own order")
		return ctx.Err()
	}
	for i, c := range r.hits {
		c.rank, c.merit = scores[i], scores[i]
	}
	slices.SortStableFunc(r.hits, byRank)
	return nil
}
