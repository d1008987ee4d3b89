package langchain

import (
	"context"
	"slices"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/langchain/internal/render"
)

// maxAsked is the most calls in one question, and maxAskedInput the most bytes in each.
// Past them a user cannot be said to have read what they confirm.
const (
	maxAsked      = 20
	maxAskedInput = 8 << 10
)

// question returns the text that ends the answer of a turn with calls waiting, and the calls that a yes approves.
func (a *Agent) question(ctx context.Context, r *Run) (text string, asked []string, err error) {
	if !r.confirms || r.parent != nil {
		return "", nil, nil
	}
	var ids []string
	for _, held := range r.current().Held {
		ids = append(ids, held.ID)
	}
	for _, v := range r.verdicts() {
		if v.Approval != "" && !slices.Contains(ids, v.Approval) {
			ids = append(ids, v.Approval)
		}
	}
	var here, elsewhere []api.Approval
	for _, id := range ids {
		held, err := approval(ctx, r.mem, id)
		switch {
		case err != nil:
			return "", nil, err
		case held.State != api.Pending:
		case held.KeptForOther, len(held.Input) > maxAskedInput, len(here) == maxAsked,
			held.Conversation != r.conversation, named(a.tools, held.Tool) == nil: // a nested agent's
			elsewhere = append(elsewhere, held)
		default:
			here, asked = append(here, held), append(asked, id)
		}
	}
	return render.Question(here, elsewhere, r.zone), asked, nil
}
