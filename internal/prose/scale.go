package prose

import (
	"math/big"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/colorfast/colorfast/internal/glyph"
)

// A "scale" has its power of ten as its argument. A "numeral" beside a number makes it unreadable.
var (
	scales     = newVocabulary("scale", "numeral", "no-scale")
	ofWords    = newVocabulary("of")
	plusWords  = newVocabulary("plus")
	rangeWords = newVocabulary("range")
)

// A quantity is a number with its scales, such as "1.5k", "2 million" or "3万5000".
type quantity struct {
	parts      []part
	end        int
	wellFormed bool
	unsure     bool // it goes on in words, or its scale has two meanings
}

// A part is a number, and the powers of ten that follow it.
type part struct {
	number
	powers []int
}

// readQuantity reads from the digit at s[start]. The first number stays inside its token.
func readQuantity(s string, start int, t span, marked bool) quantity {
	digits, end := numberAt(s[:t.end], start)
	if lastRune(s[:end]) >= utf8.RuneSelf {
		digits, end = numberAt(s, start) // a wide comma ends a token, and not a number
	}
	if start == t.start+1 && s[t.start] == '.' {
		digits = "0." + digits
	}
	n, ok := readNumber(digits)
	q := quantity{end: end, wellFormed: ok, unsure: !ok || followsNumeral(s[:start])}
	for {
		p := part{number: n}
		for len(p.powers) < 3 {
			power, stop := scaleAt(s, q.end, marked)
			if stop == q.end {
				break
			}
			p.powers, q.end, q.unsure = append(p.powers, power), stop, q.unsure || power == 0
		}
		q.parts = append(q.parts, p)
		if len(p.powers) == 0 {
			q.unsure = q.unsure || marked && (sharesScale(s, q.end) || spacedGroup(s, q.end) && len(digits) <= 3)
			return q
		}
		at := skipTerm(plusWords(), s, q.end)
		if digits, end = numberAt(s, at); digits == "" {
			return q
		}
		// "2 million 500 thousand" goes on. "$2 million 3 times" and "$5k and 500 euros" do not.
		_, stop := scaleAt(s, end, marked)
		apart, scaled, markFollows := at > q.end, stop > end, markAfter(s, stop).found()
		if apart && (marked && markFollows || !scaled && !markFollows && len(digits) < 3) {
			return q
		}
		// "3万5" and "1k5" mean 35000 and 1500 to some.
		n, ok = readNumber(digits)
		q.unsure = q.unsure || !ok || !scaled && (len(digits) == 1 || apart && !markFollows) || at > skipSpace(s, q.end) && marked
		if q.end = end; len(q.parts) > 6 {
			q.unsure = true
			return q
		}
	}
}

// skipTerm returns where the next word starts after s[i], and after a term of v if one stands there.
func skipTerm(v *vocabulary, s string, i int) int {
	i = skipSpace(s, i)
	if m, ok := v.at(s, i); ok {
		return skipSpace(s, m.end)
	}
	return i
}

// spacedGroup reports whether a comma at s[i] may be a slip in one number, as in "$1, 200".
func spacedGroup(s string, i int) bool {
	rest, ok := strings.CutPrefix(s[i:], ", ")
	return ok && isGroup(rest) && !markAfter(s, i+len(", 000")).found()
}

// sharesScale reports whether the number that ends at s[i] starts a range such as "$5 to 10 million".
func sharesScale(s string, i int) bool {
	at := skipTerm(rangeWords(), s, i)
	digits, end := numberAt(s, at)
	if digits == "" || at == skipSpace(s, i) {
		return false
	}
	_, stop := scaleAt(s, end, true)
	return stop > end
}

