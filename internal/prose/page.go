package prose

import (
	"net/url"
	"regexp"
	"strings"

	"golang.org/x/net/html"
)

// Host returns the host of a link, with any port, in lower case. It is empty for any other value.
func (v Value) Host() string {
	if v.Kind != URL || !v.Valid() {
		return ""
	}
	return splitLink(v.Raw).host
}

var markdownTarget = regexp.MustCompile(`\]\(\s*<?((?:[^\s()<>]|\([^\s()]*\))+)|(?m)^ {0,3}\[[^\]\n]+\]:\s*<?([^\s<>]+)`)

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
		if v := Parse(URL, text); v.Valid() && !seen[v.Key] {
			seen[v.Key], found = true, append(found, v)
		}
	}
	target := func(text string) {
		text = strings.TrimSpace(text)
		to, err := url.Parse(text)
		switch {
		case err != nil:
		case to.Scheme != "" && to.Host != "":
			add(text)
		case to.Scheme == "" && from != nil:
			add(from.ResolveReference(to).String())
		}
	}
	if strings.Contains(page, "<") {
		for z := html.NewTokenizer(strings.NewReader(page)); z.Next() != html.ErrorToken; {
			for _, more := z.TagName(); more; {
				var name, value []byte
				if name, value, more = z.TagAttr(); string(name) == "href" {
					target(string(value))
				}
			}
		}
	}
	if strings.Contains(page, "](") || strings.Contains(page, "]:") {
		for _, m := range markdownTarget.FindAllStringSubmatch(page, -1) {
			target(m[1] + m[2])
		}
	}
	for t := range tokens(page) {
		if token := page[t.start:t.end]; strings.ContainsAny(token, ".:") && urlKey(token) != "" && isLink(token) {
			add(token)
		}
	}
	return found
}
