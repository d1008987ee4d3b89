package prose

import (
	"strings"

	"github.com/colorfast/colorfast/internal/glyph"
)

// Numbered returns the keys of the mentions that name a short number of kind id:NAME:
// "NAME 4471" and "#4471". For any other value both are empty.
func (v Value) Numbered() (byName, byHash Key) {
	name, isID := strings.CutPrefix(string(v.Kind), "id:")
	if !isID || !isShortWhole(v.Raw) {
		return "", ""
	}
	return numberedKey(strings.Join(nameWords(name), " "), v.Raw), numberedKey("#", v.Raw)
}

func isShortWhole(text string) bool { return len(text) < 6 && allDigits(text) }

func numberedKey(name, digits string) Key { return Key(classNumbered + name + " " + digits) }

// A numbering follows a text's tokens, and knows what a short number would be the number of.
type numbering struct {
	words [2]string // the last two words
	next  int       // where their number would start
	found bool      // they have had a number, so that more can follow in a list
}

// word notes a token that is no short number.
func (n *numbering) word(s string, t span) {
	token := s[t.start:t.end]
	switch {
	case t.start < n.next: // "no." in "ticket no. 5"
	case n.found && t.start == n.next && listWords().is(token) != nil:
		n.next = len(s) - len(strings.TrimLeft(s[t.end:], " #"))
	default:
		if n.found || t.start != n.next {
			n.words[1] = ""
		}
		*n = numbering{words: [2]string{n.words[1], token}, next: afterLabel(s, t.start, t.end)}
	}
}

// appendMentions adds what the short number at t names.
func (n *numbering) appendMentions(all []Mention, s string, t span, role Role) []Mention {
	digits := s[t.start:t.end]
	add := func(name string) {
		all = append(all, Mention{Key: numberedKey(name, digits), Fold: foldKey(digits), Role: role})
	}
	if r := lastRune(s[:t.start]); r == '#' || r == '＃' {
		add("#")
	}
	if t.start != n.next || n.words[1] == "" {
		return all
	}
	names := []string{strings.Join(nameWords(n.words[1]), " ")}
	if n.words[0] != "" {
		names = append(names, glyph.Lower(n.words[0])+" "+names[0])
	}
	n.found = true
	for _, name := range names {
		add(name)
		if singular, plural := strings.CutSuffix(name, "s"); plural {
			add(singular)
			n.next = len(s) - len(strings.TrimLeft(s[t.end:], " ,&#"))
		}
	}
	return all
}
