package plugin

import (
	"context"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/plugin/internal/pb"
	"github.com/colorfast/colorfast/plugin/internal/wire"
)

// Both ends of each method of api.Notes.

func (c *client) Notes(ctx context.Context, q api.NoteQuery) ([]api.Note, error) {
	return get[[]api.Note](ctx, c, use{}, pb.MonitorClient.Notes, wire.To[*pb.NoteQuery](q))
}

func (s *server) Notes(ctx context.Context, in *pb.NoteQuery) (*pb.NotesReply, error) {
	return reply[pb.NotesReply](s.m.Notes(ctx, wire.To[api.NoteQuery](in)))
}

func (c *client) Unnoted(ctx context.Context, scope string, limit int) ([]api.Memory, error) {
	return get[[]api.Memory](ctx, c, use{}, pb.MonitorClient.Unnoted, &pb.UnnotedQuery{Scope: scope, Limit: int64(limit)})
}

func (s *server) Unnoted(ctx context.Context, in *pb.UnnotedQuery) (*pb.MemoriesReply, error) {
	return reply[pb.MemoriesReply](s.m.Unnoted(ctx, in.Scope, int(in.Limit)))
}

func (c *client) TakeNotes(ctx context.Context, message string, notes []api.NewNote) (_ []api.Note, err error) {
	if notes, err = c.embedder.Notes(ctx, notes); err != nil {
		return nil, err
	}
	return get[[]api.Note](ctx, c, use{}, pb.MonitorClient.TakeNotes, &pb.Noting{Message: message, Notes: wire.To[[]*pb.NewNote](notes)})
}

func (s *server) TakeNotes(ctx context.Context, in *pb.Noting) (*pb.NotesReply, error) {
	return reply[pb.NotesReply](s.m.TakeNotes(ctx, in.Message, wire.To[[]api.NewNote](in.Notes)))
}

func (c *client) CorrectNote(ctx context.Context, correction api.Correction) (_ api.Note, err error) {
	if correction, err = c.embedder.Correction(ctx, correction); err != nil {
		return api.Note{}, err
	}
	return get[api.Note](ctx, c, use{}, pb.MonitorClient.CorrectNote, wire.To[*pb.Correction](correction))
}

func (s *server) CorrectNote(ctx context.Context, in *pb.Correction) (*pb.NoteReply, error) {
	return reply[pb.NoteReply](s.m.CorrectNote(ctx, wire.To[api.Correction](in)))
}

func (c *client) DeleteNote(ctx context.Context, note string) error {
	return do(ctx, c, use{}, pb.MonitorClient.DeleteNote, &pb.Ref{Id: note})
}

func (s *server) DeleteNote(ctx context.Context, in *pb.Ref) (*pb.Reply, error) {
	return done(s.m.DeleteNote(ctx, in.Id))
}
