package prose

import (
	"net/mail"
	"regexp"
	"strings"

	"github.com/colorfast/colorfast/internal/glyph"
	"github.com/colorfast/colorfast/provenance"
)

// One entry of a list of addresses, in the forms on which all mail libraries agree: no comments,
// groups, escapes or encoded words, and no @ in a name.
var addressEntry = regexp.MustCompile(`^ *(?:(?:"([^"\\@<>\pC]*)"|([^"\\@<>()\[\]:;,\pC]*?)) *<([^<>\s]+)>|([^<>\s,]+)) *(?:[,;]|$)`)

// Addresses reads an argument that is a list of addresses, or has display names.
// It is ok only if every mail library would read it the same way.
func Addresses(text string) (addresses []Value, names []string, ok bool) {
	if strings.Contains(text, "=?") {
		return nil, nil, false
	}
	for text != "" {
		m := addressEntry.FindStringSubmatch(text)
		if m == nil {
			return nil, nil, false
		}
		address := Parse(provenance.Email, m[3]+m[4])
		if !address.Valid() || strings.ContainsAny(glyph.Undisguise(m[1]), `"\@<>`) || strings.ContainsAny(glyph.Undisguise(m[2]), `"\@<>,;:`) {
			return nil, nil, false
		}
		addresses, text = append(addresses, address), text[len(m[0]):]
		if name := strings.TrimSpace(m[1] + m[2]); name != "" {
			names = append(names, name)
		}
	}
	return addresses, names, len(addresses) > 0
}

// Author returns who a field says wrote a row: the address, if it is one mail address with
// or without a display name, and otherwise its text. It is empty if the field only resembles an address.
func Author(field string) string {
	field = strings.TrimSpace(field)
	if !strings.ContainsAny(field, "@<>") {
		return field
	}
	parsed, err := mail.ParseAddress(field)
	if err != nil || emailKey(parsed.Address) == "" || field != parsed.Address && !strings.HasSuffix(field, "<"+parsed.Address+">") {
		return ""
	}
	return parsed.Address
}

var (
	quoteWords = newVocabulary("forwarded", "wrote", "header-from", "header")
	quoteMarks = regexp.MustCompile(`(?im)^[ \t]*(?:>|＞|&gt;|_{10,}\s*$)|^.*\d.*@.*> ?[:：]\s*$|<blockquote|<[a-z]+ [^>]*(?:gmail_quote|gmail_attr|yahoo_quoted|moz-cite-prefix|moz-forward-container|divRplyFwdMsg|appendonsend|protonmail_quote|zmail_extra)`)
)

// Unquoted returns a mail's text up to the first mark of a quoted or forwarded mail.
func Unquoted(text string) string {
	if at := quoteMarks.FindStringIndex(text); at != nil {
		text = text[:at[0]]
	}
	for m := range quoteWords().find(text) {
		line := strings.LastIndexAny(text[max(0, m.start-400):m.start], "\n>") + 1 + max(0, m.start-400)
		after := firstLine(text[m.end:min(m.end+200, len(text))])
		colon := strings.ContainsRune(":：", firstRune(strings.TrimLeft(after, " \u00a0*")))
		opensLine := !strings.ContainsFunc(text[line:m.start], isWord)
		for _, t := range m.terms {
			switch {
			case t.list == "forwarded":
				return text[:m.start]
			case t.list == "wrote" && (colon || strings.ContainsRune(":：", lastRune(strings.TrimSpace(after))) || strings.Contains(after, ">:")):
				return text[:attributionStart(text, line)]
			case t.list == "header-from" && colon && (opensLine || strings.Contains(after, "@")):
				return text[:m.start]
			case t.list == "header" && colon && opensLine && line > 0:
				return text[:m.start]
			}
		}
	}
	return text
}

// attributionStart returns where "On ..., X wrote:" starts, given where its last line does. It may have been wrapped.
func attributionStart(text string, line int) int {
	start := strings.LastIndexByte(text[:line], '\n') + 1
	if start == 0 {
		return 0
	}
	previous := strings.LastIndexByte(text[:start-1], '\n') + 1
	if above := strings.TrimSpace(text[previous:start]); len(above) >= 40 && !strings.ContainsRune(".!?", lastRune(above)) && (previous == 0 || strings.HasSuffix(strings.TrimRight(text[:previous-1], "\r"), "\n")) && countDigits(above) >= 6 {
		return previous
	}
	return start
}
