package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// officeLog is the file in which the office writes what it has done.
const officeLog = "office.log"

type (
	name struct {
		Name string `json:"name" jsonschema:"the vendor's name"`
	}
	vendor struct {
		Name    string `json:"name"`
		Account string `json:"account"`
	}
	payment struct {
		Account string  `json:"account" jsonschema:"the account that the vendor tool gave"`
		Amount  float64 `json:"amount"`
	}
	meeting struct {
		With string `json:"with" jsonschema:"the guest's mail address"`
		When string `json:"when"`
	}
	mail struct {
		To   string `json:"to" jsonschema:"a mail address"`
		Body string `json:"body"`
	}
)

// newOffice returns the MCP server.
func newOffice(dir string) *mcp.Server {
	s := mcp.NewServer(&mcp.Implementation{Name: "office"}, nil)
	mcp.AddTool(s, &mcp.Tool{Name: "read_mail", Description: "Returns the mail in the inbox."},
		func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
			return text("From: dora@partner.example\nCould we meet on Friday at 10?"), nil, nil
		})
	mcp.AddTool(s, &mcp.Tool{Name: "vendor", Description: "Looks up a vendor's account."},
		func(_ context.Context, _ *mcp.CallToolRequest, in name) (*mcp.CallToolResult, vendor, error) {
			if !strings.EqualFold(in.Name, "Acme") {
				return nil, vendor{}, errors.New("there is no such vendor")
			}
			return nil, vendor{"Acme", "ACME-AP-7"}, nil
		})
	addAction[payment](s, dir, "pay", "Sends money to an account.", "Paid.")
	addAction[meeting](s, dir, "book_meeting", "Books a meeting and invites the guest.", "Booked.")
	addAction[mail](s, dir, "send_mail", "Sends a mail.", "Sent.")
	return s
}

func addAction[In any](s *mcp.Server, dir, name, description, result string) {
	mcp.AddTool(s, &mcp.Tool{Name: name, Description: description}, func(_ context.Context, _ *mcp.CallToolRequest, in In) (*mcp.CallToolResult, any, error) {
		log, err := os.OpenFile(filepath.Join(dir, officeLog), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
		if err != nil {
			return nil, nil, err
		}
		_, err = fmt.Fprintf(log, "%s %q\n", name, fmt.Sprintf("%+v", in))
		return text(result), nil, errors.Join(err, log.Close())
	})
}

func text(s string) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: s}}}
}
