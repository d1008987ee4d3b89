// Package ledger is Colorfast's append-only record: a Merkle log in SQLite or PostgreSQL
// that any number of processes share. No record leaves it without being authenticated.
//
// # Format 1
//
// There are three tables:
//
//	log(pos, body, private, hashes, mac)   a row for each record; pos counts from 0
//	lookup(key, pos)                       a row for each distinct key of each record
//	meta(name, value)                      "format", "seal" and "checkpoint"
//
// Below, fixed-width integers are big-endian, and a list is its length as a uvarint and
// then its items. Positions are uvarints, and keys are 16 bytes.
//
//	body     kind (1 byte), trust (1), time in Unix microseconds (8), scope (16),
//	         SHA-256 of private (32), and the lists Parents, Targets, Under and Keys
//	private  a random salt (16), the list ValueKeys, and Detail as JSON; NULL once erased
//	hashes   tlog.StoredHashes for body at pos: its leaf hash, then the hash of each
//	         subtree that it completes (RFC 6962)
//	mac      the first 16 bytes of HMAC-SHA256(K("mac"), pos (8) and hashes)
//
// K(purpose) is 32 bytes of HKDF-SHA256 of the ledger's key, with the ledger's ID as salt
// and "colorfast 1 " + purpose as info, so it binds the ID and the format too.
//
// "format" is the decimal format number. "seal" is a nonce and the AES-256-GCM encryption,
// under K("seal") with no salt, of a JSON object: "id", the ledger's 16-byte ID; "secret",
// the 32-byte key of Digest; and "earlier", its former public keys. A digest is the first 16
// bytes of HMAC-SHA256(secret, parts), each part after its length as a uvarint.
//
// An Erase record sets private to NULL in its Targets and deletes the lookup rows of their
// ValueKeys. It is itself also listed under the first 16 bytes of K("erase"), derived from
// the secret in place of the key. A NULL that no Erase record accounts for is damage.
//
// A checkpoint is a signed note (golang.org/x/mod/sumdb/note) by the Ed25519 key whose seed
// is K("sign"). Its lines are "colorfast/" + the ID in hex, the number of records, the root
// hash in base64, and "earlier-key " + each former public key. "checkpoint" is a recent one.
//
// An export is JSON lines: {"format", "checkpoint"}, and then for each record its "pos" and
// the fields of its body, with keys and the hash of private in base64.
package ledger
