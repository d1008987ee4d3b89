package console

import (
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/colorfast/colorfast/adapter/api"
)

const maxDays = 36500

type callPage struct {
	Card    *card
	Lineage *lineage
}

// call shows a held call with its lineage. The script asks for the card only.
func (c *Console) call(p *page) error {
	review, err := c.monitor.Review(p.ctx, api.Decision{ID: p.Query.Get("id")})
	if err != nil {
		return err
	}
	body := &callPage{Card: newCard(review, p.Query.Get("only") == "queue")}
	if p.Body = body; p.Query.Get("only") == "" {
		body.Lineage, err = c.lineage(p, review.Approval.Verdict)
	}
	return err
}

// decide records a decision, or else shows the card again with a second step or a problem.
func (c *Console) decide(p *page) error {
	id := p.Query.Get("id")
	d, err := c.decision(id, p)
	var review api.Review
	if err == nil {
		review, err = c.monitor.Review(p.ctx, d)
	}
	if err == nil && review.Approval.State == d.If {
		k := typedCard(review, p)
		if d.Remember != "" || d.Approve && len(review.LookAlikes) > 0 {
			k.Confirming = p.Form.Get("answer")
			if confirmed, err := k.confirmed(p); !confirmed {
				k.Problem, p.Body = explain(err, false), &callPage{Card: k}
				return err
			}
		}
		if _, err = c.monitor.Decide(p.ctx, d); err == nil {
			p.next = link("call", "id", id, "only", p.Query.Get("only"))
			return nil
		}
	}

	if errors.Is(err, api.ErrUnavailable) {
		return err
	}
	review, unread := c.monitor.Review(p.ctx, api.Decision{ID: id})
	if unread != nil {
		return unread
	}
	if a := review.Approval; d.If != "" && a.State != d.If || err == nil {
		err = mistake(http.StatusConflict, "Nothing was changed: this call was already %s.", outcome(a))
	}
	k := typedCard(review, p)
	k.Problem, p.Body = explain(err, true), &callPage{Card: k}
	return err
}

func typedCard(r api.Review, p *page) *card {
	k := newCard(r, p.Query.Get("only") == "queue")
	if k.Why = p.Form.Get("why"); p.Form.Has("days") {
		k.Subject, k.Days = p.Form.Get("subject"), p.Form.Get("days")
	}
	return k
}

// confirmed reports whether the form answers the second step as it now stands.
func (c *card) confirmed(p *page) (bool, error) {
	switch seen := p.Form.Get("previewed"); {
	case seen == "":
		return false, nil
	case seen != c.Preview():
		return false, mistake(http.StatusConflict, "Nothing was changed: the user's records have changed since this preview. Read it again.")
	case len(c.LookAlikes) > 0 && p.Form.Get("differs") == "":
		return false, mistake(http.StatusBadRequest, "Nothing was changed: tick the box to confirm that the look-alike is meant.")
	}
	return true, nil
}

// decision reads a form. Each answer holds only for the state in which its button is shown.
func (c *Console) decision(id string, p *page) (api.Decision, error) {
	d := api.Decision{ID: id, By: c.by, If: api.Pending}
	switch p.Form.Get("answer") {
	case "decline":
		d.Reason = strings.TrimSpace(p.Form.Get("why"))
	case "take-back":
		d.If, d.Reason = api.Approved, strings.TrimSpace(p.Form.Get("why"))
	case "approve":
		d.Approve = true
	case "remember":
		d.Approve, d.Remember = true, strings.TrimSpace(p.Form.Get("subject"))
		if d.Remember == "" {
			return d, mistake(http.StatusBadRequest, "Say whose values these are, such as the payee's name.")
		}
		days, err := strconv.Atoi(strings.TrimSpace(p.Form.Get("days")))
		if err != nil || days < 1 || days > maxDays {
			return d, mistake(http.StatusBadRequest, "Give a number of days from 1 to %d.", maxDays)
		}
		d.For = time.Duration(days) * 24 * time.Hour
	default:
		return api.Decision{}, mistake(http.StatusBadRequest, "The form gave no answer. Use one of its buttons.")
	}
	return d, nil
}

// outcome words what became of a call, to follow "was".
func outcome(a api.Approval) string {
	by := ""
	if a.By != "" {
		by = " by " + a.By
	}
	switch {
	case a.State == api.Pending:
		return "held, and nobody has decided it"
	case a.State == api.Expired && a.By != "":
		return "approved" + by + ", but expired before it ran"
	case a.State == api.Expired:
		return "left until it expired"
	case a.State == api.Lapsed:
		return "withdrawn, since it rests on something revoked"
	case a.State == api.Approved, a.State == api.Declined:
		return string(a.State) + by
	}
	ran := map[api.ApprovalState]string{api.Started: "has started", api.Done: "has run", api.Failed: "failed"}[a.State]
	if a.By == "" {
		return "allowed when the agent asked again, and " + ran
	}
	return "approved" + by + ", and " + ran
}
