package config

import (
	"context"
	"encoding/pem"
	"errors"
	"io/fs"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/qdrant"
)

// load writes a configuration file, and files beside it from their names and contents.
func load(t *testing.T, content string, beside ...string) (*Config, error) {
	t.Helper()
	dir := t.TempDir()
	files := append([]string{defaultFile, content}, beside...)
	for i := 0; i < len(files); i += 2 {
		if err := os.WriteFile(filepath.Join(dir, files[i]), []byte(files[i+1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return Load(filepath.Join(dir, defaultFile), "")
}

func TestExampleReachesQdrant(t *testing.T) {
	server := httptest.NewTLSServer(nil)
	server.Close() // only its certificate is wanted
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	saved := "\ufeff" + strings.NewReplacer("\n", "\r\n", "tls: true", "ca_file: ca.pem", "retries: 4", "retries: 0").Replace(Example)
	c, err := load(t, saved, "qdrant.key", "\ufeffsesame\r\n", "ca.pem", string(authority))
	if err != nil {
		t.Fatal(err)
	}
	got, err := c.Qdrant.config()
	if err != nil || got.TLS == nil || got.TLS.RootCAs == nil {
		t.Fatalf("got %+v, %v", got, err)
	}
	want := qdrant.Config{
		Addr: "qdrant.example.com:6334", Collection: "colorfast", APIKey: "sesame", TLS: got.TLS, ContentKey: "content", Distance: "cosine",
		Timeout: 30 * time.Second, Retries: -1, Shards: 2, Replicas: 3, WriteConsistency: 2, Ordering: "medium", ReadConsistency: "one",
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
	if !strings.HasPrefix(c.Ledger.URL, "postgres://") || !filepath.IsAbs(c.Policy) || c.Lifetimes.Approval != duration(7*24*time.Hour) {
		t.Errorf("got %+v", c)
	}
}

func TestManualShowsTheExample(t *testing.T) {
	if manual, err := os.ReadFile("../../../../docs/command.md"); !strings.Contains(string(manual), Example) {
		t.Errorf("docs/command.md lacks example.yaml (%v)", err)
	}
}

func TestMistakes(t *testing.T) {
	for content, want := range map[string]string{
		"data: a\ndata: b":       "line 2: ",
		"data: a\n---\ndata: b":  "line 2: a second document",
		"ledger:\n\turl: a":      "a tab",
		"data: [a]":              "line 1: expected one value",
		"qdrant: localhost":      "line 1: expected keys",
		"qdrant: {shards: many}": "line 1: expected a whole number",
		"lifetimes: {run: -1h}":  "line 1: expected a duration",
		"embedder: lexicl":       `unknown kind "lexicl"`,
		"embedder: openai":       "set model",
	} {
		if _, err := load(t, content); !errors.Is(err, api.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", content, err, want)
		}
	}
	if _, err := Load(filepath.Join(t.TempDir(), "absent.yaml"), ""); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("an absent file: %v", err)
	}
}

func TestBackupWhileAgentsWrite(t *testing.T) {
	c, err := load(t, "embedder: lexical")
	if err != nil {
		t.Fatal(err)
	}
	m, err := c.Open(t.Context(), Needs{Create: true, Embedder: true}, zerolog.Nop())
	if err != nil {
		t.Fatal(err)
	}
	defer m.Close()
	write := func(ctx context.Context) error {
		_, err := m.Remember(ctx, api.Write{Scope: "ana", Channel: api.User(), Items: []api.Item{{Text: "A note."}}})
		return err
	}
	ctx, stop := context.WithCancel(t.Context())
	var agents sync.WaitGroup
	defer agents.Wait()
	defer stop()
	for range 4 {
		agents.Go(func() {
			for write(ctx) == nil {
				time.Sleep(5 * time.Millisecond)
			}
		})
	}
	l, err := c.OpenLedger(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer l.Close()
	for i := range int64(5) {
		if err := write(ctx); err != nil {
			t.Fatal(err)
		}
		dir := filepath.Join(t.TempDir(), "backup")
		if _, err := c.Backup(ctx, l, dir, func(int64, int64) {}); err != nil {
			t.Fatal(err)
		}
		restored, err := (&Config{Data: dir, Ledger: ledgerKeys{KeyFile: c.ledger(false).URL + ".key"}}).Open(ctx, Needs{}, zerolog.Nop())
		if err != nil {
			t.Fatal(err)
		}
		report, err := restored.Verify(ctx, "")
		if err = errors.Join(err, restored.Close()); err != nil || !report.OK() || report.Points <= i {
			t.Errorf("backup %d: %+v, %v", i, report, err)
		}
	}
}
