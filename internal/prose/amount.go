package prose

import (
	"cmp"
	"math/big"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/currency"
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
	if code == "EUR" {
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
		literal = exact.FloatString(2 * longestNumber)
	}
	whole, fraction, _ := strings.Cut(literal, ".")
	return decimal("", whole, fraction)
}

// parseAmount reads one number, with or without a currency. An amount with a
// currency is named only by prose that gives the same one.
func parseAmount(text string) (key, plain Key) {
	start := strings.IndexFunc(text, func(r rune) bool { return r == '-' || unicode.IsDigit(r) })
	end := strings.LastIndexAny(text, "0123456789") + 1
	if start < 0 || end <= start {
		return "", ""
	}
	n, _ := readNumber(text[start:end])
	before, after := strings.TrimSuffix(text[:start], " "), strings.TrimPrefix(text[end:], " ")
	code := currencyOf(before + after)
	if n.in(code) == "" || before != "" && after != "" || code == "" && end-start < len(text) {
		return "", ""
	}
	plain = Key(classAmount + n.in(code))
	if code == "" {
		return plain, plain
	}
	return plain + " " + Key(code), plain
}

var currencyWords = map[string]string{
	"$": "USD", "usd": "USD", "dollar": "USD", "dollars": "USD",
	"€": "EUR", "eur": "EUR", "euro": "EUR", "euros": "EUR",
	"£": "GBP", "gbp": "GBP", "pound": "GBP", "pounds": "GBP",
	"₹": "INR", "inr": "INR", "rupees": "INR", "chf": "CHF", "francs": "CHF",
	"元": "CNY", "円": "JPY", "yen": "JPY", "원": "KRW",
}

// currencyOf returns the currency that a symbol, code or word stands for, or "".
func currencyOf(mark string) string {
	if mark == "" || len(mark) > len("dollars") {
		return ""
	}
	if code, ok := currencyWords[lower(mark)]; ok {
		return code
	}
	if r, size := utf8.DecodeRuneInString(mark); size == len(mark) && unicode.Is(unicode.Sc, r) {
		return mark
	}
	if len(mark) == 3 && mark == strings.ToUpper(mark) {
		if _, err := currency.ParseISO(mark); err == nil {
			return mark
		}
	}
	return ""
}

// currencyAround finds a currency mark just before or just after s[start:end].
func currencyAround(s string, start, end int) (code string, marked bool) {
	const reach = 12
	before, gap := cutSpace(s[max(0, start-reach):start], strings.CutSuffix)
	i := len(before)
	for i > 0 && isLetter(before[i-1]) {
		i--
	}
	if i == len(before) {
		_, size := utf8.DecodeLastRuneInString(before)
		i -= size
	}
	// In "500 € 12" and "500 euros 12" the mark is the first number's.
	lead, _ := cutSpace(before[:i], strings.CutSuffix)
	taken := gap && lead != "" && isDigit(lead[len(lead)-1])
	if code = currencyOf(before[i:]); code != "" && !taken {
		return code, true
	}

	after, gap := cutSpace(s[end:min(end+reach, len(s))], strings.CutPrefix)
	i = 0
	for i < len(after) && isLetter(after[i]) {
		i++
	}
	if i == 0 {
		_, i = utf8.DecodeRuneInString(after)
	}
	// In "12 $500" and "12 ABC-7" the mark is not this number's.
	if gap && i < len(after) && (isDigit(after[i]) || after[i] == '-') {
		return "", false
	}
	code = currencyOf(after[:i])
	return code, code != ""
}

func cutSpace(s string, cut func(s, space string) (string, bool)) (string, bool) {
	for _, space := range [...]string{" ", "\u00a0", "\u202f"} {
		if rest, ok := cut(s, space); ok {
			return rest, true
		}
	}
	return s, false
}

// scaled reports whether a word such as "million" starts text.
func scaled(text string) bool {
	for _, scale := range [...]string{" thousand", " million", " billion", "万", "千", "億", "亿", "만"} {
		if strings.HasPrefix(text, scale) {
			return true
		}
	}
	return false
}
