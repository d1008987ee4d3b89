package langchain

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/colorfast/colorfast/adapter/api"
)

// shownFor is how long a chain may take between loading its memory and saving its answer.
// One that fails never saves, so what it loaded has to be dropped some time.
const shownFor = time.Hour

// A turn is all that a chain's LoadMemoryVariables and SaveContext have in common.
type turn struct{ scope, conversation, input string }

type turnKey = [sha256.Size]byte

func (t turn) key() turnKey {
	return sha256.Sum256(fmt.Appendf(nil, "%q%q%s", t.scope, t.conversation, t.input))
}

// shown keeps the IDs of the memories that each turn was shown, until its answer is saved.
type shown struct {
	mu    sync.Mutex
	turns map[turnKey]*loaded
	swept time.Time
}

// loaded covers all unsaved turns with one key, since nothing tells them apart.
type loaded struct {
	ids     []string
	unsaved int
	at      time.Time
}

func (s *shown) note(t turn, memories []api.Memory) {
	key, now := t.key(), time.Now()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.turns == nil {
		s.turns = map[turnKey]*loaded{}
	}
	if now.Sub(s.swept) > shownFor/10 {
		s.swept = now
		maps.DeleteFunc(s.turns, func(_ turnKey, l *loaded) bool { return now.Sub(l.at) > shownFor })
	}
	l := s.turns[key]
	if l == nil {
		l = new(loaded)
		s.turns[key] = l
	}
	for _, m := range memories {
		if m.Status != api.Missing {
			l.ids = append(l.ids, m.ID)
		}
	}
	slices.Sort(l.ids)
	l.ids, l.at = slices.Compact(l.ids), now
	l.unsaved++
}

// take returns what a turn was shown, and what any turn with no input was: that is how some chains load.
func (s *shown) take(t turn) (ids []string) {
	keys := []turnKey{t.key(), turn{t.scope, t.conversation, ""}.key()}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, key := range keys {
		if l := s.turns[key]; l != nil {
			ids = append(ids, l.ids...)
			if l.unsaved--; l.unsaved == 0 {
				delete(s.turns, key)
			}
		}
	}
	return ids
}
