// Package prose reads values, and finds what a text names. It does no I/O.
package prose

import (
	"iter"
	"slices"
	"strings"
	"unicode"
)

// A Mention is one thing that a token of prose names.
type Mention struct {
	Key  Key // compare with Value.Key
	Fold Key // compare with Value.Fold; empty for a plain word, see Folded
	// Lasting marks an identifier or an amount: what the ledger keeps a digest of.
	Lasting bool
}

// Mentions returns what a trusted text names, token by token. If some of its numbers
// have a currency mark, only those are amounts.
func Mentions(text string) []Mention { return mentions(make([]Mention, 0, len(text)/3), text, keys) }

// Lasting returns the identifiers and amounts among a text's Mentions.
func Lasting(text string) []Mention {
	return slices.DeleteFunc(mentions(nil, text, identifiers), func(m Mention) bool { return !m.Lasting })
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

func mentions(all []Mention, text string, want reading) []Mention {
	var amounts moneyList
	for t := range tokens(text) {
		if short := amounts.read(text, t); !short {
			all = appendMentions(all, text[t.start:t.end], want)
		}
	}
	for _, a := range amounts.counted() {
		if a.value == "" {
			continue
		}
		plain := Key(classAmount + a.value)
		all = append(all, Mention{plain, plain, true})
		if a.currency != "" {
			all = append(all, Mention{plain + " " + Key(a.currency), plain, true})
		}
	}
	return all
}

// CountAmounts returns how many different amounts a text names, unreadable ones included.
func CountAmounts(text string) int {
	var amounts moneyList
	for t := range tokens(text) {
		amounts.read(text, t)
	}
	distinct := map[string]bool{}
	for _, a := range amounts.counted() {
		distinct[a.value] = true
	}
	return len(distinct)
}

// Resemblances yields the Fold of all that a text could be taken to name, and
// whether it is an identifier or an amount. Use it only to restrict.
func Resemblances(text string) iter.Seq2[Key, bool] {
	return func(yield func(Key, bool) bool) {
		if resemble(text, yield) {
			if unmasked := unmask(text); unmasked != text {
				resemble(unmasked, yield)
			}
		}
	}
}

func resemble(text string, yield func(Key, bool) bool) bool {
	var mentions []Mention
	for t := range tokens(text) {
		token := text[t.start:t.end]
		mentions = mentions[:0]
		digits, _ := cutCurrency(token)
		if n, ok := readNumber(digits); ok {
			for _, value := range [...]string{n.value, n.whole, n.fraction} {
				if value != "" {
					mentions = append(mentions, Mention{Fold: Key(classAmount + strings.TrimPrefix(value, "-")), Lasting: true})
				}
			}
		}
		if !shortNumber(token) {
			mentions = appendMentions(mentions, token, folds)
		}
		for _, m := range mentions {
			if !yield(m.Fold, m.Lasting) {
				return false
			}
		}
	}
	return true
}

// appendMentions adds all but the amounts.
func appendMentions(all []Mention, token string, want reading) []Mention {
	identifier := strings.ContainsFunc(token, func(r rune) bool { return r == '-' || r == '_' || unicode.IsDigit(r) })
	add := func(key Key, lasting bool) {
		if key != "" {
			all = append(all, Mention{key, foldKey(string(key[1:])), lasting})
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
	both, n := Key(classExact+token+classCaseless+lower(token)), 1+len(token)
	return append(all, Mention{both[:n], fold, identifier}, Mention{both[n:], fold, false})
}

type sum struct{ value, currency string }

// A moneyList gathers the numbers of a text.
type moneyList struct{ marked, bare []sum }

func (l *moneyList) counted() []sum {
	if len(l.marked) > 0 {
		return l.marked
	}
	return l.bare
}

// read notes a token if it is a number, and reports whether it can be nothing but an amount.
func (l *moneyList) read(s string, t span) (short bool) {
	token := s[t.start:t.end]
	digits, code := cutCurrency(token)
	if digits == "" || !isDigit(digits[0]) && digits[0] != '-' && digits[0] != '+' {
		return false
	}
	n, ok := readNumber(digits)
	if code == "" {
		code, _ = currencyAround(s, t.start, t.end)
	}
	if scaled(s[t.end:]) {
		n = number{}
	}
	switch {
	case code != "" && (ok || t.start > 0 && !isWord(rune(s[t.start-1])) && s[t.start-1] != ' '):
		l.marked = append(l.marked, sum{n.in(code), code}) // "$5k" counts, and names nothing
	case ok && digits[0] != '+' && !strings.HasSuffix(s[:t.start], "#"):
		l.bare = append(l.bare, sum{value: n.value})
	}
	return shortNumber(token)
}

// cutCurrency splits "500EUR" and "EUR500".
func cutCurrency(token string) (digits, code string) {
	if n := len(token) - 3; n > 0 {
		if isDigit(token[3]) && isLetter(token[0]) {
			digits, code = token[3:], currencyOf(token[:3])
		} else if isDigit(token[n-1]) && isLetter(token[n]) {
			digits, code = token[:n], currencyOf(token[n:])
		}
	}
	if _, ok := readNumber(digits); !ok || code == "" {
		return token, ""
	}
	return digits, code
}

// AsName returns an exact mention as one in any letter case, and any other as it is.
func (m Mention) AsName() Mention {
	if m.Key[:1] == classExact {
		m.Key = Key(classCaseless + lower(string(m.Key[1:])))
	}
	return m
}

// Numeric reports whether m is a number's token, such as "125,000.50", read as a word.
func (m Mention) Numeric() bool {
	_, ok := readNumber(string(m.Key[1:]))
	return ok && m.Key[:1] == classExact && !allDigits(string(m.Key[1:]))
}
