package langchain

import (
	"context"
	"fmt"
	"reflect"
	"sync/atomic"
	"time"

	"github.com/colorfast/colorfast/adapter/api"
)

// A frame is what a context carries: the enclosing run, and what the host has said since it began.
type frame struct {
	run  *Run
	mark *mark
}

type frameKey struct{}

type mark struct {
	scope, conversation string
	opts                []Option
	said                bool
	words               string
	spent               atomic.Bool // a run has taken words as its request
}

func frameOf(ctx context.Context) frame {
	f, _ := ctx.Value(frameKey{}).(frame)
	return f
}

func (m *mark) on(ctx context.Context) context.Context {
	return context.WithValue(ctx, frameKey{}, frame{run: frameOf(ctx).run, mark: m})
}

// For says whose memory and which conversation the calls made with the returned context use.
func For(ctx context.Context, scope, conversation string, opts ...Option) context.Context {
	return (&mark{scope: scope, conversation: conversation, opts: opts}).on(ctx)
}

// UserSaid is [For], and also says that the user said exactly these words. They are
// the request of one run at most, so a later chain that is fed the same text gains nothing.
func UserSaid(ctx context.Context, scope, conversation, words string, opts ...Option) context.Context {
	return (&mark{scope: scope, conversation: conversation, opts: opts, said: true, words: words}).on(ctx)
}

// A setting is a config as it stands for one call.
type setting struct {
	config
	frame
}

func (c config) in(ctx context.Context) (setting, error) {
	s := setting{config: c, frame: frameOf(ctx)}
	if s.run != nil {
		s.scope, s.conversation = s.run.scope, s.run.conversation
	}
	if m := s.mark; m != nil {
		s.scope, s.conversation = m.scope, m.conversation
		s.config = s.with(m.opts)
		if !m.said && s.channel != c.channel && !s.channel.Trust.Taints() {
			return s, fmt.Errorf("%w: For cannot name a trusted channel; give the exact words to UserSaid", api.ErrInvalid)
		}
	}
	if s.scope == "" {
		return s, errNoScope
	}
	if s.confirms && s.conversation == "" && s.run == nil {
		return s, fmt.Errorf("%w: ConfirmInChat needs a conversation; name one", api.ErrInvalid)
	}
	return s, s.check()
}

func (c config) check() error {
	switch {
	case c.history < api.All || c.recall < api.All:
		return fmt.Errorf("%w: history and recall take a count or api.All", api.ErrInvalid)
	case c.promptSize < 1 || c.maxSteps < 1:
		return fmt.Errorf("%w: the prompt size and the step limit are at least 1", api.ErrInvalid)
	case c.zone == nil:
		return fmt.Errorf("%w: the time zone is nil", api.ErrInvalid)
	}
	return nil
}

// whose returns the scope that the context names, if it names one.
func (f frame) whose() (string, bool) {
	switch {
	case f.mark != nil:
		return f.mark.scope, true
	case f.run != nil:
		return f.run.scope, true
	}
	return "", false
}

// channelOf returns the channel of a request or a human message.
func (s setting) channelOf(text string) api.Channel {
	said := s.mark != nil && s.mark.said
	switch {
	case s.named && s.channel.Trust.Taints():
		return s.channel
	case s.run != nil, said && text != s.mark.words:
		return api.Channel{}
	case said && !s.named:
		return api.User()
	}
	return s.channel
}

// local reports whether the call is made inside a run of mem.
func (s setting) local(mem api.Monitor) bool {
	return s.run != nil && reflect.ValueOf(mem).Comparable() && s.run.mem == mem
}

// regardless returns a context for recording what has already happened, which the caller's cancelling must not stop.
func regardless(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), 2*time.Minute)
}
