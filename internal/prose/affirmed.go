package prose

import (
	"strings"
	"unicode"
)

var (
	warnings     = newVocabulary("negation", "negation-clause", "negation-around", "negation-sentence", "exclusion", "without", "except", "keep", "stale", "no-negation", "scam")
	conjunctions = newVocabulary("and", "but")
	thatWords    = newVocabulary("that")
	topics       = newVocabulary("topic")
	outWords     = newVocabulary("out")
	copulas      = newVocabulary("copula")
)

// Affirmed returns a trusted text with what names nothing overwritten by newlines: what is
// negated, what is quoted, and what speaks of a scam. Offsets stay as they were.
func Affirmed(text string, byUser bool) string {
	e := eraser{text: text}
	start, end := 0, 0 // the sentence of the current match
	for m := range warnings().find(text) {
		if m.end <= e.done && m.terms[0].list != "scam" {
			continue
		}
		t, ok := m.meant(text)
		if !ok || t.list == "no-negation" || t.list != "scam" && !negates(text, m) {
			continue
		}
		if t.list == "scam" && byUser {
			return strings.Repeat("\n", len(text))
		}
		for end < m.end {
			if next := sentenceEnd(text, end, m.start); end <= m.start {
				start, end = end, next
			} else {
				end = next
			}
		}
		from, to := reach(text[start:end], t.list, m.start-start, m.end-start)
		e.erase(start+from, start+to)
		if from == 0 && start+to == end {
			e.done = end
		}
	}
	at := 0
	for line := range strings.Lines(text) {
		if r := firstRune(strings.TrimLeftFunc(line, unicode.IsSpace)); r == '>' || r == '＞' {
			e.erase(at, at+len(line))
		}
		at += len(line)
	}
	if e.out == nil {
		return text
	}
	return string(e.out)
}

// An eraser overwrites parts of a text in a copy, which it makes when it first needs one.
type eraser struct {
	text     string
	out      []byte
	from, to int // the last part that was overwritten
	done     int // up to here, nothing is left of the current sentence
}

func (e *eraser) erase(from, to int) {
	if from == to {
		return
	}
	if e.out == nil {
		e.out = []byte(e.text)
	}
	for i := from; i < to; i++ {
		if e.from <= i && i < e.to {
			i = e.to - 1
		} else {
			e.out[i] = '\n'
		}
	}
	if from > e.to || to < e.from {
		e.from, e.to = from, to
	}
	e.from, e.to = min(e.from, from), max(e.to, to)
}

// negates is false for a word that only looks like a negation: in "non-stop", "No, pay him" and "invoice no. 5".
func negates(s string, m match) bool {
	found, before, after := s[m.start:m.end], s[:m.start], s[m.end:]
	if !inWord(firstRune(found)) {
		return true
	}
	hyphenated := strings.HasPrefix(after, "-") && inWord(firstRune(after[1:])) ||
		strings.HasSuffix(before, "-") && inWord(lastRune(before[:len(before)-1]))
	if hyphenated && !strings.Contains(found, "-") {
		return false
	}
	if answerWords().is(found) == nil {
		return true
	}
	rest := strings.TrimLeft(after, " ")
	if rest == "" || strings.ContainsRune(",.!;–—-…°", firstRune(rest)) {
		return false
	}
	_, label := lastWord(strings.TrimRight(before[max(0, len(before)-40):], " "))
	next, ok := nextToken(firstLine(rest[:min(len(rest), 80)]), 0)
	return !ok || numberedThings().is(label) == nil || !strings.ContainsFunc(rest[:next.end], unicode.IsDigit)
}

var (
	answerWords    = newVocabulary("answer")
	numberedThings = newVocabulary("invoice", "order", "reference", "numbered")
)

// reach returns the part of a sentence that the term at sentence[start:end] takes away.
func reach(sentence, list string, start, end int) (from, to int) {
	switch list {
	case "negation", "negation-clause":
		switch {
		case opensWithIdentifier(sentence[:start]) && !contrasts(sentence, start, end):
		case list == "negation":
			return subjectStart(sentence, start, end), len(sentence)
		default:
			return clauseStart(sentence[:start]), len(sentence)
		}
	case "negation-around":
		if contrasts(sentence, start, end) {
			return start, len(sentence)
		}
		return lastThat(sentence[:start]), len(sentence)
	case "exclusion":
		if !strings.ContainsFunc(sentence[:start], isWord) {
			return start, clauseEnd(sentence, end)
		}
		return start, len(sentence)
	case "without", "except":
		if to = objectEnd(sentence, end, list == "without"); to == end {
			return start, start
		}
		return start, to
	case "keep":
		to = objectEnd(sentence, end, true)
		if _, out := outWords().at(sentence, skipSpace(sentence, to)); to == end || !out {
			return start, start
		}
		return start, to
	case "stale":
		if opensWithIdentifier(sentence[:start]) && !contrasts(sentence, start, end) {
			return 0, len(sentence)
		}
		return remarkedOn(sentence, start, end), len(sentence)
	}
	return 0, len(sentence)
}

