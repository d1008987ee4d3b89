package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/embedded"
	"github.com/colorfast/colorfast/adapter/lexical"
	"github.com/colorfast/colorfast/cmd/colorfast/internal/replay"
	"github.com/colorfast/colorfast/cmd/colorfast/internal/transcript"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/plugin"
)

func openData(ts *testscript.TestScript) api.Monitor {
	policy, err := gate.LoadPolicy(ts.MkAbs("policy.yaml"))
	ts.Check(err)
	m, err := embedded.Open(context.Background(), ts.MkAbs("data"), lexical.New(), policy)
	ts.Check(err)
	return m
}

// play takes a transcript through m, prints each call's tool and outcome, and closes m.
func play(ts *testscript.TestScript, m api.Monitor, file string) {
	defer m.Close()
	ts.Check(replay.Run(context.Background(), m, strings.NewReader(ts.ReadFile(file)), func(_ *transcript.Conversation, verdicts []replay.Verdict) error {
		for _, v := range verdicts {
			fmt.Fprintln(ts.Stdout(), v.Tool, v.Outcome)
		}
		return nil
	}))
}

// agent FILE plays a transcript on ./data, as an agent in another process than the command.
func agent(ts *testscript.TestScript, _ bool, args []string) { play(ts, openData(ts), args[0]) }

// host CONFIG FILE is agent, through the command as a plugin.
func host(ts *testscript.TestScript, fails bool, args []string) {
	m, err := plugin.Launch(context.Background(), plugin.Config{ConfigFile: ts.MkAbs(args[0]), Embedder: lexical.New()})
	if fails && err != nil {
		fmt.Fprintln(ts.Stderr(), err)
		return
	}
	ts.Check(err)
	play(ts, m, args[1])
	if fails {
		ts.Fatalf("the plugin started")
	}
}

// claim ID uses an approval and never says how the call ended, as a host that crashes does.
func claim(ts *testscript.TestScript, _ bool, args []string) {
	m := openData(ts)
	defer m.Close()
	_, err := m.Claim(context.Background(), args[0])
	ts.Check(err)
}

// exits CODE PROGRAM ARGS... runs a program that must fail with that code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	if err := ts.Exec(args[1], args[2:]...); err == nil || err.Error() != "exit status "+args[0] {
		ts.Fatalf("want exit status %s, got %v", args[0], err)
	}
}

// capture NAME PATTERN sets a variable to the pattern's group in the last output.
func capture(ts *testscript.TestScript, _ bool, args []string) {
	m := regexp.MustCompile("(?m)" + args[1]).FindStringSubmatch(ts.ReadFile("stdout"))
	if m == nil {
		ts.Fatalf("no match for %s", args[1])
	}
	ts.Setenv(args[0], m[1])
}

// expand FILE replaces the variables in a file.
func expand(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(os.Expand(ts.ReadFile(args[0]), ts.Getenv)), 0o600))
}

// printable checks that the last command printed only ASCII text and a tree's lines.
func printable(ts *testscript.TestScript, _ bool, _ []string) {
	if bad := regexp.MustCompile(`[^\n -~│├└─]`).FindString(ts.ReadFile("stdout") + ts.ReadFile("stderr")); bad != "" {
		ts.Fatalf("printed %+q", bad)
	}
}

// sql FILE STATEMENT changes a database behind the monitor's back.
func sql(ts *testscript.TestScript, _ bool, args []string) {
	db, err := sqlite3.Open(ts.MkAbs(args[0]))
	ts.Check(err)
	defer db.Close()
	ts.Check(db.Exec(args[1]))
}

// await FILE waits for a background command to write a line to a file, and prints it.
func await(ts *testscript.TestScript, _ bool, args []string) {
	for range 1200 {
		if text, _ := os.ReadFile(ts.MkAbs(args[0])); strings.HasSuffix(string(text), "\n") {
			fmt.Fprintf(ts.Stdout(), "%s", text)
			return
		}
		time.Sleep(50 * time.Millisecond)
	}
	ts.Fatalf("nothing was written to %s", args[0])
}

// get URL prints the response.
func get(ts *testscript.TestScript, _ bool, args []string) {
	response, err := http.Get(args[0])
	ts.Check(err)
	defer response.Body.Close()
	ts.Check(response.Write(ts.Stdout()))
}

// embedders serves OpenAI's and Ollama's embedding calls at $EMBEDDERS. The models
// north and east have the same size and disagree. OpenAI's takes the key "sesame".
func embedders(ts *testscript.TestScript, _ bool, _ []string) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct{ Model string }
		_ = json.NewDecoder(r.Body).Decode(&request)
		vector := map[string]string{"north": "[0, 1]", "east": "[1, 0]"}[request.Model]
		switch key := r.Header.Get("Authorization"); {
		case r.URL.Path == "/api/embed":
			fmt.Fprintf(w, `{"embeddings": [%s]}`, vector)
		case key == "Bearer sesame":
			fmt.Fprintf(w, `{"data": [{"embedding": %s}]}`, vector)
		default:
			http.Error(w, `{"error": {"message": "wrong key"}}`, http.StatusUnauthorized)
		}
	}))
	ts.Defer(server.Close)
	ts.Setenv("EMBEDDERS", server.URL)
}
