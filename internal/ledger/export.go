package ledger

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/colorfast/colorfast/internal/ledger/store"
	"github.com/colorfast/colorfast/provenance"
)

// exportHeader is the first line of an export.
type exportHeader struct {
	Format     int    `json:"format"`
	Checkpoint string `json:"checkpoint"`
}

// exported is each later line: a record's body, spelled out.
type exported struct {
	Pos     int64            `json:"pos"`
	Kind    string           `json:"kind"`
	Trust   provenance.Trust `json:"trust"`
	Time    time.Time        `json:"time"`
	Scope   Key              `json:"scope,omitzero"`
	Parents []int64          `json:"parents,omitempty"`
	Targets []int64          `json:"targets,omitempty"`
	Under   []int64          `json:"under,omitempty"`
	Keys    []Key            `json:"keys,omitempty"`
	Private commitment       `json:"private"`
}

// Export writes a checkpoint and the public part of every record, as JSON lines that hold
// none of users' text. It verifies the ledger as it goes. progress may be nil.
func (l *Ledger) Export(ctx context.Context, w io.Writer, progress func(done, total int64)) error {
	out := bufio.NewWriterSize(w, 64<<10)
	line := func(v any) error {
		if err := json.MarshalWrite(out, v); err != nil {
			return err
		}
		return out.WriteByte('\n')
	}
	a := l.newAudit(progress)
	a.each = func(_ store.Row, r *Record) error {
		return line(&exported{r.Pos, r.Kind.String(), r.Trust, r.Time, r.Scope, r.Parents, r.Targets, r.Under, r.Keys, commitmentIn(a.leaf.body)})
	}
	err := l.db.Snapshot(ctx, func(db store.Reader) error {
		tip, err := db.Tip(ctx)
		if err != nil {
			return err
		}
		// Never sign a log that was cut.
		if _, _, err := l.checkStored(ctx, db); err != nil {
			return err
		}
		if err := l.checkTip(tip); err != nil {
			return err
		}
		h, err := l.loadHead(ctx, db, tip.Size)
		if err != nil {
			return err
		}
		signed, err := l.sign(h.tree, nil)
		if err != nil {
			return err
		}
		if err := line(exportHeader{Format, signed.Note}); err != nil {
			return err
		}
		return a.run(ctx, db)
	})
	if err == nil {
		err = a.err()
	}
	if err != nil {
		return fmt.Errorf("exporting the ledger: %w", err)
	}
	return out.Flush()
}

// CheckExport checks that an export holds exactly the records that its checkpoint signs for,
// and returns that checkpoint. Given an earlier one, it checks that the log extends it.
// An export that fails is ErrTampered, and what is no export is ErrFormat.
func CheckExport(r io.Reader, publicKey, earlier string) (Checkpoint, error) {
	publicKey = tidy(publicKey)
	in := exportReader{Scanner: bufio.NewScanner(withoutBOM(r))}
	in.Buffer(nil, 4*maxRecordSize)
	header, err := in.header()
	if err != nil {
		return Checkpoint{}, err
	}
	signed, err := openCheckpoint(header.Checkpoint, publicKey)
	if errors.Is(err, ErrKey) {
		return Checkpoint{}, err
	} else if err != nil {
		return Checkpoint{}, tampered("the export's checkpoint is not signed by this public key")
	}
	var t tree
	if earlier != "" {
		c, err := openEarlier(earlier, publicKey, signed.earlierKeys)
		if err == nil {
			err = in.readUpTo(&t, c, "earlier")
		}
		if err != nil {
			return Checkpoint{}, err
		}
	}
	if err := in.readUpTo(&t, signed, "export's"); err != nil {
		return Checkpoint{}, err
	}
	if in.next() {
		return Checkpoint{}, tampered("line %d comes after the last record that was signed", in.line)
	}
	if err := in.Err(); err != nil {
		return Checkpoint{}, err
	}
	return Checkpoint{header.Checkpoint, signed.N, publicKey}, nil
}

type exportReader struct {
	*bufio.Scanner
	line int
}

// next moves to the next line that is not blank.
func (in *exportReader) next() bool {
	for in.Scan() {
		if in.line++; len(bytes.TrimSpace(in.Bytes())) > 0 {
			return true
		}
	}
	return false
}

func (in *exportReader) header() (h exportHeader, err error) {
	if !in.next() && in.Err() != nil {
		return h, in.Err()
	}
	if json.Unmarshal(in.Bytes(), &h) != nil || h.Format < 1 {
		return h, fmt.Errorf("%w: this is not an export of a ledger", ErrFormat)
	}
	if h.Format > Format {
		return h, newerFormat(h.Format)
	}
	return h, nil
}

// readUpTo adds records to t until it has the size of a checkpoint, and checks it against that.
func (in *exportReader) readUpTo(t *tree, c claim, which string) error {
	var body []byte
	for t.size < c.N && in.next() {
		var e exported
		err := json.Unmarshal(in.Bytes(), &e, json.RejectUnknownMembers(true))
		kind := slices.Index(kindNames[:], e.Kind)
		if err != nil || kind < 0 || e.Pos != t.size || e.Time.Nanosecond()%1000 != 0 {
			return tampered("line %d should be r%d, and is not", in.line, t.size)
		}
		r := Record{Kind: Kind(kind), Trust: e.Trust, Time: e.Time, Scope: e.Scope, Parents: e.Parents, Targets: e.Targets, Under: e.Under, Keys: e.Keys}
		body = appendBody(body[:0], &r, e.Private)
		t.push(tlog.RecordHash(body))
	}
	if err := in.Err(); err != nil {
		return err
	}
	return c.against(*t, which)
}
