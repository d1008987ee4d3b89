package embedded

import (
	"container/list"
	"sync"

	"github.com/colorfast/colorfast/internal/sqlite"
)

// An index holds in memory the scopes that were searched lately. Only the user of
// the follower connection changes it.
type index struct {
	mu sync.RWMutex // guards what the scopes hold, which searches read without the connection

	dimensions int
	seen       int64 // the last change applied
	scopes     map[string]*scope
	recent     list.List // of *scope, the last searched first
	entries    map[string]*entry
	size       int64
	budget     int64 // in bytes; scopes that the present search does not need are dropped past it
}

// A scope keeps its shelves apart, so that a query reads only what it may return.
type scope struct {
	name   string
	groups map[place]*group
	use    *list.Element
}

// overhead is about what a scope or an entry costs, apart from its content.
const overhead = 256

func newIndex() *index {
	return &index{scopes: map[string]*scope{}, entries: map[string]*entry{}, budget: 1 << 30}
}

const selectHead = "SELECT max(seq) FROM changes"

// current returns the named scopes, with every change that was committed before the call.
func (x *index) current(c *conn, names []string) (scopes map[string]*scope, err error) {
	head, err := c.Integer(selectHead)
	if err != nil {
		return nil, err
	}
	stale := head != x.seen || x.dimensions == 0
	for _, name := range names {
		stale = stale || x.scopes[name] == nil
	}
	if stale {
		if err := c.Transact(sqlite.Reading, func() error { return x.update(c, names) }); err != nil {
			return nil, err
		}
	}
	scopes = make(map[string]*scope, len(names))
	for _, name := range names {
		scopes[name] = x.scopes[name]
		x.recent.MoveToFront(scopes[name].use)
	}
	for x.size > x.budget && len(x.scopes) > len(scopes) {
		x.drop(x.recent.Back().Value.(*scope))
	}
	return scopes, nil
}

func (x *index) update(c *conn, names []string) (err error) {
	if x.dimensions == 0 {
		if x.dimensions, err = c.dimensions(); err != nil {
			return err
		}
	}
	if err := x.follow(c); err != nil {
		return err
	}
	for _, name := range names {
		if x.scopes[name] != nil {
			continue
		}
		s := &scope{name: name, groups: map[place]*group{}}
		x.scopes[name], s.use = s, x.recent.PushFront(s)
		x.size += overhead
		if err := c.Run(selectAll+"WHERE scope = ?", x.add, name); err != nil {
			x.drop(s)
			return err
		}
	}
	return nil
}

// follow applies the changes made since it last ran.
func (x *index) follow(c *conn) error {
	head, err := c.Integer(selectHead)
	if err != nil || head == x.seen {
		return err
	}
	oldest, err := c.Integer("SELECT min(seq) FROM changes")
	if err != nil {
		return err
	}
	if oldest > x.seen+1 || head < x.seen {
		for _, s := range x.scopes {
			x.drop(s)
		}
	}
	if len(x.scopes) > 0 {
		// All is read before any is applied, so that an error leaves the scopes whole.
		var ids []string
		var rows []row
		var vectors [][]float32
		err := c.Run("SELECT c.id, scope, shelf, message, text, metadata, vector FROM changes c LEFT JOIN points p ON p.id = c.id WHERE seq > ?",
			func(s *sqlite.Row) {
				ids = append(ids, s.ColumnText(0))
				if !sqlite.IsNull(s, 1) && x.scopes[s.ColumnText(1)] != nil {
					rows, vectors = append(rows, readRow(s)), append(vectors, readVector(s))
				}
			}, x.seen)
		if err != nil {
			return err
		}
		x.mu.Lock()
		defer x.mu.Unlock()
		for _, id := range ids {
			x.remove(id)
		}
		for i, r := range rows {
			x.insert(r, vectors[i])
		}
	}
	x.seen = head
	return nil
}

func (x *index) add(s *sqlite.Row) { x.insert(readRow(s), readVector(s)) }

// insert leaves out a vector that Put would have refused, so that one damaged row fails no search.
func (x *index) insert(r row, vector []float32) {
	s := x.scopes[r.scope]
	if s == nil || x.entries[r.id] != nil || len(vector) != x.dimensions || !normalize(vector) {
		return
	}
	g := s.groups[r.place]
	if g == nil {
		g = newGroup()
		s.groups[r.place] = g
	}
	e := &entry{row: r}
	g.add(e, vector)
	x.entries[r.id] = e
	x.size += x.cost(e)
}

func (x *index) remove(id string) {
	e := x.entries[id]
	if e == nil {
		return
	}
	x.scopes[e.scope].groups[e.place].remove(e)
	x.forget(e)
}

// drop stops following a scope. Searches that hold it read on undisturbed.
func (x *index) drop(s *scope) {
	for _, g := range s.groups {
		for _, spot := range g.spots {
			for _, e := range spot.entries {
				x.forget(e)
			}
		}
	}
	delete(x.scopes, s.name)
	x.recent.Remove(s.use)
	x.size -= overhead
}

func (x *index) forget(e *entry) {
	delete(x.entries, e.id)
	x.size -= x.cost(e)
}

func (x *index) cost(e *entry) int64 {
	return int64(overhead + len(e.text) + len(e.metadata) + 5*x.dimensions)
}
