package prose

import (
	"net/netip"
	"strings"
	"unicode"

	"golang.org/x/net/publicsuffix"

	"github.com/colorfast/colorfast/internal/glyph"
)

func emailKey(text string) Key {
	local, host, _ := strings.Cut(text, "@")
	// Some mail servers route on % and !, so an address with one could end anywhere.
	if local == "" || !dottedHost(host) || strings.ContainsAny(local, `"(),:;<>[]\%!`) || !printable(local) {
		return ""
	}
	return Key(classEmail + glyph.Lower(text))
}

// A link is a URL in three parts. The host has any port; the path has the query and fragment.
type link struct{ scheme, host, path string }

func splitLink(text string) link {
	var l link
	if scheme, rest, ok := strings.Cut(text, "://"); ok && !strings.ContainsAny(scheme, "/?#") {
		l.scheme, text = glyph.Lower(scheme), rest
	}
	i := strings.IndexAny(text, "/?#")
	if i < 0 {
		i = len(text)
	}
	l.host, l.path = glyph.Lower(text[:i]), text[i:]
	if l.path == "/" {
		l.path = ""
	}
	return l
}

func urlKey(text string) Key {
	l := splitLink(text)
	host := l.host
	if i := strings.LastIndexByte(host, ':'); i >= 0 && allDigits(host[i+1:]) {
		host = host[:i]
	}
	hostOK := dottedHost(host) || l.scheme != "" && (validLabel(host) || l.scheme == "file" && host == "")
	schemeOK := l.scheme != "" || !strings.HasPrefix(text, "://")
	if !hostOK || !schemeOK || strings.ContainsAny(l.path, `\"<>`) || !printable(text) {
		return ""
	}
	switch l.scheme {
	case "", "https":
		return Key(classURL + l.host + l.path)
	case "http":
		return Key(classHTTP + l.host + l.path)
	}
	if !validLabel(strings.ReplaceAll(l.scheme, "+", "")) {
		return ""
	}
	return Key(classOtherURL + l.scheme + "://" + l.host + l.path)
}

func printable(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) })
}

func validLabel(label string) bool {
	return label != "" && !strings.ContainsFunc(label, func(r rune) bool { return !hostRune(r) })
}

func hostRune(r rune) bool {
	return r == '-' || r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
}

func dottedHost(host string) bool {
	last := strings.LastIndexByte(host, '.') + 1
	if last == 0 || last == len(host) || len(host) > 253 {
		return false
	}
	if isDigit(host[last]) {
		_, err := netip.ParseAddr(host)
		return err == nil
	}
	for label := range strings.SplitSeq(host, ".") {
		if !validLabel(label) {
			return false
		}
	}
	return true
}

// isLink reports whether a token that parses as a URL would also be taken for one:
// it has a scheme, "www.", a host and a path, or a host with a public suffix.
func isLink(text string) bool {
	l := splitLink(text)
	host, _, hasPort := strings.Cut(l.host, ":")
	if l.scheme != "" || strings.HasPrefix(host, "www.") || hasPort || len(text) > len(host) && text[len(host)] == '/' {
		return true
	}
	// An unlisted suffix comes back as the last label alone.
	suffix, icann := publicsuffix.PublicSuffix(host)
	return icann || strings.Contains(suffix, ".") || !glyph.IsASCII(suffix) && !spacelessText(suffix)
}

func isValidLink(token string) bool { return urlKey(token) != "" && isLink(token) }
