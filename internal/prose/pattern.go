package prose

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/colorfast/colorfast/internal/glyph"
	"github.com/colorfast/colorfast/provenance"
)

// A Pattern matches values of one kind. A * stands for any characters within one
// part of a value: an address's local part, a host, or a path. It stops at white space,
// commas and semicolons, at which a tool may split one argument into several values.
type Pattern struct {
	keys [2]Key // with no *, the spellings that it vouches for
	wild *regexp.Regexp
}

// ParsePattern reads a value or a pattern.
func ParsePattern(kind provenance.Kind, text string) (Pattern, error) {
	if kind == provenance.Free {
		return Pattern{}, fmt.Errorf("free arguments are not checked, so none is known")
	}
	if text == "*" {
		return Pattern{wild: regexp.MustCompile(``)}, nil
	}
	if !strings.Contains(text, "*") {
		v := Parse(kind, text)
		if !v.Valid() {
			return Pattern{}, fmt.Errorf("%q is not one value of kind %s", text, kind)
		}
		if kind == provenance.URL && splitLink(text).scheme == "" {
			v.Key = classHTTP + v.Key[1:]
		}
		return Pattern{keys: [2]Key{v.Key, v.Implied()}}, nil
	}
	expr := "." + glob(text, "")
	switch {
	case kind == provenance.Email, kind == provenance.URL:
		if !Parse(kind, strings.ReplaceAll(text, "*", "x")).Valid() && text != "*@*" {
			return Pattern{}, fmt.Errorf("%q matches no %s: write each part, as in *@example.com or https://*.example.com/*", text, kind)
		}
		if expr = classEmail + glob(glyph.Lower(text), "@"); kind == provenance.URL {
			expr = linkExpr(splitLink(text))
		}
	case kind == provenance.IBAN, kind == provenance.Phone:
		expr = "." + glob(strings.ToUpper(strings.NewReplacer(" ", "", "-", "", ".", "", "(", "", ")", "").Replace(text)), "")
	case isName(kind), kind == provenance.Text:
		expr = "(?:" + classCaseless + glob(glyph.Lower(text), "") + "|" + classExact + glob(text, "") + ")"
	}
	wild, err := regexp.Compile("^" + expr + "$")
	return Pattern{wild: wild}, err
}

func linkExpr(l link) string {
	class := classOtherURL + glob(l.scheme, ":") + "://"
	switch l.scheme {
	case "", "http":
		class = "[" + classURL + classHTTP + "]"
	case "https":
		class = classURL
	}
	path := glob(l.path, "")
	if l.path == "/*" {
		path = "(?:[/?#]" + glob("*", "") + ")?"
	}
	return class + glob(l.host, "/?#:") + path
}

// glob returns an expression for text, in which a * also stops at the characters of stops.
func glob(text, stops string) string {
	return strings.ReplaceAll(regexp.QuoteMeta(text), `\*`, `[^\s\pZ\p{Cc},;，；、`+stops+`]*`)
}

// climbs finds a step up to a parent folder, however it is escaped.
var climbs = regexp.MustCompile(`(?i)(?:^.|[/\\]|%2f|%5c)(?:\.|%2e){2}(?:$|[/\\?#;]|%2f|%5c)`)

// Matches reports whether the pattern vouches for v. No * matches a path that climbs with "..".
func (p Pattern) Matches(v Value) bool {
	if !v.Valid() {
		return false
	}
	if p.wild == nil {
		return v.Key == p.keys[0] || v.Key == p.keys[1]
	}
	return p.wild.MatchString(string(v.Key)) && !climbs.MatchString(string(v.Key))
}
