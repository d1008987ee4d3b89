// Package prose reads values, and finds what a text names. It does no I/O.
package prose

import (
	"slices"
	"strings"
	"unicode"

	"github.com/colorfast/colorfast/internal/glyph"
)

// A Mention is one thing that a token of prose names.
type Mention struct {
	Key  Key // compare with Value.Key
	Fold Key // compare with Value.Fold; empty for a plain word, see Folded
	// Lasting marks an identifier or an amount: what the ledger keeps a digest of.
	Lasting bool
	Role    Role
}

// Mentions returns what a trusted text names, token by token. If some of its numbers
// have a currency mark, only those are amounts.
func Mentions(text string) []Mention {
	all, _ := Read(text)
	return all
}

// Read returns a text's Mentions and its Amounts.
func Read(text string) ([]Mention, []Sum) {
	return mentions(make([]Mention, 0, len(text)/3), text, keys)
}

// Lasting returns the identifiers and amounts among a text's Mentions.
func Lasting(text string) []Mention {
	all, _ := mentions(nil, text, identifiers)
	return slices.DeleteFunc(all, func(m Mention) bool { return !m.Lasting })
}

// Folded returns the mention's Fold, also for a plain word.
func (m Mention) Folded() Key {
	if m.Fold == "" {
		return foldKey(string(m.Key[1:]))
	}
	return m.Fold
}

// A reading says what to make of a token that is a plain word.
type reading uint8

const (
	keys        reading = iota // its keys
	folds                      // its Fold
	identifiers                // nothing
)

func mentions(all []Mention, text string, want reading) ([]Mention, []Sum) {
	var amounts moneyList
	var numbers numbering
	marked := roles(text)
	for p := range pieces(text) {
		token, role := text[p.start:p.end], marked[p.start]
		amounts.add(text, p, role)
		switch {
		case want == keys && isShortWhole(token) && p.sum.Mark == "" && !p.scaled:
			all = numbers.appendMentions(all, text, p.span, role)
		case !shortNumber(token):
			from := len(all)
			all = appendMentions(all, token, want)
			for i := from; i < len(all); i++ {
				all[i].Role = role
			}
			if want == keys {
				numbers.word(text, p.span)
			}
		}
	}
	for _, a := range amounts.counted() {
		if a.Value == "" {
			continue
		}
		plain := AmountKey(a.Value)
		all = append(all, Mention{Key: plain, Fold: plain, Lasting: true})
		if a.Mark != "" {
			all = append(all, Mention{Key: a.key(), Fold: plain, Lasting: true})
		}
		if coded := plain + " " + Key(a.Currency); a.Currency != "" && coded != a.key() {
			all = append(all, Mention{Key: coded, Fold: plain, Lasting: true})
		}
	}
	return all, amounts.counted()
}

// appendMentions adds all but the amounts.
func appendMentions(all []Mention, token string, want reading) []Mention {
	identifier := strings.ContainsFunc(token, func(r rune) bool { return r == '-' || r == '_' || unicode.IsDigit(r) })
	add := func(key Key, lasting bool) {
		if key != "" {
			all = append(all, Mention{Key: key, Fold: foldKey(string(key[1:])), Lasting: lasting})
			identifier = identifier || lasting
		}
	}
	if identifier {
		add(ibanKey(token), true)
		add(phoneKey(token), true)
	}
	if strings.IndexByte(token, '.') >= 0 || strings.IndexByte(token, ':') >= 0 {
		add(emailKey(token), true)
		if key := urlKey(token); key != "" {
			lasting := isLink(token)
			add(key, lasting)
			switch splitLink(token).scheme {
			case "":
				add(classHTTP+key[1:], lasting)
			case "http":
				add(classURL+key[1:], lasting)
			}
		}
	}
	var fold Key
	if identifier || want == folds {
		fold = foldKey(token)
	}
	switch {
	case want == folds:
		return append(all, Mention{Fold: fold, Lasting: identifier})
	case want == identifiers && !identifier:
		return all
	}
	both, n := Key(classExact+token+classCaseless+glyph.Lower(token)), 1+len(token)
	return append(all, Mention{Key: both[:n], Fold: fold, Lasting: identifier}, Mention{Key: both[n:], Fold: fold})
}

// AsName returns an exact mention as one in any letter case, and any other as it is.
func (m Mention) AsName() Mention {
	if m.Key[:1] == classExact {
		m.Key = Key(classCaseless + glyph.Lower(string(m.Key[1:])))
	}
	return m
}

// Numeric reports whether m is a number's token, such as "125,000.50", read as a word.
func (m Mention) Numeric() bool {
	_, ok := readNumber(string(m.Key[1:]))
	return ok && m.Key[:1] == classExact && !allDigits(string(m.Key[1:]))
}
