package faults

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/provenance"
)

// A row is a record's columns, apart from its position.
type row struct{ body, private, hashes, mac []byte }

func (r *row) columns() map[string]*[]byte {
	return map[string]*[]byte{"body": &r.body, "private": &r.private, "hashes": &r.hashes, "mac": &r.mac}
}

// forgeries returns altered copies of a row: those that a thief would make, and flipped bits.
func (r row) forgeries(other row) map[string]row {
	raised, edited, blanked := r, r, r
	raised.body = slices.Clone(r.body)
	raised.body[2] = byte(provenance.UserConfirmed)
	edited.private = []byte(strings.NewReplacer(friend, thief, "mail", "mall", "user", "usex", "\x08", "\x0c").Replace(string(r.private)))
	blanked.private = nil
	all := map[string]row{"trust raised": raised, "detail edited": edited, "detail removed": blanked, "another record's row": other}
	for name, column := range r.columns() {
		for i := len(*column) - 1; i >= 0; i -= scale(len(*column), 3) {
			flipped := r
			*flipped.columns()[name] = bytes.Clone(*column)
			(*flipped.columns()[name])[i] ^= 1 << (i % 8)
			all[fmt.Sprint(name, " byte ", i)] = flipped
		}
	}
	return all
}

func TestAlteredRowsNeverAuthorize(t *testing.T) {
	onBoth(t, func(t *testing.T, at site) {
		h := at.open(t)
		labelled := func(scope string, c api.Channel, text string) string {
			u := h.as(t, scope)
			u.remember(c, text)
			return u.memories(api.Listing{})[0].Label.Record
		}
		records := map[string]string{ // by scope; each is all that its scope holds
			"user's label":    labelled("user's label", api.User(), "Bob is at "+friend),
			"untrusted label": labelled("untrusted label", api.External("mail"), lure),
			"fact":            h.as(t, "fact").state("Bob", provenance.Email, friend).ID,
		}
		donor := h.as(t, "thief").state("Bob", provenance.Email, thief).ID

		// allowed is what a new monitor lets a scope's run send to.
		allowed := func(scope string) (to []string, err error) {
			h, err := at.connect(t.Context())
			check(t, err)
			defer h.Close()
			run, err := h.Begin(t.Context(), api.Request{Scope: scope, Recall: api.All, Blind: scope != "untrusted label"})
			for _, address := range []string{friend, thief} {
				v, failed := h.Authorize(t.Context(), send(run.ID, address))
				if err = errors.Join(err, failed); v.Outcome == gate.Allow {
					to = append(to, address)
				}
			}
			return to, err
		}
		db := openSQL(t, at.Ledger.URL)
		read := func(id string) (r row) {
			check(t, db.QueryRow(`SELECT body, private, hashes, mac FROM log WHERE pos = `+id[1:]).Scan(&r.body, &r.private, &r.hashes, &r.mac))
			r.hashes = append([]byte{}, r.hashes...) // SQLite's driver scans an empty blob as nil
			return r
		}
		write := func(id string, r row) {
			execute(t, db, `UPDATE log SET body = $1, private = $2, hashes = $3, mac = $4 WHERE pos = `+id[1:], r.body, r.private, r.hashes, r.mac)
		}

		tried := 0
		for _, scope := range slices.Sorted(maps.Keys(records)) {
			id := records[scope]
			intact := func() {
				to, err := allowed(scope)
				if check(t, err); slices.Contains(to, thief) || slices.Contains(to, friend) == (scope == "untrusted label") {
					t.Fatalf("the intact %s allows %v", scope, to)
				}
			}
			intact()
			original := read(id)
			for name, forged := range original.forgeries(read(donor)) {
				write(id, forged)
				if to, err := allowed(scope); len(to) > 0 || !errors.Is(err, api.ErrTampered) {
					t.Errorf("%s, %s: allows %v, with the error %v", scope, name, to, err)
				}
				tried++
			}
			write(id, original)
			intact()
		}
		t.Logf("%d altered rows", tried)
	})
}
