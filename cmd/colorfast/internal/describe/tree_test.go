package describe

import (
	"strings"
	"testing"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/provenance"
)

func outline(n *Node) string {
	s := n.ID
	if n.Vouched {
		s += "!"
	}
	var parts []string
	for _, from := range n.From {
		parts = append(parts, outline(from))
	}
	for _, id := range n.Also {
		parts = append(parts, "^"+id)
	}
	if len(parts) > 0 {
		s += "(" + strings.Join(parts, " ") + ")"
	}
	return s
}

func TestTreeShowsEachRecordOnce(t *testing.T) {
	entry := func(id, kind string, trust provenance.Trust, parents ...string) api.Entry {
		return api.Entry{ID: id, Kind: kind, Label: provenance.Label{Trust: trust, Parents: parents}}
	}
	pay := entry("pay", "verdict", provenance.External, "lookup", "fact", "request")
	pay.Support = []string{"request"}
	got := outline(Tree([]api.Entry{
		entry("hold", "hold", provenance.Unknown, "pay"),
		pay,
		entry("request", "source", provenance.UserHistory),
		entry("lookup", "verdict", provenance.External, "request", "note"),
		entry("fact", "fact", provenance.TrustedTool, "lookup"),
		entry("note", "memory", provenance.External, "mail", "beyond"),
		entry("mail", "source", provenance.External),
	}))
	if want := "hold(pay(request! note(mail ^beyond) fact(^lookup) lookup))"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
