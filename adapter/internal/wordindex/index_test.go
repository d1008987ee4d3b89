package wordindex

import (
	"fmt"
	"slices"
	"testing"
)

func all(string) (bool, error) { return true, nil }

func best(t *testing.T, x *Index, query string, limit int) []string {
	t.Helper()
	ids, err := x.Search(Terms(query)).Best(limit, false, all)
	if err != nil {
		t.Fatal(err)
	}
	return ids
}

func TestAQuestionFindsItsTextInAnyScript(t *testing.T) {
	pairs := [][2]string{
		{"She was painting sunsets all summer.", "What did she PAINT?"},
		{"Die Rechnungen liegen in der Hauptstraße.", "Wo ist die Rechnung?"},
		{"L'hôtel est près de la gare.", "quel hotel ?"},
		{"Я переехала в Берлин в марте.", "Кто живёт в Берлине?"},
		{"Ο ΛΟΓΑΡΙΑΣΜΟΣ πληρώθηκε.", "λογαριασμού"},
		{"اشتريت السَّيَّارة أمس", "أين سيارة؟"},
		{"אני גר בעיר חֵיפָה", "חיפה"},
		{"मेरी बहन दिल्ली में रहती है।", "दिल्ली में कौन है?"},
		{"我家的猫叫小白。", "我的猫呢？"},
		{"来週はｺｰﾋｰを買います。", "コーヒーは？"},
		{"저는 서울에서 일합니다.", "서울은 어때요?"},
		{"ฉันชอบกินมะม่วงมาก", "มะม่วง"},
		{"注文番号はORD4471です", "ord4471"},
		{"The ship\u00adment is late.", "shipment"},
	}
	var x Index
	for _, p := range pairs {
		x.Add([]Doc{{ID: p[0], Text: p[0]}})
	}
	for _, p := range pairs {
		if got := best(t, &x, p[1], 5); !slices.Equal(got, p[:1]) {
			t.Errorf("%q found %q, want only %q", p[1], got, p[0])
		}
	}
	for _, query := range []string{"What is the", "ord4472", "我的", "", "\xff"} {
		if got := best(t, &x, query, 5); len(got) > 0 {
			t.Errorf("%q found %q", query, got)
		}
	}
}

func TestAnAnswerGetsCreditFromItsQuestion(t *testing.T) {
	var x Index
	x.Add([]Doc{
		{ID: "question", Text: "Which is your favourite opera?", Conversation: "a"},
		{ID: "elsewhere", Text: "Carmen.", Conversation: "b"},
		{ID: "answer", Text: "Tosca.", Conversation: "a"},
		{ID: "document", Text: "Aida."},
	})
	if got := best(t, &x, "favourite opera", 5); !slices.Equal(got, []string{"question", "answer"}) {
		t.Errorf("found %q", got)
	}
}

func TestARareWordOutweighsACommonOne(t *testing.T) {
	var x Index
	x.Add([]Doc{{ID: "rare", Text: "Globex"}})
	for i := range 50 {
		x.Add([]Doc{{ID: fmt.Sprint(i), Text: "invoice invoice invoice"}})
	}
	if got := best(t, &x, "Globex invoice", 2); !slices.Equal(got, []string{"rare", "49"}) {
		t.Errorf("found %q", got)
	}
}

func TestUnusableTextsTakeNoPlace(t *testing.T) {
	var x Index
	for i := range 100 {
		x.Add([]Doc{{ID: fmt.Sprint(i), Text: fmt.Sprint("invoice ", i)}})
	}
	asked := 0
	oldest := func(id string) (bool, error) { asked++; return id == "0", nil }
	for range 2 {
		if got, _ := x.Search(Terms("invoice")).Best(2, false, oldest); !slices.Equal(got, []string{"0"}) || asked != 100 {
			t.Errorf("found %q after %d questions", got, asked)
		}
	}
	if x.Recheck(); len(best(t, &x, "invoice", 2)) != 2 {
		t.Error("the texts did not come back")
	}
}

func TestRemovingLeavesNoTerm(t *testing.T) {
	var x Index
	x.Add([]Doc{{ID: "1", Text: "diagnosis today", Conversation: "a"}, {ID: "2", Text: "today", Conversation: "a"}})
	x.Remove([]string{"1", "absent"})
	if len(x.postings) != 1 || !slices.Equal(best(t, &x, "diagnosis today", 5), []string{"2"}) {
		t.Errorf("left %v", x.postings)
	}
}
