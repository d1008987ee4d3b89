package qdrant

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"time"

	pb "github.com/qdrant/go-client/qdrant"
	"google.golang.org/grpc"
	"google.golang.org/grpc/status"
)

// A replica can be called active and still lack points. This file keeps writes from making
// one, and reads from believing one.

const (
	// deposalTime allows for an election, and for the longest that a node waits to propose again.
	deposalTime = 15 * time.Second
	// majorityTime is how long a read waits for a replica that may be down.
	majorityTime = 5 * time.Second
)

// A lostLeader is a peer that a write could not be passed to. From then on the node in use writes
// without it, and until the cluster agrees, no other node knows. If that node stopped meanwhile,
// the peer would stay active and never catch up.
type lostLeader struct {
	peer   uint64
	giveUp time.Time
}

var viaLeader = regexp.MustCompile(`via leader peer (\d+)`)

func (b *Backend) noteLostLeader(err error) {
	if m := viaLeader.FindStringSubmatch(status.Convert(err).Message()); m != nil {
		peer, _ := strconv.ParseUint(m[1], 10, 64)
		b.lostLeader.Store(&lostLeader{peer, time.Now().Add(deposalTime)})
	}
}

// awaitDeposal holds a write back until the cluster has agreed that a lost leader is behind.
func (b *Backend) awaitDeposal(ctx context.Context) {
	for lost := b.lostLeader.Load(); lost != nil; lost = b.lostLeader.Load() {
		info, err := b.collections.CollectionClusterInfo(ctx, &pb.CollectionClusterInfoRequest{CollectionName: b.config.Collection})
		if ctx.Err() != nil {
			return
		}
		deposed := slices.ContainsFunc(info.GetRemoteShards(), func(s *pb.RemoteShardInfo) bool {
			return s.GetPeerId() == lost.peer && s.GetState() != pb.ReplicaState_Active
		})
		if deposed || err != nil || time.Now().After(lost.giveUp) {
			b.lostLeader.CompareAndSwap(lost, nil)
		} else {
			time.Sleep(50 * time.Millisecond)
		}
	}
}

// tryOnce marks a request that has a fallback, and so is not retried.
type tryOnce struct{ grpc.EmptyCallOption }

// byMajority reads what most replicas hold, which outvotes one that is behind. That asks them
// all, so while one is down it reads as usual.
func byMajority[Reply any](ctx context.Context, c *collection, read func(context.Context, *pb.ReadConsistency, ...grpc.CallOption) (Reply, error)) (Reply, error) {
	if c.outvotes {
		brief, cancel := context.WithTimeout(ctx, majorityTime)
		defer cancel()
		if reply, err := read(brief, consistencies["majority"], tryOnce{}); err == nil {
			return reply, nil
		}
	}
	return read(ctx, c.consistency)
}

// retrieve returns the points that exist. It asks one replica, and the majority before it calls any absent.
func (b *Backend) retrieve(ctx context.Context, c *collection, ids []*pb.PointId, withVectors bool) ([]*pb.RetrievedPoint, error) {
	get := func(ctx context.Context, from *pb.ReadConsistency, options ...grpc.CallOption) ([]*pb.RetrievedPoint, error) {
		reply, err := b.points.Get(ctx, &pb.GetPoints{
			CollectionName: c.name, Ids: ids, WithPayload: withPayload, WithVectors: pb.NewWithVectors(withVectors), ReadConsistency: from,
		}, options...)
		return reply.GetResult(), err
	}
	found, err := get(ctx, c.consistency)
	if err != nil || !c.outvotes || len(found) == len(ids) {
		return found, err
	}
	have := make(map[string]bool, len(found))
	for _, p := range found {
		have[idString(p.GetId())] = true
	}
	ids = slices.DeleteFunc(slices.Clone(ids), func(id *pb.PointId) bool { return have[idString(id)] })
	more, err := byMajority(ctx, c, get)
	return append(found, more...), err
}

// scroll returns one page of a listing.
func (b *Backend) scroll(ctx context.Context, c *collection, request *pb.ScrollPoints) (*pb.ScrollResponse, error) {
	return byMajority(ctx, c, func(ctx context.Context, from *pb.ReadConsistency, options ...grpc.CallOption) (*pb.ScrollResponse, error) {
		request.ReadConsistency = from
		return b.points.Scroll(ctx, request, options...)
	})
}
