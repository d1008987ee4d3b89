package ledger

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"math"
	"slices"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/colorfast/colorfast/internal/ledger/store"
)

// Where a body's fields begin.
const (
	scopeAt      = 10
	commitmentAt = 26
	listsAt      = 58
)

// storedSubtree is the size of the smallest subtree whose hash is stored.
const storedSubtree = 16

// newRow stores a record as the next leaf of t. It leaves out what a reader can work out:
// the hash of private, the leaf's hash, and the scope's second mention among the keys.
func (k *keyring) newRow(t *tree, body, private []byte) store.Row {
	row := store.Row{Pos: t.size, Private: private, Hashes: []byte{}}
	row.Body = append(make([]byte, 1, len(body)), body[:commitmentAt]...)
	lists, scope := body[listsAt:], body[scopeAt:commitmentAt]
	if i := bytes.Index(lists, scope); i > 0 && i <= math.MaxUint8 && Key(scope) != (Key{}) {
		row.Body[0] = byte(i)
		row.Body, lists = append(row.Body, lists[:i]...), lists[i+len(scope):]
	}
	row.Body = append(row.Body, lists...)
	leaf := tlog.RecordHash(body)
	if top := t.push(leaf); t.size%storedSubtree == 0 {
		row.Hashes = top[:]
	}
	mac := k.mac(row.Pos, append(leaf[:], row.Hashes...))
	row.MAC = mac[:]
	return row
}

// blanked returns a row without its private part.
func (k *keyring) blanked(row store.Row) store.Row {
	if row.Pos >= k.Format1Rows {
		private := sha256.Sum256(row.Private)
		row.Body = slices.Concat(row.Body, private[:])
	}
	row.Private = nil
	return row
}

// A leaf is the public part of an authentic row. Reading into it again reuses its bytes.
type leaf struct {
	body   []byte
	hashes []byte // what the row's MAC covers
}

func (l *leaf) hash() tlog.Hash { return tlog.Hash(l.hashes) }

// fits reports whether top agrees with the row, which may have no such hash.
func (l *leaf) fits(top tlog.Hash) bool { return !l.hasTop() || l.top() == top }

func (l *leaf) hasTop() bool { return len(l.hashes) > tlog.HashSize }

// top is the hash of the largest subtree that the leaf completes, if the row has it.
func (l *leaf) top() tlog.Hash { return tlog.Hash(l.hashes[len(l.hashes)-tlog.HashSize:]) }

// authenticate checks that all of a row was written at its position of this ledger, and fills in l.
func (k *keyring) authenticate(l *leaf, row store.Row) flaw {
	if old := row.Pos < k.Format1Rows; old && !l.readFormat1(row) || !old && !l.unpack(row) {
		return altered
	}
	if mac := k.mac(row.Pos, l.hashes); !hmac.Equal(mac[:], row.MAC) {
		return altered
	}
	return ""
}

// unpack undoes newRow, and blanked.
func (l *leaf) unpack(row store.Row) bool {
	b := row.Body
	var private commitment
	if row.Private != nil {
		private = sha256.Sum256(row.Private)
	} else if n := len(b) - len(private); n > 0 {
		b, private = b[:n], commitment(b[n:])
	}
	if len(b) == 0 || len(b) < 1+commitmentAt+int(b[0]) {
		return false
	}
	i, fixed, lists := b[0], b[1:1+commitmentAt], b[1+commitmentAt:]
	if l.body = append(append(l.body[:0], fixed...), private[:]...); i > 0 {
		l.body = append(append(l.body, lists[:i]...), fixed[scopeAt:]...)
	}
	l.body = append(l.body, lists[i:]...)
	hash := tlog.RecordHash(l.body)
	l.hashes = append(append(l.hashes[:0], hash[:]...), row.Hashes...)
	return true
}

func (l *leaf) readFormat1(row store.Row) bool {
	l.body, l.hashes = append(l.body[:0], row.Body...), append(l.hashes[:0], row.Hashes...)
	return len(l.body) >= listsAt && len(l.hashes) >= tlog.HashSize && tlog.RecordHash(l.body) == l.hash() &&
		(row.Private == nil || sha256.Sum256(row.Private) == commitmentIn(l.body))
}
