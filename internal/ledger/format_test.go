package ledger

import (
	"bytes"
	"crypto/sha256"
	"encoding/json/v2"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/colorfast/colorfast/provenance"
)

func TestTreeIsTlogs(t *testing.T) {
	var stored []tlog.Hash
	reader := tlog.HashReaderFunc(func(indexes []int64) (hashes []tlog.Hash, _ error) {
		for _, i := range indexes {
			hashes = append(hashes, stored[i])
		}
		return hashes, nil
	})
	var ours tree
	for n := range int64(300) {
		body := fmt.Append(nil, n)
		hashes, err := tlog.StoredHashes(n, body, reader)
		check(t, err)
		stored = append(stored, hashes...)
		root, err := tlog.TreeHash(n+1, reader)
		check(t, err)
		if ours.push(tlog.RecordHash(body)) != hashes[len(hashes)-1] || ours.root() != root {
			t.Fatalf("the trees differ at record %d", n)
		}
	}
}

// FuzzRecord gives the decoder rows that are authentic whatever they hold.
func FuzzRecord(f *testing.F) {
	keys, err := newKeyring(random(keySize), newIdentity())
	check(f, err)
	for _, r := range []*Record{fullRecord(), fact("v"), erasure(1, 2)} {
		body, private, err := encode(r)
		check(f, err)
		f.Add(body, private)
	}
	read := func(body, private []byte) (*Record, error) {
		if len(body) < listsAt {
			return nil, ErrFormat
		}
		return (&decoder{keyring: keys}).decode(keys.newRow(new(tree), body, private))
	}
	f.Fuzz(func(t *testing.T, body, private []byte) {
		var public Record
		if sum, ok := parseBody(&public, body); ok {
			if again := appendBody(nil, &public, sum); !bytes.Equal(again, body) {
				t.Fatalf("%x is another spelling of %x", body, again)
			}
			body = appendBody(nil, &public, sha256.Sum256(private))
		}
		r, err := read(body, private)
		if err != nil {
			return
		}
		if body, private, err = encode(r); err != nil {
			return
		}
		again, err := read(body, private)
		check(t, err)
		// Printed, since an empty list comes back as none.
		if fmt.Sprint(*r) != fmt.Sprint(*again) {
			t.Fatalf("%+v reads back as %+v", r, again)
		}
	})
}

func FuzzPacking(f *testing.F) {
	detail, err := json.Marshal(fullRecord().Detail)
	check(f, err)
	f.Add(string(detail))
	f.Add(strings.Join(phrases[:], ""))
	f.Add(`"01a2e1cc-96c9-7258-b4f1-83cc20d33fc3","01A2E1CC-96C9-7258-B4F1-83CC20D33FC3","4A4OBkn+3Q/pI/C8aL+SCA==","4A4OBkn+3Q/pI/C8aL+SCB=="`)
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool { return r < ' ' }) {
			t.Skip("JSON holds no such text")
		}
		if got := appendUnpacked(nil, appendPacked(nil, []byte(text))); string(got) != text {
			t.Fatalf("%q reads back as %q", text, got)
		}
	})
}

// format2Records follow writeSample's in testdata/format2. The first makes the lookup tree
// branch, and the second lies past the stored checkpoint.
func format2Records() []*Record {
	wide, full := erasable("wide"), fullRecord()
	for n := range maxTail {
		wide.ValueKeys = append(wide.ValueKeys, key(1000+n%200))
	}
	full.Keys = append(full.Keys, full.Scope)
	full.Detail.Scope, full.Detail.Source, full.Detail.Step = "ana", "user", provenance.StepRequest
	full.Detail.Point = "01a2e1cc-96c9-7258-b4f1-83cc20d33fc3"
	return []*Record{wide, full}
}

// Every later version must read testdata/format2, so it is never written again.
func TestFormat2(t *testing.T) {
	if got := fmt.Sprintf("%.8x", sha256.Sum256([]byte(strings.Join(phrases[:], "\n")))); got != "cb704cd4bbb0dcbe" {
		t.Errorf("the phrases have changed: %s", got)
	}
	onBoth(t, func(t *testing.T, at site) {
		cfg, _ := loadFixture(t, at, "format2")
		l := open(t, cfg)
		v := view(t, l)
		for i, want := range format2Records() {
			got, err := v.Get(int64(sampleSize + i))
			check(t, err)
			if want.Pos, want.Time = got.Pos, got.Time; !reflect.DeepEqual(got, want) {
				t.Errorf("got  %+v\nwant %+v", got, want)
			}
		}
		wantPositions(t, v.Under(key(1)), 1, sampleSize+1)
		wantPositions(t, v.Under(key(101)))
		wantPositions(t, v.Under(key(1199)), sampleSize)
		add(t, l, erasure(sampleSize))
		wantPositions(t, view(t, l).Under(key(1199)))
		wantWhole(t, l, readFixture(t, "format2/checkpoint"))
	})
}

func TestProseIsStoredCompressed(t *testing.T) {
	keys, err := newKeyring(random(keySize), newIdentity())
	check(t, err)
	for _, size := range []int{100, 1000, maxDeflated - 100, maxDeflated + 100} {
		r := fact("v")
		r.Detail.Input = strings.Repeat("Thank you for the order. ", size/25)
		body, private, err := encode(r)
		check(t, err)
		got, err := (&decoder{keyring: keys}).decode(keys.newRow(new(tree), body, private))
		check(t, err)
		if want := size > minDeflated && size < maxDeflated; got.Detail.Input != r.Detail.Input || len(private) < size/2 != want {
			t.Errorf("%d bytes are stored in %d, and read back as %d", size, len(private), len(got.Detail.Input))
		}
	}
}

func TestTheHeadIsReadAtEverySize(t *testing.T) {
	l := open(t, onSQLite(t))
	var roots []tlog.Hash
	for range 4*storedSubtree + 3 {
		add(t, l, fact("v"))
		roots = append(roots, l.cache.head.Load().root())
	}
	for i, want := range roots {
		h, err := l.loadHead(t.Context(), l.db.Reader, int64(i+1))
		if check(t, err); h.root() != want {
			t.Errorf("the head of %d records has another root", i+1)
		}
	}
}
