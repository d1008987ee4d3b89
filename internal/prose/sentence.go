package prose

import (
	"iter"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/colorfast/colorfast/internal/glyph"
)

var (
	abbreviations = newVocabulary("abbreviation")
	beforeOrdinal = newVocabulary("before-ordinal")
	connectives   = newVocabulary("connective", "and")

	listItem = regexp.MustCompile(`^[ \t]*(?:[-*+–—] |[•·・‣◦|]|\d{1,3}[.)] )`)
)

// A line this long may have been broken by a mail program or an editor.
const wrappedLine = 55

// sentences yields the start and end of each sentence. When in doubt, a sentence goes on.
func sentences(s string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for start := 0; start < len(s); {
			end := sentenceEnd(s, start, len(s))
			if !yield(start, end) {
				return
			}
			start = end
		}
	}
}

// sentenceEnd returns the end of the sentence that starts at s[start]. If that opens a list after s[mark], it includes the list.
func sentenceEnd(s string, start, mark int) int {
	line := start
	for i, r := range s[start:] {
		i += start
		switch r {
		case '.', '!', '?', '。', '！', '？', '।', '؟', '۔', '｡':
			after := s[i+utf8.RuneLen(r):]
			rest := strings.TrimLeft(after, `"')]*_”’»`)
			next := strings.TrimLeft(rest[:min(len(rest), 200)], " \t\r")
			below, lineEnds := strings.CutPrefix(next, "\n")
			switch {
			case r < utf8.RuneSelf && !unicode.IsSpace(firstRune(rest)) && (r == '.' || glyph.ClassOf(firstRune(rest)) != glyph.Ideograph):
			case r == '.' && !fullStop(s[line:i]):
			case len(rest) < len(after) && unicode.IsLower(firstRune(next)): // the end of a quotation or an aside
			case i > mark && (isBareList(firstLine(below)) || lineEnds && listItem.MatchString(below) && !listItem.MatchString(s[line:i])):
			default:
				return len(s) - len(rest)
			}
		case '\n':
			if strings.TrimSpace(s[line:i]) == "" {
				return i + 1
			}
			whole := s[strings.LastIndexByte(s[:i], '\n')+1 : i]
			if i > mark {
				if end := listEnd(s, whole, i+1); end > i+1 {
					return end
				}
			}
			if !runsOn(whole, firstLine(s[i+1:])) {
				return i + 1
			}
			line = i + 1
		}
	}
	return len(s)
}

// isBareList reports whether a text starts with an identifier and says nothing of it.
func isBareList(text string) bool {
	t, ok := nextToken(text, 0)
	if !ok || !isIdentifier(text[t.start:t.end]) || isBareKey(text[t.start:t.end]) && strings.Contains(text[t.start:t.end], "_") {
		return false
	}
	next, ok := nextToken(text, t.next)
	return !ok || strings.ContainsAny(text[t.end:next.start], ",、") || listWords().is(text[next.start:next.end]) != nil
}

func firstLine(s string) string {
	line, _, _ := strings.Cut(s, "\n")
	return line
}

// lastWord splits off what follows the last space or opening bracket.
func lastWord(s string) (rest, last string) {
	rest = strings.TrimRightFunc(s, func(r rune) bool { return !unicode.IsSpace(r) && r != '(' })
	return strings.TrimRightFunc(rest, unicode.IsSpace), s[len(rest):]
}

// fullStop reports whether a dot after this text ends a sentence.
func fullStop(before string) bool {
	rest, last := lastWord(before)
	if len(last) <= 2 && allDigits(last) {
		_, article := lastWord(rest)
		return rest != "" && beforeOrdinal().is(article) == nil
	}
	initials := last != ""
	for part := range strings.SplitSeq(last, ".") {
		initials = initials && utf8.RuneCountInString(part) == 1 && inWord(firstRune(part))
	}
	return !initials && !strings.HasSuffix(last, ".") && abbreviations().is(last) == nil
}

// listEnd returns the end of the list that a line opens, or from if it opens none.
func listEnd(s, opening string, from int) int {
	colon := strings.ContainsRune(":：", lastRune(strings.TrimRight(opening, " \t\r*_")))
	nested := listItem.MatchString(opening)
	if !colon && nested {
		return from
	}
	end, at, marked := from, from, false
	for line := range strings.Lines(s[from:]) {
		blank, item, deeper := strings.TrimSpace(line) == "", listItem.MatchString(line), indent(line) > indent(opening)
		switch {
		case blank && at-end > 2, item && nested && !deeper:
			return end
		case blank:
		case item, deeper && (marked || colon), colon && (at == end && !marked || end == from || isBareList(line)):
			end, marked = at+len(line), marked || item || deeper
		default:
			return end
		}
		at += len(line)
	}
	return end
}

func indent(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// isBareKey reports whether a line could be the name of a field.
func isBareKey(line string) bool {
	const small = "abcdefghijklmnopqrstuvwxyz"
	return !isDigit(line[0]) && strings.Trim(line, small+"ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == "" || strings.Trim(line, small+"-") == ""
}

// runsOn reports whether a line with no full stop is continued by the next.
func runsOn(line, next string) bool {
	line, next = strings.TrimSpace(line), strings.TrimSpace(next)
	_, last := lastWord(line)
	switch {
	case next == "" || listItem.MatchString(next):
		return false
	case strings.ContainsRune(",;、，", lastRune(line)), last != line && connectives().is(last) != nil:
		return true
	case isBareKey(next):
		return false // the next field of a record
	}
	first, _, _ := strings.Cut(next, " ")
	if !unicode.IsUpper(firstRune(next)) || hasIdentifier(first) {
		return true
	}
	return len(line) >= wrappedLine && (len(first) == 1 || commonWords().is(first) == nil)
}
