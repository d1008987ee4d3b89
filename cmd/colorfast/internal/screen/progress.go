package screen

import (
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// A Progress is a bar on standard error. It shows only on a terminal, and only
// once the work has lasted long enough to need one. The zero Progress never shows.
type Progress struct {
	mu    sync.Mutex
	what  string
	after time.Time
	on    bool
	bar   *progressbar.ProgressBar
}

// NewProgress starts timing work, such as "verifying".
func NewProgress(what string) *Progress {
	return &Progress{what: what, after: time.Now().Add(300 * time.Millisecond), on: isTerminal(os.Stderr)}
}

// NewOutputProgress is for work that prints as it goes. If that is to the
// terminal too, the output shows the progress and a bar would garble it.
func NewOutputProgress(what string) *Progress {
	if isTerminal(os.Stdout) {
		return new(Progress)
	}
	return NewProgress(what)
}

// Set moves the bar. A total of zero is unknown.
func (p *Progress) Set(done, total int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.on || time.Now().Before(p.after) {
		return
	}
	if total <= 0 {
		total = -1
	}
	if p.bar == nil || p.bar.GetMax64() != total {
		p.bar = progressbar.NewOptions64(total, progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetDescription(p.what),
			progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish(), progressbar.OptionSetSpinnerChangeInterval(0))
	}
	_ = p.bar.Set64(done) // a bar that cannot be drawn must not stop the work
}

// Stop removes the bar for good.
func (p *Progress) Stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.bar != nil && p.on {
		_ = p.bar.Clear()
	}
	p.on = false
}
