//go:build unix

package plugin_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/plugin/internal/wire"
)

func launchStub(t *testing.T) (api.Monitor, *journal) {
	log := new(journal)
	c := stubConfig(t, "stub")
	c.Logger = log.logger()
	return launch(t, c), log
}

func wantErr(t testing.TB, err, is error, says string) {
	t.Helper()
	if !errors.Is(err, is) || !strings.Contains(err.Error(), says) {
		t.Errorf("error = %v; want %q, saying %q", err, is, says)
	}
}

func TestErrorsKeepTheirIdentityAndDeny(t *testing.T) {
	m, _ := launchStub(t)
	for name, sentinel := range wire.Sentinels {
		v, err := m.Authorize(t.Context(), api.Call{Input: "caf\xe9", Cites: []string{name, "ErrNoRun"}})
		wantErr(t, err, sentinel, "caf\xe9: "+sentinel.Error())
		for other, e := range wire.Sentinels {
			if want := other == name || other == "ErrNoRun"; errors.Is(err, e) != want {
				t.Errorf("errors.Is(%q, %s) = %v", err, other, !want)
			}
		}
		if v.Outcome != gate.Deny || v.Refusal == "" {
			t.Errorf("with %s the verdict is %+v", name, v)
		}
	}
}

func TestDeadlinesAndCancellationCross(t *testing.T) {
	m, log := launchStub(t)
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Hour)
	defer cancel()
	if hours, err := m.Observe(ctx, api.Result{Text: "deadline"}); hours != "5" || err != nil {
		t.Errorf("the plugin had %s hours, %v; want 5", hours, err)
	}

	failed := make(chan error)
	go func() {
		_, err := m.Observe(ctx, api.Result{Text: "wait"})
		failed <- err
	}()
	log.await(t, 1, "waiting")
	cancel()
	wantErr(t, <-failed, context.Canceled, "")
	log.await(t, 1, "stopped waiting")

	ctx, cancel = context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err := m.Observe(ctx, api.Result{Text: "wait"})
	wantErr(t, err, context.DeadlineExceeded, "")
}

func TestAFrozenPluginIsRefusedByTheDeadline(t *testing.T) {
	m, log := launchStub(t)
	pid := log.pid(t, 1)
	check(t, syscall.Kill(pid, syscall.SIGSTOP))
	defer func() { check(t, syscall.Kill(pid, syscall.SIGCONT)) }()
	eventually(t, "a call times out", func() bool {
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		defer cancel()
		v, err := m.Authorize(ctx, api.Call{Run: "a"})
		return errors.Is(err, context.DeadlineExceeded) && v.Outcome == gate.Deny
	})
}

// sized embeds every text as a vector of that size.
type sized int

func (n sized) EmbedQuery(context.Context, string) ([]float32, error) {
	return make([]float32, n), nil
}

func (n sized) EmbedDocuments(_ context.Context, texts []string) (vectors [][]float32, _ error) {
	for range texts {
		vectors = append(vectors, make([]float32, n))
	}
	return vectors, nil
}

func TestLargeCalls(t *testing.T) {
	c := stubConfig(t, "stub")
	c.Embedder = sized(1536)
	m := launch(t, c)
	items := make([]api.Item, api.MaxBatch) // 61 MB of vectors
	for i := range items {
		items[i].Text = fmt.Sprint(i, ":")
	}
	ids, err := m.Remember(t.Context(), api.Write{Items: items})
	check(t, err)
	if len(ids) != api.MaxBatch || ids[9999] != "9999:1536" {
		t.Errorf("got %d IDs, the last %q", len(ids), ids[len(ids)-1])
	}
	if items[0].Vector != nil {
		t.Error("the caller's items were changed")
	}
	// A real monitor refuses one more, so nothing is spent on embedding it.
	if ids, err = m.Remember(t.Context(), api.Write{Items: append(items, api.Item{})}); err != nil || ids[0] != "0:0" {
		t.Errorf("a write past the limit was embedded: %v", err)
	}

	result := strings.Repeat("\xff", api.MaxResult)
	if got, err := m.Observe(t.Context(), api.Result{Text: result}); got != result {
		t.Errorf("a result of %d bytes came back with %d, %v", len(result), len(got), err)
	}
}

func TestLogLinesKeepTheirLevels(t *testing.T) {
	log := new(journal)
	c := stubConfig(t, "stub")
	c.Logger = log.logger().Level(zerolog.DebugLevel)
	_, err := launch(t, c).Observe(t.Context(), api.Result{Text: "log"})
	check(t, err)
	for i, l := range log.await(t, 6, "hello") {
		want := []string{"debug", "info", "warn", "error", "fatal", "panic"}[i]
		if l.Level != want || l.Count != i || l.Text != "two\nlines"+strings.Repeat(".", 100_000) {
			t.Errorf("line %d has level %s, count %d and %d bytes of text", i, l.Level, l.Count, len(l.Text))
		}
	}
	if l := log.await(t, 1, "plugin output")[0]; l.Level != "error" || l.Text != `{"@timestamp":1}` {
		t.Errorf("stray output was logged as %+v", l)
	}
}

func TestACallThatCrashesThePluginIsNotSentAgain(t *testing.T) {
	m, log := launchStub(t)
	_, err := m.Observe(t.Context(), api.Result{Run: "a", Text: "crash"})
	wantErr(t, err, api.ErrUnavailable, "may or may not")
	log.pid(t, 2)
	_, err = m.Observe(t.Context(), api.Result{Run: "b"})
	check(t, err)
	check(t, m.Close())
	if n := len(log.with("crashing")); n != 1 {
		t.Errorf("the call arrived %d times", n)
	}
	if l := log.with("plugin output")[0]; l.Text != "panic: out of ink" {
		t.Errorf("the panic was logged as %+v", l)
	}
}
