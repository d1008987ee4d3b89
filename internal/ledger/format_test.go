package ledger

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"testing"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/colorfast/colorfast/internal/ledger/store"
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
		var want []byte
		for _, h := range hashes {
			want = append(want, h[:]...)
		}
		root, err := tlog.TreeHash(n+1, reader)
		check(t, err)
		if !bytes.Equal(ours.push(nil, tlog.RecordHash(body)), want) || ours.root() != root {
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
		leaf := tlog.RecordHash(body)
		mac := keys.mac(0, leaf[:])
		return keys.decode(store.Row{Body: body, Private: private, Hashes: leaf[:], MAC: mac[:]})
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
