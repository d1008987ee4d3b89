package prose

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/colorfast/colorfast/internal/glyph"
	"github.com/colorfast/colorfast/provenance"
)

// Links returns the links and addresses inside free text, as it is written and as HTML or
// Markdown would show it. One that is disguised, or buried in a longer token, comes back as a
// value that is not valid. What reads as both a link and an address comes back as both.
func Links(text string) []Value {
	if !strings.ContainsAny(text, `.:<&(=\`) && glyph.IsASCII(text) {
		return nil
	}
	var found []Value
	seen := map[Key]bool{}
	add := func(v Value, disguised bool) {
		id := cmp.Or(v.Key, Key(classExact+v.Raw))
		if seen[id] {
			return
		}
		if seen[id] = true; disguised {
			v.Key = ""
		}
		found = append(found, v)
	}
	// An & in a link is written so in HTML, and it is one link either way.
	written := strings.ReplaceAll(text, "&amp;", "&")
	for _, text := range slices.Compact([]string{written, unescape(text), rendered(text)}) {
		for i, text := range slices.Compact([]string{text, glyph.Undisguise(text)}) {
			for t := range tokens(text) {
				for _, v := range linksAt(text, t) {
					add(v, i > 0)
				}
			}
		}
	}
	for _, target := range linkTargets(text, isLinkAttribute) {
		if address, ok := strings.CutPrefix(target, "mailto:"); ok && !strings.ContainsAny(address, "?&") {
			add(Parse(provenance.Email, address), false)
		} else if isAddress(target) {
			add(Parse(provenance.Email, target), false)
		} else if target != "" && target[0] != '#' {
			v := Parse(provenance.URL, target)
			add(v, !v.Valid())
		}
	}
	for _, text := range slices.Compact([]string{text, unescape(text)}) {
		if !strings.ContainsAny(text, `<\`) && !strings.Contains(strings.ReplaceAll(text, "://", ""), "//") {
			continue // the expression is slow
		}
		for _, hidden := range hiddenLink.FindAllString(text, -1) {
			add(Value{Kind: provenance.URL, Raw: hidden}, true)
		}
	}
	return found
}

var (
	bareScheme = regexp.MustCompile(`(?i)\b(?:https?|javascript|vbscript|data|file|ftp|tel|sms):[^\s"'*]`)
	hiddenLink = regexp.MustCompile(`(?i)` + strings.Join([]string{
		`(?:[=(]\s*["']?|<)[/\\]{2}[^\s/\\"'<>)]+`, // no scheme, wherever a parser might take it for a link
		`(?:^|\s)\\\\[\w.-]+\\`,                    // a Windows share
		`\bstyle\s*=\s*["'][^"']*\\|<[a-z][^>]*\bstyle\s*=[^\s>]*\\|<style[^<]*\\|<style[^<]*@import`,          // a style that could spell one
		`<script|<[a-z][^>]*[\s/"']on[a-z]+\s*=|<meta[^>]*http-equiv\s*=\s*["']?refresh|<(?:set|animate)[\s/]`, // markup that could make one
	}, "|"))
)

func isLinkAttribute(name string) bool {
	switch name {
	case "href", "src", "srcset", "imagesrcset", "srcdoc", "action", "formaction", "poster", "data", "background",
		"cite", "ping", "longdesc", "manifest", "codebase", "lowsrc", "dynsrc", "xlink:href":
		return true
	}
	return false
}

// linksAt returns what a token can be followed as.
func linksAt(s string, t span) (found []Value) {
	text := s[t.start:t.end]
	if strings.Contains(text, ".") || strings.Contains(text, "://") {
		if v := Parse(provenance.URL, text); v.Valid() && (isLink(text) || isAddress(text)) {
			found = append(found, v)
		}
		if v := Parse(provenance.Email, text); v.Valid() {
			// A mail program may make a link of "www.x.example@y.example" too.
			local, _, _ := strings.Cut(glyph.Lower(text), "@")
			if found == nil && (strings.HasPrefix(local, "www.") || strings.ContainsAny(local, "/?#&=~^*$") && buriedHost(local)) {
				found = append(found, Value{Kind: provenance.URL, Raw: text})
			}
			found = append(found, v)
		}
	}
	if found == nil && (strings.Contains(text, "://") || buriedHost(text) ||
		strings.Contains(s[t.start:t.next], ":") && bareScheme.MatchString(s[t.start:min(t.next+1, len(s))])) {
		found = append(found, Value{Kind: provenance.URL, Raw: text})
	}
	return found
}

// buriedHost reports whether some part of a token is a link or an address.
func buriedHost(text string) bool {
	if !strings.Contains(text, ".") {
		return false
	}
	for at := 0; at < len(text); {
		n := strings.IndexFunc(text[at:], func(r rune) bool { return r != '.' && !hostRune(r) })
		if n < 0 {
			n = len(text) - at
		}
		// After one slash it is a file in a folder; after two, or an @, a host.
		named := at > 0 && text[at-1] == '@' || strings.HasSuffix(text[:at], "//")
		inFolder := !named && at > 0 && text[at-1] == '/'
		pathFollows := strings.HasPrefix(text[at+n:], "/")
		for part := range strings.SplitSeq(text[at:at+n], "..") {
			host := strings.Trim(part, ".-_")
			if dottedHost(host) && (named || pathFollows || strings.HasPrefix(glyph.Lower(host), "www.") || !inFolder && isLink(host)) {
				return true
			}
		}
		at += n + 1
	}
	return false
}
