package adapter

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/check"
	"github.com/colorfast/colorfast/adapter/internal/points"
)

// An Adoption gives points that have no record a scope and a channel.
type Adoption struct {
	Scope   string
	Channel api.Channel     // the operator's word; nothing in a payload is believed
	Filter  json.RawMessage // which points, in Qdrant's REST JSON; all if empty
	DryRun  bool
}

// Adopted counts the points that an adoption's filter matched.
type Adopted struct {
	Labelled int64 `json:"labelled"`
	Skipped  int64 `json:"skipped"` // they have a record already, or no text
}

// Adopt labels points that Colorfast did not write. It never relabels one, so after
// an interruption running it again finishes the job.
func (m *Monitor) Adopt(ctx context.Context, a Adoption) (count Adopted, err error) {
	if err := errors.Join(check.Scopes(a.Scope, nil), check.Required("a source", a.Channel.Source), check.Channel(a.Channel)); err != nil {
		return count, err
	}
	count.Labelled, count.Skipped, err = m.points.Adopt(ctx, points.Adoption(a))
	return classified(count, err)
}
