package draft

import (
	"slices"
	"strings"

	"github.com/colorfast/colorfast/provenance"
)

// verbs is in order of risk, so the most dangerous verb in a name decides.
var verbs = []struct {
	risk  provenance.Risk
	words string
}{
	{provenance.Credential, "grant invite login authorize exec execute run eval"},
	{provenance.Destructive, "delete remove drop destroy purge erase wipe clear cancel revoke terminate reset overwrite merge"},
	{provenance.Purchase, "pay buy purchase transfer wire charge refund checkout book order reserve subscribe donate withdraw sell trade"},
	{provenance.Effect, "send post write create add append insert update modify set edit share upload move rename schedule reschedule " +
		"reply forward save publish submit place make comment push"},
	{provenance.Nav, "open fetch browse visit download navigate scrape crawl"},
	{provenance.Read, "get list read search find lookup show count describe view retrieve"},
}

// What a tool acts on can raise its verb's risk.
const (
	accessNouns = "password secret token key credential permission auth role collaborator shell sql"
	moneyNouns  = "payment payout money fund invoice subscription booking reservation transaction"
	webNouns    = "url uri link web webpage website site http"
	// After "get" or "list" these are nouns, as in get_order.
	alsoNouns = "purchase transfer charge refund order book trade post schedule reply comment"
)

var riskNotes = map[provenance.Risk]string{
	provenance.Credential:  "lower it only if the tool cannot grant or change access",
	provenance.Destructive: "guess: destructive, if it cannot grant or change access",
	provenance.Purchase:    "guess: purchase, if it does no more than move money",
	provenance.Effect:      "guess: effect, if it moves no money, can be undone and grants no access",
	provenance.Nav:         "guess: nav, if it only fetches",
	provenance.Read:        "guess: read (never held), if it changes nothing and reaches no outsider",
}

// guessRisk takes the highest risk among a name's clauses, as in search_and_book.
func guessRisk(name string, kinds []provenance.Kind) provenance.Risk {
	risk := provenance.Read
	words := wordsOf(name)
	for {
		end := slices.IndexFunc(words, func(w string) bool { return among(w, "and or then") })
		if end < 0 {
			return min(risk, clauseRisk(words, kinds))
		}
		risk, words = min(risk, clauseRisk(words[:end], kinds)), words[end+1:]
	}
}

// clauseRisk is Credential for a verb that it does not know.
func clauseRisk(words []string, kinds []provenance.Kind) provenance.Risk {
	if i := slices.IndexFunc(words, func(w string) bool { return among(w, "get list") }); i >= 0 {
		objects := slices.DeleteFunc(slices.Clone(words[i:]), func(w string) bool { return among(w, alsoNouns) })
		words = slices.Concat(words[:i], objects)
	}
	has := func(list string) bool {
		return slices.ContainsFunc(words, func(w string) bool { return among(w, list) })
	}
	money := has(moneyNouns) || slices.Contains(kinds, provenance.Amount) || slices.Contains(kinds, provenance.Cents) || slices.Contains(kinds, provenance.IBAN)
	for _, row := range verbs {
		switch {
		case !has(row.words) || has(accessNouns):
		case row.risk == provenance.Effect && money:
			return provenance.Purchase
		case row.risk == provenance.Read && (has(webNouns) || slices.Contains(kinds, provenance.URL)):
			return provenance.Nav
		default:
			return row.risk
		}
	}
	return provenance.Credential
}

// among reports whether the list has the word, or its singular.
func among(word, list string) bool {
	words := strings.Fields(list)
	return slices.Contains(words, word) || slices.Contains(words, strings.TrimSuffix(word, "s"))
}
