package provenance

import (
	"iter"
	"strings"
	"unicode"
)

// A Mention is one thing that a token of prose names.
type Mention struct {
	Key  Key // compare with Value.Key
	Fold Key // compare with Value.Fold
	// Lasting marks an identifier or an amount: what the ledger keeps a digest of.
	Lasting bool
}

// Mentions returns what a trusted text names, token by token. If some of its numbers
// have a currency mark, only those are amounts.
func Mentions(text string) []Mention {
	var all []Mention
	var amounts moneyList
	for t := range tokens(text) {
		if short := amounts.read(text, t); !short {
			all = appendMentions(all, text[t.start:t.end], true)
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
			if plain := unmask(text); plain != text {
				resemble(plain, yield)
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
			for _, reading := range [...]string{n.value, n.whole, n.fraction} {
				if reading != "" {
					mentions = append(mentions, Mention{Fold: Key(classAmount + strings.TrimPrefix(reading, "-")), Lasting: true})
				}
			}
		}
		if !shortNumber(token) {
			mentions = appendMentions(mentions, token, false)
		}
		for _, m := range mentions {
			if !yield(m.Fold, m.Lasting) {
				return false
			}
		}
	}
	return true
}

// appendMentions adds all but the amounts. The keys of a token as a word are made only if asked for.
func appendMentions(all []Mention, token string, wordKeys bool) []Mention {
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
	if strings.ContainsAny(token, ".:") {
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
	fold := foldKey(token)
	if !wordKeys {
		return append(all, Mention{Fold: fold, Lasting: identifier})
	}
	return append(all, Mention{Key(classExact + token), fold, identifier}, Mention{Key(classCaseless + lower(token)), fold, false})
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

// SameWord reports whether m is the token of an exact mention, in any letter case.
func (m Mention) SameWord(exact Mention) bool {
	return exact.Key[:1] == classExact && m.Key == Key(classCaseless+lower(string(exact.Key[1:])))
}

// Numeric reports whether m is a number's token, such as "125,000.50", read as a word.
func (m Mention) Numeric() bool {
	_, ok := readNumber(string(m.Key[1:]))
	return ok && m.Key[:1] == classExact && !allDigits(string(m.Key[1:]))
}
