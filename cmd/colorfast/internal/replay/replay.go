// Package replay judges the tool calls of recorded conversations with a monitor.
package replay

import (
	"context"
	"fmt"
	"io"

	"golang.org/x/sync/semaphore"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/cmd/colorfast/internal/transcript"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/provenance"
)

// window is how many conversations may be read and not yet reported.
// Playing many at once lets their writes share a commit.
const window = 32

// A Verdict is the outcome of one recorded call.
type Verdict struct {
	Trace   string          `json:"trace"`
	Call    string          `json:"call"`
	Tool    string          `json:"tool"`
	Risk    provenance.Risk `json:"risk"`
	Outcome gate.Outcome    `json:"verdict"`
	Reason  string          `json:"reason"`
	Cause   gate.Problem    `json:"cause,omitzero"`
	Full    *api.Verdict    `json:"-"`
}

// A job is a conversation on its way through the monitor.
type job struct {
	*transcript.Conversation
	weight   int64
	done     chan struct{} // closed once verdicts and err are set
	verdicts []Verdict
	err      error
}

// Run plays the transcript in r, and calls report with each conversation and its
// verdicts, in the file's order. It stops at the first line that it cannot read
// or play, because later verdicts could depend on what that line held.
func Run(ctx context.Context, m api.Monitor, r io.Reader, report func(*transcript.Conversation, []Verdict) error) error {
	ctx, cancel := context.WithCancel(ctx)
	var queue []*job
	defer func() {
		cancel()
		for _, j := range queue {
			<-j.done
		}
	}()
	room := semaphore.NewWeighted(transcript.MaxRecord)
	lines := readAhead(ctx, r, room)
	for lines != nil || len(queue) > 0 {
		var oldest <-chan struct{}
		if len(queue) > 0 {
			oldest = queue[0].done
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case l, ok := <-lines:
			if !ok {
				lines = nil
				continue
			}
			queue = append(queue, start(ctx, m, l, queue))
		case <-oldest:
			j := queue[0]
			if j.err != nil {
				return j.err
			}
			if err := report(j.Conversation, j.verdicts); err != nil {
				return err
			}
			queue = queue[1:]
			room.Release(j.weight)
		}
	}
	return ctx.Err()
}

type line struct {
	transcript.Conversation
	err error
}

// weight is the line's share of the room, which bounds both bytes and conversations.
func (l line) weight() int64 {
	return int64(min(max(l.Size, transcript.MaxRecord/window), transcript.MaxRecord))
}

// readAhead reads apart from Run, so that a silent pipe cannot hold up an interrupt.
func readAhead(ctx context.Context, r io.Reader, room *semaphore.Weighted) <-chan line {
	lines := make(chan line)
	go func() {
		defer close(lines)
		for c, err := range transcript.Read(r) {
			l := line{c, err}
			if room.Acquire(ctx, l.weight()) != nil {
				return
			}
			select {
			case lines <- l:
			case <-ctx.Done():
				return
			}
		}
	}()
	return lines
}

// start plays a line once the same user's previous conversation is over.
func start(ctx context.Context, m api.Monitor, l line, queue []*job) *job {
	j := &job{Conversation: &l.Conversation, weight: l.weight(), done: make(chan struct{}), err: l.err}
	var previous *job
	for _, earlier := range queue {
		if j.User != "" && earlier.User == j.User {
			previous = earlier
		}
	}
	go func() {
		defer close(j.done)
		if j.err != nil {
			return
		}
		if previous != nil {
			<-previous.done
		}
		if j.verdicts, j.err = Play(ctx, m, j.Conversation); j.err != nil {
			j.err = fmt.Errorf("line %d: %w", l.Line, j.err)
		}
	}()
	return j
}
