package console

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/cmd/colorfast/internal/describe"
)

const (
	defaultDays = "400"
	queuedInput = 16 << 10 // bytes of input above which a call is read on its own page
	openFields  = 8
)

// A card shows one held call, and takes its decision.
type card struct {
	api.Review
	Fields, MoreFields []field
	TooLong            bool // for the queue, which then offers no approval
	InQueue            bool

	Subject, Days, Why string // as typed
	Confirming         string // the answer that waits for a second step, if any
	Problem            *problem
}

func newCard(r api.Review, inQueue bool) *card {
	c := &card{Review: r, Days: defaultDays, InQueue: inQueue, TooLong: inQueue && len(r.Approval.Input) > queuedInput}
	c.Together = c.Together[:min(len(c.Together), pageSize)]
	if c.TooLong {
		c.Approval.Findings = slices.Clone(c.Approval.Findings)
		for i, f := range c.Approval.Findings {
			c.Approval.Findings[i].Value = describe.Clip(f.Value, foldedText)
		}
		return c
	}
	if inQueue {
		c.Request.Text = describe.Clip(c.Request.Text, queuedInput)
	}
	fields := fieldsOf(r.Approval)
	c.Fields, c.MoreFields = fields[:min(len(fields), openFields)], fields[min(len(fields), openFields):]
	return c
}

// Action is the address that the card's forms post to.
func (c *card) Action() string { return link("call", "id", c.Approval.ID) }

// Explained reports whether a finding already gives the reason.
func (c *card) Explained() bool {
	return slices.ContainsFunc(c.Approval.Findings, func(f api.Finding) bool { return strings.Contains(c.Approval.Reason, f.Problem) })
}

// Preview stands for all that the second step shows. A confirmation counts only for what it was shown.
func (c *card) Preview() string {
	h := sha256.New()
	fmt.Fprintf(h, "%q", c.Confirming)
	for _, f := range c.Adds {
		fmt.Fprintf(h, "+%q %q %q %q", f.Subject, f.Kind, f.Value, c.Days)
	}
	for _, f := range c.Replaces {
		fmt.Fprintf(h, "-%q", f.ID)
	}
	for _, l := range c.LookAlikes {
		fmt.Fprintf(h, "~%q %q", l.Value, l.Fact.Value)
	}
	return fmt.Sprintf("%x", h.Sum(nil)[:16])
}

// Version changes when the queue should draw the card again.
func (c *card) Version() string {
	onRecord := 0
	for _, f := range c.Approval.Findings {
		onRecord += len(f.OnRecord)
	}
	return fmt.Sprint(c.Approval.State, " ", c.Request.Status, " ", onRecord, " ", len(c.LookAlikes), " ", len(c.Together))
}
