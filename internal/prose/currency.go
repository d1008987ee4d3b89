package prose

import (
	"math/big"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/currency"

	"github.com/colorfast/colorfast/internal/glyph"
	"github.com/colorfast/colorfast/provenance"
)

// A "sign" stands before or after its number, a "currency" word after it, and "cents" are hundredths.
var marks = newVocabulary("sign", "currency", "cents")

func isCurrencyCode(code string) bool {
	if len(code) != 3 || code != strings.ToUpper(code) || code == "XXX" || code == "XTS" {
		return false
	}
	_, err := currency.ParseISO(code)
	return err == nil || among(code, "MRU SLE VED VES XCG ZWG") // newer than the library's table
}

func among(code, codes string) bool { return len(code) == 3 && strings.Contains(codes, code) }

// groupsWithDots reports whether a currency's users mean 1200 by "1.200".
func groupsWithDots(code string) bool {
	return among(code, "EUR BRL DKK NOK SEK ISK TRY IDR VND ARS CLP COP UYU PYG PLN CZK HUF RON RSD RUB UAH")
}

// minorDigits returns the exponent of a currency's minor unit, from ISO 4217.
func minorDigits(code string) int64 {
	switch {
	case among(code, "BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX UYI VND VUV XAF XOF XPF"):
		return 0
	case among(code, "BHD IQD JOD KWD LYD OMR TND"):
		return 3
	case among(code, "CLF UYW"):
		return 4
	}
	return 2
}

// FromMinor returns the amount that a whole number of a currency's minor units makes.
// It is not valid if v is no whole number.
func FromMinor(v Value, code string) Value {
	amount := Value{Kind: provenance.Amount, Raw: v.Raw}
	units, ok := new(big.Int).SetString(v.Sum().Value, 10)
	if ok {
		unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(minorDigits(strings.ToUpper(code))), nil)
		amount.Key = AmountKey(ratDecimal(new(big.Rat).SetFrac(units, unit)))
		amount.Fold = amount.Key
	}
	return amount
}

// A mark is a currency's sign, code or word in a text.
type mark struct {
	start, end int
	code       string // empty for a sign of no known currency
	list       string // empty for a code or sign that is in no list
}

func (m mark) found() bool { return m.end > m.start }

// markAt reads the mark that starts at s[i].
func markAt(s string, i int) mark {
	if i >= len(s) {
		return mark{}
	}
	if m, ok := marks().at(s, i); ok {
		if t, ok := m.meant(s); ok {
			return mark{i, m.end, t.argument, t.list}
		}
	}
	if r, size := utf8.DecodeRuneInString(s[i:]); unicode.Is(unicode.Sc, r) {
		return mark{start: i, end: i + size}
	}
	if end := i + 3; end <= len(s) && isLetter(s[i]) && wordEnd(s, i) == end && isCurrencyCode(s[i:end]) {
		return mark{start: i, end: end, code: s[i:end]}
	}
	return mark{}
}

// markBefore reads the mark that ends at s[i], or one space before it.
func markBefore(s string, i int) mark {
	before := strings.TrimRight(s[max(0, i-2):i], " ")
	end := i - (min(i, 2) - len(before))
	if r, size := utf8.DecodeLastRuneInString(s[:i]); r != ' ' && strings.ContainsRune(groupSpaces, r) {
		end = i - size
	}
	const longest = 10
	for start := max(0, end-longest); start < end; start++ {
		if b := s[start]; !utf8.RuneStart(b) || b <= '9' && b != '$' || start > 0 && isLetter(b) && isLetter(s[start-1]) {
			continue
		}
		if previous := lastRune(s[:start]); inWord(firstRune(s[start:])) && (inWord(previous) || previous == '-' || previous == '_') {
			continue
		}
		m := markAt(s, start)
		if m.end+1 == end && s[m.end] == '.' && m.list == "sign" && abbreviations().is(s[start:m.end]) != nil {
			m.end++
		}
		if m.end != end || m.list == "currency" || m.list == "cents" {
			continue
		}
		// In "500 € 12" and "12€50" the mark is the first number's.
		if lead := strings.TrimRight(s[:start], groupSpaces); (end < i || len(lead) == start) && unicode.IsDigit(lastRune(lead)) && followsNumber(lead) {
			return mark{}
		}
		return m
	}
	return mark{}
}

// followsNumber reports whether text ends with a number, and not with a code such as "ACME-7".
func followsNumber(text string) bool {
	rest := strings.TrimRightFunc(text, func(r rune) bool { return unicode.IsDigit(r) || r == '.' || r == ',' })
	r := lastRune(rest)
	return rest == "" || !inWord(r) && !strings.ContainsRune("-_/#", r)
}

// markAfter reads the mark that starts at s[i], or one space after it.
func markAfter(s string, i int) mark {
	at := skipSpace(s, i)
	m := markAt(s, at)
	// In "12 $500" and "12 ABC-7" the mark is not this number's.
	if rest := s[m.end:]; m.found() && at > i && glyph.ClassOf(lastRune(s[:m.end])) != glyph.Ideograph && (unicode.IsDigit(firstRune(rest)) || len(rest) > 1 && rest[0] == '-' && isWord(firstRune(rest[1:]))) {
		return mark{}
	}
	return m
}

func hasMark(s string, start, end int) bool {
	return markBefore(s, start).found() || markAfter(s, skipDash(s, end)).found()
}

func skipSpace(s string, i int) int {
	if r, size := utf8.DecodeRuneInString(s[i:]); strings.ContainsRune(groupSpaces, r) {
		return i + size
	}
	return i
}
