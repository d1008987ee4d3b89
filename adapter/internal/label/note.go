package label

import (
	"regexp"
	"slices"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/backend"
	"github.com/colorfast/colorfast/adapter/internal/state"
	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/internal/prose"
	"github.com/colorfast/colorfast/provenance"
)

// BindNote labels what a model made of one message, which is all that the context has seen.
//
// It returns nil if the note has a value that the message lacks, or affirms one that the message
// only warns of. Such a note would not vouch, but it does not taint, and a clean run could act on it.
func (c *Context) BindNote(snap *state.Snapshot, message Checked, p backend.Point) (*Draft, error) {
	if adds(prose.Lasting(p.Text), prose.Lasting(message.Text)) || adds(Named(p.Text, provenance.Agent), Named(message.Text, message.Label.Trust)) {
		return nil, nil
	}
	d := Bind(snap.Keys, p, "", api.RoleNote, api.Channel{Source: "notes", Trust: c.Trust()}, provenance.StepNote)
	d.Parents = []*ledger.Record{message.Record}
	d.ValueKeys = []ledger.Key{snap.Keys.Notes(p.Scope), snap.Keys.NotesFrom(message.Record.Pos)}
	carried, err := c.carries(snap, state.Reader{Scope: p.Scope}, p.Text)
	d.Vouch(snap.Keys, carried)
	return d, err
}

// hyphenatedWord matches "part-time" and "Jean-Luc", which count as identifiers elsewhere.
var hyphenatedWord = regexp.MustCompile(`^\pL\p{Ll}*(-\pL\p{Ll}+)+$`)

// adds reports whether a note has a value that its message lacks, or frees one of its role.
func adds(note, message []prose.Mention) bool {
	return slices.ContainsFunc(note, func(n prose.Mention) bool {
		return !hyphenatedWord.MatchString(string(n.Key[1:])) && !slices.ContainsFunc(message, func(m prose.Mention) bool {
			return m.Key == n.Key && (m.Role == prose.Unmarked || m.Role == n.Role)
		})
	})
}

// BindCorrection labels a person's wording for a note.
func BindCorrection(keys *state.Keys, note *ledger.Record, p backend.Point, by string) *Draft {
	d := Bind(keys, p, "", api.RoleNote, api.Channel{Source: "correction:" + by, Trust: provenance.UserHistory}, provenance.StepNote)
	d.Parents, d.ValueKeys = []*ledger.Record{note}, []ledger.Key{keys.Notes(p.Scope)}
	d.Originate(keys, Named(p.Text, d.Trust))
	return d
}
