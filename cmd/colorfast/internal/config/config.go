// Package config reads the command's configuration file, and opens the store that it names.
package config

import (
	"cmp"
	_ "embed" // for Example
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/cmd/colorfast/internal/text"
)

const (
	defaultFile = "colorfast.yaml"
	maxFile     = 1 << 20
)

// Example is a file that shows the keys.
//
//go:embed example.yaml
var Example string

// Config is the configuration file, with its paths made usable from the working directory.
type Config struct {
	Data      string     `yaml:"data"`
	Policy    string     `yaml:"policy"`
	Ledger    ledgerKeys `yaml:"ledger"`
	Qdrant    *Qdrant    `yaml:"qdrant"`
	Embedder  *Embedder  `yaml:"embedder"`
	Lifetimes lifetimes  `yaml:"lifetimes"`
	Log       level      `yaml:"log"`

	named bool // a file or a flag says where the store is
}

type ledgerKeys struct {
	URL     string `yaml:"url"`
	KeyFile string `yaml:"key_file"`
}

type lifetimes struct {
	Fact      duration `yaml:"fact"`
	Approval  duration `yaml:"approval"`
	Run       duration `yaml:"run"`
	Retention duration `yaml:"retention"`
}

// invalid marks a mistake in the operator's files, so that a plugin's host sees api.ErrInvalid.
type invalid struct{ error }

func (e invalid) Unwrap() []error { return []error{api.ErrInvalid, e.error} }

// Load reads file, or else $COLORFAST_CONFIG, or else colorfast.yaml if there is one.
// If data is set, it replaces the file's.
func Load(file, data string) (*Config, error) {
	c := &Config{}
	named := cmp.Or(file, os.Getenv("COLORFAST_CONFIG"))
	file = cmp.Or(named, defaultFile)
	content, err := readText(file)
	switch {
	case named == "" && errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return nil, fmt.Errorf("configuration: %w", err)
	default:
		if err := c.parse(content); err != nil {
			return nil, invalid{errors.New(file + ": " + strings.ReplaceAll(err.Error(), "\n", "\n"+file+": "))}
		}
		c.named = true
	}
	c.Data = cmp.Or(c.Data, "data")
	c.resolve(filepath.Dir(file))
	if data != "" {
		if c.Ledger.URL != "" {
			return nil, fmt.Errorf("--data names another store, but %s sets ledger.url; set data there, or use another file", file)
		}
		c.Data, c.named = data, true
	}
	return c, nil
}

func readText(file string) (string, error) {
	f, err := os.Open(file)
	if err != nil {
		return "", err
	}
	defer f.Close()
	content, err := text.ReadAll(f, maxFile)
	if err != nil {
		return "", fmt.Errorf("%s: %w", file, err)
	}
	return content, nil
}

func (c *Config) parse(content string) error {
	d := yaml.NewDecoder(strings.NewReader(content))
	d.KnownFields(true)
	err := d.Decode(c)
	for err == nil {
		var rest yaml.Node
		if err = d.Decode(&rest); err == nil && rest.Content[0].Tag != "!!null" {
			return fmt.Errorf("line %d: a second document; the configuration is one", rest.Line)
		}
	}
	if errors.Is(err, io.EOF) {
		return c.Embedder.check()
	}
	return reword(err)
}

var (
	unknownKey = regexp.MustCompile(`field (.*) not found in type \S+`)
	wrongShape = regexp.MustCompile(`cannot unmarshal .* into (\S+)`)
)

// reword puts the YAML library's messages in the file's terms, not Go's.
func reword(err error) error {
	misfits, ok := errors.AsType[*yaml.TypeError](err)
	if !ok {
		return fmt.Errorf("%s (not YAML; look for a tab, a no-break space or a code fence)", strings.TrimPrefix(err.Error(), "yaml: "))
	}
	lines := unknownKey.ReplaceAllString(strings.Join(misfits.Errors, "\n"), `unknown key "$1"; 'colorfast help configuration' lists the keys`)
	return errors.New(wrongShape.ReplaceAllStringFunc(lines, func(message string) string {
		switch goType := wrongShape.FindStringSubmatch(message)[1]; {
		case goType == "string":
			return "expected one value"
		case goType == "bool":
			return "expected true or false"
		case strings.Contains(goType, "int"):
			return "expected a whole number"
		}
		return "expected keys with values, such as {key: value}"
	}))
}

// resolve makes the paths relative to dir, the file's folder.
func (c *Config) resolve(dir string) {
	paths := []*string{&c.Data, &c.Policy, &c.Ledger.KeyFile}
	if !IsURL(c.Ledger.URL) {
		paths = append(paths, &c.Ledger.URL)
	}
	if c.Qdrant != nil {
		paths = append(paths, &c.Qdrant.Key.File, &c.Qdrant.CAFile, &c.Qdrant.CertFile, &c.Qdrant.KeyFile)
	}
	if c.Embedder != nil {
		paths = append(paths, &c.Embedder.Key.File)
	}
	for _, p := range paths {
		if *p != "" && !filepath.IsAbs(*p) {
			*p = filepath.Join(dir, *p)
		}
	}
}

// IsURL reports whether a ledger is on a server, and not in a file.
func IsURL(ledger string) bool { return strings.Contains(ledger, "://") }
