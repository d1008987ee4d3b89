package prose

import (
	"net/url"
	"strings"

	"github.com/colorfast/colorfast/provenance"
)

// Host returns the host of a link, with any port, in lower case. It is empty for any other value.
func (v Value) Host() string {
	if v.Kind != provenance.URL || !v.Valid() {
		return ""
	}
	return splitLink(v.Raw).host
}

// PageLinks returns the different links that stand in a tool's result, as HTML, as Markdown or
// in plain text. Relative ones are resolved against base, if that is valid.
func PageLinks(page string, base Value) []Value {
	var from *url.URL
	if base.Host() != "" {
		text := base.Raw
		if splitLink(text).scheme == "" {
			text = "https://" + text
		}
		from, _ = url.Parse(text)
	}
	var found []Value
	seen := map[Key]bool{}
	add := func(text string) {
		if v := Parse(provenance.URL, text); v.Valid() && !seen[v.Key] {
			seen[v.Key], found = true, append(found, v)
		}
	}
	for _, target := range linkTargets(page, func(name string) bool { return name == "href" }) {
		to, err := url.Parse(target)
		switch {
		case err != nil:
		case to.Scheme != "" && to.Host != "":
			add(target)
		case to.Scheme == "" && from != nil:
			add(from.ResolveReference(to).String())
		}
	}
	for t := range tokens(page) {
		if token := page[t.start:t.end]; strings.ContainsAny(token, ".:") && isValidLink(token) {
			add(token)
		}
	}
	return found
}
