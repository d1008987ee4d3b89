package ledger

import (
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/colorfast/colorfast/internal/ledger/store"
)

const keySize = 32

// NewKey returns a random key, as Config.Key and a key file hold it.
func NewKey() string { return hex.EncodeToString(random(keySize)) }

func random(n int) []byte {
	b := make([]byte, n)
	rand.Read(b)
	return b
}

// key returns the configured key. If create is set, it makes a key file that is missing.
func (c Config) key(create bool) ([]byte, error) {
	if c.Key != "" {
		return parseKey(strings.NewReader(c.Key), "the key")
	}
	path := c.KeyFile
	if path == "" {
		if !store.IsFile(c.URL) {
			return nil, fmt.Errorf("%w: a ledger on PostgreSQL needs a key or a key file, the same on every host", ErrKey)
		}
		path = c.URL + ".key"
	}
	if _, err := os.Stat(path); create && errors.Is(err, fs.ErrNotExist) {
		if err := writeKey(path); err != nil {
			return nil, fmt.Errorf("making the key file: %w", err)
		}
	}
	f, err := os.Open(path)
	if err != nil {
		// Not wrapped: callers take fs.ErrNotExist to mean that there is no ledger.
		return nil, fmt.Errorf("%w: %s: restore the ledger's key file, or give its key", ErrKey, err.Error())
	}
	defer f.Close()
	return parseKey(f, path)
}

func parseKey(r io.Reader, what string) ([]byte, error) {
	text, err := io.ReadAll(withoutBOM(io.LimitReader(r, 4096)))
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrKey, err)
	}
	key, err := hex.DecodeString(strings.TrimSpace(string(text)))
	if err != nil || len(key) != keySize {
		return nil, fmt.Errorf("%w: %s must hold %d hexadecimal digits", ErrKey, what, 2*keySize)
	}
	return key, nil
}

func withoutBOM(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// writeKey links a finished file into place, so that nobody reads half a key, and of
// two processes that race, both use the first one's.
func writeKey(path string) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	f, err := os.CreateTemp(dir, ".key-*") // mode 0600
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	_, err = f.WriteString(NewKey() + "\n")
	if err := errors.Join(err, f.Sync(), f.Close()); err != nil {
		return err
	}
	if err := os.Link(f.Name(), path); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	d, err := os.Open(dir)
	if err != nil {
		return err
	}
	_ = d.Sync() // not every system can sync a directory
	return d.Close()
}
