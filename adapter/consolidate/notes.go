package consolidate

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tmc/langchaingo/llms"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/provenance"
)

// Notes has a model make notes of the user's own messages that it has not yet read, and returns
// the new notes, also with an error. An error loses nothing, and running again carries on.
//
// The model words a note while it sees one message and nothing else. A second call, whose reply is
// read only for numbers, says which notes the new one replaces.
func Notes(ctx context.Context, mem api.Monitor, model llms.Model, scope string) (notes []api.Note, err error) {
	var refusals error
	for {
		messages, err := mem.Unnoted(ctx, scope, 256)
		if err != nil || len(messages) == 0 {
			return notes, errors.Join(refusals, err)
		}
		for _, m := range messages {
			statements, err := extract(ctx, model, m.Text)
			if err != nil {
				// One message that a working model refuses must not hold up all that follow.
				if _, down := extract(ctx, model, "Hello."); down != nil {
					return notes, errors.Join(refusals, fmt.Errorf("taking notes: %w", err))
				}
				if statements, err = extract(ctx, model, m.Text); err != nil && ctx.Err() == nil {
					refusals = errors.Join(refusals, fmt.Errorf("the message %s gets no notes: %w", m.ID, err))
				}
			}
			taken, err := take(ctx, mem, model, m, statements)
			if errors.Is(err, api.ErrNotFound) {
				break // the message or a note has just been deleted, so list them again
			} else if err != nil {
				return notes, errors.Join(refusals, err)
			}
			notes = append(notes, taken...)
		}
	}
}

func take(ctx context.Context, mem api.Monitor, model llms.Model, m api.Memory, statements []string) ([]api.Note, error) {
	var notes []api.NewNote
	for _, text := range statements {
		rivals, err := rivalsOf(ctx, mem, m.Label.Scope, text)
		if err != nil {
			return nil, err
		}
		outdated, err := outdatedBy(ctx, model, text, rivals)
		if err != nil {
			return nil, fmt.Errorf("taking notes: %w", err)
		}
		notes = append(notes, api.NewNote{Text: text, Replaces: outdated})
	}
	return mem.TakeNotes(ctx, m.ID, notes)
}

// maxRivals is how many notes the model compares a new one with.
const maxRivals = 30

// rivalsOf returns the current notes that a statement might replace: the nearest, and then the newest.
func rivalsOf(ctx context.Context, mem api.Monitor, scope, statement string) ([]api.Memory, error) {
	current, err := mem.Notes(ctx, api.NoteQuery{Scope: scope})
	if err != nil {
		return nil, err
	}
	var all []api.Memory
	if len(current) > maxRivals {
		if all, err = mem.Search(ctx, api.Query{Scope: scope, Text: statement, Limit: 8 * maxRivals, MinTrust: provenance.Agent}); err != nil {
			return nil, err
		}
	}
	for _, n := range slices.Backward(current) {
		all = append(all, n.Memory)
	}
	var rivals []api.Memory
	for _, m := range all {
		listed := slices.ContainsFunc(rivals, func(r api.Memory) bool { return r.ID == m.ID })
		if m.Label.Step == provenance.StepNote && !m.Label.Trust.Taints() && !listed && len(rivals) < maxRivals {
			rivals = append(rivals, m)
		}
	}
	return rivals, nil
}