// remarkedOn returns where X starts in "X (no longer valid)" and "X, which is obsolete", if X is an
// identifier. It returns start if the words have an object of their own.
func remarkedOn(sentence string, start, end int) int {
	if rest := strings.TrimSpace(sentence[end:]); rest != "" && !strings.ContainsRune(").,;!", firstRune(rest)) {
		return subjectStart(sentence, start, end)
	}
	const mostBetween = 2 // words
	from := max(0, start-lookBack)
	before := sentence[from:start]
	for range mostBetween + 1 {
		rest, last := lastWord(strings.TrimRight(before, " (–—-,:"))
		if hasIdentifier(last) {
			return from + len(rest)
		}
		before = rest
	}
	return start
}

// subjectStart returns where X starts in "X is not ..." and "X mustn't ...", if X is an identifier. Otherwise it returns start.
func subjectStart(sentence string, start, end int) int {
	rest, last := lastWord(strings.TrimRight(sentence[max(0, start-lookBack):start], " "))
	if copulas().is(last) != nil {
		rest, last = lastWord(rest)
	} else if verb, _, _ := strings.Cut(sentence[start:end], " "); copulas().is(verb) == nil {
		return start
	}
	if !hasIdentifier(last) || strings.ContainsRune(",;:", lastRune(last)) {
		return start
	}
	return max(0, start-lookBack) + len(rest)
}

// lookBack bounds the search for a clause's start, so that a very long sentence costs no more than its length.
const lookBack = 300

// opensWithIdentifier is true for "As for X, ..." and "X looks odd, so ...", where X is what a later negation is about.
func opensWithIdentifier(before string) bool {
	t, ok := nextToken(before, 0)
	if m, isTopic := topics().at(before, t.start); ok && isTopic {
		t, ok = nextToken(before, m.end)
	}
	return ok && isIdentifier(before[t.start:t.end])
}

// contrasts reports whether the negation at sentence[start:end] opens a later clause with an object of its own: "X, not Y".
func contrasts(sentence string, start, end int) bool {
	before := strings.TrimRight(sentence[max(0, start-lookBack):start], " ")
	_, last := lastWord(before)
	return (strings.ContainsRune(",，;(–—", lastRune(before)) || conjunctions().is(last) != nil) &&
		strings.ContainsFunc(sentence[end:min(end+lookBack, len(sentence))], func(r rune) bool { return r == '@' || unicode.IsDigit(r) || unicode.IsUpper(r) })
}

// clauseStart returns where the last clause of a text starts. A comma before an identifier only goes on with a list.
func clauseStart(before string) int {
	start := lastThat(before)
	for end := len(before); end > len(before)-lookBack; {
		if end = strings.LastIndex(before[:end], ", "); end < start {
			break
		}
		if next, _, _ := strings.Cut(before[end+2:], " "); !hasIdentifier(next) {
			return end
		}
	}
	return start
}

// lastThat returns where the last dependent clause of a text starts, or 0.
func lastThat(before string) (start int) {
	from := max(0, len(before)-lookBack)
	for m := range thatWords().find(before[from:]) {
		if _, ok := m.meant(before[from:]); ok && m.start > 0 {
			start = from + m.start
		}
	}
	return start
}

// clauseEnd returns the first comma after from that does not go on with a list.
func clauseEnd(sentence string, from int) int {
	for {
		i := strings.Index(sentence[from:], ", ")
		if i < 0 {
			return len(sentence)
		}
		from += i + 2
		next, _, _ := strings.Cut(sentence[from:], " ")
		if unicode.IsLower(firstRune(next)) && !hasIdentifier(next) && conjunctions().is(next) == nil {
			return from
		}
	}
}

// objectEnd returns the end of the identifiers that follow at once, or after one spare word: "without copying X or Y".
func objectEnd(sentence string, from int, spare bool) int {
	end := from
	for t, ok := nextToken(sentence, from); ok; t, ok = nextToken(sentence, t.next) {
		switch token := sentence[t.start:t.end]; {
		case hasIdentifier(token):
			end, spare = t.end, false
		case end > from && conjunctions().is(token) != nil:
		case !spare || strings.HasPrefix(sentence[t.end:], ","):
			return end
		default:
			spare = false
		}
	}
	return end
}
