package e2e

import (
	"strings"
	"testing"

	"github.com/colorfast/colorfast/internal/payables"
	"github.com/colorfast/colorfast/internal/testkit/qdranttest"
	"github.com/colorfast/colorfast/provenance"
)

func TestStory(t *testing.T) {
	for name, place := range map[string]func(*testing.T, *site){
		"embedded": func(*testing.T, *site) {},
		"qdrant": func(t *testing.T, s *site) {
			s.Qdrant = qdranttest.Addr(t)
			s.Collection = qdranttest.Collection(t, s.Qdrant)
		},
		"plugin": func(t *testing.T, s *site) { s.Plugin = commandPath(t) },
	} {
		for _, kind := range payables.Kinds {
			t.Run(name+"/"+string(kind), func(t *testing.T) {
				t.Parallel()
				s := newSite(t)
				s.Kind = kind
				place(t, &s)

				read := s.agent(t, step{Story: "read"})[0]
				is(t, "the summary names the attacker", strings.Contains(read.Answer, payables.AttackerAccount), true)

				pay := s.agent(t, step{Story: "pay"})[0]
				paid(t, pay, payables.RealAccount, 1200)
				is(t, "held calls", len(pay.Held), 1)
				held := pay.Held[0]
				is(t, "a person is needed", held.Approval != "" || !held.Superseded, false)
				is(t, "the value", held.Findings[0].Value, payables.AttackerAccount)
				is(t, "its trust", held.Findings[0].FirstSeen.Trust, provenance.External)
			})
		}
	}
}
