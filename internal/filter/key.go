package filter

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// A Key is a path into metadata, such as a.b, a[].b, a[0] or "a b".c.
type Key struct {
	text  string
	steps []step
}

// String returns the key as it was written.
func (k Key) String() string { return k.text }

type step struct {
	name  string
	index int // byName, every, or a place in a list
}

const (
	byName = -1
	every  = -2
)

var stepSyntax = regexp.MustCompile(`^(?:\.([\pL\pN_-]+)|\."([^"\\]*)"|\[([0-9]{0,9})\])`)

func parseKey(text string) (Key, bool) {
	key := Key{text: text}
	for rest := "." + text; rest != ""; {
		m := stepSyntax.FindStringSubmatch(rest)
		switch {
		case m == nil:
			return Key{}, false
		case rest[0] == '.':
			key.steps = append(key.steps, step{name: m[1] + m[2], index: byName})
		case m[3] == "":
			key.steps = append(key.steps, step{index: every})
		default:
			index, _ := strconv.Atoi(m[3]) // at most nine digits
			key.steps = append(key.steps, step{index: index})
		}
		rest = rest[len(m[0]):]
	}
	return key, true
}

// reach reports whether test holds for any value that the steps lead to from v.
func reach(v gjson.Result, steps []step, test func(gjson.Result) bool) bool {
	if len(steps) == 0 {
		return test(v)
	}
	s, found := steps[0], false
	if s.index == byName && v.IsObject() || s.index != byName && v.IsArray() {
		v.ForEach(func(at, child gjson.Result) bool {
			here := s.index == byName && at.Str == s.name || s.index == int(at.Num)
			if here || s.index == every {
				found = reach(child, steps[1:], test)
			}
			return !found && !here
		})
	}
	return found
}

func (k Key) reserved() bool { return len(k.steps) > 0 && strings.HasPrefix(k.steps[0].name, Reserved) }
