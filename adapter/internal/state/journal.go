package state

import (
	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/provenance"
)

// Journal finds a conversation's verdicts that allowed an action or held a call, its remarks, and the records that cleared it.
func (k *Keys) Journal(scope, conversation string) ledger.Key {
	return k.l.Digest("journal", scope, conversation)
}

func (v *Verdict) inJournal() bool {
	return v.Conversation != "" && (v.Outcome == gate.Ask || v.Outcome == gate.Allow && v.Risk != provenance.Read)
}

// A Remark is a source record in a journal. Its Step says what it is: an outcome, a question or a resumption.
type Remark struct {
	Origin
	Request string  // the ID of the user's message that it belongs to
	About   []int64 // an outcome's verdict, or a question's holds
	Text    string  // the start of a result, or a question
	Failed  bool
}

// NewRemark starts a remark's record.
func (k *Keys) NewRemark(m Remark, trust provenance.Trust) *ledger.Record {
	r := k.NewSource(m.Origin, trust)
	r.Detail.Request, r.Detail.Input = m.Request, m.Text
	if m.Failed {
		r.Detail.Outcome = string(api.Failed)
	}
	r.Targets, r.Keys = m.About, append(r.Keys, k.Journal(m.Scope, m.Conversation))
	return r
}

// RemarkOf reads a remark's record. Of a verdict, it gives the origin and the request.
func RemarkOf(r *ledger.Record) Remark {
	d := &r.Detail
	return Remark{Origin: OriginOf(r), Request: d.Request, About: r.Targets, Text: d.Input, Failed: d.Outcome == string(api.Failed)}
}

// An Entry is a verdict or a remark of a journal.
type Entry struct {
	*ledger.Record
	Outcome *ledger.Record // of an allowed call, if one was recorded
}

// Journal returns a conversation's entries from a position on, newest first, and no more than most if that is positive.
func (snap *Snapshot) Journal(scope, conversation string, from int64, most int) (entries []Entry, err error) {
	outcomes := map[int64]*ledger.Record{}
	for r, err := range snap.Backward(snap.Keys.Journal(scope, conversation)) {
		switch {
		case err != nil:
			return nil, err
		case r.Pos < from, r.Kind == ledger.History, most > 0 && len(entries) == most:
			return entries, nil
		case r.Erased:
		case r.Detail.Step == provenance.StepOutcome:
			outcomes[r.Targets[0]] = r
		default:
			entries = append(entries, Entry{r, outcomes[r.Pos]})
		}
	}
	return entries, nil
}

// AskedAt returns the position at which a message's turn began. A request is stored only when its turn ends.
func AskedAt(message *ledger.Record) int64 {
	if message.Detail.Step == provenance.StepRequest && len(message.Parents) > 0 {
		return message.Parents[0]
	}
	return message.Pos
}

// Unanswered returns the position of a conversation's last answer, or of its clearing, and the messages since.
func (snap *Snapshot) Unanswered(scope, conversation string) (answered int64, since []*ledger.Record, err error) {
	const most = 64 // a host may never store an answer
	for r, err := range snap.Backward(snap.Keys.Conversation(scope, conversation)) {
		if err != nil {
			return 0, nil, err
		}
		if r.Kind != ledger.Memory || r.Erased || MemoryOf(r).Role == api.RoleAssistant || len(since) == most {
			return r.Pos, since, nil
		}
		since = append(since, r)
	}
	return -1, since, nil
}

// IsID reports whether id names a record, as an entry's does, and not a point.
func IsID(id string) bool {
	_, ok := position(id)
	return ok
}
