package qdrant

import (
	"errors"
	"strings"
	"testing"

	"github.com/colorfast/colorfast/adapter/api"
)

func TestAddresses(t *testing.T) {
	for addr, want := range map[string]string{
		"":                                  "localhost:6334",
		":7000":                             "localhost:7000",
		" [::1]:7000\n":                     "[::1]:7000",
		"http://qdrant":                     "qdrant:6334",
		"https://db.example":                "db.example:6334",
		"https://a.example, b.example:7000": "a.example:6334,b.example:7000",
		"https://db.example:443/":           "db.example:443",
	} {
		c := Config{Addr: addr, APIKey: "secret", Replicas: 3}
		if err := c.complete(); err != nil || c.Addr != want || (c.TLS != nil) != strings.HasPrefix(addr, "https") || c.WriteConsistency != 2 {
			t.Errorf("%q gives %+v, %v; want %s", addr, c, err, want)
		}
	}
}

func TestBadSettings(t *testing.T) {
	for want, c := range map[string]Config{
		"unencrypted":      {Addr: "db.example:6334", APIKey: "secret"},
		"must look like":   {Addr: "https://me:secret@db.example"},
		"localhost:6334":   {Addr: "localhost:port"},
		"address must":     {Addr: "http://localhost:6334/collections/a"},
		"mix http":         {Addr: "http://a.example,https://b.example"},
		"must look":        {Addr: "a.example,"},
		"printable":        {APIKey: "“secret”"},
		"distance":         {Distance: "l2"},
		"ordering":         {Ordering: "total"},
		"read consistency": {ReadConsistency: "most"},
		"replicas":         {Replicas: 2, WriteConsistency: 3},
		"negative":         {Timeout: -1},
		"reserved":         {ContentKey: "colorfast_scope"},
	} {
		if err := c.complete(); !errors.Is(err, api.ErrInvalid) || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
