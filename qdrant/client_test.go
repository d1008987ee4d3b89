package qdrant_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	pb "github.com/qdrant/go-client/qdrant"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/colorfast/colorfast/adapter"
	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/internal/testkit/qdranttest"
	"github.com/colorfast/colorfast/qdrant"
)

func listen(t *testing.T) net.Listener {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = l.Close() })
	return l
}

func closedPort(t *testing.T) string {
	l := listen(t)
	must(t, l.Close())
	return l.Addr().String()
}

func wantRefusal(t *testing.T, config qdrant.Config, cause string) {
	t.Helper()
	config.Retries = -1
	_, err := qdrant.NewBackend(t.Context(), config)
	wantError(t, err, api.ErrUnavailable, cause)
	if err != nil && config.APIKey != "" && strings.Contains(err.Error(), config.APIKey) {
		t.Errorf("the error holds the key: %v", err)
	}
}

func TestSilentServer(t *testing.T) {
	config := qdrant.Config{Addr: listen(t).Addr().String(), Timeout: 100 * time.Millisecond}
	wantRefusal(t, config, "no answer within 100ms")

	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	config.Timeout = time.Hour
	_, err := qdrant.NewBackend(ctx, config)
	wantError(t, err, context.DeadlineExceeded, "")
}

func TestKeyAndPort(t *testing.T) {
	s := qdranttest.Start(t, "QDRANT__SERVICE__API_KEY=open-sesame", "QDRANT__SERVICE__READ_ONLY_API_KEY=just-looking")
	wantRefusal(t, qdrant.Config{Addr: s.Addr}, "API key is missing or wrong")
	wantRefusal(t, qdrant.Config{Addr: s.Addr, APIKey: "open-barley"}, "API key is missing or wrong")
	wantRefusal(t, qdrant.Config{Addr: "http://" + s.REST, APIKey: "open-sesame"}, "REST port")
	wantRefusal(t, qdrant.Config{Addr: "https://" + s.Addr}, "check that the server uses TLS")

	writer := (&place{t: t, Addr: s.Addr, APIKey: "open-sesame\r\n"}).backend()
	must(t, writer.Put(t.Context(), []adapter.Point{point(1, 1, 0)}))
	reader := (&place{t: t, Addr: s.Addr, APIKey: "just-looking"}).backend()
	must(t, reader.Prepare(t.Context(), 2))
	if hits := search(t, reader, adapter.Query{Vector: []float32{1, 0}, Limit: 1}); len(hits) != 1 {
		t.Errorf("got %v", hits)
	}
	wantError(t, reader.Put(t.Context(), []adapter.Point{point(2, 1, 0)}), api.ErrUnavailable, "does not allow")
}

func TestTLS(t *testing.T) {
	lender := httptest.NewTLSServer(nil) // of a certificate for 127.0.0.1
	lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	must(t, err)
	save := func(kind string, der []byte) string {
		file := filepath.Join(t.TempDir(), "tls.pem")
		must(t, os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600))
		return file
	}
	s := qdranttest.Start(t, "QDRANT__SERVICE__ENABLE_TLS=true",
		"QDRANT__TLS__CERT="+save("CERTIFICATE", lender.Certificate().Raw), "QDRANT__TLS__KEY="+save("PRIVATE KEY", key))
	wantRefusal(t, qdrant.Config{Addr: s.Addr}, "https://")
	wantRefusal(t, qdrant.Config{Addr: "https://" + s.Addr}, "certificate is not trusted")

	trust := &tls.Config{RootCAs: x509.NewCertPool()}
	trust.RootCAs.AddCert(lender.Certificate())
	wantRefusal(t, qdrant.Config{Addr: s.REST, TLS: trust}, "REST port")
	b := (&place{t: t, Addr: s.Addr, TLS: trust}).backend()
	must(t, b.Put(t.Context(), []adapter.Point{point(1, 1, 0)}))
}

// faulty stands in for a replicated collection whose deletes go wrong.
type faulty struct {
	pb.UnimplementedPointsServer
	calls atomic.Int32
	last  atomic.Pointer[pb.DeletePoints]
	reply func(ctx context.Context, call int32) (pb.UpdateStatus, error)
}

func (f *faulty) Delete(ctx context.Context, request *pb.DeletePoints) (*pb.PointsOperationResponse, error) {
	f.last.Store(request)
	result, err := f.reply(ctx, f.calls.Add(1))
	return &pb.PointsOperationResponse{Result: &pb.UpdateResult{Status: result}}, err
}

type replicated struct {
	pb.UnimplementedCollectionsServer
}

func (replicated) Get(context.Context, *pb.GetCollectionInfoRequest) (*pb.GetCollectionInfoResponse, error) {
	params := &pb.CollectionParams{ReplicationFactor: new(uint32(3)), VectorsConfig: pb.NewVectorsConfig(&pb.VectorParams{Size: 2})}
	return &pb.GetCollectionInfoResponse{Result: &pb.CollectionInfo{Config: &pb.CollectionConfig{Params: params}}}, nil
}

func TestRetries(t *testing.T) {
	for name, c := range map[string]struct {
		result     pb.UpdateStatus
		code       codes.Code
		retryAfter string
		failures   int32
		calls      int32
		class      error
		text       string
	}{
		"an outage passes":       {code: codes.Unavailable, failures: 2, calls: 3},
		"an outage lasts":        {code: codes.Unavailable, failures: 9, calls: 3, class: api.ErrUnavailable},
		"a wait times out once":  {result: pb.UpdateStatus_WaitTimeout, failures: 1, calls: 2},
		"a wait always does":     {result: pb.UpdateStatus_WaitTimeout, failures: 9, calls: 3, class: api.ErrUnavailable, text: "WaitTimeout"},
		"it is only accepted":    {result: pb.UpdateStatus_Acknowledged, failures: 9, calls: 3, class: api.ErrUnavailable, text: "Acknowledged"},
		"a short rate limit":     {code: codes.ResourceExhausted, retryAfter: "0", failures: 1, calls: 2},
		"a long rate limit":      {code: codes.ResourceExhausted, retryAfter: "600", failures: 1, calls: 1, class: api.ErrUnavailable},
		"the request is refused": {code: codes.InvalidArgument, failures: 1, calls: 1, class: api.ErrInvalid},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := &faulty{reply: func(ctx context.Context, call int32) (pb.UpdateStatus, error) {
				if len(metadata.ValueFromIncomingContext(ctx, "authorization")) > 0 {
					t.Error("the host's own metadata reached the server")
				}
				if call > c.failures {
					return pb.UpdateStatus_Completed, nil
				}
				_ = grpc.SetTrailer(ctx, metadata.Pairs("retry-after", c.retryAfter))
				return c.result, status.Error(c.code, "\x1b[2Jinjected")
			}}
			b := serve(t, f, replicated{}, qdrant.Config{Retries: 2})
			err := b.Delete(metadata.AppendToOutgoingContext(t.Context(), "authorization", "the host's"), []string{"1"})
			if c.class == nil {
				must(t, err)
			} else if wantError(t, err, c.class, c.text); err != nil && strings.Contains(err.Error(), "\x1b") {
				t.Errorf("the server's escape sequence is in %q", err)
			}
			if last := f.last.Load(); f.calls.Load() != c.calls || !last.GetWait() || last.GetOrdering().GetType() != pb.WriteOrderingType_Medium {
				t.Errorf("%d calls, want %d; the last was %v", f.calls.Load(), c.calls, last)
			}
		})
	}
}
