package config

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"time"

	"github.com/colorfast/colorfast/adapter"
	"github.com/colorfast/colorfast/qdrant"
)

// Qdrant has the fields of qdrant.Config, with secrets and certificates by name.
type Qdrant struct {
	Addr       string `yaml:"addr"`
	Collection string `yaml:"collection"`
	Key        secret `yaml:",inline"`

	TLS      bool   `yaml:"tls"`
	CAFile   string `yaml:"ca_file"`
	CertFile string `yaml:"cert_file"`
	KeyFile  string `yaml:"cert_key_file"`

	ContentKey string   `yaml:"content_key"`
	Vector     string   `yaml:"vector"`
	Distance   string   `yaml:"distance"`
	Timeout    duration `yaml:"timeout"`
	Retries    *uint8   `yaml:"retries"`

	Shards           uint32 `yaml:"shards"`
	ShardKey         string `yaml:"shard_key"`
	Replicas         uint32 `yaml:"replicas"`
	WriteConsistency uint32 `yaml:"write_consistency"`
	Ordering         string `yaml:"ordering"`
	ReadConsistency  string `yaml:"read_consistency"`
}

func (q *Qdrant) open(ctx context.Context) (adapter.Backend, error) {
	c, err := q.config()
	if err != nil {
		return nil, invalid{fmt.Errorf("qdrant: %w", err)}
	}
	return qdrant.NewBackend(ctx, c)
}

func (q *Qdrant) config() (c qdrant.Config, err error) {
	c = qdrant.Config{
		Addr: q.Addr, Collection: q.Collection, ContentKey: q.ContentKey, Vector: q.Vector, Distance: q.Distance, Timeout: time.Duration(q.Timeout),
		Shards: q.Shards, ShardKey: q.ShardKey, Replicas: q.Replicas, WriteConsistency: q.WriteConsistency, Ordering: q.Ordering, ReadConsistency: q.ReadConsistency,
	}
	if q.Retries != nil {
		c.Retries = cmp.Or(int(*q.Retries), -1) // there, zero is the default
	}
	if c.APIKey, err = q.Key.read(); err != nil {
		return c, err
	}
	c.TLS, err = q.tls()
	return c, err
}

// tls returns nil if nothing but the address can turn TLS on.
func (q *Qdrant) tls() (*tls.Config, error) {
	if !q.TLS && q.CAFile+q.CertFile+q.KeyFile == "" {
		return nil, nil
	}
	c := &tls.Config{}
	if q.CAFile != "" {
		pem, err := readText(q.CAFile)
		if err != nil {
			return nil, fmt.Errorf("ca_file: %w", err)
		}
		if c.RootCAs = x509.NewCertPool(); !c.RootCAs.AppendCertsFromPEM([]byte(pem)) {
			return nil, errors.New("ca_file holds no PEM certificate")
		}
	}
	if q.CertFile+q.KeyFile != "" {
		pair, err := tls.LoadX509KeyPair(q.CertFile, q.KeyFile)
		if err != nil {
			return nil, fmt.Errorf("cert_file and cert_key_file: %w", err)
		}
		c.Certificates = []tls.Certificate{pair}
	}
	return c, nil
}
