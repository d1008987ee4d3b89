// Package embedding makes do with an embedder that is an outside service: it has an input
// limit that it does not state, and it may refuse, fail or hang. The monitor and the plugin's host both use it.
package embedding

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"time"

	"github.com/colorfast/colorfast/adapter/api"
)

// Reliable returns an embedder that retries, embeds a long text in parts, and returns when its context ends even if e does not.
func Reliable(e api.Embedder) api.Embedder { return reliable{e: e} }

type reliable struct {
	e    api.Embedder
	once bool // give up at the first sign of an outage
}

func (r reliable) EmbedDocuments(ctx context.Context, texts []string) ([][]float32, error) {
	j := job{call: r.e.EmbedDocuments, once: r.once}
	return j.all(ctx, texts)
}

func (r reliable) EmbedQuery(ctx context.Context, text string) ([]float32, error) {
	j := job{once: r.once, call: func(ctx context.Context, texts []string) ([][]float32, error) {
		vector, err := r.e.EmbedQuery(ctx, texts[0])
		return [][]float32{vector}, err
	}}
	return j.one(ctx, text)
}

// errRefused means that the embedder works, but not on this input.
var errRefused = errors.New("it refuses the text")

// probeText is embedded to measure an embedder, and to learn whether it works at all.
const probeText = "colorfast"

// The pauses between tries. A rate limit passes by itself, so it is worth a longer wait.
var (
	outagePauses = []time.Duration{100 * time.Millisecond, 400 * time.Millisecond}
	limitPauses  = []time.Duration{250 * time.Millisecond, 500 * time.Millisecond, time.Second, 2 * time.Second, 4 * time.Second, 8 * time.Second}
)

// rateLimited reads an error's text, since langchaingo's clients give no status code.
var rateLimited = regexp.MustCompile(`(?i)(status|code|http|error)\W{1,3}429\b|^429\b|rate.?limit|too many requests|throttl`)

// A job is one call of a reliable embedder.
type job struct {
	call    func(context.Context, []string) ([][]float32, error)
	once    bool
	tooLong int // the length of the shortest text that was refused by itself; 0 if none was
}

// retry embeds texts as they are. Each service words its limit differently, and some give it
// a server error's status, so a short text tells a refusal from an outage.
func (j *job) retry(ctx context.Context, texts []string) ([][]float32, error) {
	for try := 0; ; try++ {
		vectors, err := j.attempt(ctx, texts)
		if err != nil && ctx.Err() == nil && !rateLimited.MatchString(err.Error()) {
			if _, down := j.attempt(ctx, []string{probeText}); down == nil {
				vectors, err = j.attempt(ctx, texts)
				if err != nil && ctx.Err() == nil && !rateLimited.MatchString(err.Error()) {
					return nil, fmt.Errorf("%w: %w", errRefused, err)
				}
			}
		}
		if err == nil {
			return vectors, nil
		}
		pauses := outagePauses
		if rateLimited.MatchString(err.Error()) {
			pauses = limitPauses
		}
		if j.once || try >= len(pauses) || !pause(ctx, pauses[try]) {
			return nil, err
		}
	}
}

// attempt makes one call. An embedder that ignores its context is left behind.
func (j *job) attempt(ctx context.Context, texts []string) ([][]float32, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	type reply struct {
		vectors [][]float32
		err     error
	}
	replies := make(chan reply, 1)
	own := slices.Clone(texts) // embedders edit it in place
	go func() {
		r := reply{err: errors.New("the embedder ended its goroutine")}
		defer func() {
			if p := recover(); p != nil {
				r.err = fmt.Errorf("the embedder panicked: %v", p)
			}
			replies <- r
		}()
		r.vectors, r.err = j.call(ctx, own)
	}()
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case r := <-replies:
		if r.err == nil && len(r.vectors) != len(texts) {
			return nil, fmt.Errorf("%d vectors came back for %d texts", len(r.vectors), len(texts))
		}
		return r.vectors, r.err
	}
}

// pause waits for d and up to a quarter more, so that hosts do not all come back at once.
// It reports false, and does not wait, if the context would end first.
func pause(ctx context.Context, d time.Duration) bool {
	d += rand.N(d / 4)
	if deadline, ok := ctx.Deadline(); ok && time.Until(deadline) < d {
		return false
	}
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
