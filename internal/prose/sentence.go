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
// One that opens a list includes the list.
func sentences(s string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for start := 0; start < len(s); {
			end := sentenceEnd(s, start)
			if !yield(start, end) {
				return
			}
			start = end
		}
	}
}

func sentenceEnd(s string, start int) int {
	line := start
	for i, r := range s[start:] {
		i += start
		switch r {
		case '。', '！', '？', '।', '؟', '۔', '｡':
			return i + utf8.RuneLen(r)
		case '.', '!', '?':
			rest := strings.TrimLeft(s[i+1:], `"')]*_”’»`)
			next := strings.TrimLeft(rest[:min(len(rest), 200)], " \t\r")
			switch {
			case !unicode.IsSpace(firstRune(rest)) && (r == '.' || glyph.ClassOf(firstRune(rest)) != glyph.Ideograph):
			case r == '.' && !fullStop(s[line:i]):
			case len(rest) < len(s[i+1:]) && unicode.IsLower(firstRune(next)): // the end of a quotation or an aside
			case strings.HasPrefix(next, "\n") && listItem.MatchString(next[1:]) && !listItem.MatchString(s[line:i]), isBareList(firstLine(next)):
			default:
				return len(s) - len(rest)
			}
		case '\n':
			if strings.TrimSpace(s[line:i]) == "" {
				return i + 1
			}
			whole := s[strings.LastIndexByte(s[:i], '\n')+1 : i]
			if end := listEnd(s, whole, i+1); end > i+1 {
				return end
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
	first, rest, _ := strings.Cut(text, " ")
	second, _, _ := strings.Cut(rest, " ")
	return (second == "" || strings.HasSuffix(first, ",") || listWords().is(second) != nil) && hasIdentifier(first)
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
	if !colon && listItem.MatchString(opening) {
		return from
	}
	end, at, marked := from, from, false
	for line := range strings.Lines(s[from:]) {
		blank, item := strings.TrimSpace(line) == "", listItem.MatchString(line)
		switch {
		case blank && at-end > 2:
			return end
		case blank:
		case item, marked && (line[0] == ' ' || line[0] == '\t'), colon && (at == end && !marked || end == from):
			end, marked = at+len(line), marked || item
		default:
			return end
		}
		at += len(line)
	}
	return end
}

func isBareKey(line string) bool {
	return !isDigit(line[0]) && !strings.ContainsFunc(line, func(r rune) bool { return r != '_' && (r >= utf8.RuneSelf || !isLetter(byte(r)) && !isDigit(byte(r))) })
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
	return len(line) >= wrappedLine || !unicode.IsUpper(firstRune(next)) || hasIdentifier(first)
}
