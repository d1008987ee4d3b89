package prose

import (
	"cmp"
	"iter"
	"math/big"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/colorfast/colorfast/internal/glyph"
)

const longestNumber = 48

// A number is what a token's digits can mean.
type number struct {
	value string // the plain decimal; empty if the token is no number, or could be either reading
	// For "1,200" and "1.200", the two readings. Restrictions take both.
	whole, fraction string
}

// readNumber reads digits with separators in any common convention.
func readNumber(text string) (n number, ok bool) {
	sign, digits := "", strings.TrimPrefix(text, "+")
	if strings.HasPrefix(text, "-") {
		sign, digits = "-", text[1:]
	}
	if digits == "" || len(digits) > longestNumber || !isDigit(digits[0]) || !isDigit(digits[len(digits)-1]) {
		return n, false
	}
	whole, fraction := digits, ""
	if i := strings.LastIndexAny(digits, ".,"); i >= 0 && strings.IndexByte(digits, digits[i]) == i {
		whole, fraction = digits[:i], digits[i+1:]
		if !allDigits(fraction) {
			return n, false
		}
		if len(fraction) == 3 && len(whole) <= 3 && whole[0] != '0' && allDigits(whole) {
			n.whole, n.fraction = sign+whole+fraction, decimal(sign, whole, fraction)
			if digits[i] == ',' {
				n.value = n.whole
			}
			return n, true
		}
	}
	if whole = ungroup(whole); whole == "" || len(whole) > 1 && whole[0] == '0' {
		return n, false
	}
	return number{value: decimal(sign, whole, fraction)}, true
}

// ungroup removes separators of thousands (or of lakhs), and returns "" if they are misplaced.
func ungroup(text string) string {
	i := strings.IndexFunc(text, func(r rune) bool { return r < '0' || r > '9' })
	if i < 0 {
		return text
	}
	separator, _ := utf8.DecodeRuneInString(text[i:])
	if i > 3 || !strings.ContainsRune(".,'’ \u00a0\u202f\u2009", separator) {
		return ""
	}
	groups := strings.Split(text, string(separator))
	for n, group := range groups[1:] {
		lakh := separator == ',' && len(group) == 2 && n < len(groups)-2
		if !allDigits(group) || len(group) != 3 && !lakh {
			return ""
		}
	}
	return strings.Join(groups, "")
}

func decimal(sign, whole, fraction string) string {
	if fraction = strings.TrimRight(fraction, "0"); fraction != "" {
		return sign + whole + "." + fraction
	}
	return sign + whole
}

// read returns the number's value. dots says that "1.200" is 1200.
func (n number) read(dots bool) string {
	if dots {
		return cmp.Or(n.value, n.whole)
	}
	return n.value
}

func shortNumber(text string) bool {
	_, ok := readNumber(text)
	return (ok || allDigits(text)) && countDigits(text) < 6
}

// jsonNumber returns a JSON number as a plain decimal, or "" if it is absurdly long.
func jsonNumber(literal string) string {
	if len(literal) > longestNumber {
		return ""
	} else if allDigits(literal) {
		return literal
	}
	if i := strings.IndexAny(literal, "eE"); i >= 0 {
		exponent, err := strconv.Atoi(literal[i+1:])
		if err != nil || exponent > longestNumber || exponent < -longestNumber {
			return ""
		}
		exact, ok := new(big.Rat).SetString(literal)
		if !ok {
			return ""
		}
		return ratDecimal(exact)
	}
	whole, fraction, _ := strings.Cut(literal, ".")
	return decimal("", whole, fraction)
}

// numberAt returns the digits and separators that start at s[i], with digits of any script made ASCII, and where they end.
func numberAt(s string, i int) (text string, end int) {
	if !unicode.IsDigit(firstRune(s[i:])) {
		return "", i
	}
	out := make([]byte, 0, longestNumber)
	kept := 0
	for at, r := range s[i:] {
		switch {
		case unicode.IsDigit(r):
			out = append(out, glyph.Digit(r))
			kept, end = len(out), i+at+utf8.RuneLen(r)
		case kept < len(out):
			return string(out[:kept]), end
		case r == '.' || r == '．' || r == '٫':
			out = append(out, '.')
		case r == ',' || r == '٬' || r == '，' && lastRune(s[:i+at]) >= utf8.RuneSelf:
			out = append(out, ',')
		case r == '\'' || r == '’':
			out = append(out, '\'')
		case strings.ContainsRune(groupSpaces, r) && kept <= 15 && isGroup(s[i+at+utf8.RuneLen(r):]):
			out = append(out, ' ')
		default:
			return string(out[:kept]), end
		}
	}
	return string(out[:kept]), end
}

const groupSpaces = " \u00a0\u202f\u2009"

// isGroup reports whether exactly three digits start text.
func isGroup(text string) bool {
	return len(text) >= 3 && allDigits(text[:3]) && (len(text) == 3 || !isDigit(text[3]))
}

func ratDecimal(r *big.Rat) string {
	whole, fraction, _ := strings.Cut(r.FloatString(2*longestNumber), ".")
	return decimal("", whole, fraction)
}

// numericTokens yields the tokens of numbers that could start with a digit, and a few beside them, without reading the rest.
func numericTokens(s string, digit byte) iter.Seq[span] {
	wanted := mayStartDigit
	for b := byte('0'); b <= '9'; b++ {
		wanted[b] = b == digit
	}
	return func(yield func(span) bool) {
		at := 0
		for i := 0; i < len(s); i++ {
			if b := s[i]; !wanted[b] || b > '9' && !unicode.IsDigit(firstRune(s[i:])) || i > 0 && '1' <= s[i-1] && s[i-1] <= '9' {
				continue
			}
			at += len(strings.TrimRightFunc(s[at:i], func(r rune) bool { c := glyph.ClassOf(r); return c != glyph.Hard && c != glyph.Ideograph }))
			for at <= i {
				t, ok := nextToken(s, at)
				if !ok || !yield(t) {
					return
				}
				at = t.next
			}
			i = at - 1
		}
	}
}

// indexDigit returns where the first digit of any script is, or -1.
func indexDigit(s string) int {
	for i := range len(s) {
		if b := s[i]; mayStartDigit[b] && (b <= '9' || unicode.IsDigit(firstRune(s[i:]))) {
			return i
		}
	}
	return -1
}

// mayStartDigit has the first bytes of all digits in UTF-8.
var mayStartDigit = func() (starts [256]bool) {
	for _, digits := range unicode.Nd.R16 {
		for r := rune(digits.Lo); r <= rune(digits.Hi); r++ {
			starts[string(r)[0]] = true
		}
	}
	starts[0xf0] = true
	return starts
}()
