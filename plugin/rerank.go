package plugin

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/plugin/internal/pb"
)

type rerankerKey struct{}

// HostReranker returns the host's reranker, or nil, given the context that Serve opens the monitor with.
func HostReranker(ctx context.Context) api.Reranker {
	r, _ := ctx.Value(rerankerKey{}).(api.Reranker)
	return r
}

// A hostReranker is the plugin's end of the host's reranker.
type hostReranker struct {
	asked   chan *pb.Ranking
	lastID  atomic.Uint64
	answers sync.Map // a ranking's ID to the channel for its scores
}

func (h *hostReranker) Rerank(ctx context.Context, query string, texts []string) ([]float32, error) {
	ranking, answer := &pb.Ranking{Id: h.lastID.Add(1), Query: query, Texts: texts}, make(chan []float32, 1)
	if deadline, ok := ctx.Deadline(); ok {
		ranking.Patience = int64(max(time.Until(deadline), 1))
	}
	h.answers.Store(ranking.Id, answer)
	defer h.answers.Delete(ranking.Id)
	for asked := h.asked; ; {
		select {
		case asked <- ranking:
			asked = nil
		case scores := <-answer:
			return scores, nil
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (s *server) AwaitRanking(ctx context.Context, _ *pb.Empty) (*pb.Ranking, error) {
	select {
	case ranking := <-s.reranker.asked:
		return ranking, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (s *server) AnswerRanking(_ context.Context, in *pb.Scores) (*pb.Empty, error) {
	if answer, ok := s.reranker.answers.LoadAndDelete(in.Id); ok {
		answer.(chan []float32) <- in.Scores
	}
	return &pb.Empty{}, nil
}
