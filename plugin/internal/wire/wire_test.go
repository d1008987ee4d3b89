package wire

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"strings"
	"testing"

	"github.com/colorfast/colorfast/plugin/internal/pb"
	"github.com/colorfast/colorfast/provenance"
)

func TestEverySentinelIsListed(t *testing.T) {
	files, _ := filepath.Glob("../../../adapter/api/*.go")
	found := 0
	for _, name := range files {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			if spec, ok := node.(*ast.ValueSpec); ok && strings.HasPrefix(spec.Names[0].Name, "Err") {
				found++
				if Sentinels[spec.Names[0].Name] == nil {
					t.Errorf("api.%s would lose its identity: add it to Sentinels", spec.Names[0].Name)
				}
			}
		}
	}
	if found == 0 {
		t.Fatal("found no errors in package api")
	}
}

func TestEnumsAgree(t *testing.T) {
	plain := strings.NewReplacer("TRUST_", "", "RISK_", "", "_", "-")
	for n, name := range pb.Trust_name {
		if got := To[provenance.Trust](pb.Trust(n)); !strings.EqualFold(got.String(), plain.Replace(name)) {
			t.Errorf("%s is read as %s", name, got)
		}
	}
	for n, name := range pb.Risk_name {
		if got := To[provenance.Risk](pb.Risk(n)); !strings.EqualFold(got.String(), plain.Replace(name)) {
			t.Errorf("%s is read as %s", name, got)
		}
	}
}

func TestAFieldWithoutAPartnerIsRefused(t *testing.T) {
	type grown struct{ ID, Extra string }
	for direction, convert := range map[string]func(){
		"to the message":   func() { To[*pb.Ref](grown{}) },
		"from the message": func() { To[grown](&pb.Ref{}) },
	} {
		t.Run(direction, func(t *testing.T) {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.Contains(got, "Extra has no partner") {
					t.Errorf("panic = %s", got)
				}
			}()
			convert()
		})
	}
}
