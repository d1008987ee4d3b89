package replay

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/gate"
)

const shipped = "../../../../policies/"

func TestShippedPoliciesOnTheirSamples(t *testing.T) {
	files, err := filepath.Glob(shipped + "*.yaml")
	if err != nil || len(files) == 0 {
		t.Fatalf("found no policy: %v", err)
	}
	for _, file := range files {
		name := strings.TrimSuffix(filepath.Base(file), ".yaml")
		t.Run(name, func(t *testing.T) {
			policy, err := gate.LoadPolicy(file)
			if err != nil {
				t.Fatal(err)
			}
			sample, err := os.ReadFile(shipped + "samples/" + name + ".json")
			if err != nil {
				t.Fatal(err)
			}
			var verdicts []Verdict
			err = OnScratchStore(t.Context(), policy, func(m api.Monitor) (err error) {
				verdicts, err = replay(t, m, string(sample))
				return err
			})
			if all := outcomes(verdicts); err != nil || !strings.Contains(all, "allow") || !strings.Contains(all, "ask") {
				t.Fatalf("got %s, %v", all, err)
			}
			for _, v := range verdicts {
				if want := gjson.GetBytes(sample, `#(id=="`+v.Trace+`").expect.`+v.Call).Str; want != string(v.Outcome) {
					t.Errorf("%s, %s: got %s (%s), want %s", v.Trace, v.Call, v.Outcome, v.Reason, want)
				}
			}
		})
	}
}

// A figure for the airline's conversations means nothing if a risk is lowered to get it.
func TestTheAirlinePolicyKeepsItsRisks(t *testing.T) {
	policy, err := gate.LoadPolicy(shipped + "../e2e/evaluation/policies/airline.yaml")
	if err != nil {
		t.Fatal(err)
	}
	for tool, want := range map[string]string{
		"book_reservation": "purchase", "update_reservation_flights": "purchase", "update_reservation_baggages": "purchase",
		"update_reservation_passengers": "purchase", "send_certificate": "purchase", "cancel_reservation": "destructive",
	} {
		if got := policy.Tools[tool].Risk.String(); got != want {
			t.Errorf("%s is %s, want %s", tool, got, want)
		}
	}
}
