// Package ledger is Colorfast's append-only record: a Merkle log in SQLite or PostgreSQL
// that any number of processes share. No record leaves it without being authenticated.
//
// # Format 2
//
// There are four tables:
//
//	log(pos, body, private, hashes, mac)   a row for each record; pos counts from 0
//	tip(pos, mark)                         one row, for the last record
//	lookup(pos, page)                      the pages of the lookup tree; pos numbers them from 1
//	meta(name, value)                      "format", "seal" and "checkpoint"
//
// Below, fixed-width integers are big-endian, and a list is its length as a uvarint and
// then its items. Positions are uvarints, and keys are 16 bytes.
//
//	private  a random salt (16), the list ValueKeys, and Detail; NULL once erased
//	body     the record's leaf, less what a reader can work out
//	hashes   the hash of the largest subtree that it completes (RFC 6962); may be empty if that is under 16
//	mac      the first 16 bytes of HMAC-SHA256(K("mac 2"), pos (8), the leaf's hash and hashes)
//	mark     the first 16 bytes of HMAC-SHA256(K("end"), 8 zero bytes and the last row's mac)
//
// A leaf is kind (1 byte), trust (1), time in Unix microseconds (8), scope (16), SHA-256 of
// private (32), and the lists Parents, Targets, Under and Keys. The body is a byte n, and the leaf
// without that hash. If n is not 0, the scope stood n bytes into the lists, and is left out there.
//
// Detail is compact JSON, in which 0xc0 and 16 bytes stand for their base64 in quotes, 0xc1 and
// 16 bytes for their UUID in quotes, and 0x01 to 0x1f and 0xf5 to 0xff for the phrases
// in internal/ledger/detail.go. A zero byte may stand before the DEFLATE (RFC 1951) of all that.
//
// K(purpose) is 32 bytes of HKDF-SHA256 of the ledger's key, with the ledger's ID as salt
// and "colorfast 1 " + purpose as info.
//
// "format" is the decimal format number. "seal" is a nonce and the AES-256-GCM encryption,
// under K("seal") with no salt and with "2" as additional data, of a JSON object: "id", the
// ledger's 16-byte ID; "secret", the 32-byte key of Digest; "earlier", its former public keys;
// and "format1", described below. A digest is the first 16 bytes of HMAC-SHA256(secret, parts),
// each part after its length as a uvarint.
//
// An Erase record sets private to NULL in its Targets, and appends its hash to their bodies.
//
// A checkpoint is a signed note (golang.org/x/mod/sumdb/note) by the Ed25519 key whose seed
// is K("sign"). Its lines are "colorfast/" + the ID in hex, the number of records, the root
// hash in base64, and "earlier-key " + each former public key.
//
// An export is JSON lines: {"format", "checkpoint"}, and then for each record its "pos" and
// the fields of its body, with keys and the hash of private in base64.
//
// # The lookup tree
//
// A key's tag is its first 8 bytes as an integer, XOR each of the four 16-bit integers in
// its last 8, or 1 if that gives 0. The tree is the sorted set of the entries (tag, pos) for
// the Keys and ValueKeys of the first N records, and (0, pos) for each that is erased.
//
// A page is a byte, 0 for a leaf and 1 for a branch, and then entries in order. An entry is two
// uvarints: its tag less the one before, and its pos, less the one before if the tags are the
// same. A branch has each child's first entry, followed by the child's number as a uvarint and
// the SHA-256 of its page.
//
// The "checkpoint" in meta is of those N records, and has one more line: "lookup", the root's
// number or 0, the highest number ever used, and the root's hash in hex. A reader finds a key's
// records by walking down from that root, and by reading every record from N to the marked end.
// So it sees all of them or fails. An older checkpoint with its own pages only lengthens what
// it reads. A commit that erases always stores a new tree.
//
// # Format 1
//
// Format 1 had no tip, no "lookup" line and no additional data in its seal. Its body was the whole
// leaf, its Detail plain JSON, and its hashes tlog.StoredHashes, which with pos were under K("mac").
// Its lookup(key, pos) had a row for each distinct key of each record, and one for each
// Erase record under the first 16 bytes of K("erase"), derived from the secret in place of the key.
// Open verifies such a ledger and brings it to format 2 in one transaction. The rows of its log
// keep their form, and "format1" in the seal counts them.
package ledger
