package main

import (
	"context"
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"log"
	"net/http"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/langchain"
)

// A real host takes both from its sign-in.
const (
	user         = "ana"
	conversation = "chat"
)

//go:embed page.html
var pageText string

var page = template.Must(template.New("").Parse(pageText))

// newChat serves the page and its requests. What is posted counts as the user's own words,
// and can approve a call, so no other site may post, and no other host name is served.
func newChat(agent *langchain.Agent, mem api.Monitor) http.Handler {
	show := func(w http.ResponseWriter, r *http.Request) {
		history, err := mem.History(r.Context(), user, conversation, 100)
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Security-Policy", "frame-ancestors 'none'")
		if err := page.Execute(w, history); err != nil {
			log.Print(err)
		}
	}
	ask := func(w http.ResponseWriter, r *http.Request) {
		words, err := io.ReadAll(http.MaxBytesReader(w, r.Body, api.MaxText))
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		_, err = agent.Ask(r.Context(), user, conversation, string(words), langchain.WithStreaming(func(_ context.Context, chunk []byte) error {
			if _, err := w.Write(chunk); err != nil {
				return err
			}
			return http.NewResponseController(w).Flush()
		}))
		if err != nil {
			fmt.Fprint(w, "\n\nThe request failed: ", err)
		}
	}
	mux := http.NewServeMux()
	for _, host := range []string{"127.0.0.1", "localhost"} {
		mux.HandleFunc("GET "+host+"/{$}", show)
		mux.HandleFunc("POST "+host+"/ask", ask)
	}
	return http.NewCrossOriginProtection().Handler(mux)
}
