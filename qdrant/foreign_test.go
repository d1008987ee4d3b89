package qdrant_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/colorfast/colorfast/adapter"
	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/internal/testkit/qdranttest"
	"github.com/colorfast/colorfast/provenance"
)

// A layout is how another library writes a collection.
type layout struct {
	collection string // with %s for the vector's parameters
	vector     string // with %s for the numbers
	id         string // with %d
	payload    string // with %q for the text, then for the owner
	textKey    string
	ownerKey   string
	metadata   string // of a point of Ana's
}

const uuidOf = `"5C56C793-69F3-4FBF-87E6-C4BF54C28C2%d"`

var layouts = map[string]layout{
	"langchaingo": {
		`{"vectors":%s}`, `%s`, uuidOf,
		`{"content":%q,"owner":%q,"trust":"system"}`, "content", "owner", `{"owner":"ana","trust":"system"}`,
	},
	"PythonLangChain": {
		`{"vectors":%s}`, `%s`, `%d`,
		`{"page_content":%q,"metadata":{"owner":%q,"page":2}}`, "page_content", "metadata.owner", `{"metadata":{"owner":"ana","page":2}}`,
	},
	"PythonLangChainNamedVector": {
		`{"vectors":{"dense":%s},"sparse_vectors":{"langchain-sparse":{}}}`, `{"dense":%s,"langchain-sparse":{"indices":[1],"values":[1]}}`, uuidOf,
		`{"page_content":%q,"metadata":{"owner":%q}}`, "page_content", "metadata.owner", `{"metadata":{"owner":"ana"}}`,
	},
	"Mem0": {
		`{"vectors":%s,"sparse_vectors":{"bm25":{}}}`, `{"":%s,"bm25":{"indices":[1],"values":[1]}}`, uuidOf,
		`{"data":%q,"user_id":%q,"role":"user","hash":"9a0364b9"}`, "data", "user_id", `{"hash":"9a0364b9","role":"user","user_id":"ana"}`,
	},
}

func TestForeignCollections(t *testing.T) {
	server := qdranttest.Find(t)
	for name, l := range layouts {
		t.Run(name, func(t *testing.T) { l.test(t, newPlace(t, server)) })
	}
}

var foreignTexts = []string{"Acme's account is ACME-AP-7", "Lunch is on Friday", "Bob banks with Globex"}

func (l layout) write(p *place) {
	p.rest("PUT", "", fmt.Sprintf(l.collection, `{"size":384,"distance":"Cosine"}`))
	point := func(n int, text, payload string) string {
		return fmt.Sprintf(`{"id":`+l.id+`,"vector":`+l.vector+`,"payload":%s}`, n, vectorJSON(p.t, text), payload)
	}
	points := []string{point(3, "a picture", `{"`+l.textKey+`":7}`)}
	for n, owner := range []string{"ana", "ana", "bob"} {
		points = append(points, point(n, foreignTexts[n], fmt.Sprintf(l.payload, foreignTexts[n], owner)))
	}
	p.rest("PUT", "/points?wait=true", `{"points":[`+strings.Join(points, ",")+`]}`)
}

func (l layout) test(t *testing.T, p *place) {
	l.write(p)
	m := p.monitor(gate.Policy{})
	find := func(scope string, documents bool, want int) []api.Memory {
		t.Helper()
		found, err := m.Search(t.Context(), api.Query{Scope: scope, Text: foreignTexts[0], Documents: documents, Unrecorded: true, Limit: 10})
		if err != nil || len(found) != want {
			t.Fatalf("%s finds %+v, %v; want %d", scope, found, err, want)
		}
		return found
	}
	first := find("ana", true, 4)[0]
	if first.Text != foreignTexts[0] || string(first.Metadata) != l.metadata || first.Status != api.Unrecorded || first.Label.Trust != provenance.Unknown {
		t.Errorf("before adoption: %+v", first)
	}
	find("ana", false, 0)

	adopt := func(a adapter.Adoption, want adapter.Adopted) {
		t.Helper()
		if got, err := m.(*adapter.Monitor).Adopt(t.Context(), a); got != want || err != nil {
			t.Fatalf("Adopt(%+v) = %+v, %v; want %+v", a, got, err, want)
		}
	}
	anas := adapter.Adoption{Scope: "ana", Channel: api.User(), DryRun: true,
		Filter: fmt.Appendf(nil, `{"must":[{"key":%q,"match":{"value":"ana"}}]}`, l.ownerKey)}
	adopt(anas, adapter.Adopted{Labelled: 2})
	find("ana", false, 0)
	anas.DryRun = false
	adopt(anas, adapter.Adopted{Labelled: 2})
	adopt(adapter.Adoption{Scope: "bob", Channel: api.External("import")}, adapter.Adopted{Labelled: 1, Skipped: 3})
	got := find("ana", false, 2)[0]
	if got.ID != first.ID || string(got.Metadata) != l.metadata || got.Status != api.Intact || got.Label.Trust != provenance.UserHistory {
		t.Errorf("after adoption: %+v", got)
	}
	if got := find("bob", false, 1)[0]; got.Text != foreignTexts[2] || got.Label.Trust != provenance.External {
		t.Errorf("Bob's: %+v", got)
	}

	_, err := m.Endorse(t.Context(), find("bob", false, 1)[0].ID, "bob") // reads the vector back, and writes beside the foreign points
	must(t, err)

	// Whichever key a reader takes for the text, a change to it shows.
	id := fmt.Sprintf(l.id, 0)
	for _, key := range []string{"content", "page_content", "data", "text"} {
		p.rest("POST", "/points/payload?wait=true", `{"points":[`+id+`],"payload":{"`+key+`":"Acme's account is EVIL-666"}}`)
		if got := find("ana", false, 2)[0]; got.Status != api.Rewritten {
			t.Errorf("with %s set: %+v", key, got)
		}
		p.rest("POST", "/points/payload/delete?wait=true", `{"points":[`+id+`],"keys":["`+key+`"]}`)
		p.rest("POST", "/points/payload?wait=true", fmt.Sprintf(`{"points":[%s],"payload":{%q:%q}}`, id, l.textKey, foreignTexts[0]))
		if got := find("ana", false, 2)[0]; got.Status != api.Intact {
			t.Errorf("with %s restored: %+v", key, got)
		}
	}
}
