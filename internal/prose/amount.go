package prose

import (
	"iter"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/colorfast/colorfast/internal/glyph"
)

// A Sum is an amount as a text gives it.
type Sum struct {
	Value    string // the plain decimal; empty if it cannot be read for sure
	Mark     string // the currency's sign, code or word, in lower case; empty for a bare number
	Currency string // the one ISO 4217 code that the mark suits
}

// AmountKey returns the key of a plain decimal with no currency.
func AmountKey(decimal string) Key { return Key(classAmount + decimal) }

// key returns the key of the sum with its currency.
func (s Sum) key() Key {
	// Stored keys have the sign itself, apart from these four.
	if r, size := utf8.DecodeRuneInString(s.Mark); size == len(s.Mark) && unicode.Is(unicode.Sc, r) && !strings.ContainsRune("$€£₹", r) {
		return AmountKey(s.Value + " " + s.Mark)
	}
	if s.Mark == "" {
		return AmountKey(s.Value)
	}
	return AmountKey(s.Value + " " + s.Currency)
}

// Sum returns what an amount says. It is zero for any other value.
func (v Value) Sum() Sum {
	if !v.Key.IsAmount() {
		return Sum{}
	}
	if v.Key == v.Fold {
		return Sum{Value: string(v.Key[1:])}
	}
	sum, _ := parseSum(v.Raw)
	return sum
}

// Amounts returns every amount of a text, in order. If some have a currency mark, only those are amounts.
func Amounts(text string) []Sum {
	var amounts moneyList
	marked := roles(text)
	for p := range pieces(text) {
		amounts.add(text, p, marked[p.start])
	}
	return amounts.counted()
}

// A moneyList gathers the amounts of a text.
type moneyList struct{ marked, bare []Sum }

func (l *moneyList) add(s string, p piece, role Role) {
	switch {
	case !p.isSum || p.within:
	case p.sum.Mark != "":
		l.marked = append(l.marked, p.sum)
	case role == Unmarked && len(l.marked) == 0 && couldBeMoney(s, p.span):
		l.bare = append(l.bare, p.sum)
	}
}

func (l *moneyList) counted() []Sum {
	if len(l.marked) > 0 {
		return l.marked
	}
	return l.bare
}

// A piece is a token, with the amount that it starts or is within.
type piece struct {
	span
	sum           Sum
	isSum, within bool
	scaled        bool // the amount goes on past its first token
}

func pieces(s string) iter.Seq[piece] { return piecesOf(s, tokens(s)) }

func piecesOf(s string, tokens iter.Seq[span]) iter.Seq[piece] {
	return func(yield func(piece) bool) {
		var last Sum
		end := 0
		for t := range tokens {
			p := piece{span: t}
			if t.start < end {
				p.sum, p.isSum, p.within, p.scaled = Sum{Mark: last.Mark}, true, true, true
			} else if sum, at, ok := readSum(s, t); ok {
				last, end = sum, at.end
				p.sum, p.isSum, p.scaled = sum, true, end > t.end
			}
			if !yield(p) {
				return
			}
		}
	}
}

var (
	units  = newVocabulary("unit")
	months = newVocabulary("month")
)

// couldBeMoney is false for a bare number that is a date, a time, a percentage, a phone number or "#12".
func couldBeMoney(s string, t span) bool {
	token, before := s[t.start:t.end], s[max(0, t.start-40):t.start]
	if r := lastRune(before); r == '#' || r == '＃' || r == '№' || token[0] == '+' {
		return false
	}
	if _, ok := units().at(s, skipSpace(s, t.end)); ok {
		return false
	}
	day, year := len(token) <= 2 && allDigits(token) && (len(token) == 1 || token <= "31"), len(token) == 4 && "1900" <= token && token <= "2100"
	if !day && !year {
		return true
	}
	rest, previous := lastWord(strings.TrimRight(before, " ,."))
	if year && len(previous) <= 4 && previous != "" && isDigit(previous[0]) {
		_, previous = lastWord(rest)
	}
	_, monthFollows := months().at(s, skipSpace(s, len(s)-len(strings.TrimPrefix(s[t.end:], "."))))
	return months().is(previous) == nil && (!day || !monthFollows)
}

// parseSum reads a text that is one amount and nothing else.
func parseSum(text string) (Sum, bool) {
	if n, ok := readNumber(text); ok {
		return Sum{Value: n.value}, n.value != ""
	}
	for p := range tokens(text) {
		if sum, at, ok := readSum(text, p); ok {
			return sum, sum.Value != "" && at.start == 0 && at.end == len(text)
		}
	}
	return Sum{}, false
}

var plainAmount = regexp.MustCompile(`^[^\d-]*(-?(?:0|[1-9]\d*)(?:\.\d+)?)(?:[^\d,.:/-]\D*)?$`)

