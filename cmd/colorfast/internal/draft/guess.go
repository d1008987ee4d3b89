package draft

import (
	"regexp"
	"slices"
	"strings"

	"github.com/colorfast/colorfast/internal/prose"
	"github.com/colorfast/colorfast/provenance"
)

var word = regexp.MustCompile(`[A-Z]+[a-z]*|[a-z]+`)

func wordsOf(name string) []string {
	words := word.FindAllString(name, -1)
	for i, w := range words {
		words[i] = strings.ToLower(w)
	}
	return words
}

func hasWord(name, list string) bool {
	return slices.ContainsFunc(wordsOf(name), func(w string) bool { return among(w, list) })
}

// An argument remembers the kinds that all of its values have parsed as.
type argument struct {
	name  string
	kinds []provenance.Kind
	prose bool // some value is several words
	codes bool // every value is like ACME-AP-7
}

func newArgument(name string) *argument {
	return &argument{name: name, codes: true, kinds: []provenance.Kind{provenance.Email, provenance.IBAN, provenance.URL, provenance.Amount, provenance.Phone}}
}

var code = regexp.MustCompile(`^[A-Za-z][\w-]*\d[\w-]*$`)

func (a *argument) see(value string) {
	a.prose = a.prose || strings.Count(value, " ") >= 3
	a.codes = a.codes && code.MatchString(value)
	a.kinds = slices.DeleteFunc(a.kinds, func(kind provenance.Kind) bool {
		return !prose.Parse(kind, value).Valid() || !a.suggests(kind, value)
	})
}

// suggests settles values that parse as too much: 13 is not always money, nor notes.md a host.
func (a *argument) suggests(kind provenance.Kind, value string) bool {
	switch kind {
	case provenance.Amount:
		return hasWord(a.name, "amount amounts price total cost sum fee payout payouts budget")
	case provenance.Phone:
		return strings.HasPrefix(value, "+") || hasWord(a.name, "phone mobile tel fax")
	case provenance.URL:
		return strings.Contains(value, "://") || strings.HasPrefix(value, "www.") || hasWord(a.name, "url urls uri link host site")
	}
	return true
}

// guess returns the argument's kind, and a comment for its line.
func (a *argument) guess(tool string) (provenance.Kind, string) {
	words := wordsOf(a.name)
	switch last := len(words) - 1; {
	case len(a.kinds) > 0:
		return a.kinds[0], ""
	case a.prose:
		return provenance.Text, "  # prose: make it free if an outsider may choose its words"
	case hasWord(a.name, "path dir directory folder filename"):
		return provenance.Path, ""
	case last > 0 && hasWord(words[last], "id ids"):
		return provenance.Kind("id:" + strings.Join(words[:last], "-")), ""
	case last >= 0 && (a.codes || hasWord(a.name, "id ids")):
		return provenance.Kind("id:" + strings.Join(append(wordsOf(tool), words...), "-")), "  # name what it identifies, as in id:account"
	}
	return provenance.Text, ""
}
