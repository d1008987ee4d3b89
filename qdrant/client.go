package qdrant

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	pb "github.com/qdrant/go-client/qdrant"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/resolver"
	"google.golang.org/grpc/resolver/manual"
	"google.golang.org/grpc/status"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/provenance"
)

// dial makes the connection itself. The client library's own logs to the
// program's default logger, and panics when used after Close.
func (b *Backend) dial() (*grpc.ClientConn, error) {
	transport := insecure.NewCredentials()
	if b.config.TLS != nil {
		transport = credentials.NewTLS(b.config.TLS)
	}
	// gRPC keeps to the first node that answers, and moves on when that connection fails.
	target, cluster := "dns:///"+b.config.Addr, manual.NewBuilderWithScheme("cluster")
	if nodes := strings.Split(b.config.Addr, ","); len(nodes) > 1 {
		var state resolver.State
		for _, node := range nodes {
			state.Addresses = append(state.Addresses, resolver.Address{Addr: node, ServerName: node})
		}
		cluster.InitialState(state)
		target = "cluster:///" + nodes[0]
	}
	return grpc.NewClient(target,
		grpc.WithResolvers(cluster),
		grpc.WithTransportCredentials(transport),
		grpc.WithUserAgent("colorfast"),
		grpc.WithDisableServiceConfig(),
		grpc.WithUnaryInterceptor(b.call),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(math.MaxInt32)),
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: 20 * time.Second, Timeout: 10 * time.Second}),
		grpc.WithConnectParams(grpc.ConnectParams{
			Backoff:           backoff.Config{BaseDelay: 50 * time.Millisecond, Multiplier: 1.6, Jitter: 0.2, MaxDelay: 500 * time.Millisecond},
			MinConnectTimeout: 4 * time.Second,
		}),
	)
}

// call gives every request its key, its deadline and its retries, and explains its failure.
func (b *Backend) call(ctx context.Context, method string, request, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
	// The host's own outgoing metadata is not for Qdrant.
	header := metadata.MD{}
	if b.config.APIKey != "" {
		header.Set("api-key", b.config.APIKey)
	}
	bounded, cancel := context.WithTimeout(metadata.NewOutgoingContext(ctx, header), b.config.Timeout)
	defer cancel()
	deadline, _ := bounded.Deadline()
	_, isWrite := updates(reply)
	retries := b.retries()
	if slices.Contains(options, grpc.CallOption(tryOnce{})) {
		retries = 0
	}
	for attempt := 0; ; attempt++ {
		if isWrite {
			b.awaitDeposal(bounded)
		}
		var trailer metadata.MD
		err := invoke(bounded, method, request, reply, conn, append(options, grpc.Trailer(&trailer))...)
		if err == nil {
			if err = completed(reply); err == nil {
				return nil
			}
		}
		b.noteLostLeader(err)
		if pause, ok := retryAfter(err, attempt, trailer); ok && attempt < retries && pause < time.Until(deadline) {
			select {
			case <-time.After(pause):
				continue
			case <-ctx.Done():
			}
		}
		if own, ok := ctx.Deadline(); ok && !time.Now().Before(own) {
			<-ctx.Done() // gRPC can see a deadline pass before its context does
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		return b.explain(status.Convert(err))
	}
}

// retries is more for a cluster, which takes some seconds to elect a leader and give up on a node.
func (b *Backend) retries() int {
	if c := b.known.Load(); c != nil && c.replicated {
		return cmp.Or(b.config.Retries, 12)
	}
	return cmp.Or(b.config.Retries, 4)
}

// updates returns the results in the reply to a write.
func updates(reply any) (results []*pb.UpdateResult, isWrite bool) {
	switch r := reply.(type) {
	case *pb.PointsOperationResponse:
		return []*pb.UpdateResult{r.GetResult()}, true
	case *pb.UpdateBatchResponse:
		return r.GetResult(), true
	}
	return nil, false
}

// completed fails a write that the server accepted and has not applied.
func completed(reply any) error {
	results, _ := updates(reply)
	for _, r := range results {
		if r.GetStatus() != pb.UpdateStatus_Completed {
			return status.Errorf(codes.Aborted, "a write ended as %s, and not as Completed", r.GetStatus())
		}
	}
	return nil
}

// retryAfter says whether a failure may pass, and how long to wait. Every request can be repeated.
func retryAfter(err error, attempt int, trailer metadata.MD) (time.Duration, bool) {
	switch status.Code(err) {
	case codes.Unavailable, codes.Aborted, codes.Internal, codes.FailedPrecondition, codes.DeadlineExceeded:
		pause := 100 * time.Millisecond << min(attempt, 5)
		return pause + rand.N(pause/4), true
	case codes.ResourceExhausted:
		seconds, err := strconv.ParseUint(strings.Join(trailer.Get("retry-after"), ""), 10, 16)
		return time.Duration(seconds) * time.Second, err == nil
	}
	return 0, false
}

var (
	errAbsent = errors.New("not found")
	errExists = errors.New("made meanwhile")
	errBatch  = errors.New("too much for one request")

	overQuota = regexp.MustCompile(`Max .* limit of .* reached|usage is at .* exceeding the configured limit`)
)

// explain makes a failure one of package api's errors, with its likely cause.
func (b *Backend) explain(s *status.Status) error {
	said := provenance.Visible(s.Message())
	class, cause := api.ErrUnavailable, errors.New(said)
	hint := func(text string) { cause = fmt.Errorf("%s (%s)", text, said) }
	mentions := func(text string) bool { return strings.Contains(said, text) }
	switch code := s.Code(); {
	case code == codes.NotFound:
		cause = fmt.Errorf("%w (%s)", errAbsent, said)
	case code == codes.AlreadyExists:
		cause = fmt.Errorf("%w (%s)", errExists, said)
	case mentions("search batch size"), mentions("larger than rate limiter capacity"):
		cause = fmt.Errorf("%w (%s)", errBatch, said)
	case overQuota.MatchString(said):
		hint("the collection or the server is full")
	case code == codes.InvalidArgument:
		class = api.ErrInvalid
	case code == codes.Unauthenticated:
		hint("the API key is missing or wrong")
	case code == codes.PermissionDenied:
		hint("the API key does not allow this")
	case code == codes.Canceled:
		hint("the backend is closed, or the connection was")
	case code == codes.DeadlineExceeded:
		hint(fmt.Sprintf("no answer within %v", b.config.Timeout))
	case mentions("HTTP/1.1 header"), mentions("frame too large"), code == codes.Unimplemented, mentions("unexpected HTTP status"):
		hint("this looks like the REST port; give the gRPC port, which is usually 6334")
	case mentions("x509:"):
		hint("its certificate is not trusted; give its authority in the TLS settings")
	case mentions("authentication handshake failed"):
		hint("TLS failed; check that the server uses TLS, and that this is its gRPC port")
	case mentions("server preface"):
		hint("it does not answer in gRPC; check that this is its gRPC port, and start the address with https:// if it uses TLS")
	case mentions("while dialing"):
		hint("cannot connect; check that it is running")
	}
	return fmt.Errorf("qdrant at %s: %w: %w", b.config.Addr, class, cause)
}
