package api

// Besides its messages, a history holds entries of these roles. They come from the ledger, so
// their IDs are records' and they are never recalled. They have the trust of the run that made
// them, and vouch for nothing.
const (
	// RoleAction is a call that ran or was held, in its present state, with the start of its result.
	RoleAction Role = "action"
	// RoleQuestion is an Ending's Question.
	RoleQuestion Role = "question"
)

// IsEntry reports whether a part of a history is an action or a question, and not a stored message.
func (m *Memory) IsEntry() bool { return m.ID != "" && m.ID == m.Label.Record }
