package prose

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/colorfast/colorfast/internal/glyph"
	"github.com/colorfast/colorfast/provenance"
)

// A Key is a spelling reduced to what it means. Its first byte is its class.
// The ledger keeps digests of keys, so their form is part of its format.
type Key string

const (
	classExact    = "="
	classCaseless = "~"
	classEmail    = "e"
	classURL      = "u" // a bare host, or https
	classHTTP     = "h"
	classOtherURL = "o"
	classIBAN     = "i"
	classPhone    = "p"
	classAmount   = "a"
	classFolded   = "f"
	classNumbered = "n" // "ticket 4471"; never stored
)

// IsAmount reports whether k stands for an amount.
func (k Key) IsAmount() bool { return k != "" && k[0] == classAmount[0] }

// A Value is an argument or a fact, read as its kind.
type Value struct {
	Kind provenance.Kind
	Raw  string
	Key  Key // equal for spellings that mean the same; empty if Raw is not exactly one value of the kind
	Fold Key // equal also for spellings that only look the same; use it only to restrict

	shape shape
}

// A shape says how prose can name a value.
type shape uint8

const (
	token    shape = iota // by a mention with its key
	phrase                // by a run of whole tokens
	nameless              // not at all: a boolean, or a short number that is no amount
)

// Valid reports whether the text was exactly one value of its kind.
func (v Value) Valid() bool { return v.Key != "" }

// Token reports whether prose names v by a mention with its key.
func (v Value) Token() bool { return v.shape == token && v.Valid() }

// Phrase reports whether naming v takes a search of the text; see Passage.
func (v Value) Phrase() bool { return v.shape == phrase }

// Trivial reports whether v is a boolean or a whole number under six digits.
func (v Value) Trivial() bool {
	digits := strings.TrimPrefix(v.Raw, "-")
	return isBoolean(v.Raw) || len(digits) < 6 && allDigits(digits)
}

// Lasting returns the key under which a lasting mention names v.
func (v Value) Lasting() Key {
	if v.Valid() && v.Key[:1] == classCaseless {
		return Key(classExact + v.Raw)
	}
	return v.Key
}

// Implied returns the key of the other spelling that v vouches for, if there is
// one: https for http, and the plain number for an amount with a currency.
func (v Value) Implied() Key {
	switch {
	case v.Valid() && v.Key[:1] == classHTTP:
		return classURL + v.Key[1:]
	case v.Key.IsAmount() && v.Key != v.Fold:
		return v.Fold
	}
	return ""
}

// Parse reads text as one value of a kind. Free is read as Text.
func Parse(kind provenance.Kind, text string) Value {
	v := Value{Kind: kind, Raw: text}
	if text == "" || !utf8.ValidString(text) {
		return v
	}
	switch kind {
	case provenance.Amount:
		if sum, ok := parseSum(text); ok {
			v.Key, v.Fold = sum.key(), AmountKey(sum.Value)
		}
		return v
	case provenance.Cents:
		if n := jsonNumber(text); allDigits(strings.TrimPrefix(text, "-")) && n != "" && (text[0] != '0' || text == "0") {
			v.Key, v.Fold = AmountKey(n), AmountKey(n)
		}
		return v
	case provenance.Currency:
		if code := strings.ToUpper(text); glyph.IsASCII(text) && isCurrencyCode(code) {
			v.Key = Key(classCaseless + glyph.Lower(code))
		}
	case provenance.Email:
		v.Key = emailKey(text)
	case provenance.URL:
		v.Key = urlKey(text)
	case provenance.IBAN:
		v.Key = ibanKey(text)
	case provenance.Phone:
		v.Key = phoneKey(text)
	default:
		v.Key, v.shape = wordKey(kind, text)
	}
	if v.Valid() {
		v.Fold = foldKey(string(v.Key[1:]))
	}
	return v
}

// ParseArgument is Parse for a tool's argument. The tool will read it too, so an amount
// must be a plain decimal with a point, with or without a currency.
func ParseArgument(kind provenance.Kind, text string) Value {
	v := Parse(kind, text)
	if kind == provenance.Amount && v.Valid() && !isPlainAmount(text, v.Sum()) {
		return Value{Kind: kind, Raw: text}
	}
	return v
}

// FormerFold returns v's Fold as ledgers have it that were written before folds dropped separators.
func (v Value) FormerFold() Key {
	if !v.Valid() || v.Key.IsAmount() {
		return v.Fold
	}
	return Key(classFolded + glyph.FoldWithSeparators(string(v.Key[1:])))
}

func foldKey(s string) Key {
	var buffer [64]byte
	return Key(glyph.AppendFolded(append(buffer[:0], classFolded...), s))
}

// ParseNumber is Parse for a JSON number, in which a point is always a decimal point.
func ParseNumber(kind provenance.Kind, literal string) Value {
	if kind == provenance.Cents {
		v := Parse(kind, jsonNumber(literal))
		v.Raw = literal
		return v
	}
	if kind != provenance.Amount {
		return Parse(kind, literal)
	}
	v := Value{Kind: kind, Raw: literal}
	if n := jsonNumber(literal); n != "" {
		v.Key = Key(classAmount + n)
		v.Fold = v.Key
	}
	return v
}

// wordKey reads the kinds that have no syntax of their own.
func wordKey(kind provenance.Kind, text string) (Key, shape) {
	first, ok := nextToken(text, 0)
	exact := kind != provenance.Text && kind != provenance.Free && !isName(kind)
	s := phrase
	switch {
	case !ok || isBoolean(text) || strings.TrimSpace(text) != text:
		s = nameless
	case exact && strings.Trim(text, `,;:!?"'`) != text, exact && strings.HasSuffix(text, "."):
		s = nameless // in prose that is the sentence's punctuation
	case first.start > 0 || first.end < len(text) || spacelessText(text):
	case shortNumber(text):
		s = nameless
	default:
		s = token
	}
	// Words mean the same in any letter case. Codes and passwords do not.
	if isName(kind) || !exact && (s == phrase || !strings.ContainsFunc(text, unicode.IsDigit)) {
		return Key(classCaseless + glyph.Lower(text)), s
	}
	return Key(classExact + text), s
}

func isName(kind provenance.Kind) bool { return strings.HasPrefix(string(kind), "name:") }

func isBoolean(s string) bool { return strings.EqualFold(s, "true") || strings.EqualFold(s, "false") }

func isDigit(b byte) bool  { return '0' <= b && b <= '9' }
func isLetter(b byte) bool { return 'a' <= b|0x20 && b|0x20 <= 'z' }

func allDigits(s string) bool { return s != "" && countDigits(s) == len(s) }

func countDigits(s string) (n int) {
	for i := range len(s) {
		if isDigit(s[i]) {
			n++
		}
	}
	return n
}
