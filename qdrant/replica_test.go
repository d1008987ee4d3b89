package qdrant_test

import (
	"context"
	"slices"
	"sync/atomic"
	"testing"

	pb "github.com/qdrant/go-client/qdrant"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/colorfast/colorfast/qdrant"
)

// lagging stands in for three replicas that hold points 1 and 2, but for the nearest, which lacks 2.
type lagging struct {
	pb.UnimplementedPointsServer
	oneIsDown  bool
	majorities atomic.Int32
}

func (l *lagging) read(from *pb.ReadConsistency) ([]*pb.RetrievedPoint, error) {
	points := []*pb.RetrievedPoint{{Id: pb.NewIDNum(1)}, {Id: pb.NewIDNum(2)}}
	if from == nil || from.GetType() != pb.ReadConsistencyType_Majority {
		return points[:1], nil
	}
	if l.majorities.Add(1); l.oneIsDown {
		return nil, status.Error(codes.Internal, "not enough active replicas")
	}
	return points, nil
}

func (l *lagging) Get(_ context.Context, r *pb.GetPoints) (*pb.GetResponse, error) {
	points, err := l.read(r.GetReadConsistency())
	return &pb.GetResponse{Result: slices.DeleteFunc(points, func(p *pb.RetrievedPoint) bool {
		return !slices.ContainsFunc(r.GetIds(), func(id *pb.PointId) bool { return id.GetNum() == p.GetId().GetNum() })
	})}, err
}

func (l *lagging) Scroll(_ context.Context, r *pb.ScrollPoints) (*pb.ScrollResponse, error) {
	points, err := l.read(r.GetReadConsistency())
	return &pb.ScrollResponse{Result: points}, err
}

func (l *lagging) Count(_ context.Context, r *pb.CountPoints) (*pb.CountResponse, error) {
	points, err := l.read(r.GetReadConsistency())
	return &pb.CountResponse{Result: &pb.CountResult{Count: uint64(len(points))}}, err
}

func (*lagging) CreateFieldIndex(context.Context, *pb.CreateFieldIndexCollection) (*pb.PointsOperationResponse, error) {
	return &pb.PointsOperationResponse{Result: &pb.UpdateResult{Status: pb.UpdateStatus_Completed}}, nil
}

// serve returns a backend on a stand-in for a server.
func serve(t *testing.T, points pb.PointsServer, collections pb.CollectionsServer, config qdrant.Config) *qdrant.Backend {
	server, l := grpc.NewServer(), listen(t)
	pb.RegisterPointsServer(server, points)
	pb.RegisterCollectionsServer(server, collections)
	go func() { _ = server.Serve(l) }()
	t.Cleanup(server.Stop)
	config.Addr = l.Addr().String()
	return (&place{t: t, Config: config}).backend()
}

func TestAReplicaThatIsBehindIsOutvoted(t *testing.T) {
	for oneIsDown, want := range map[bool]int{false: 2, true: 1} {
		l := &lagging{oneIsDown: oneIsDown}
		b := serve(t, l, replicated{}, qdrant.Config{})
		_, err := b.Get(t.Context(), []string{"1"}, false)
		must(t, err)
		got, err := b.Get(t.Context(), []string{"1", "2"}, false)
		must(t, err)
		page, _, err := b.Scan(t.Context(), nil, "", 10)
		must(t, err)
		ids, err := b.ScopeIDs(t.Context(), "ana")
		must(t, err)
		n, err := b.Count(t.Context(), nil)
		must(t, err)
		if len(got) != want || len(page) != want || len(ids) != want || int(n) != want || l.majorities.Load() != 4 {
			t.Errorf("one is down: %v; got %d, %d, %d and %d points with %d majority reads", oneIsDown, len(got), len(page), len(ids), n, l.majorities.Load())
		}
	}
}

// electing stands in for a cluster that takes three looks to agree that peer 7 is dead.
type electing struct {
	replicated
	looks atomic.Int32
}

func (e *electing) CollectionClusterInfo(context.Context, *pb.CollectionClusterInfoRequest) (*pb.CollectionClusterInfoResponse, error) {
	shards := []*pb.RemoteShardInfo{{PeerId: 7, State: pb.ReplicaState_Active}, {PeerId: 8, State: pb.ReplicaState_Dead}}
	if e.looks.Add(1) >= 3 {
		shards[0].State = pb.ReplicaState_Dead
	}
	return &pb.CollectionClusterInfoResponse{RemoteShards: shards}, nil
}

func TestWritesWaitUntilALostLeaderIsDeposed(t *testing.T) {
	cluster := &electing{}
	f := &faulty{reply: func(_ context.Context, call int32) (pb.UpdateStatus, error) {
		if call == 1 {
			return 0, status.Error(codes.Internal, "Failed to apply update with Medium ordering via leader peer 7: connection refused")
		}
		if n := cluster.looks.Load(); n != 3 {
			t.Errorf("write %d came after %d looks at the cluster", call, n)
		}
		return pb.UpdateStatus_Completed, nil
	}}
	b := serve(t, f, cluster, qdrant.Config{})
	must(t, b.Delete(t.Context(), []string{"1"}))
	must(t, b.Delete(t.Context(), []string{"2"}))
}
