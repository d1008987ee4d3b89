package gate

import (
	"maps"
	"slices"
	"strings"

	"github.com/colorfast/colorfast/internal/prose"
	"github.com/colorfast/colorfast/provenance"
)

// A lead is a value that only a listed author or a followed page vouches for.

// maxFollowed is how many links one request may follow.
const maxFollowed = 10

func takesLeads(risk provenance.Risk) bool {
	return risk == provenance.Local || risk == provenance.Nav || risk == provenance.Effect
}

func (g *Gate) hasLeads() bool { return len(g.authors) > 0 || len(g.follows) > 0 }

// led reports whether an author or a page vouches for a value, which the call then relies on.
func (t *trial) led(v *value) bool {
	if !v.leadSought && takesLeads(t.call.Risk) {
		v.leadSought = true
		if v.lead, v.followed = t.findLead(v); v.followed {
			if t.followed++; t.run.followed+t.followed > maxFollowed {
				v.lead = Origin{}
			}
		}
	}
	return v.lead.At != 0
}

func (t *trial) findLead(v *value) (lead Origin, followed bool) {
	if !t.gate.hasLeads() || !v.Valid() {
		return Origin{}, false
	}
	leads, err := t.evidence.Leads(v.Value)
	t.note(err)
	var page Origin
	if !v.Link {
		page = map[string]Origin{Site: leads.Site, Seen: leads.Seen}[t.call.rule.Follow]
	}
	row := t.byAuthor(v, leads)
	if row.At == 0 && page.At == 0 {
		return Origin{}, false
	}
	// The agent is nobody's colleague: it could have written the value, and then read it back.
	folds := []prose.Key{v.Fold}
	if !v.Token() {
		folds = slices.AppendSeq(folds, maps.Keys(maps.Collect(prose.Resemblances(v.Raw))))
	}
	written, err := t.evidence.Written(v.Value, folds)
	switch t.note(err); {
	case row.Before(written):
		return row, false
	case page.Before(written):
		return page, true
	}
	return Origin{}, false
}

// written returns the folds of all that stands unvouched in the arguments of a tainted run.
func (t *trial) written() []prose.Key {
	if !t.gate.hasLeads() || !t.run.Tainted() {
		return nil
	}
	texts := slices.Concat(t.call.Free, t.call.others)
	for _, v := range t.allValues() {
		if !v.Link && !t.sound(v) {
			texts = append(texts, v.Raw)
		}
	}
	unsound, looked := map[prose.Key]bool{}, 0
	for _, text := range texts {
		// A look-alike shares its fold with the value that it imitates, so an unsound one is added whatever else has that fold.
		sound := map[prose.Key]bool{}
		for _, part := range prose.Parts(text) {
			if looked++; looked > maxParts || !t.sound(t.gather(&Arg{Value: part, Link: true})) {
				unsound[part.Fold] = true
				continue
			}
			for fold := range prose.Resemblances(part.Raw) {
				sound[fold] = true
			}
		}
		for _, word := range prose.Mentions(text) {
			switch {
			case word.Fold != "" || word.Exact():
			case t.run.namesWord(word.Key):
				sound[word.Folded()] = true
			default:
				unsound[word.Folded()] = true
			}
		}
		for fold := range prose.Resemblances(text) {
			if !sound[fold] {
				unsound[fold] = true
			}
		}
	}
	return slices.AppendSeq([]prose.Key{}, maps.Keys(unsound))
}

// sound reports whether a value is vouched, and by more than the user's repeating it.
func (t *trial) sound(v *value) bool {
	if t.onRecordOrKnown(v) || t.vouchedByTrusted(v) && !v.born {
		return true
	}
	lead, _ := t.findLead(v)
	return lead.At != 0
}

func (r *Run) namesWord(key prose.Key) bool {
	return r.named[key].vouch.At != 0 || slices.ContainsFunc(r.authored, func(row *message) bool { return row.index().mentions[key] != 0 })
}

// maxTrailText is how much of a result is read for its trail, in bytes.
const maxTrailText = 256 << 10

// Everything, among a Trail's Strangers, says that the result was too long to list.
const Everything prose.Key = "*"

// A Trail is what the rest of a conversation must know of an untrusted result, to answer Evidence.Leads.
type Trail struct {
	Strangers  []prose.Key // the folds of its identifiers
	Seen, Site []prose.Key // the keys of its links
}

// Trail returns as much of a result's trail as the policy has a use for. text is the result's Prose.
// A page's links count for its site only if unaided: allowed with no approval, and not as a link that was merely seen.
func (c *Call) Trail(text string, untrusted, unaided bool) (trail Trail) {
	g := c.gate
	if len(text) > maxTrailText {
		if text = text[:strings.LastIndexAny(text[:maxTrailText], " \n>")+1]; len(g.authors) > 0 && untrusted {
			trail.Strangers, untrusted = []prose.Key{Everything}, false
		}
	}
	if len(g.authors) > 0 && untrusted {
		for fold, lasting := range prose.Resemblances(text) {
			if lasting && !fold.IsAmount() {
				trail.Strangers = append(trail.Strangers, fold)
			}
		}
	}
	page := c.Page()
	site := g.follows[Site] && unaided && page.Valid()
	if !site && !g.follows[Seen] {
		return trail
	}
	for _, link := range prose.PageLinks(text, page) {
		if g.follows[Seen] {
			trail.Seen = append(trail.Seen, link.Key)
		}
		if site && link.Host() == page.Host() {
			trail.Site = append(trail.Site, link.Key)
		}
	}
	return trail
}

// Unaided reports whether a call that was judged so needed neither a person nor a link that was merely seen.
func (c *Call) Unaided(j *Judgement) bool {
	return j.Outcome == Allow && (j.Followed == 0 || c.rule.Follow != Seen)
}
