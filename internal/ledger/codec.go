package ledger

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json/v2"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/colorfast/colorfast/internal/ledger/store"
	"github.com/colorfast/colorfast/provenance"
)

const (
	saltSize      = 16
	maxRecordSize = 32 << 20
)

type commitment = [sha256.Size]byte

// encode returns a record's two stored parts.
func encode(r *Record) (body, private []byte, err error) {
	if r.Kind < Memory || int(r.Kind) >= len(kindNames) || r.Trust > provenance.System || r.Erased {
		return nil, nil, errors.New("a new record must have a known kind and trust, and cannot be erased")
	}
	detail, err := json.Marshal(&r.Detail)
	if err != nil {
		return nil, nil, fmt.Errorf("a record's text must be valid UTF-8: %w", err)
	}
	private = make([]byte, saltSize, 2*saltSize+len(Key{})*len(r.ValueKeys)+len(detail))
	rand.Read(private)
	private = appendDetail(appendKeys(private, r.ValueKeys), detail)
	body = appendBody(make([]byte, 0, 96+len(Key{})*len(r.Keys)), r, sha256.Sum256(private))
	if size := len(body) + len(private); size > maxRecordSize {
		return nil, nil, fmt.Errorf("a record of %d bytes is over the ledger's limit of %d", size, maxRecordSize)
	}
	return body, private, nil
}

func appendBody(b []byte, r *Record, private commitment) []byte {
	b = append(b, byte(r.Kind), byte(r.Trust))
	b = binary.BigEndian.AppendUint64(b, uint64(r.Time.UnixMicro()))
	b = append(append(b, r.Scope[:]...), private[:]...)
	for _, list := range [...][]int64{r.Parents, r.Targets, r.Under} {
		b = binary.AppendUvarint(b, uint64(len(list)))
		for _, pos := range list {
			b = binary.AppendUvarint(b, uint64(pos))
		}
	}
	return appendKeys(b, r.Keys)
}

func appendKeys(b []byte, keys []Key) []byte {
	b = binary.AppendUvarint(b, uint64(len(keys)))
	for i := range keys {
		b = append(b, keys[i][:]...)
	}
	return b
}

// A parser reads fields in turn. After the first that is cut short, bad is set and lists are empty.
type parser struct {
	rest []byte
	bad  bool
}

func (p *parser) number() uint64 {
	n, size := binary.Uvarint(p.rest)
	if size <= 0 || size > 1 && p.rest[size-1] == 0 { // each number has one spelling
		p.rest, p.bad = nil, true
		return 0
	}
	p.rest = p.rest[size:]
	return n
}

// count reads the length of a list whose items take at least size bytes each.
func (p *parser) count(size int) int {
	n := p.number()
	if n > uint64(len(p.rest)/size) {
		p.rest, p.bad = nil, true
		return 0
	}
	return int(n)
}

func (p *parser) positions(list []int64) []int64 {
	n := p.count(1)
	list = slices.Grow(list[:0], n)
	for range n {
		list = append(list, int64(p.number()))
	}
	return list
}

func (p *parser) keys(list []Key) []Key {
	n := p.count(len(Key{}))
	list = slices.Grow(list[:0], n)
	for range n {
		list, p.rest = append(list, Key(p.rest)), p.rest[len(Key{}):]
	}
	return list
}

// parseBody fills in r's public fields, reusing its slices.
func parseBody(r *Record, b []byte) (private commitment, ok bool) {
	if len(b) < listsAt {
		return private, false
	}
	r.Kind, r.Trust, r.Scope = Kind(b[0]), provenance.Trust(b[1]), Key(b[scopeAt:])
	r.Time = time.UnixMicro(int64(binary.BigEndian.Uint64(b[2:]))).UTC()
	p := parser{rest: b[listsAt:]}
	r.Parents, r.Targets, r.Under, r.Keys = p.positions(r.Parents), p.positions(r.Targets), p.positions(r.Under), p.keys(r.Keys)
	return commitmentIn(b), !p.bad && len(p.rest) == 0
}

func commitmentIn(body []byte) commitment { return commitment(body[commitmentAt:]) }

// parsePrivate fills in r's ValueKeys, and returns its Detail as it is stored.
func parsePrivate(r *Record, b []byte) (detail []byte, ok bool) {
	if len(b) < saltSize {
		return nil, false
	}
	p := parser{rest: b[saltSize:]}
	r.ValueKeys = p.keys(r.ValueKeys)
	return p.rest, !p.bad
}

// A flaw is what is wrong with a row, to follow its name. The empty flaw is none.
type flaw string

const (
	missing    flaw = "is missing"
	altered    flaw = "was altered"
	detailBack flaw = "was erased, and its detail has been put back"
	detailLost flaw = "has lost its detail, and no record erased it"
)

func (f flaw) at(pos int64) error { return tampered("r%d %s", pos, f) }

// parse fills in r from an authentic row, all but Detail, which it returns as it is stored.
func parse(r *Record, l *leaf, row store.Row) (detail []byte, ok bool) {
	r.Pos, r.Erased, r.ValueKeys = row.Pos, row.Private == nil, r.ValueKeys[:0]
	if _, ok = parseBody(r, l.body); !ok || r.Erased {
		return nil, ok
	}
	return parsePrivate(r, row.Private)
}

// A decoder turns rows into records. It keeps the leaf of the last one.
type decoder struct {
	*keyring
	leaf
	json []byte
}

// decode returns the record in a row. The caller must check whether it should be Erased.
func (d *decoder) decode(row store.Row) (*Record, error) {
	if f := d.authenticate(&d.leaf, row); f != "" {
		return nil, f.at(row.Pos)
	}
	r := new(Record)
	detail, ok := parse(r, &d.leaf, row)
	if !ok {
		return nil, altered.at(row.Pos)
	}
	if !r.Erased {
		packed, err := inflated(detail)
		if err == nil {
			d.json = appendUnpacked(d.json[:0], packed)
			err = json.Unmarshal(d.json, &r.Detail)
		}
		if err != nil {
			return nil, fmt.Errorf("%w: r%d: %w", ErrFormat, row.Pos, err)
		}
	}
	return r, nil
}

func (r *Record) has(k Key) bool {
	return slices.Contains(r.Keys, k) || slices.Contains(r.ValueKeys, k)
}
