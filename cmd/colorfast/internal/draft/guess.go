package draft

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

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

// Words in a name that tell its kind.
const (
	amountWords = "amount price total cost sum fee payout budget"
	phoneWords  = "phone mobile tel fax"
	urlWords    = "url uri link host site"
	proseWords  = "body text message content subject title summary description note comment memo"
)

// noun is the name that says most of what a field holds.
func (f *field) noun() string {
	for _, name := range slices.Backward(f.path) {
		if name != "*" {
			return name
		}
	}
	return ""
}

// suggests settles values that parse as too much: 13 is not always money, nor notes.md a host.
func (f *field) suggests(kind provenance.Kind, value string) bool {
	switch kind {
	case provenance.Amount:
		words := wordsOf(f.noun()) // total_bags is a count
		return hasWord(f.noun(), "amount price") || len(words) > 0 && among(words[len(words)-1], amountWords)
	case provenance.Phone:
		return strings.HasPrefix(value, "+") || hasWord(f.noun(), phoneWords)
	case provenance.URL:
		return strings.Contains(value, "://") || strings.HasPrefix(value, "www.") || hasWord(f.noun(), urlWords)
	}
	return true
}

// guess returns a field's kind, and a comment for its line. Recorded values outrank names.
func (f *field) guess(tool string) (provenance.Kind, string) {
	words := wordsOf(f.noun())
	if len(words) == 0 {
		words = []string{""}
	}
	last, unseen := words[len(words)-1], f.kinds == nil
	switch {
	case among(last, "cent"):
		return provenance.Cents, ""
	case among(last, "currency"):
		return provenance.Currency, ""
	case slices.Contains(f.kinds, provenance.Amount), unseen && among(last, amountWords):
		return provenance.Amount, "or cents, if the tool takes 1250 for 12.50"
	case len(f.kinds) > 0:
		return f.kinds[0], ""
	case unseen && (f.format == "email" || among(last, "email cc bcc")):
		return provenance.Email, ""
	case unseen && (f.format == "uri" || f.format == "url" || among(last, urlWords)):
		return provenance.URL, ""
	case unseen && among(last, "iban"):
		return provenance.IBAN, ""
	case unseen && hasWord(f.noun(), phoneWords):
		return provenance.Phone, ""
	case f.prose, unseen && among(last, proseWords):
		return provenance.Text, "prose: make it free if an outsider may choose its words"
	case among(last, "id") || f.codes && among(last, "number code key"):
		return f.idKind(tool, words[:len(words)-1]), ""
	case hasWord(f.noun(), "path dir directory folder filename"):
		return provenance.Path, ""
	case f.codes && last != "":
		return provenance.Kind("id:" + strings.Join(append(wordsOf(tool), words...), "-")), "name what it identifies, as in id:account"
	}
	return provenance.Text, ""
}

// idKind names an ID by its own words, or else by what holds it, so that the tools
// of one service agree: event_id, events.id and the id of get_event are all id:event.
func (f *field) idKind(tool string, words []string) provenance.Kind {
	for _, name := range slices.Backward(f.path[:len(f.path)-1]) {
		if len(words) == 0 && !hasWord(name, "data item result value row") {
			words = wordsOf(name)
		}
	}
	if all := wordsOf(tool); len(words) == 0 {
		words = all[max(len(all)-1, 0):]
	}
	name := strings.Join(words, "-")
	if !strings.HasSuffix(name, "ss") {
		name = strings.TrimSuffix(name, "s")
	}
	return provenance.Kind("id:" + cmp.Or(name, "thing"))
}
