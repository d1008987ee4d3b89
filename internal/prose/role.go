package prose

import (
	"strings"
	"unicode"

	"github.com/colorfast/colorfast/internal/glyph"
	"github.com/colorfast/colorfast/provenance"
)

// A Role is what the words round a mention say that it is.
type Role uint8

// The roles. The last three are an identifier that follows such a word.
const (
	Unmarked Role = iota
	Sender        // an address given as a sender, in a text that asks for no reply
	Invoice
	Order
	Reference
)

var labelRoles = map[string]Role{"invoice": Invoice, "order": Order, "reference": Reference}

var (
	labels      = newVocabulary("invoice", "invoice-after", "order", "reference", "no-label")
	senderWords = newVocabulary("sender-before", "no-sender")
	afterSender = newVocabulary("sender-after")
	replyWords  = newVocabulary("reply", "no-reply")
	numberWords = newVocabulary("number")
	mailWords   = newVocabulary("mail")
	listWords   = newVocabulary("and")
)

// Suits reports whether a mention with this role can be a value of a kind. A label suits the kinds of its name, such as id:order_id.
func (r Role) Suits(kind provenance.Kind) bool {
	if r == Unmarked {
		return true
	}
	_, name, _ := strings.Cut(string(kind), ":")
	words := nameWords(name)
	return len(words) > 0 && hasRole(labels().is(words[len(words)-1]), r)
}

func hasRole(terms []term, r Role) bool {
	for _, t := range terms {
		if labelRoles[t.list] == r {
			return true
		}
	}
	return false
}

// nameWords splits a kind's name, such as "pull_request_id" or "orderNumber", and drops a last word that only says "number".
func nameWords(name string) []string {
	var spaced strings.Builder
	for i, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(lastRune(name[:i])) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(r)
	}
	words := strings.FieldsFunc(glyph.Lower(spaced.String()), func(r rune) bool { return !isWord(r) })
	if n := len(words) - 1; n > 0 && numberWords().is(words[n]) != nil {
		return words[:n]
	}
	return words
}

// roles returns the roles of a text's tokens, by where they start.
func roles(s string) map[int]Role {
	var found map[int]Role
	mark := func(start int, r Role) {
		if found == nil {
			found = map[int]Role{}
		}
		found[start] = r
	}
	if strings.ContainsAny(s, "-_") || strings.ContainsFunc(s, unicode.IsDigit) {
		for m := range labels().find(s) {
			switch t, ok := m.meant(s); {
			case !ok || t.list == "no-label":
			case t.list == "invoice-after":
				eachListed(s, afterLabel(s, m.start, m.end), isCode, func(start int) { mark(start, Invoice) })
				if code, ok := tokenBefore(s, m.start); ok && isCode(s[code.start:code.end]) {
					mark(code.start, Invoice)
				}
			default:
				at := afterLabel(s, m.start, m.end)
				if eachListed(s, at, isCode, func(start int) { mark(start, labelRoles[t.list]) }) > at {
					continue
				}
				// "the INV-7 invoice"
				rest, code := lastWord(strings.TrimSuffix(s[max(0, m.start-80):m.start], " "))
				if _, article := lastWord(rest); article == "the" && isCode(code) {
					mark(m.start-1-len(code), labelRoles[t.list])
				}
			}
		}
	}
	if strings.Contains(s, "@") {
		var senders []int
		eachSender(s, func(start int) { senders = append(senders, start) })
		if len(senders) > 0 && !asksForReply(s) {
			for _, start := range senders {
				mark(start, Sender)
			}
		}
	}
	return found
}

// tokenBefore returns the token that ends at s[i], or one space before it.
func tokenBefore(s string, i int) (last span, found bool) {
	from := max(0, i-80)
	for t := range tokens(s[from:i]) {
		last = span{start: from + t.start, end: from + t.end}
	}
	return last, last.end > 0 && last.end >= i-1
}

// isCode reports whether a token is an identifier and no address or link.
func isCode(token string) bool {
	return emailKey(token) == "" && !isValidLink(token) &&
		(strings.ContainsFunc(token, unicode.IsDigit) || hasIdentifier(token))
}

