package child

import (
	"context"
	"time"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/plugin/internal/pb"
)

// serveReranker ranks what the plugin asks for, until the connection ends.
func (c *Child) serveReranker(r api.Reranker) {
	life, end := context.WithCancel(context.Background())
	defer end()
	for {
		ranking, err := c.RPC.AwaitRanking(life, &pb.Empty{})
		if err != nil {
			return
		}
		go c.rank(life, r, ranking)
	}
}

// rank answers even if the reranker fails or panics, and recall then keeps its own order.
func (c *Child) rank(life context.Context, r api.Reranker, ranking *pb.Ranking) {
	answer := &pb.Scores{Id: ranking.Id}
	defer func() {
		_ = recover()
		_, _ = c.RPC.AnswerRanking(life, answer) // fails only if the plugin is gone
	}()
	ctx := life
	if ranking.Patience > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(life, time.Duration(ranking.Patience))
		defer cancel()
	}
	if scores, err := r.Rerank(ctx, ranking.Query, ranking.Texts); err == nil {
		answer.Scores = scores
	}
}
