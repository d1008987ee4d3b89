// Package qdranttest gives tests a real Qdrant server.
package qdranttest

import (
	"context"
	"crypto/rand"
	"net"
	"os"
	"testing"
	"time"

	pb "github.com/qdrant/go-client/qdrant"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
)

// Addr returns the gRPC address of the server that Find finds.
func Addr(t testing.TB) string {
	t.Helper()
	return Find(t).Addr
}

// Find returns the server at COLORFAST_QDRANT_ADDR, which must need no key, or else
// starts one as Start does. The named server's REST address is COLORFAST_QDRANT_REST,
// or port 6333 if the gRPC port is 6334, or else empty.
func Find(t testing.TB) *Server {
	t.Helper()
	s := &Server{Addr: os.Getenv("COLORFAST_QDRANT_ADDR"), REST: os.Getenv("COLORFAST_QDRANT_REST")}
	if s.Addr == "" {
		return Start(t)
	}
	if host, port, _ := net.SplitHostPort(s.Addr); s.REST == "" && port == "6334" {
		s.REST = net.JoinHostPort(host, "6333")
	}
	return s
}

// Client returns a plain client, which is closed when the test ends.
func Client(t testing.TB, addr string) *pb.GrpcClient {
	t.Helper()
	conn, err := grpc.NewClient(addr, grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithDisableServiceConfig())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	return pb.NewGrpcClientFromConn(conn)
}

// Collection returns a name that no collection has, and drops that collection when the test ends.
func Collection(t testing.TB, addr string) string {
	t.Helper()
	name, client := "colorfast_test_"+rand.Text(), Client(t, addr)
	t.Cleanup(func() {
		ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
		defer cancel()
		if _, err := client.Collections().Delete(ctx, &pb.DeleteCollection{CollectionName: name}); err != nil {
			t.Errorf("dropping the collection %s: %v", name, err)
		}
	})
	return name
}
