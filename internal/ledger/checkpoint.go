package ledger

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/colorfast/colorfast/internal/ledger/lookup"
	"github.com/colorfast/colorfast/internal/ledger/store"
)

// A Checkpoint is a signed statement of the log's size and root hash. Kept
// elsewhere, it shows whether the ledger is later cut short or rolled back.
type Checkpoint struct {
	Note      string // the signed text
	Size      int64
	PublicKey string // checks Note and exports
}

// Checkpoint signs the log as it stands.
func (l *Ledger) Checkpoint(ctx context.Context) (Checkpoint, error) {
	h, err := l.latest(ctx)
	if err != nil {
		return Checkpoint{}, err
	}
	return l.sign(h.tree, nil)
}

const (
	earlierKey = "earlier-key "
	lookupLine = "lookup %d %d %x"
)

// sign makes a checkpoint. Only the stored one has the root of the lookup tree.
func (k *keyring) sign(t tree, root *lookup.Root) (Checkpoint, error) {
	text := fmt.Sprintf("%s\n%d\n%s\n", k.signer.Name(), t.size, t.root())
	for _, key := range k.EarlierKeys {
		text += earlierKey + key + "\n"
	}
	if root != nil {
		text += fmt.Sprintf(lookupLine+"\n", root.ID, root.LastID, root.Hash)
	}
	signed, err := note.Sign(&note.Note{Text: text}, k.signer)
	return Checkpoint{string(signed), t.size, k.publicKey}, err
}

// A claim is what a checkpoint says.
type claim struct {
	tlog.Tree
	earlierKeys []string
	lookup      *lookup.Root
}

var (
	errNoCheckpoint = errors.New("is not a checkpoint: give its whole text, with the signature line")
	errUnsigned     = errors.New("is not signed by this ledger")
)

// openCheckpoint reads a checkpoint that one of publicKeys has signed.
func openCheckpoint(text string, publicKeys ...string) (c claim, err error) {
	var verifiers []note.Verifier
	for _, key := range publicKeys {
		v, err := note.NewVerifier(key)
		if err != nil {
			return c, fmt.Errorf("%w: give the whole public key, as printed with a checkpoint", ErrKey)
		}
		verifiers = append(verifiers, v)
	}
	n, err := note.Open([]byte(text), note.VerifierList(verifiers...))
	if errors.As(err, new(*note.UnverifiedNoteError)) || errors.As(err, new(*note.InvalidSignatureError)) {
		return c, errUnsigned
	} else if err != nil {
		return c, errNoCheckpoint
	}
	lines := strings.Split(strings.TrimSuffix(n.Text, "\n"), "\n")
	if len(lines) < 3 {
		return c, errNoCheckpoint
	}
	if c.N, err = strconv.ParseInt(lines[1], 10, 64); err == nil {
		c.Hash, err = tlog.ParseHash(lines[2])
	}
	if err != nil {
		return c, errNoCheckpoint
	}
	for _, line := range lines[3:] {
		if key, ok := strings.CutPrefix(line, earlierKey); ok {
			c.earlierKeys = append(c.earlierKeys, key)
			continue
		}
		var hash []byte
		c.lookup = new(lookup.Root)
		if _, err := fmt.Sscanf(line, lookupLine, &c.lookup.ID, &c.lookup.LastID, &hash); err != nil {
			return c, errNoCheckpoint
		}
		copy(c.lookup.Hash[:], hash)
	}
	return c, nil
}

// tidy undoes what saving or pasting text may have done to it.
func tidy(text string) string {
	clean, _ := io.ReadAll(withoutBOM(strings.NewReader(text))) // what cannot be decoded fails its signature
	lines := strings.Split(strings.TrimSpace(string(clean)), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimSpace(line)
	}
	return strings.Join(lines, "\n")
}

// openEarlier reads a checkpoint that a user has kept. One that another ledger signed is
// ErrTampered, since this one may have been put in its place.
func openEarlier(text, publicKey string, earlierKeys []string) (claim, error) {
	c, err := openCheckpoint(tidy(text)+"\n", append([]string{publicKey}, earlierKeys...)...)
	if errors.Is(err, errUnsigned) {
		return c, tampered("the earlier checkpoint %v", err)
	} else if err != nil {
		return c, fmt.Errorf("the earlier checkpoint %w", err)
	}
	return c, nil
}

// against checks a claim against t, which is the log at the claim's size, or all of it if it is shorter.
func (c claim) against(t tree, which string) error {
	if t.size < c.N {
		return tampered("r%d is missing: the log has %d records, and the %s checkpoint has %d", t.size, t.size, which, c.N)
	}
	if t.root() != c.Hash {
		return tampered("the first %d records are not those of the %s checkpoint: the log was rolled back or rewritten", c.N, which)
	}
	return nil
}

// checkClaim checks that the log extends a checkpoint that was read before the call, and returns its head.
func (k *keyring) checkClaim(ctx context.Context, db store.Reader, c claim, which string) (*head, error) {
	size, err := db.Size(ctx)
	if err != nil {
		return nil, err
	}
	if size < c.N {
		return nil, c.against(tree{size: size}, which)
	}
	h, err := k.loadHead(ctx, db, c.N)
	if err != nil {
		return nil, err
	}
	return h, c.against(h.tree, which)
}

// checkStored is checkClaim for the checkpoint that is stored with the log.
func (k *keyring) checkStored(ctx context.Context, db store.Reader) (claim, *head, error) {
	meta, err := db.Meta(ctx)
	if err != nil {
		return claim{}, nil, err
	}
	c, err := openCheckpoint(string(meta[metaCheckpoint]), k.publicKey)
	if err != nil || c.lookup == nil && k.format > 1 {
		return claim{}, nil, tampered("the stored checkpoint is missing or damaged")
	}
	h, err := k.checkClaim(ctx, db, c, "stored")
	return c, h, err
}