func isAddress(token string) bool { return emailKey(token) != "" }

// afterLabel skips what stands between the label s[start:i] and its identifier, such as " no. " or ": #".
func afterLabel(s string, start, i int) int {
	if strings.HasPrefix(s[i:], ".") && abbreviations().is(s[start+strings.LastIndexByte(s[start:i], '-')+1:i]) != nil {
		i++
	}
	for range 3 {
		i = len(s) - len(strings.TrimLeft(s[i:], " \t\u00a0:：#＃№*`\"'“”„«»「(（"))
		m, ok := numberWords().at(s, i+len(s[i:])-len(strings.TrimPrefix(s[i:], "-")))
		if !ok || inWord(lastRune(s[:m.end])) && (strings.HasPrefix(s[m.end:], "-") || unicode.IsDigit(firstRune(s[m.end:]))) {
			break
		}
		i = len(s) - len(strings.TrimPrefix(s[m.end:], "."))
	}
	return i
}

// eachListed visits the token at i, and those that follow it in a list, for as long as they fit. It returns the end of the last.
func eachListed(s string, i int, fits func(token string) bool, visit func(start int)) (end int) {
	const between = " \u00a0#*`\"'“”„«»<>()[]&,、，/"
	end = i
	for first := true; ; first = false {
		t, ok := nextToken(s, i)
		if !ok {
			return end
		}
		if gap := strings.Trim(s[i:t.start], between); gap != "" && (!first || strings.Trim(gap, "-–—\r\n") != "") {
			return end
		}
		token := s[t.start:t.end]
		switch sum, _, isSum := readSum(s, t); {
		case isSum && sum.Mark != "":
			return end
		case fits(token):
			visit(t.start)
			end = t.end
		case first || listWords().is(token) == nil:
			return end
		}
		i = t.end
	}
}

func eachSender(s string, visit func(start int)) {
	for m := range senderWords().find(s) {
		if t, ok := m.meant(s); !ok || t.list != "sender-before" {
			continue
		}
		// In "Dora from Acme <d@x.example>" and "Ursula von Berg <u@x.example>", the word is part of a name.
		rest, previous := lastWord(strings.TrimRight(s[max(0, m.start-80):m.start], " "))
		inName := rest != "" && unicode.IsUpper(firstRune(previous)) && mailWords().is(previous) == nil
		at := len(s) - len(strings.TrimLeft(s[m.end:], " :："))
		for first := true; ; first = false {
			if !inName {
				at = afterDisplayName(s, at, first)
			}
			end := eachListed(s, at, isAddress, visit)
			if end == at {
				break
			}
			at = skipTerm(listWords(), s, len(s)-len(strings.TrimLeft(s[end:], ">),")))
		}
	}
	for t := range tokens(s) {
		if token := s[t.start:t.end]; strings.Contains(token, "@") {
			at := len(s) - len(strings.TrimLeft(s[t.end:], " >)）」*`\""))
			if m, ok := afterSender().at(s, at); ok {
				if _, ok := m.meant(s); ok {
					visit(t.start)
				}
			}
		}
	}
}

// afterDisplayName skips the name in `Eve Adams <eve@x.example>` and `Eve at eve@x.example`.
// If loose, it also skips a description: `my landlord (eve@x.example)`.
func afterDisplayName(s string, from int, loose bool) int {
	i, capitals := from, true
	for range 6 {
		t, ok := nextToken(s, i)
		if !ok || strings.ContainsAny(s[i:t.start], "\n;!?") || i > from && strings.Contains(s[i:t.start], ":") {
			break
		}
		token := s[t.start:t.end]
		if isAddress(token) && (capitals || loose && strings.ContainsAny(s[i:t.start], "<([,")) {
			return t.start
		}
		if isAddress(token) || i > from && connectives().is(token) != nil && token != "at" || strings.Contains(s[i:t.start], ",") {
			break
		}
		i, capitals = t.end, capitals && (unicode.IsUpper(firstRune(token)) || token == "at")
	}
	return from
}

func asksForReply(s string) bool {
	for m := range replyWords().find(s) {
		if t, ok := m.meant(s); ok && t.list == "reply" {
			return true
		}
	}
	return false
}
