package prose

import (
	"math/bits"
	"slices"
	"strings"
	"unicode"
)

var commonWords = newVocabulary("common")

// languagesAround returns the languages that have the most common words round s[start:end]: all of them, if there are none.
func languagesAround(s string, start, end int) languages {
	const reach = 120
	text := s[max(0, start-reach):start] + "\n" + s[end:min(end+reach, len(s))]
	var counts [64]int
	most := 0
	for m := range commonWords().find(text) {
		for _, t := range m.terms {
			n := bits.TrailingZeros64(uint64(t.languages))
			counts[n]++
			most = max(most, counts[n])
		}
	}
	var best languages
	for n, count := range counts {
		if count == most {
			best |= 1 << n
		}
	}
	return best
}

// meant returns the term that a match stands for. A doubtful one counts unless the words round it are of another language.
func (m match) meant(s string) (term, bool) {
	first := m.terms[0]
	named := (strings.HasPrefix(first.list, "negation") || first.list == "exclusion") && looksLikeName(s, m.start) && first.languages != english()
	if !first.doubtful && !named && !slices.ContainsFunc(m.terms, func(t term) bool { return t.list != first.list || t.argument != first.argument }) {
		return first, true
	}
	likely := languagesAround(s, m.start, m.end)
	for _, t := range m.terms {
		if t.languages&likely != 0 {
			return t, true
		}
	}
	for _, t := range m.terms {
		if !t.doubtful && !named {
			return t, true
		}
	}
	return term{}, false
}

// looksLikeName reports whether the word at s[i] has a capital in the middle of a sentence, as in "send Nic's notes".
func looksLikeName(s string, i int) bool {
	word := s[i:wordEnd(s, i)]
	shouted := len(word) > 3 && word == strings.ToUpper(word)
	return !shouted && unicode.IsUpper(firstRune(word)) && i > 1 && s[i-1] == ' ' && unicode.IsLower(lastRune(s[:i-1]))
}

func english() languages { return commonWords().is("the")[0].languages }
