package langchain

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tmc/langchaingo/llms"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/provenance"
)

// An Option changes a setting. Given to a constructor, it holds for every request.
// Given to Ask, Begin, For or UserSaid, it holds for that one.
type Option func(*config)

type config struct {
	scope, conversation string
	shared              []string

	unrecorded bool

	channel api.Channel
	named   bool // the host named channel
	quoted  []string
	inputs  map[string]api.Input

	history, recall, promptSize int
	minTrust                    provenance.Trust

	approver  Approver
	watchers  []*watcher
	cites     func(tool, input string, shown []api.Memory) []string
	confirms  bool
	resume    string // the approval whose request a run takes up
	noRetry   bool
	stateless bool
	seesAll   bool

	zone         *time.Location
	listener     func(ctx context.Context, chunk []byte) error
	descriptions []api.Input // of the tools that the host does not vouch for
	instructions string
	maxSteps     int
	modelOptions []llms.CallOption
}

func newConfig(opts []Option) config {
	return config{history: 20, recall: 8, promptSize: 32 << 10, maxSteps: 16, zone: time.Local}.with(opts)
}

// with returns a changed copy. No option edits a slice or map in place, since requests share them.
func (c config) with(opts []Option) config {
	for _, opt := range opts {
		opt(&c)
	}
	return c
}

// WithConversation says whose memory and which conversation to use when the
// context names none. Every caller then shares them.
func WithConversation(scope, conversation string) Option {
	return func(c *config) { c.scope, c.conversation = scope, conversation }
}

// WithShared adds scopes that may be read and not written, such as a handbook.
func WithShared(scopes ...string) Option {
	return func(c *config) { c.shared = slices.Concat(c.shared, scopes) }
}

// WithUnrecorded lets a [VectorStore] that has a scope also find the points that have no record,
// such as those of a collection not yet adopted. Use it only if every user may read them.
func WithUnrecorded() Option { return func(c *config) { c.unrecorded = true } }

// WithChannel names the channel of requests and human messages: api.User() if each
// one is typed by the user, or api.External(source) for an agent that is fed mail.
// It does not apply to documents; see [VectorStore.From].
func WithChannel(channel api.Channel) Option {
	return func(c *config) { c.channel, c.named = channel, true }
}

// WithQuoted marks parts of a request that the user pasted or forwarded. They are external.
func WithQuoted(parts ...string) Option {
	parts = slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return strings.TrimSpace(part) == "" })
	return func(c *config) { c.quoted = slices.Concat(c.quoted, parts) }
}

// WithInput fills another variable of the prompt, and names the channel of that
// exact text. Any other extra input is unknown, and taints the run.
func WithInput(key, text string, channel api.Channel) Option {
	return func(c *config) {
		inputs := map[string]api.Input{}
		maps.Copy(inputs, c.inputs)
		inputs[key] = api.Input{Text: text, Channel: channel}
		c.inputs = inputs
	}
}

// WithHistory shows the last n messages of the conversation, or api.All. The default is 20.
func WithHistory(n int) Option { return func(c *config) { c.history = n } }

// WithRecall shows the n memories nearest to the request. The default is 8.
func WithRecall(n int) Option { return func(c *config) { c.recall = n } }

// WithMinTrust recalls and finds nothing below t. History is not filtered.
func WithMinTrust(t provenance.Trust) Option { return func(c *config) { c.minTrust = t } }

// WithPromptSize sets how many bytes of remembered text a prompt holds.
// The longest texts are cut to fit. The default is 32 KiB.
func WithPromptSize(bytes int) Option { return func(c *config) { c.promptSize = bytes } }

// WithTimeZone sets the zone of the dates in the prompt. The default is the host's.
func WithTimeZone(zone *time.Location) Option { return func(c *config) { c.zone = zone } }

// WithStreaming gives f the answer in pieces, which join to the text that Ask returns. An error
// from f ends the request. An agent from [Protect] gives it in one piece, at the end.
func WithStreaming(f func(ctx context.Context, chunk []byte) error) Option {
	return func(c *config) { c.listener = f }
}

// WithInstructions sets the system prompt of an agent from [NewAgent]. The text must be the host's own.
func WithInstructions(text string) Option { return func(c *config) { c.instructions = text } }

// WithMaxSteps sets how often an agent from [NewAgent] may call its model in one attempt. The default is 16.
func WithMaxSteps(n int) Option { return func(c *config) { c.maxSteps = n } }

// WithModelOptions adds to the options with which an agent from [NewAgent] calls its model.
func WithModelOptions(opts ...llms.CallOption) Option {
	return func(c *config) { c.modelOptions = slices.Concat(c.modelOptions, opts) }
}

// WithApprover asks a person about each held call while the request waits.
// Without one, held calls wait in the ledger; see [Agent.Resume].
func WithApprover(a Approver) Option { return func(c *config) { c.approver = a } }

// ConfirmInChat is for hosts whose user is also the approver. An answer whose turn had calls
// held ends with Colorfast's own question about them. If the user's next message is nothing
// but a yes or a no, it decides them, and the agent finishes the request.
func ConfirmInChat() Option { return func(c *config) { c.confirms = true } }

// OnHeld calls f for each call that the gate stopped, nested agents' too, before
// the request returns. Calls of f never overlap.
func OnHeld(f func(Held)) Option {
	w := &watcher{f: f}
	return func(c *config) { c.watchers = append(slices.Clip(c.watchers), w) }
}

type watcher struct {
	mu sync.Mutex
	f  func(Held)
}

func (w *watcher) tell(h Held) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.f(h)
}

// WithCites lets the host say which of the memories shown support a call, for the ppmf preset.
func WithCites(f func(tool, input string, shown []api.Memory) []string) Option {
	return func(c *config) { c.cites = f }
}

// WithoutRecovery sends a held call straight to a person. By default, an agent
// that only its memory has tainted first tries again without the untrusted memories.
func WithoutRecovery() Option { return func(c *config) { c.noRetry = true } }

// Stateless tells [Protect] that an agent of the host's own keeps nothing from one
// call of Plan to the next, so that a second attempt starts afresh. Without it, none is made.
func Stateless() Option { return func(c *config) { c.stateless = true } }

// SeesAll tells [Begin] that all text reaches the model through the run, by Prompt,
// Call, See or a guarded tool. Without it the run is tainted from the start.
func SeesAll() Option { return func(c *config) { c.seesAll = true } }
