package gate

// A tally counts by name. It needs no allocation while it has few.
type tally struct {
	few [8]struct {
		name  string
		count int
	}
	used int
	more map[string]int
}

// add changes a name's count, and returns it.
func (t *tally) add(name string, n int) int {
	i := 0
	for i < t.used && t.few[i].name != name {
		i++
	}
	if i < len(t.few) {
		t.few[i].name, t.used = name, max(t.used, i+1)
		t.few[i].count += n
		return t.few[i].count
	}
	if t.more == nil {
		t.more = map[string]int{}
	}
	t.more[name] += n
	return t.more[name]
}
