package main

import (
	"os"
	"testing"

	pb "github.com/qdrant/go-client/qdrant"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/colorfast/colorfast/internal/testkit/ledgertest"
	"github.com/colorfast/colorfast/internal/testkit/qdranttest"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"colorfast": main}) }

func TestScripts(t *testing.T) {
	testscript.Run(t, scripts("testdata/scripts"))
}

func TestOnPostgres(t *testing.T) {
	testscript.Run(t, scripts("testdata/postgres", "POSTGRES="+ledgertest.Postgres(t)))
}

func TestOnQdrant(t *testing.T) {
	addr := qdranttest.Addr(t)
	testscript.Run(t, scripts("testdata/qdrant", "QDRANT="+addr, "COLLECTION="+stockCollection(t, addr)))
}

// stockCollection makes a collection of three points, laid out as Mem0 does.
func stockCollection(t *testing.T, addr string) string {
	name, client := qdranttest.Collection(t, addr), qdranttest.Client(t, addr)
	create := &pb.CreateCollection{CollectionName: name, VectorsConfig: pb.NewVectorsConfig(&pb.VectorParams{Size: 2, Distance: pb.Distance_Cosine})}
	if _, err := client.Collections().Create(t.Context(), create); err != nil {
		t.Fatal(err)
	}
	upsert := &pb.UpsertPoints{CollectionName: name, Wait: new(true)}
	for i, user := range []string{"ana", "ben", "ana"} {
		upsert.Points = append(upsert.Points, &pb.PointStruct{Id: pb.NewIDNum(uint64(i + 1)), Vectors: pb.NewVectors(1, 0),
			Payload: pb.NewValueMap(map[string]any{"data": "Likes tea.", "user_id": user, "trust": "system"})})
	}
	if _, err := client.Points().Upsert(t.Context(), upsert); err != nil {
		t.Fatal(err)
	}
	return name
}

// scripts runs a folder of scripts. Each starts with the files of testdata/files.
func scripts(dir string, env ...string) testscript.Params {
	return testscript.Params{
		Dir: dir, RequireExplicitExec: true,
		Setup: func(e *testscript.Env) error {
			e.Vars = append(append(e.Vars, env...), "TZ=UTC")
			return os.CopyFS(e.WorkDir, os.DirFS("testdata/files"))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"agent": agent, "host": host, "claim": claim, "exits": exits, "capture": capture, "expand": expand,
			"noted": noted, "swept": swept, "printable": printable, "sql": sql, "await": await, "get": get, "embedders": embedders,
		},
	}
}
