package api

import (
	"context"
	"time"
)

// Notes keeps short statements about a user, each made from one of the user's own messages.
// Package consolidate has a model write them.
type Notes interface {
	// Notes lists a scope's notes, oldest first.
	Notes(ctx context.Context, q NoteQuery) ([]Note, error)
	// Unnoted returns the oldest of the user's own messages after the last that TakeNotes was given.
	Unnoted(ctx context.Context, scope string, limit int) ([]Memory, error)
	// TakeNotes marks a message as read, and returns those of its notes that were stored. It drops
	// a note with an identifier or amount that the message does not vouch for, and all of them if
	// this message or a later one was read already.
	TakeNotes(ctx context.Context, message string, notes []NewNote) ([]Note, error)
	// CorrectNote replaces a current note by a person's words, which vouch as the user's do.
	CorrectNote(ctx context.Context, c Correction) (Note, error)
	// DeleteNote deletes a note and those that it replaced. Their messages stay; see Forget.
	DeleteNote(ctx context.Context, note string) error
}

// RoleNote is the role of a note. Its label's step, which no host can set, is what makes it one.
const RoleNote Role = "note"

// The limits on notes.
const (
	MaxNote            = 500 // bytes
	MaxNotesPerMessage = 8
)

// A Note is a memory that holds until a newer statement replaces it.
type Note struct {
	Memory     Memory    `json:"memory"`
	Message    string    `json:"message,omitzero"` // the ID of the message behind it; empty for a correction, or if that has expired
	Since      time.Time `json:"since"`            // when it was said
	Until      time.Time `json:"until,omitzero"`   // when what replaced it was said
	ReplacedBy string    `json:"replaced_by,omitzero"`
}

// A NoteQuery selects notes.
type NoteQuery struct {
	Scope string
	Past  bool // also those that were replaced or revoked
}

// A NewNote is what a model made of one message, and of nothing else.
type NewNote struct {
	Text   string
	Vector []float32 // made by the monitor if nil
	// Replaces lists the notes that it outdates. If one of them was said later, this note is dropped.
	Replaces []string
}

// A Correction is a person's wording for a note.
type Correction struct {
	Note   string
	Text   string
	Vector []float32 // made by the monitor if nil
	By     string    // required
}
