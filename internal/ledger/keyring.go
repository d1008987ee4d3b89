package ledger

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json/v2"
	"fmt"
	"hash"
	"math"
	"strconv"
	"sync"

	"golang.org/x/mod/sumdb/note"

	"github.com/colorfast/colorfast/internal/ledger/lookup"
	"github.com/colorfast/colorfast/internal/ledger/store"
)

// The rows of the meta table.
const (
	metaFormat     = "format"
	metaSeal       = "seal"
	metaCheckpoint = "checkpoint"
)

const macSize = 16

// An identity is what a ledger keeps for life, through copies and changes of key.
type identity struct {
	ID          []byte   `json:"id"`
	Secret      []byte   `json:"secret"`  // keys Digest
	EarlierKeys []string `json:"earlier"` // the public keys that it had before
	// Format1Rows is how many rows were written in format 1. The later ones have MACs
	// under another key, so that they cannot be passed off as that format's.
	Format1Rows int64 `json:"format1,omitzero"`
}

func newIdentity() identity { return identity{ID: random(16), Secret: random(32)} }

// A keyring holds all that is derived from a ledger's key.
type keyring struct {
	identity
	key                               []byte
	format                            int
	macs, format1MACs, marks, digests sync.Pool // of *hasher
	signer                            note.Signer
	publicKey                         string
}

type hasher struct {
	hash.Hash
	buf [512]byte
}

func hashers(key []byte) func() any {
	return func() any { return &hasher{Hash: hmac.New(sha256.New, key)} }
}

func derive(key, id []byte, purpose string) []byte {
	derived, err := hkdf.Key(sha256.New, key, id, "colorfast 1 "+purpose, 32)
	if err != nil {
		panic(err) // only for a length that SHA-256 cannot give
	}
	return derived
}

func newKeyring(key []byte, id identity) (*keyring, error) {
	k := &keyring{identity: id, key: key, format: Format}
	k.macs.New, k.digests.New = hashers(derive(key, id.ID, "mac 2")), hashers(id.Secret)
	k.format1MACs.New, k.marks.New = hashers(derive(key, id.ID, "mac")), hashers(derive(key, id.ID, "end"))
	private, public, err := note.GenerateKey(bytes.NewReader(derive(key, id.ID, "sign")), fmt.Sprintf("colorfast/%x", id.ID))
	if err != nil {
		return nil, err
	}
	k.publicKey = public
	k.signer, err = note.NewSigner(private)
	return k, err
}

// Digest returns a keyed digest of parts. It stays the same for the life of the
// ledger, through Copy and changes of key.
func (l *Ledger) Digest(parts ...string) Key {
	h := l.digests.Get().(*hasher)
	h.Reset()
	buf := h.buf[:0]
	for _, part := range parts {
		buf = binary.AppendUvarint(buf, uint64(len(part)))
		// Going through buf saves converting the string. Room is kept for the next length.
		for len(buf)+len(part) > len(h.buf)-binary.MaxVarintLen64 {
			n := copy(h.buf[len(buf):], part)
			h.Write(h.buf[:len(buf)+n])
			buf, part = h.buf[:0], part[n:]
		}
		buf = append(buf, part...)
	}
	h.Write(buf)
	key := Key(h.Sum(h.buf[:0]))
	l.digests.Put(h)
	return key
}

// mac authenticates a row's tree hashes as those of this position in this ledger.
func (k *keyring) mac(pos int64, hashes []byte) [macSize]byte {
	if pos < k.Format1Rows {
		return sum(&k.format1MACs, pos, hashes)
	}
	return sum(&k.macs, pos, hashes)
}

// endMark says that the log ends with the row that has this MAC.
func (k *keyring) endMark(rowMAC []byte) [macSize]byte { return sum(&k.marks, 0, rowMAC) }

func sum(hashers *sync.Pool, n int64, b []byte) [macSize]byte {
	h := hashers.Get().(*hasher)
	h.Reset()
	h.Write(append(binary.BigEndian.AppendUint64(h.buf[:0], uint64(n)), b...))
	mac := [macSize]byte(h.Sum(h.buf[:0]))
	hashers.Put(h)
	return mac
}

// putMark adds to c the move of the end's mark, from a log of some size to h.
func (k *keyring) putMark(c *store.Change, from int64, h *head) {
	if h.size > from {
		mark := k.endMark(h.mac)
		c.Mark, c.From, c.To = mark[:], from, h.size
	}
}

func sealer(key []byte) (cipher.AEAD, error) {
	block, err := aes.NewCipher(derive(key, nil, "seal"))
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

// sealedWith is the additional data of each format's seal.
var sealedWith = [Format + 1][]byte{1: nil, 2: []byte("2")}

// putFirst adds to c all that a new ledger needs beside its log, which ends at h.
func (k *keyring) putFirst(c *store.Change, h *head, edit *lookup.Edit) error {
	aead, err := sealer(k.key)
	if err != nil {
		return err
	}
	plain, err := json.Marshal(k.identity)
	if err != nil {
		return err
	}
	c.Meta = []store.Setting{
		{Name: metaFormat, Value: []byte(strconv.Itoa(Format))},
		{Name: metaSeal, Value: aead.Seal(nil, nil, plain, sealedWith[Format])},
	}
	k.putMark(c, 0, h)
	return k.putSealed(c, h.tree, edit)
}

func formatOf(meta map[string][]byte) (int, error) {
	format, err := strconv.Atoi(string(meta[metaFormat]))
	switch {
	case err == nil && format > Format:
		return 0, newerFormat(format)
	case format < 1 || string(meta[metaFormat]) != strconv.Itoa(format):
		return 0, tampered("its format number is missing or damaged")
	case meta[metaSeal] == nil:
		return 0, tampered("its seal is missing")
	}
	return format, nil
}

func newerFormat(format int) error {
	return fmt.Errorf("%w: it is format %d and this version reads format %d: upgrade Colorfast", ErrFormat, format, Format)
}

func unseal(key []byte, meta map[string][]byte) (*keyring, error) {
	claimed, err := formatOf(meta)
	if err != nil {
		return nil, err
	}
	aead, err := sealer(key)
	if err != nil {
		return nil, err
	}
	for format := Format; format >= 1; format-- {
		plain, err := aead.Open(nil, nil, meta[metaSeal], sealedWith[format])
		if err != nil {
			continue
		} else if format != claimed {
			return nil, tampered("it is marked as format %d, and its seal is of format %d", claimed, format)
		}
		var id identity
		if err := json.Unmarshal(plain, &id); err != nil {
			return nil, err
		}
		k, err := newKeyring(key, id)
		if err == nil && format == 1 {
			k.format, k.Format1Rows = 1, math.MaxInt64
		}
		return k, err
	}
	return nil, fmt.Errorf("%w: it does not open this ledger's seal: give the key that the ledger was made with", ErrKey)
}
