//go:build unix

package plugin_test

import (
	"context"
	"errors"
	"syscall"
	"testing"
	"time"

	"github.com/colorfast/colorfast/adapter/api"
)

// byLength prefers long texts, unless the query tells it to go wrong.
type byLength struct{}

func (byLength) Rerank(ctx context.Context, query string, texts []string) (scores []float32, _ error) {
	switch query {
	case "Tea?":
		return nil, errors.New("down")
	case "Tea!":
		panic("broken")
	case "Tea...":
		<-ctx.Done()
	}
	for _, text := range texts {
		scores = append(scores, float32(len(text)))
	}
	return scores, ctx.Err()
}

func TestTheHostsRerankerOrdersRecall(t *testing.T) {
	const longest = "Tea, cake and some sandwiches"
	var log journal
	c := realConfig(t, mail)
	c.Reranker, c.Logger = byLength{}, log.logger()
	m := launch(t, c)
	_, err := m.Remember(t.Context(), api.Write{Scope: "ana", Channel: api.User(), Items: []api.Item{{Text: "Tea"}, {Text: "Tea and cake"}, {Text: longest}}})
	check(t, err)
	best := func(ctx context.Context, query string) (string, error) {
		found, err := m.Search(ctx, api.Query{Scope: "ana", Text: query, Limit: 1})
		if err != nil {
			return "", err
		}
		return found[0].Text, nil
	}
	for query, want := range map[string]string{"Tea": longest, "Tea?": "Tea", "Tea!": "Tea"} {
		if got, err := best(t.Context(), query); got != want {
			t.Errorf("%q found %q, %v", query, got, err)
		}
	}
	short, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := best(short, "Tea..."); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("with a reranker that hangs: %v", err)
	}

	check(t, syscall.Kill(log.pid(t, 1), syscall.SIGKILL))
	log.pid(t, 2)
	if got, err := best(t.Context(), "Tea"); got != longest {
		t.Errorf("after a restart, found %q, %v", got, err)
	}
}
