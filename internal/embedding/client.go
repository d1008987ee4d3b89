package embedding

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"github.com/colorfast/colorfast/adapter/api"
)

// How long a turn waits for the embedder: at most this, and half of what is left until its deadline.
const (
	patience         = 10 * time.Second
	patienceInOutage = time.Second
)

// A Client embeds what callers hand a monitor, and then calls the monitor. A turn goes on through an
// outage, with placeholders that Start replaces later. With no embedder, all passes through as it is.
type Client struct {
	Dimensions int

	e         api.Embedder
	symmetric bool // it embeds a query as it does a document
	log       zerolog.Logger

	down     atomic.Bool
	deferred atomic.Int64
	wake     chan struct{}
}

// Open measures an embedder, which may be nil. If it is down and dimensions is not zero, that is believed.
func Open(ctx context.Context, e api.Embedder, dimensions int, log zerolog.Logger) (*Client, error) {
	c := &Client{Dimensions: dimensions, e: e, log: log, wake: make(chan struct{}, 1)}
	if e == nil {
		return c, nil
	}
	if dimensions > 0 {
		var cancel context.CancelFunc
		ctx, cancel = within(ctx, patience)
		defer cancel()
	}
	query, err := api.EmbedText(ctx, Reliable(e), probeText, nil)
	if errors.Is(err, api.ErrUnavailable) && dimensions > 0 {
		c.note(err)
		return c, nil
	} else if err != nil {
		return nil, err
	}
	c.Dimensions = len(query)
	documents, err := reliable{e: e, once: true}.EmbedDocuments(ctx, []string{probeText})
	c.symmetric = err == nil && alike(query, documents[0], 1e-3)
	return c, nil
}

// Deferred returns how many texts have been given a placeholder.
func (c *Client) Deferred() int64 { return c.deferred.Load() }

// Begin embeds a request, for recall and to store it.
func (c *Client) Begin(ctx context.Context, r api.Request, begin func(context.Context, api.Request) (api.Run, error)) (api.Run, error) {
	text := strings.ToValidUTF8(r.Text, "\ufffd")
	nestedAndUnused := r.Parent != "" && r.Conversation == "" && r.Recall <= 0
	if !c.needs(text, r.Vector) || nestedAndUnused {
		return begin(ctx, r)
	}
	var query sync.WaitGroup
	if r.Recall > 0 && !c.symmetric && len(r.QueryVector) == 0 {
		query.Go(func() {
			var err error
			if r.QueryVector, err = c.query(ctx, text); err != nil {
				r.QueryVector = Placeholder(c.Dimensions)
			}
		})
	}
	r.Vector = c.orPlaceholders(ctx, []api.Item{{Text: text}})[0].Vector
	query.Wait()
	return begin(ctx, r)
}

// End embeds an answer. The monitor gets a moment to store it even if ctx has ended.
func (c *Client) End(ctx context.Context, e api.Ending, end func(context.Context, api.Ending) error) error {
	defer c.catchUp()
	if text := strings.ToValidUTF8(e.Answer, "\ufffd"); c.needs(text, e.Vector) {
		e.Vector = c.orPlaceholders(ctx, []api.Item{{Text: text}})[0].Vector
	}
	ctx, cancel := withGrace(ctx)
	defer cancel()
	return end(ctx, e)
}

// Remember embeds items. Messages, and what a run writes, are embedded later if need be.
// Documents and summaries fail instead: nothing waits for them, and their caller still has them.
func (c *Client) Remember(ctx context.Context, w api.Write, remember func(context.Context, api.Write) ([]string, error)) (_ []string, err error) {
	defer c.catchUp()
	tooLarge := len(w.Items) > api.MaxBatch || slices.ContainsFunc(w.Items, func(item api.Item) bool { return len(item.Text) > api.MaxText })
	messages := !slices.ContainsFunc(w.Items, func(item api.Item) bool { return item.Role == "" })
	switch {
	case c.e == nil || tooLarge:
	case len(w.Replaces) == 0 && (messages || w.Run != ""):
		w.Items = c.orPlaceholders(ctx, w.Items)
	default:
		if w.Items, err = api.EmbedItems(ctx, Reliable(c.e), w.Items); err != nil {
			return nil, err
		}
	}
	return remember(ctx, w)
}

