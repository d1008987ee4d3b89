package ledger

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/colorfast/colorfast/internal/testkit/ledgertest"
)

func openErr(t *testing.T, cfg Config) error {
	l, err := Open(t.Context(), cfg)
	if err == nil {
		l.Close()
	}
	return err
}

func TestFilesAreOwnerOnly(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new dir?mode=ro#%41")
	add(t, open(t, Config{URL: filepath.Join(dir, "a b?#.db")}), fact("v"))
	files, err := os.ReadDir(dir)
	check(t, err)
	var names []string
	for _, f := range files {
		info, err := f.Info()
		if check(t, err); info.Mode().Perm() != 0o600 {
			t.Errorf("%s has mode %v", f.Name(), info.Mode())
		}
		names = append(names, strings.TrimPrefix(f.Name(), "a b?#.db"))
	}
	if got := strings.Join(names, ","); got != ",-shm,-wal,.key" {
		t.Errorf("files: %s", got)
	}
}

func TestKeys(t *testing.T) {
	onBoth(t, func(t *testing.T, at site) {
		cfg := Config{URL: at(t).URL, KeyFile: filepath.Join(t.TempDir(), "key")}
		add(t, open(t, cfg), fact("v"))
		saved, err := os.ReadFile(cfg.KeyFile)
		check(t, err)
		good := strings.TrimSpace(string(saved))
		for text, want := range map[string]error{
			"\ufeff" + strings.ToUpper(good) + "\r\n\r\n":                       nil,
			"\xff\xfe" + strings.Join(strings.Split(good, ""), "\x00") + "\x00": nil,
			NewKey(): ErrKey, good[2:]: ErrKey, good + "zz": ErrKey, "": ErrKey,
		} {
			check(t, os.WriteFile(cfg.KeyFile, []byte(text), 0o600))
			wantErr(t, openErr(t, cfg), want)
		}
		check(t, os.Remove(cfg.KeyFile))
		err = openErr(t, cfg)
		if wantErr(t, err, ErrKey); errors.Is(err, fs.ErrNotExist) {
			t.Error("a missing key looks like a missing ledger")
		}
		wantErr(t, openErr(t, Config{URL: cfg.URL}), ErrKey)
		cfg.Key = good
		wantPositions(t, view(t, open(t, cfg)).Scan(0, false), 0)
		_, err = os.Stat(cfg.KeyFile)
		wantErr(t, err, fs.ErrNotExist)
	})
}

func TestFirstUseRace(t *testing.T) {
	onBoth(t, func(t *testing.T, at site) {
		for range 20 {
			cfg := Config{URL: at(t).URL, KeyFile: filepath.Join(t.TempDir(), "key")}
			var g errgroup.Group
			for range 4 {
				g.Go(func() error {
					l, err := Open(t.Context(), cfg)
					if err != nil {
						return err
					}
					return errors.Join(l.Update(t.Context(), appending(fact("v"))), l.Close())
				})
			}
			check(t, g.Wait())
			wantPositions(t, view(t, open(t, cfg)).Scan(0, false), 0, 1, 2, 3)
		}
	})
}

func TestOpenRefuses(t *testing.T) {
	onBoth(t, func(t *testing.T, at site) {
		cfg := at(t)
		cfg.MustExist = true
		wantErr(t, openErr(t, cfg), fs.ErrNotExist)
		wantErr(t, openErr(t, cfg), fs.ErrNotExist)

		cfg = at(t)
		check(t, openErr(t, cfg))
		openTables(t, cfg).do(t, `UPDATE meta SET value = $1 WHERE name = 'format'`, []byte("3"))
		err := openErr(t, cfg)
		if wantErr(t, err, ErrFormat); !strings.Contains(err.Error(), "upgrade") {
			t.Errorf("no fix is named: %v", err)
		}

		cfg = at(t)
		openTables(t, cfg).do(t, `CREATE TABLE log (line text)`)
		if err := openErr(t, cfg); err == nil || !strings.Contains(err.Error(), "no ledger") {
			t.Errorf("another program's database: %v", err)
		}
	})
}

func TestClosed(t *testing.T) {
	l := open(t, onSQLite(t))
	check(t, errors.Join(l.Close(), l.Close()))
	_, viewErr := l.View(t.Context())
	_, verifyErr := l.Verify(t.Context(), "", nil)
	for _, err := range []error{viewErr, verifyErr, l.Update(t.Context(), appending()), l.Scrub(t.Context())} {
		if err == nil || !strings.Contains(err.Error(), "closed") {
			t.Errorf("after Close: %v", err)
		}
	}
}

func TestErrorsHideThePassword(t *testing.T) {
	server, err := url.Parse(ledgertest.Postgres(t))
	check(t, err)
	t.Chdir(t.TempDir())
	for _, form := range []string{
		"postgres://nobody:hunter2@HOST/db", "postgres://nobody@HOST/db?password=hunter2",
		"postgres://nobody:a@hunter2@HOST/db", "postgres://nobody:1/hunter2@HOST/db", "postgres://nobody:hunter2%zz@HOST/db",
		"postgres://nobody:hunter2@HOST/db?sslmode=maybe", "postgress://nobody:hunter2@HOST/db", "user=nobody password=hunter2",
	} {
		err := openErr(t, Config{URL: strings.Replace(form, "HOST", server.Host, 1), Key: NewKey()})
		if err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", form, err)
		}
	}
}

func TestDigest(t *testing.T) {
	l := open(t, onSQLite(t))
	for n := range 1100 {
		parts := []string{strings.Repeat("a", n), "", strings.Repeat("b", 1100-n), "c"}
		mac := hmac.New(sha256.New, l.Secret)
		for _, part := range parts {
			mac.Write(append(binary.AppendUvarint(nil, uint64(len(part))), part...))
		}
		if l.Digest(parts...) != Key(mac.Sum(nil)) {
			t.Fatalf("wrong digest with a first part of %d bytes", n)
		}
	}
	if l.Digest("a") == open(t, onSQLite(t)).Digest("a") {
		t.Error("two ledgers share a digest")
	}
}
