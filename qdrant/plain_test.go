package qdrant_test

import (
	"database/sql"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"path/filepath"
	"testing"

	_ "github.com/ncruces/go-sqlite3/driver"
	"github.com/tidwall/gjson"

	"github.com/colorfast/colorfast/adapter"
	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/embedded"
	"github.com/colorfast/colorfast/adapter/lexical"
	"github.com/colorfast/colorfast/gate"
)

// A plainClient reads and writes a store with none of Colorfast's code.
type plainClient interface {
	get(id string) adapter.Point
	put(adapter.Point)
	remove(id string)
}

type restClient struct{ *place }

func (c restClient) get(id string) adapter.Point {
	r := gjson.Get(c.rest("GET", "/points/"+id, ""), "result")
	p := adapter.Point{
		ID: id, Text: r.Get("payload.content").Str, Scope: r.Get("payload.colorfast_scope").Str,
		Shelf: adapter.Shelf(r.Get("payload.colorfast_shelf").Str), Message: r.Get("payload.colorfast_message").Bool(),
	}
	must(c.t, json.Unmarshal([]byte(r.Get("vector").Raw), &p.Vector))
	return p
}

func (c restClient) put(p adapter.Point) {
	payload := map[string]any{"content": p.Text, "colorfast_shelf": p.Shelf, "colorfast_message": p.Message}
	if p.Scope != "" {
		payload["colorfast_scope"] = p.Scope
	}
	if p.Metadata != nil {
		must(c.t, json.Unmarshal(p.Metadata, &payload))
	}
	body, err := json.Marshal(map[string]any{"id": p.ID, "vector": p.Vector, "payload": payload})
	must(c.t, err)
	c.rest("PUT", "/points?wait=true", fmt.Sprintf(`{"points":[%s]}`, body))
}

func (c restClient) remove(id string) {
	c.rest("POST", "/points/delete?wait=true", `{"points":["`+id+`"]}`)
}

type sqlClient struct {
	t  *testing.T
	db *sql.DB
}

func openEmbedded(t *testing.T, policy gate.Policy) (api.Monitor, plainClient) {
	dir := t.TempDir()
	m, err := embedded.Open(t.Context(), dir, lexical.New(), policy)
	must(t, err)
	t.Cleanup(func() { must(t, m.Close()) })
	db, err := sql.Open("sqlite3", filepath.Join(dir, embedded.ContentFile))
	must(t, err)
	t.Cleanup(func() { must(t, db.Close()) })
	return m, sqlClient{t, db}
}

func (c sqlClient) get(id string) adapter.Point {
	p := adapter.Point{ID: id, Vector: make([]float32, lexical.Dimensions)}
	var vector []byte
	must(c.t, c.db.QueryRow("SELECT scope, shelf, message, text, vector FROM points WHERE id = ?", id).Scan(&p.Scope, &p.Shelf, &p.Message, &p.Text, &vector))
	_, err := binary.Decode(vector, binary.LittleEndian, p.Vector)
	must(c.t, err)
	return p
}

func (c sqlClient) put(p adapter.Point) {
	vector, err := binary.Append(nil, binary.LittleEndian, p.Vector)
	must(c.t, err)
	_, err = c.db.Exec("REPLACE INTO points VALUES (?, ?, ?, ?, ?, ?, ?)", p.ID, p.Scope, string(p.Shelf), p.Message, p.Text, string(p.Metadata), vector)
	must(c.t, err)
}

func (c sqlClient) remove(id string) {
	_, err := c.db.Exec("DELETE FROM points WHERE id = ?", id)
	must(c.t, err)
}
