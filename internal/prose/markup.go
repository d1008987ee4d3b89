package prose

import (
	"regexp"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/colorfast/colorfast/internal/glyph"
)

// unescape undoes HTML's entities and Markdown's backslashes.
func unescape(text string) string { return decode(text, false) }

// rendered returns text as a reader of HTML or Markdown sees it: unescaped, and with no tags, emphasis or link targets.
func rendered(text string) string { return decode(text, true) }

// markupStarts has the bytes at which markup can start: 1 for an escape, 2 for the rest.
var markupStarts = [256]uint8{'&': 1, '\\': 1, '<': 2, '*': 2, '`': 2, '~': 2, '[': 2, ']': 2}

// decode is one pass by hand, since a tool's result can be megabytes long and is seldom well-formed.
func decode(text string, render bool) string {
	var out strings.Builder
	copied := 0
	for i := 0; i < len(text); i++ {
		if kind := markupStarts[text[i]]; kind == 0 || kind == 2 && !render {
			continue
		}
		shown, n := markupAt(text, i)
		if n == 0 {
			continue
		}
		if copied == 0 {
			out.Grow(len(text))
		}
		out.WriteString(text[copied:i])
		out.WriteString(shown)
		copied = i + n
		i = copied - 1
	}
	if copied == 0 {
		return text
	}
	out.WriteString(text[copied:])
	return out.String()
}

// markupAt returns what the markup at text[i] shows, and its length, which is 0 if there is none.
func markupAt(text string, i int) (shown string, n int) {
	const longestEntity, longestTag = 40, 2048
	rest := text[i:]
	switch rest[0] {
	case '&':
		for n = 1; n < min(len(rest), longestEntity) && (isLetter(rest[n]) || isDigit(rest[n]) || n == 1 && rest[n] == '#'); n++ {
		}
		if n < len(rest) && rest[n] == ';' {
			n++
		} else if n == 1 || rest[1] != '#' {
			return "", 0 // as in a link's "&copy=1"
		}
		return html.UnescapeString(rest[:n]), n
	case '\\':
		if len(rest) > 1 && rest[1] > ' ' && rest[1] < 0x7f && !isLetter(rest[1]) && !isDigit(rest[1]) {
			return rest[1:2], 2
		}
		return "", 0
	case '<':
		name := strings.TrimPrefix(rest[1:], "/")
		length := 0
		for length < min(len(name), 16) && (isLetter(name[length]) || length > 0 && isDigit(name[length])) {
			length++
		}
		if length == len(name) || !strings.HasPrefix(rest, "<!") && (length == 0 || !strings.ContainsRune(" \t\r\n/>", rune(name[length]))) {
			return "", 0
		}
		if n = strings.IndexByte(rest[:min(len(rest), longestTag)], '>') + 1; breaksLine(name[:length]) {
			return "\n", n
		}
		return "", n
	case ']':
		if strings.HasPrefix(rest, "](") {
			n = strings.IndexByte(rest[:min(len(rest), longestTag)], ')') + 1
			if n < len(rest) && glyph.ClassOf(firstRune(rest[n:])) > glyph.Word {
				return " ", n
			}
			return "", n
		}
	}
	// Emphasis and brackets matter only where they split a token.
	for n < len(rest) && rest[n] == rest[0] {
		n++
	}
	if i == 0 || n == len(rest) || text[i-1] <= ' ' || rest[n] <= ' ' || rest[0] == '~' && n == 1 {
		return rest[:n], n
	}
	return "", n
}

func breaksLine(tag string) bool {
	var name [16]byte
	switch atom.Lookup(name[:copy(name[:], strings.ToLower(tag))]) {
	case atom.P, atom.Div, atom.Br, atom.Hr, atom.Li, atom.Ul, atom.Ol, atom.Dt, atom.Dd, atom.Table, atom.Tr, atom.Td, atom.Th, atom.Pre,
		atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6, atom.Blockquote, atom.Section, atom.Article, atom.Title, atom.Body, atom.Option:
		return true
	}
	return false
}

// These find more than any one dialect of Markdown or CSS does, since nobody knows which will show the text.
var (
	inlineTarget  = regexp.MustCompile(`\]\(\s*(?:<([^<>\n]*)|((?:\\.|[^\s()]|\([^\s()]*\))+))`)
	definedTarget = regexp.MustCompile(`(?m)\]:\s*<?([^\s<>]*[/\\&%][^\s<>]*|[^\s<>]+\.[^\s<>]+|[A-Za-z]+:[^\s<>]+)>?[ \t\r]*(?:$|["'(])`)
	styleTarget   = regexp.MustCompile(`(?i)\burl\(\s*["']?([^"')]*)`)
)

// linkTargets returns, decoded, the targets of a text's Markdown links and the values of some HTML attributes.
func linkTargets(text string, wanted func(attribute string) bool) (targets []string) {
	add := func(expr *regexp.Regexp, text string) {
		for _, m := range expr.FindAllStringSubmatch(text, -1) {
			targets = append(targets, strings.TrimSpace(unescape(strings.Join(m[1:], ""))))
		}
	}
	if strings.Contains(text, "](") {
		add(inlineTarget, text)
	}
	if strings.Contains(text, "]:") {
		add(definedTarget, text)
	}
	if !strings.Contains(text, "<") {
		return targets
	}
	// Some mail programs show what stands in comments, and what follows the text may close its last tag.
	z := html.NewTokenizer(strings.NewReader(strings.ReplaceAll(text, "<!", " ") + `"'>`))
	for z.Next() != html.ErrorToken {
		z.NextIsNotRawText()
		for _, more := z.TagName(); more; {
			var name, value []byte
			if name, value, more = z.TagAttr(); wanted(string(name)) {
				targets = append(targets, strings.TrimSpace(string(value)))
			}
		}
	}
	if wanted("src") {
		add(styleTarget, unescape(text))
	}
	return targets
}
