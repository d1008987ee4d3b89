package prose

import (
	"net/netip"
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/net/publicsuffix"
)

func emailKey(text string) Key {
	local, host, _ := strings.Cut(text, "@")
	// Some mail servers route on % and !, so an address with one could end anywhere.
	if local == "" || !dottedHost(host) || strings.ContainsAny(local, `"(),:;<>[]\%!`) || !printable(local) {
		return ""
	}
	return Key(classEmail + lower(text))
}

// A link is a URL in three parts. The host has any port; the path has the query and fragment.
type link struct{ scheme, host, path string }

func splitLink(text string) link {
	var l link
	if scheme, rest, ok := strings.Cut(text, "://"); ok && !strings.ContainsAny(scheme, "/?#") {
		l.scheme, text = lower(scheme), rest
	}
	i := strings.IndexAny(text, "/?#")
	if i < 0 {
		i = len(text)
	}
	l.host, l.path = lower(text[:i]), text[i:]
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
	return icann || strings.Contains(suffix, ".") || !isASCII(suffix) && !spacelessText(suffix)
}

var bareScheme = regexp.MustCompile(`(?i)\b(?:https?|javascript|vbscript|data|file|ftp|tel|sms):[^\s"'*]`)

// Links returns the links and addresses inside free text. One that is disguised,
// or buried in a longer token, comes back as a value that is not valid.
func Links(text string) []Value {
	if !strings.ContainsAny(text, ".:") && isASCII(text) {
		return nil
	}
	var found []Value
	seen := map[Key]bool{}
	scan := func(text string, disguised bool) {
		for t := range tokens(text) {
			v, ok := linkAt(text, t)
			if !ok || seen[v.Key] {
				continue
			}
			if v.Valid() {
				seen[v.Key] = true
			}
			if disguised {
				v.Key = ""
			}
			found = append(found, v)
		}
	}
	scan(text, false)
	if plain := undisguise(text); plain != text {
		scan(plain, true)
	}
	return found
}

func linkAt(s string, t span) (Value, bool) {
	text := s[t.start:t.end]
	if strings.Contains(text, ".") || strings.Contains(text, "://") {
		if v := Parse(Email, text); v.Valid() && !strings.Contains(text, "/") {
			return v, true
		}
		if v := Parse(URL, text); v.Valid() && isLink(text) {
			return v, true
		}
	}
	buried := strings.Contains(text, "://") || buriedHost(text) ||
		strings.Contains(s[t.start:t.next], ":") && bareScheme.MatchString(s[t.start:min(t.next+1, len(s))])
	return Value{Kind: URL, Raw: text}, buried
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
			if dottedHost(host) && (named || pathFollows || strings.HasPrefix(lower(host), "www.") || !inFolder && isLink(host)) {
				return true
			}
		}
		at += n + 1
	}
	return false
}
