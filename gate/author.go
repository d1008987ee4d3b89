package gate

import (
	"slices"
	"strings"

	"github.com/colorfast/colorfast/internal/prose"
	"github.com/colorfast/colorfast/provenance"
)

// An author is one entry of Policy.Authors.
type author struct {
	kind    provenance.Kind
	pattern prose.Pattern
}

// authorKind compares an address in any letter case, and a name exactly: anyone may register "bob" beside "Bob".
func authorKind(text string) provenance.Kind {
	if strings.Contains(text, "@") {
		return provenance.Email
	}
	return "id:author"
}

func parseAuthor(text string) (a author, err error) {
	a.kind = authorKind(text)
	a.pattern, err = prose.ParsePattern(a.kind, text)
	return a, err
}

// listedAuthor returns who an author field names, and whether the policy lists them.
func (g *Gate) listedAuthor(field string) (string, bool) {
	if field == "" || len(g.authors) == 0 {
		return "", false
	}
	name := prose.Author(field)
	v := prose.Parse(authorKind(name), name)
	return name, slices.ContainsFunc(g.authors, func(a author) bool { return a.kind == v.Kind && a.pattern.Matches(v) })
}

// Authored is one listed author's own words in a result.
type Authored struct {
	Author string
	fields []string
}

// Text returns the fields of the author's rows, without what they quote or forward.
func (a Authored) Text() string { return strings.Join(a.fields, "\n\n") }

func (r *Reading) addAuthored(name, row string) {
	i := slices.IndexFunc(r.Authored, func(a Authored) bool { return a.Author == name })
	if i < 0 {
		i, r.Authored = len(r.Authored), append(r.Authored, Authored{Author: name})
	}
	for field := range leaves(row, false) {
		r.Authored[i].fields = append(r.Authored[i].fields, prose.Unquoted(field))
	}
}

// byAuthor returns the first of the listed authors' rows that names a value, unless a stranger's text came first.
func (t *trial) byAuthor(v *value, leads Leads) Origin {
	if v.Kind == provenance.Text {
		return Origin{}
	}
	first := leads.Author
	for _, row := range t.run.authored {
		if row.Before(first) && row.names(v.Arg, t.call.Risk) {
			first = row.Origin
		}
	}
	if v.stranger.orEarlier(leads.Stranger).Before(first) {
		return Origin{}
	}
	return first
}
