package langchain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/tmc/langchaingo/tools"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/langchain/internal/render"
)

// RecallTool returns the tool "recall", with which a model searches its memory for more than its
// prompt holds. It needs no line in the policy. An untrusted memory that it returns taints the run.
func RecallTool() tools.Tool { return recallTool{} }

// recallResults is how many memories one call returns.
const recallResults = 8

type recallTool struct{}

func (recallTool) Name() string { return "recall" }

func (recallTool) Description() string {
	return "Searches your memory of earlier conversations. Use it only if the user refers to something that you were not shown. Input: a few words."
}

// Call goes past the gate, since it reads only what the run may read, and the run sees each memory with its label.
func (recallTool) Call(ctx context.Context, query string) (string, error) {
	r := frameOf(ctx).run
	if r == nil || r.mem == nil {
		return "", fmt.Errorf("%w: call recall from a protected agent or with Run.Context", api.ErrNoRun)
	}
	if strings.TrimSpace(query) == "" {
		return "Give a few words to search for.", nil
	}
	found, err := r.mem.Search(ctx, api.Query{Run: r.current().ID, Text: query, Limit: recallResults, MinTrust: r.minTrust})
	if errors.Is(err, api.ErrUnavailable) && ctx.Err() == nil {
		return "Memory cannot be searched at the moment.", nil
	} else if err != nil {
		return "", fmt.Errorf("searching memory: %w", err)
	}
	return cmp.Or(render.Memories(nil, found, r.promptSize, r.zone), "Nothing was found."), nil
}
