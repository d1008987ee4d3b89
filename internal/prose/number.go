package prose

import (
	"cmp"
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

// in settles "1.200" for a currency whose users mean thousands by it.
func (n number) in(code string) string {
	if groupsWithDots(code) {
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
	out := make([]byte, 0, longestNumber)
	kept := 0
	for at, r := range s[i:] {
		switch {
		case unicode.IsDigit(r):
			out = append(out, glyph.Digit(r))
			kept, end = len(out), i+at+utf8.RuneLen(r)
		case kept == 0 || kept < len(out):
			return string(out[:kept]), max(end, i)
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
	return string(out[:kept]), max(end, i)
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
