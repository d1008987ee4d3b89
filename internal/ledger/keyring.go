package ledger

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash"
	"strconv"
	"sync"

	"github.com/go-json-experiment/json"
	"golang.org/x/mod/sumdb/note"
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
}

func newIdentity() identity { return identity{ID: random(16), Secret: random(32)} }

// A keyring holds all that is derived from a ledger's key.
type keyring struct {
	identity
	key           []byte
	macs, digests sync.Pool // of *hasher
	signer        note.Signer
	publicKey     string
	eraseKey      Key // every Erase record is listed under it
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
	k := &keyring{identity: id, key: key}
	k.macs.New, k.digests.New = hashers(derive(key, id.ID, "mac")), hashers(id.Secret)
	k.eraseKey = Key(derive(id.Secret, id.ID, "erase"))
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
	h := k.macs.Get().(*hasher)
	h.Reset()
	h.Write(append(binary.BigEndian.AppendUint64(h.buf[:0], uint64(pos)), hashes...))
	mac := [macSize]byte(h.Sum(h.buf[:0]))
	k.macs.Put(h)
	return mac
}

func sealer(key []byte) (cipher.AEAD, error) {
	block, err := aes.NewCipher(derive(key, nil, "seal"))
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

// meta returns the meta table of a ledger that holds t.
func (k *keyring) meta(t tree) (map[string][]byte, error) {
	aead, err := sealer(k.key)
	if err != nil {
		return nil, err
	}
	plain, err := json.Marshal(k.identity)
	if err != nil {
		return nil, err
	}
	signed, err := k.sign(t)
	return map[string][]byte{
		metaFormat:     []byte(strconv.Itoa(Format)),
		metaSeal:       aead.Seal(nil, nil, plain, nil),
		metaCheckpoint: []byte(signed.Note),
	}, err
}

func checkFormat(meta map[string][]byte) error {
	format, err := strconv.Atoi(string(meta[metaFormat]))
	switch {
	case err == nil && format > Format:
		return newerFormat(format)
	case string(meta[metaFormat]) != strconv.Itoa(Format):
		return tampered("its format number is missing or damaged")
	case meta[metaSeal] == nil:
		return tampered("its seal is missing")
	}
	return nil
}

func newerFormat(format int) error {
	return fmt.Errorf("%w: it is format %d and this version reads format %d: upgrade Colorfast", ErrFormat, format, Format)
}

func unseal(key, seal []byte) (*keyring, error) {
	aead, err := sealer(key)
	if err != nil {
		return nil, err
	}
	plain, err := aead.Open(nil, nil, seal, nil)
	if err != nil {
		return nil, fmt.Errorf("%w: it does not open this ledger's seal: give the key that the ledger was made with", ErrKey)
	}
	var id identity
	if err := json.Unmarshal(plain, &id); err != nil {
		return nil, err
	}
	return newKeyring(key, id)
}
