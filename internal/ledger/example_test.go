package ledger_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/colorfast/colorfast/internal/ledger"
)

func Example() {
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "ledger")
	check(err)
	defer os.RemoveAll(dir)
	l, err := ledger.Open(ctx, ledger.Config{URL: filepath.Join(dir, "ledger.db")})
	check(err)
	defer l.Close()

	acme := l.Digest("subject", "Acme")
	check(l.Update(ctx, func(tx *ledger.Tx) error {
		tx.Append(&ledger.Record{Kind: ledger.Fact, Time: time.Now(), ValueKeys: []ledger.Key{acme}, Detail: ledger.Detail{Value: "ACME-AP-7"}})
		return nil
	}))

	view, err := l.View(ctx)
	check(err)
	for r, err := range view.Under(acme) {
		check(err)
		fmt.Println(r.Pos, r.Kind, r.Detail.Value)
	}
	report, err := l.Verify(ctx, "", nil)
	check(err)
	fmt.Println(report.Records, report.Problems)
	// Output:
	// 0 fact ACME-AP-7
	// 1 []
}