// scaleAt reads a scale at s[i] or one space after it, and returns its end. The power is 0 if it is not sure.
func scaleAt(s string, i int, marked bool) (power, end int) {
	at := skipSpace(s, i)
	m, ok := scales().at(s, at)
	if !ok && marked {
		// Behind markup or a line break, a scale may or may not be this number's.
		at = len(s) - len(strings.TrimLeft(s[i:], " \t\r\n*_("))
		if m, ok = scales().at(s, at); ok && at-i < 5 && m.end-at > 3 && m.terms[0].list == "scale" {
			return 0, m.end
		}
		return 0, i
	}
	if !ok || m.terms[0].list == "no-scale" {
		return 0, i
	}
	end = m.end
	rest := s[end:]
	if inWord(lastRune(s[:end])) && len(rest) > 1 && strings.IndexByte("-_@.'", rest[0]) >= 0 && isWord(firstRune(rest[1:])) && !markAt(s, end+1).found() {
		return 0, i // the start of a code or an address
	}
	if strings.HasPrefix(rest, ".") && abbreviations().is(s[at:end]) != nil && markAfter(s, end+1).found() {
		end++
	}
	t, sure := m.meant(s)
	if letter := m.end-at == 1; letter {
		// "5m" may be a length, and the "M" of "$500 M. Dupont" a title.
		markFollows := markAfter(s, end).found()
		if !marked && !markFollows && (at > i || t.argument != "3") || at > i && unicode.IsDigit(firstRune(rest)) {
			return 0, i
		}
		next := firstRune(strings.TrimLeft(rest, ". "))
		sure = sure && (at == i || markFollows || unicode.IsUpper(rune(s[at])) && !unicode.IsUpper(next))
	}
	if sure {
		power, _ = strconv.Atoi(t.argument)
	}
	return power, end
}

// followsNumeral reports whether a number after this text is the end of a longer one, as in "三万5000".
func followsNumeral(before string) bool {
	before = strings.TrimSuffix(before[max(0, len(before)-24):], " ")
	_, last := lastWord(before)
	if r := lastRune(before); glyph.ClassOf(r) == glyph.Ideograph {
		last = string(r)
	}
	terms := scales().is(last)
	return len(last) > 1 && len(terms) > 0 && terms[0].list == "scale" && !terms[0].doubtful
}

// skipOf skips the "de" of "2 millions de dollars".
func skipOf(s string, i int, q quantity) int {
	if len(q.parts[len(q.parts)-1].powers) > 0 {
		if m, ok := ofWords().at(s, skipSpace(s, i)); ok {
			return m.end
		}
	}
	return i
}

// value adds up the parts, or returns "" if they have no one meaning. dots says that "1.200" is 1200.
func (q quantity) value(code string, dots bool) string {
	if q.unsure {
		return ""
	}
	if q.parts[0].powers == nil {
		return q.parts[0].read(dots)
	}
	type term struct {
		value *big.Rat
		power int
	}
	var terms []term
	for _, p := range q.parts {
		text := p.read(dots)
		if p.whole != "" && len(p.powers) > 0 {
			// "1.250 million" is a fraction, unless dots group this currency's thousands.
			if dots || code == "" {
				return ""
			}
			if text == "" {
				text = p.fraction
			}
		}
		value, ok := new(big.Rat).SetString(text)
		if !ok {
			return ""
		}
		total := 0
		for _, power := range p.powers {
			// A larger scale takes in what stands before it: 2千5百万.
			for n := len(terms) - 1; n >= 0 && terms[n].power < power && terms[n].power <= 3 && total < 4; n-- {
				value, terms = value.Add(value, terms[n].value), terms[:n]
			}
			value.Mul(value, powerOfTen(power))
			total += power
		}
		if n := len(terms) - 1; n >= 0 && value.Cmp(powerOfTen(terms[n].power)) >= 0 {
			return ""
		}
		terms = append(terms, term{value, total})
	}
	sum := terms[0].value
	for _, t := range terms[1:] {
		sum.Add(sum, t.value)
	}
	return ratDecimal(sum)
}

func powerOfTen(n int) *big.Rat {
	return new(big.Rat).SetInt(new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil))
}
