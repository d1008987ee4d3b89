package qdrant

import (
	"cmp"
	"crypto/tls"
	"fmt"
	"net"
	"net/url"
	"strings"
	"time"

	pb "github.com/qdrant/go-client/qdrant"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/internal/filter"
)

// Config says where the points are kept. The zero Config is the collection
// "colorfast" on localhost:6334.
type Config struct {
	// Addr is the gRPC address, such as "localhost:6334". With "https://" before it,
	// the connection uses TLS. The port is 6334 if left out. For a cluster, give each
	// node's, with commas between them: when one fails, the next takes over.
	Addr       string
	Collection string
	// APIKey goes to another machine only over TLS, unless Addr starts with "http://".
	APIKey string
	TLS    *tls.Config // turns TLS on, with these authorities and certificates

	// ShardKey is where new points go in a collection with custom sharding.
	ShardKey string
	// ContentKey is the payload key that text is written under; "content" if empty.
	// Text is also read from "content", "page_content" and "data".
	ContentKey string
	// Vector names the vector to use, in a collection that has several.
	Vector string
	// Distance is cosine, dot, euclid or manhattan, and a collection with another is
	// refused. If it is empty, any is accepted and a new collection gets cosine.
	Distance string

	Timeout time.Duration // for one request and its retries; 30 seconds if zero
	Retries int           // after a failure that may pass; if zero, 4, or 12 for a replicated collection; none if negative

	// Shards and Replicas are for a new collection; the server's defaults if zero.
	Shards, Replicas uint32
	// WriteConsistency is how many replicas of a new collection must take a write;
	// a majority of Replicas if zero.
	WriteConsistency uint32
	// Ordering is weak, medium or strong. If empty, it is medium for a replicated collection.
	Ordering string
	// ReadConsistency is one, majority, quorum or all; one if empty. The others return only what several
	// replicas agree on, and majority and all fail while a node is down.
	ReadConsistency string
}

var (
	distances = map[string]pb.Distance{
		"cosine": pb.Distance_Cosine, "dot": pb.Distance_Dot, "euclid": pb.Distance_Euclid, "manhattan": pb.Distance_Manhattan,
	}
	orderings = map[string]*pb.WriteOrdering{
		"weak":   {Type: pb.WriteOrderingType_Weak},
		"medium": {Type: pb.WriteOrderingType_Medium},
		"strong": {Type: pb.WriteOrderingType_Strong},
	}
	consistencies = map[string]*pb.ReadConsistency{
		"one":      pb.NewReadConsistencyFactor(1),
		"majority": pb.NewReadConsistencyType(pb.ReadConsistencyType_Majority),
		"quorum":   pb.NewReadConsistencyType(pb.ReadConsistencyType_Quorum),
		"all":      pb.NewReadConsistencyType(pb.ReadConsistencyType_All),
	}
)

// complete checks c and fills in its defaults. Each address becomes host:port.
func (c *Config) complete() error {
	c.Collection = cmp.Or(c.Collection, "colorfast")
	c.ContentKey = cmp.Or(c.ContentKey, filter.ContentKey)
	c.APIKey = strings.TrimSpace(c.APIKey) // a key from a file ends in a newline
	c.Timeout = cmp.Or(c.Timeout, 30*time.Second)
	c.Distance, c.Ordering, c.ReadConsistency = strings.ToLower(c.Distance), strings.ToLower(c.Ordering), strings.ToLower(c.ReadConsistency)
	if c.WriteConsistency == 0 && c.Replicas > 0 {
		c.WriteConsistency = c.Replicas/2 + 1
	}
	switch {
	case c.Distance != "" && distances[c.Distance] == pb.Distance_UnknownDistance:
		return invalid("the distance %q is not cosine, dot, euclid or manhattan", c.Distance)
	case c.Ordering != "" && orderings[c.Ordering] == nil:
		return invalid("the write ordering %q is not weak, medium or strong", c.Ordering)
	case c.ReadConsistency != "" && consistencies[c.ReadConsistency] == nil:
		return invalid("the read consistency %q is not one, majority, quorum or all", c.ReadConsistency)
	case c.Replicas > 0 && c.WriteConsistency > c.Replicas:
		return invalid("a write consistency of %d needs that many replicas, and there are %d", c.WriteConsistency, c.Replicas)
	case c.Timeout < 0:
		return invalid("the timeout is negative")
	case strings.HasPrefix(c.ContentKey, filter.Reserved):
		return invalid("the content key %q is reserved", c.ContentKey)
	case strings.ContainsFunc(c.APIKey, func(r rune) bool { return r < ' ' || r > '~' }):
		return invalid("the API key holds a character that is not printable ASCII; copy it again")
	}
	return c.completeAddr()
}

func (c *Config) completeAddr() error {
	nodes, schemes := strings.Split(c.Addr, ","), map[string]bool{}
	for i, node := range nodes {
		if node = strings.TrimSpace(node); !strings.Contains(node, "://") {
			node = "//" + node
		}
		u, err := url.Parse(node)
		if err != nil || u.User != nil || u.RawQuery != "" || strings.Trim(u.Path, "/") != "" || len(nodes) > 1 && u.Host == "" ||
			u.Scheme != "" && u.Scheme != "http" && u.Scheme != "https" {
			// The address is not repeated, since it might hold a secret.
			return invalid("Qdrant's address must look like localhost:6334 or https://qdrant.example.com:6334")
		}
		host := cmp.Or(u.Hostname(), "localhost")
		nodes[i], schemes[u.Scheme] = net.JoinHostPort(host, cmp.Or(u.Port(), "6334")), true
		if u.Scheme == "https" && c.TLS == nil {
			c.TLS = &tls.Config{}
		}
		if c.APIKey != "" && c.TLS == nil && u.Scheme == "" && host != "localhost" && !net.ParseIP(host).IsLoopback() {
			return invalid("the API key would travel unencrypted; use the address https://%s, or http://%[1]s on a network that you trust", nodes[i])
		}
	}
	if schemes["http"] && schemes["https"] {
		return invalid("the nodes' addresses mix http:// and https://")
	}
	c.Addr = strings.Join(nodes, ",")
	return nil
}

func invalid(format string, args ...any) error {
	return fmt.Errorf("%w: %s", api.ErrInvalid, fmt.Sprintf(format, args...))
}
