package gate

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/colorfast/colorfast/provenance"
)

// MaxPolicy is the size of the largest policy file, in bytes.
const MaxPolicy = 4 << 20

// LoadPolicy reads a policy file.
func LoadPolicy(path string) (Policy, error) {
	f, err := os.Open(path)
	if err != nil {
		return Policy{}, fmt.Errorf("policy: %w", err)
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, MaxPolicy+1))
	if err != nil {
		return Policy{}, fmt.Errorf("policy: %w", err)
	}
	p, err := ParsePolicy(data)
	if err != nil {
		return Policy{}, fmt.Errorf("policy %s: %w", path, err)
	}
	return p, nil
}

// The file's form differs from Policy only in that a risk is still a word, and that a kind may be a list.
type (
	policyFile struct {
		Preset  string
		Known   map[provenance.Kind][]string
		Authors []string
		Marks   map[string]string
		Tools   map[string]toolFile
	}
	toolFile struct {
		Risk      string
		Args      map[string]kindFile
		Domains   int
		Returns   Returns
		Follow    string
		Allowance float64
		Approver  string
	}
	kindFile provenance.Kind
)

func (k *kindFile) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind != yaml.SequenceNode {
		return node.Decode((*provenance.Kind)(k))
	}
	var choices []string
	err := node.Decode(&choices)
	*k = kindFile(OneOf(choices...))
	return err
}

// ParsePolicy reads a policy in YAML or JSON. The error lists every mistake, each with its line.
func ParsePolicy(data []byte) (Policy, error) {
	if len(data) > MaxPolicy {
		return Policy{}, fmt.Errorf("over the limit of %d bytes", MaxPolicy)
	}
	var root yaml.Node
	if err := yaml.Unmarshal(data, &root); err != nil {
		return Policy{}, syntaxError(data, err)
	}
	var file policyFile
	lines, err := decodeStrictly(data, &file)
	if err != nil {
		return Policy{}, err
	}

	p := Policy{Preset: file.Preset, Known: file.Known, Authors: file.Authors, Marks: file.Marks, Tools: map[string]Tool{}}
	var mistakes []mistake
	for name, t := range file.Tools {
		tool := Tool{Domains: t.Domains, Returns: t.Returns, Follow: t.Follow, Allowance: t.Allowance, Approver: t.Approver}
		if t.Args != nil {
			tool.Args = map[string]provenance.Kind{}
		}
		for path, kind := range t.Args {
			tool.Args[path] = provenance.Kind(kind)
		}
		if err := tool.Risk.UnmarshalText([]byte(t.Risk)); err != nil && t.Risk != "" {
			mistakes = append(mistakes, mistake{[]string{"tools", name, "risk"}, err})
		}
		p.Tools[name] = tool
	}
	_, more := compile(p)
	for _, m := range append(mistakes, more...) {
		lines = append(lines, fmt.Sprintf("line %d: %v", lineOf(&root, m.path), m))
	}
	if len(lines) == 0 {
		return p, nil
	}
	slices.SortFunc(lines, func(a, b string) int {
		if d := strings.IndexByte(a, ':') - strings.IndexByte(b, ':'); d != 0 {
			return d
		}
		return strings.Compare(a, b)
	})
	return Policy{}, errors.New(strings.Join(slices.Compact(lines), "\n"))
}

var (
	unknownKey = regexp.MustCompile(`(?s)field (.*) not found in type gate\.(\w+)`)
	wrongShape = regexp.MustCompile(`(?s)cannot unmarshal !!(\w+)(.*) into (\S+)$`)
	keysOf     = map[string]string{
		"policyFile": "preset, known, authors, marks or tools",
		"toolFile":   "risk, args, domains, returns, follow, allowance or approver",
		"Returns":    "domain, vouch, subject, all, quiet, rows, closed or author",
	}
)

// decodeStrictly returns the mistakes of form, in the policy's own words.
func decodeStrictly(data []byte, file *policyFile) (lines []string, err error) {
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	decoder.KnownFields(true)
	var misfits *yaml.TypeError
	switch err := decoder.Decode(file); {
	case errors.Is(err, io.EOF):
		return nil, errors.New("line 1: the policy is empty; list the tools under the key tools")
	case errors.As(err, &misfits):
		for _, line := range misfits.Errors {
			if m := unknownKey.FindStringSubmatch(line); m != nil {
				line = strings.Replace(line, m[0], fmt.Sprintf("unknown key %q: use %s", m[1], keysOf[m[2]]), 1)
			} else if m := wrongShape.FindStringSubmatch(line); m != nil {
				line = strings.Replace(line, m[0], "expected "+shapeOf(m[3]), 1)
			}
			lines = append(lines, line)
		}
	case err != nil:
		return nil, err
	}
	for {
		var rest yaml.Node
		if err := decoder.Decode(&rest); errors.Is(err, io.EOF) {
			return lines, nil
		} else if err != nil {
			return nil, syntaxError(data, err)
		}
		if rest.Content[0].Tag != "!!null" {
			return append(lines, fmt.Sprintf("line %d: a second document; a policy is one", rest.Line)), nil
		}
	}
}

// syntaxError quotes the line with its hidden characters shown, since a tab or a no-break space is often the cause.
func syntaxError(data []byte, err error) error {
	message, n := strings.TrimPrefix(err.Error(), "yaml: "), 1
	if _, err := fmt.Sscanf(message, "line %d:", &n); err != nil {
		message = "line 1: " + message
	}
	lines := strings.Split(string(data), "\n")
	line := strings.TrimSuffix(lines[min(max(n, 1), len(lines))-1], "\r")
	return fmt.Errorf("%s, near: %.120s (indent with plain spaces, and leave out any code fence)", message, provenance.Visible(line))
}

func shapeOf(goType string) string {
	switch {
	case goType == "int":
		return "a whole number"
	case goType == "float64":
		return "a number"
	case goType == "bool":
		return "true or false"
	case goType == "string", strings.HasSuffix(goType, ".Kind"):
		return "one word"
	case strings.HasPrefix(goType, "[]"):
		return "a list, such as [a, b]"
	}
	return "keys with values, such as {key: value}"
}

// lineOf returns the line of the deepest part of path that the document has.
func lineOf(node *yaml.Node, path []string) int {
	switch {
	case node.Kind == yaml.DocumentNode:
		return lineOf(node.Content[0], path)
	case len(path) == 0:
		return node.Line
	case node.Kind == yaml.AliasNode:
		return lineOf(node.Alias, path)
	}
	for i, child := range node.Content {
		switch {
		case child.Value != path[0], node.Kind == yaml.MappingNode && i%2 == 1:
		case node.Kind != yaml.MappingNode || len(path) == 1:
			return child.Line
		default:
			return lineOf(node.Content[i+1], path[1:])
		}
	}
	return node.Line
}
