package lexical_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/tmc/langchaingo/embeddings"

	"github.com/colorfast/colorfast/adapter/lexical"
)

var embedder embeddings.Embedder = lexical.New()

func similarity(t testing.TB, a, b string) (sum float64) {
	t.Helper()
	query, err := embedder.EmbedQuery(t.Context(), a)
	if err != nil {
		t.Fatal(err)
	}
	documents, err := embedder.EmbedDocuments(t.Context(), []string{b})
	if err != nil || len(query) != lexical.Dimensions {
		t.Fatal(len(query), err)
	}
	for i, x := range query {
		sum += float64(x) * float64(documents[0][i])
	}
	return sum
}

func TestSharedWordsAreNear(t *testing.T) {
	for _, c := range [][3]string{
		{"Pay Acme", "Acme's account is ACME-AP-7.", "The team lunch is on Friday."},
		{"invoices", "an invoice came", "a parcel came"},
		{"счёт Акме", "Оплатите счёт компании Акме", "Обед будет в пятницу"},
		{"发票", "请支付这张发票", "星期五一起吃午饭"},
		{"請求書", "この請求書を払ってください", "金曜日に昼食を食べます"},
		{"ใบแจ้งหนี้", "กรุณาชำระใบแจ้งหนี้นี้", "วันศุกร์กินข้าวกลางวัน"},
		{"فاتورة", "ادفع الفاتورة اليوم", "الغداء يوم الجمعة"},
		{"चालान", "कृपया चालान का भुगतान करें", "शुक्रवार को भोजन है"},
	} {
		if near, far := similarity(t, c[0], c[1]), similarity(t, c[0], c[2]); near < far+0.1 {
			t.Errorf("%q is %.2f from %q and %.2f from %q", c[0], near, c[1], far, c[2])
		}
	}
}

func TestSpellingsOfOneTextAreEqual(t *testing.T) {
	if s := similarity(t, "Café ACME 12", "cafe\u0301,\r\nａｃｍｅ １２!"); s < 0.99999 {
		t.Errorf("similarity = %v", s)
	}
}

// Stored vectors are compared with new ones, so the function must not drift.
func TestVectorsAreStable(t *testing.T) {
	v, _ := embedder.EmbedQuery(t.Context(), "pay")
	var got []int
	for i, x := range v {
		if x != 0 {
			got = append(got, int(math.Copysign(float64(i), float64(x))))
		}
	}
	if want := []int{-168, -249, -265}; !slices.Equal(got, want) {
		t.Errorf("the signed places of %q are %v, want %v", "pay", got, want)
	}
}

func TestCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := embedder.EmbedDocuments(ctx, []string{"a"}); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}

func FuzzEveryTextHasAUnitVector(f *testing.F) {
	for _, text := range []string{"", " \n", "?!", "😀", "\xff\xfe", "a", "中", "\u0301", strings.Repeat("long ", 1000)} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if s := similarity(t, text, text); !(math.Abs(s-1) < 1e-5) {
			t.Errorf("%q has squared length %v", text, s)
		}
	})
}