// Search embeds a query.
func (c *Client) Search(ctx context.Context, q api.Query, search func(context.Context, api.Query) ([]api.Memory, error)) (_ []api.Memory, err error) {
	if c.needs(q.Text, q.Vector) {
		if q.Vector, err = c.query(ctx, strings.ToValidUTF8(q.Text, "\ufffd")); err != nil {
			return nil, err
		}
	}
	return search(ctx, q)
}

// needs reports whether a text is one to embed. The monitor refuses one that is too large.
func (c *Client) needs(text string, have []float32) bool {
	return c.e != nil && len(have) == 0 && len(text) <= api.MaxText && strings.TrimSpace(text) != ""
}

func (c *Client) query(ctx context.Context, text string) (vector []float32, err error) {
	err = c.inTurn(ctx, func(ctx context.Context, e api.Embedder) error {
		if vector, err = api.EmbedText(ctx, e, text, nil); err != nil {
			return err
		}
		return Check(vector, c.Dimensions)
	})
	return vector, err
}

// orPlaceholders returns a copy of items in which each has its vector, or else a placeholder.
func (c *Client) orPlaceholders(ctx context.Context, items []api.Item) []api.Item {
	if !slices.ContainsFunc(items, func(item api.Item) bool { return len(item.Vector) == 0 }) {
		return items
	}
	var embedded []api.Item
	err := c.inTurn(ctx, func(ctx context.Context, e api.Embedder) (err error) {
		embedded, err = c.items(ctx, e, items)
		return err
	})
	if err == nil {
		return embedded
	}
	items = slices.Clone(items)
	for i := range items {
		if len(items[i].Vector) == 0 {
			items[i].Vector = Placeholder(c.Dimensions)
			c.deferred.Add(1)
		}
	}
	return items
}

// items is api.EmbedItems, for which a vector that no store would take is a failure too.
func (c *Client) items(ctx context.Context, e api.Embedder, items []api.Item) ([]api.Item, error) {
	embedded, err := api.EmbedItems(ctx, e, items)
	for i := 0; err == nil && i < len(items); i++ {
		if len(items[i].Vector) == 0 {
			err = Check(embedded[i].Vector, c.Dimensions)
		}
	}
	return embedded, err
}

// inTurn calls f while a user waits. Once the embedder is known to be down, it gets one short try.
func (c *Client) inTurn(ctx context.Context, f func(context.Context, api.Embedder) error) error {
	down, limit := c.down.Load(), patience
	if down {
		limit = patienceInOutage
	}
	short, cancel := within(ctx, limit)
	defer cancel()
	err := f(short, reliable{e: c.e, once: down})
	if ctx.Err() == nil {
		c.note(err)
	}
	return err
}

// note logs the start and the end of an outage. An embedder's error may quote its input, so that is left out.
func (c *Client) note(err error) {
	down := err != nil && !errors.Is(err, errRefused)
	switch changed := c.down.Swap(down) != down; {
	case changed && down:
		c.log.Warn().Bool("timeout", errors.Is(err, context.DeadlineExceeded)).Bool("rate_limit", rateLimited.MatchString(err.Error())).
			Msg("the embedder is down: recall by meaning is off, and messages will be embedded later")
	case changed:
		c.log.Info().Msg("the embedder is back")
	}
}

// Check refuses a vector that is not finite or, unless dimensions is zero, of another size.
func Check(vector []float32, dimensions int) error {
	if dimensions != 0 && len(vector) != dimensions {
		return fmt.Errorf("%w: got %d dimensions, and the store has %d", api.ErrDimensions, len(vector), dimensions)
	}
	var sum float32
	for _, x := range vector {
		sum += x - x
	}
	if math.IsNaN(float64(sum)) {
		return fmt.Errorf("%w: a vector holds a number that is not finite", api.ErrInvalid)
	}
	return nil
}
