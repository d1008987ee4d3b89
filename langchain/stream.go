package langchain

import (
	"context"
	"encoding/json"
	"strings"
	"unicode"

	"github.com/tmc/langchaingo/llms"

	"github.com/colorfast/colorfast/adapter/api"
)

// holdBack is how many bytes of a step wait while recovery could still discard them.
// A model that writes more is answering, and not leading up to a call.
const holdBack = 512

// A stream passes on one attempt's text, once it is sure that the attempt will be kept.
type stream struct {
	run *Run
	to  func(ctx context.Context, chunk []byte) error

	text    strings.Builder // of all steps, trimmed
	step    strings.Builder // as the model wrote it
	space   string          // goes before the next word, if one comes
	waiting []string
}

// newStream returns nil if nobody listens.
func newStream(r *Run, to func(context.Context, []byte) error) *stream {
	if to == nil {
		return nil
	}
	return &stream{run: r, to: to}
}

func callOptions(options []llms.CallOption) (all llms.CallOptions) {
	for _, option := range options {
		option(&all)
	}
	return all
}

func streamingFunc(options []llms.CallOption) func(context.Context, []byte) error {
	return callOptions(options).StreamingFunc
}

// paragraph starts a step.
func (s *stream) paragraph() {
	s.step.Reset()
	s.space = "\n\n"
}

// chunk takes what a model's client streams. OpenAI's also sends the pieces of tool calls, as JSON.
func (s *stream) chunk(ctx context.Context, chunk []byte) error {
	var calls []struct{ Function *struct{ Arguments *string } }
	if json.Unmarshal(chunk, &calls) == nil && len(calls) > 0 && calls[0].Function != nil && calls[0].Function.Arguments != nil {
		return nil
	}
	s.add(string(chunk))
	if len(s.waiting) == 0 || !s.run.keeps(s.step.Len() > holdBack) {
		return nil
	}
	return s.flush(ctx)
}

// complete adds what the client did not stream of a step's text, which may be all of it.
func (s *stream) complete(ctx context.Context, text string) error {
	if rest, ok := strings.CutPrefix(text, s.step.String()); ok {
		return s.chunk(ctx, []byte(rest))
	}
	return nil
}

func (s *stream) add(chunk string) {
	s.step.WriteString(chunk)
	chunk = s.space + chunk
	if s.text.Len() == 0 {
		chunk = strings.TrimLeftFunc(chunk, unicode.IsSpace)
	}
	words := strings.TrimRightFunc(chunk, unicode.IsSpace)
	if s.space = chunk[len(words):]; words != "" {
		s.text.WriteString(words)
		s.waiting = append(s.waiting, words)
	}
}

func (s *stream) flush(ctx context.Context) error {
	waiting := s.waiting
	s.waiting = nil
	for _, chunk := range waiting {
		if err := s.to(ctx, []byte(chunk)); err != nil {
			return err
		}
	}
	return nil
}

// finish passes on all that waits, and then Colorfast's own note.
func (s *stream) finish(ctx context.Context, note string) error {
	if s == nil {
		return nil
	}
	s.paragraph()
	s.add(note)
	return s.flush(ctx)
}

func (s *stream) written() string {
	if s == nil {
		return ""
	}
	return s.text.String()
}

// abandon records the text of a request that failed, since the user may have read it and
// may copy from it. A nested run's answer is marked in that way, and is not stored.
func (s *stream) abandon(ctx context.Context) error {
	if s.written() == "" {
		return nil
	}
	ctx, cancel := regardless(ctx)
	defer cancel()
	nested, err := s.run.mem.Begin(ctx, api.Request{Parent: s.run.current().ID})
	if err != nil {
		return err
	}
	return s.run.mem.End(ctx, api.Ending{Run: nested.ID, Answer: s.written()})
}
