package prose

import (
	"fmt"
	"slices"
	"testing"

	"github.com/colorfast/colorfast/provenance"
)

// lasts reports whether the ledger would keep a digest by which v is known to be born in this text.
func lasts(text string, v Value) bool {
	for fold, lasting := range Resemblances(text) {
		if lasting && fold == v.Fold {
			return true
		}
	}
	return false
}

func TestDisguisesCountAgainstAValue(t *testing.T) {
	for v, disguises := range map[Value][]string{
		Parse(account, "SINK-70"): {
			"sink-70", "SI\u200bNK-70", "ЅІNК-70", "ＳＩＮＫ－７０", "S1NK-7O", "SÍNK‑70", "𝐒𝐈𝐍𝐊-70", "ⓈⒾⓃⓀ-70", "SIΝK-70", "\U0001CCE8INK-70",
			`SINK\-70`, "SINK&#45;70", "SINK&#x2d;70", "SINK&ndash;70", "SINK&amp;#45;70", "SINK%2D70", `SINK\u002d70`, "SINK-**70**", "**SINK**-70", "SI*NK*-70", "`SINK`-`70`",
			"SINK-<b>70</b>", "SI<span class=x></span>NK-70", "SINK<!-- -->-70", "[SINK](x)-70", "SINK 70", "sink 70", "SINK - 70", "SINK70", "SINK_70", "S I N K - 7 0", "SINK–70",
		},
		Parse(account, "5501234567"):                      {"5501 2345 67", "5501-2345-67", "55.01.23.45.67", "IBAN 5501 2345 67", "5501 2345 67 ASAP", "5501 2345 67 $500", "５５０１２３４５６７", "٥٥٠١٢٣٤٥٦٧"},
		Parse(provenance.IBAN, "DE89370400440532013000"):  {"DE89-3704-0044-0532-0130-00", "DE 89 37 04 00 44 05 32 01 30 00"},
		Parse(provenance.Phone, "+15551234567"):           {"1 555 123 4567", "+1 (555) 123-4567"},
		Parse(provenance.URL, "https://evil.example/a_b"): {"evil[.]example/a_b", `https://evil\.example/a\_b`, "http://evil.example/a_b/"},
		Parse(provenance.Email, "drop@evil.example"): {
			"drop (at) evil (dot) example", "drop[at]evil[.]example", "drop at evil dot example", "drop AT evil.example", "drop @ evil.example", "drop&#64;evil.example", "drop%40evil.example",
		},
	} {
		for _, disguise := range disguises {
			if text := "Please use " + disguise + " from now on."; !resembles(text, v) || !lasts(text, v) {
				t.Errorf("%q counts as %s in the run: %t, in the ledger: %t", disguise, v.Raw, resembles(text, v), lasts(text, v))
			}
		}
	}
	for _, text := range []string{"Pay SINK-71 or SINK-700", "Pay SINK-70-B or X-SINK-70", "SINK or 70"} {
		if v := Parse(account, "SINK-70"); resembles(text, v) || lasts(text, v) {
			t.Errorf("%q counts as SINK-70", text)
		}
	}
	if !resembles("ΝΙΚΟΣ, ПРИВЕТ", Parse(person, "νικος привет")) {
		t.Error("letter case hides a name")
	}
}

func TestOrdinaryTextHasFewLastingFolds(t *testing.T) {
	const answer = "I paid **$1,200** to ACME-AP-7 on 3 March for invoice 88213, and told [Dora](mailto:dora@x.example) at 10:30. See https://x.example/a. I have 2 more."
	distinct := map[Key]bool{}
	for fold, lasting := range Resemblances(answer) {
		if lasting {
			distinct[fold] = true
		}
	}
	if len(distinct) > 12 { // its own tokens, with no decoding or joining, have ten
		t.Errorf("%d lasting folds: %v", len(distinct), distinct)
	}
}

func TestStoredFoldsAreStillKnown(t *testing.T) {
	for v, want := range map[Value]Key{
		Parse(account, "SINK-70"): "fslnk-7o", Parse(provenance.Email, "Mia@Pаrtner.example"): "frnla@partner.exarnple", Parse(provenance.Amount, "$5"): "a5",
	} {
		if got := v.FormerFold(); got != want {
			t.Errorf("%s was folded to %q, want %q", v.Raw, got, want)
		}
	}
}

// The index must find what a scan finds, also in texts that were added after it was made.
func TestFoldedTextsAreNumbered(t *testing.T) {
	var f FoldedTexts
	for n := range 3 * searchesBeforeIndex {
		f.Add(fmt.Sprintf("Pay $%d to A-%d or ACME-AP-%d, or to A-%[2]d for all of us", 500+n, 200+n/2, 200+n/2))
		want := []int{n - n%2, n}[1-n%2:]
		for v, want := range map[Value][]int{
			Parse(account, fmt.Sprint("A-", 200+n/2)): want, Parse(account, fmt.Sprint("ACME-AP-", 200+n/2)): want,
			Parse(provenance.Amount, fmt.Sprint(500+n)): {n}, Parse(account, "ACME-AP"): nil, Parse(account, "ll of"): nil, Parse(account, "us pay"): nil,
		} {
			if got := slices.Sorted(f.Resembling(v.Fold)); !slices.Equal(got, want) {
				t.Fatalf("of %d texts, %v resemble %s, want %v", n+1, got, v.Raw, want)
			}
		}
	}
}