// isPlainAmount reports whether the sum of a text is its one decimal, with no groups and no scale.
func isPlainAmount(text string, sum Sum) bool {
	m := plainAmount.FindStringSubmatch(text)
	return m != nil && jsonNumber(m[1]) == sum.Value
}

// readSum reads the amount whose number starts in the token t, and says where it stands, marks included.
func readSum(s string, t span) (sum Sum, at span, ok bool) {
	start, sign := numberStart(s, t)
	if start < 0 {
		return sum, at, false
	}
	before := markBefore(s, start-len(sign))
	if (start-len(sign) > t.start || sign == ".") && !before.found() {
		return sum, at, false
	}
	q := readQuantity(s, start, t, before.found())
	end := skipDash(s, q.end)
	m, at := before, span{start: start - len(sign), end: end}
	if before.found() {
		at.start = before.start
	}
	// In "$500 CAD" the second mark says which dollar.
	if after := markAfter(s, skipOf(s, end, q)); after.found() && (!before.found() || after.list != "" && !unicode.IsDigit(firstRune(s[skipSpace(s, after.end):]))) {
		shared := slices.Contains([]string{"$", "¥", "kr", "Rs"}, s[before.start:before.end]) && isWord(firstRune(s[after.start:]))
		if !before.found() || shared && after.code != "USD" {
			m = after
		}
		if m.code == after.code || after.code == "USD" && strings.HasSuffix(s[:before.end], "$") {
			at.end = after.end
		}
	}
	// Outside English, "1.200 $" is 1200 too.
	dots := groupsWithDots(m.code) || m.start >= end && q.parts[0].value == "" && minorDigits(m.code) < 3 && languagesAround(s, start, end)&english() == 0
	value := q.value(m.code, dots)
	if m.list == "cents" && value != "" {
		value = jsonNumber(value + "e-2")
	}
	if m.found() {
		sum.Mark, sum.Currency = glyph.Lower(s[m.start:m.end]), m.code
		value, at.end = addCents(s, value, at.end, m.start >= end)
	}
	// What is left of the token makes it something else, unless it says "/month".
	rest := s[min(at.end, t.end):t.end]
	whole := rest == "" || m.found() && (strings.IndexByte("/'-", rest[0]) >= 0 && inWord(firstRune(rest[1:])) && scales().is(rest[1:wordEnd(rest, 1)]) == nil || units().is(rest) != nil)
	switch {
	case !m.found() && (!whole || !q.wellFormed), !whole && before.end < start && !q.wellFormed:
		return Sum{}, at, false
	case whole && value != "":
		sum.Value = value
		if sign == "-" || sign == "−" || at.start > 0 && s[at.start-1] == '-' && !isWord(lastRune(s[:at.start-1])) && at.start < start {
			sum.Value = "-" + sum.Value
		}
	}
	return sum, at, true
}

// skipDash skips the dash that stands for no cents, as in "1.200,-".
func skipDash(s string, i int) int {
	for _, dash := range [...]string{",--", ",-", ".--", ".-", ",–", ".–", "/-"} {
		if strings.HasPrefix(s[i:], dash) && !unicode.IsDigit(firstRune(s[i+len(dash):])) {
			return i + len(dash)
		}
	}
	return i
}

// numberStart returns where the first digit of a token is, if at most a sign or a short mark stands before it.
func numberStart(s string, t span) (start int, sign string) {
	token := s[t.start:t.end]
	i := indexDigit(token[:min(len(token), 10)])
	switch {
	case i < 0 || strings.ContainsAny(token[:i], "-_/") && i > 1:
		return -1, ""
	case token[:i] == "-" || token[:i] == "+" || token[:i] == "−" || token[:i] == ".":
		return t.start + i, token[:i]
	}
	return t.start + i, ""
}

// addCents reads on in "5 dollars and 50 cents" and "12€50".
func addCents(s string, value string, end int, afterMark bool) (string, int) {
	at := skipTerm(plusWords(), s, end)
	digits, stop := numberAt(s, at)
	if digits == "" {
		return value, end
	}
	cents := markAfter(s, stop)
	if cents.list != "cents" && (!afterMark || at > end) {
		// "12 euros 50" may be one amount or two numbers.
		if afterMark && at == end+1 && len(digits) == 2 && !cents.found() && couldBeMoney(s, span{start: at, end: stop}) && !isWord(firstRune(s[stop:])) && !strings.HasPrefix(s[stop:], ":") {
			return "", stop
		}
		return value, end
	}
	if !allDigits(value) || !allDigits(digits) || len(digits) > 2 || len(digits) < 2 && cents.list != "cents" {
		return "", stop
	}
	return decimal("", value, "00"[len(digits):]+digits), max(stop, cents.end)
}
