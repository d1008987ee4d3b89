package prose

import (
	"strings"

	"github.com/colorfast/colorfast/provenance"
)

// AnyID is the kind of an identifier that stands inside a longer text. It is no kind of a policy.
const AnyID provenance.Kind = "id:"

// Parts returns the identifiers of a text, each as the kind that it looks like.
func Parts(text string) (parts []Value) {
	for t := range tokens(text) {
		token := text[t.start:t.end]
		if strings.Contains(token, " ") && Parse(provenance.Phone, token).Valid() {
			parts = append(parts, Parse(provenance.Phone, token))
			continue
		}
		for _, kind := range [...]provenance.Kind{provenance.Email, provenance.URL, provenance.IBAN, AnyID} {
			if v := Parse(kind, token); v.Identifier() && (kind != provenance.URL || isLink(token)) {
				parts = append(parts, v)
				break
			}
		}
	}
	return parts
}

// Exact reports whether m is a token as it was spelled.
func (m Mention) Exact() bool { return m.Key[:1] == classExact }

// NumberedAs returns the short numbers that a text gives for a kind, as in "account 4471" for id:account.
func NumberedAs(kind provenance.Kind, text string) (numbers []Value) {
	for _, m := range Mentions(text) {
		v := Parse(kind, string(m.Key[strings.LastIndexByte(string(m.Key), ' ')+1:]))
		if byName, _ := v.Numbered(); byName == m.Key {
			numbers = append(numbers, v)
		}
	}
	return numbers
}
