package cli

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/colorfast/colorfast/cmd/colorfast/internal/screen"
	"github.com/colorfast/colorfast/cmd/colorfast/internal/text"
)

// readInput hands a file, or standard input for "-", to read, and moves the bar
// as it goes. An interrupt ends a read that is waiting on a pipe.
func readInput(ctx context.Context, name string, bar *screen.Progress, read func(io.Reader) error) error {
	defer bar.Stop()
	f := os.Stdin
	if name == "-" {
		name = "standard input"
	} else {
		var err error
		if f, err = os.Open(name); err != nil {
			return err
		}
		defer f.Close()
	}
	info, err := f.Stat()
	if err != nil {
		return err
	}
	r, w := io.Pipe()
	defer r.Close()
	defer context.AfterFunc(ctx, func() { w.CloseWithError(ctx.Err()) })()
	go func() {
		_, err := io.Copy(w, &meter{r: f, bar: bar, total: info.Size()})
		w.CloseWithError(err)
	}()
	if err := read(r); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// readText reads a small file, or standard input for "-".
func readText(ctx context.Context, name string, limit int) (content string, err error) {
	err = readInput(ctx, name, new(screen.Progress), func(r io.Reader) (err error) {
		content, err = text.ReadAll(r, limit)
		return err
	})
	return content, err
}

type meter struct {
	r           io.Reader
	bar         *screen.Progress
	done, total int64
}

func (m *meter) Read(p []byte) (int, error) {
	n, err := m.r.Read(p)
	m.done += int64(n)
	m.bar.Set(m.done, m.total)
	return n, err
}
