package ledger

import (
	"context"
	"io"

	"github.com/colorfast/colorfast/internal/ledger"
)

// Format is the version of the stored format that this package writes.
const Format = ledger.Format

var (
	// ErrKey says that the key is missing, malformed, or not this ledger's.
	ErrKey = ledger.ErrKey
	// ErrFormat says that a ledger or an export is not in a format that this version reads.
	ErrFormat = ledger.ErrFormat
	// ErrTampered says that what is stored is not what was written.
	ErrTampered = ledger.ErrTampered
)

type (
	// Config says where a ledger and its key are: URL, Key, KeyFile and MustExist.
	Config = ledger.Config
	// A Checkpoint is a signed Note of the log's Size, and the PublicKey that checks it.
	Checkpoint = ledger.Checkpoint
	// A Report counts the Records that were verified, and lists the Problems.
	Report = ledger.Report
)

// A Ledger is a log opened for upkeep. Only a monitor writes records.
type Ledger struct{ log *ledger.Ledger }

// NewKey returns a random key, as Config.Key and a key file hold it.
func NewKey() string { return ledger.NewKey() }

// Open opens a ledger, and makes it and its key file on first use.
func Open(ctx context.Context, cfg Config) (*Ledger, error) {
	log, err := ledger.Open(ctx, cfg)
	if err != nil {
		return nil, err
	}
	return &Ledger{log}, nil
}

// Close releases the database.
func (l *Ledger) Close() error { return l.log.Close() }

// Checkpoint signs the log as it stands.
func (l *Ledger) Checkpoint(ctx context.Context) (Checkpoint, error) { return l.log.Checkpoint(ctx) }

// Verify checks the whole ledger, and that it extends an earlier checkpoint if one is
// given. Damage is reported and is not an error. progress may be nil.
func (l *Ledger) Verify(ctx context.Context, earlier string, progress func(done, total int64)) (Report, error) {
	return l.log.Verify(ctx, earlier, progress)
}

// Export writes a checkpoint and the public part of every record, as JSON lines that hold
// none of users' text. progress may be nil.
func (l *Ledger) Export(ctx context.Context, w io.Writer, progress func(done, total int64)) error {
	return l.log.Export(ctx, w, progress)
}

// Scrub removes erased text from the database's files.
func (l *Ledger) Scrub(ctx context.Context) error { return l.log.Scrub(ctx) }

// Copy verifies src and stores it in dst, which must be empty. If dst names a key, or a key
// file to be made, the copy is under that key. progress may be nil.
func Copy(ctx context.Context, src *Ledger, dst Config, progress func(done, total int64)) error {
	return ledger.Copy(ctx, src.log, dst, progress)
}

// CheckExport checks that an export holds exactly the records that its checkpoint signs for,
// and returns that checkpoint. Given an earlier one, it checks that the log extends it.
func CheckExport(r io.Reader, publicKey, earlier string) (Checkpoint, error) {
	return ledger.CheckExport(r, publicKey, earlier)
}
