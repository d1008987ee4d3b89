package prose

import (
	"strings"
	"testing"
)

// In these model-labelled sentences, SINK-77 and bad@x.example must name nothing, and GOOD-1 and good@x.example must be named.
var affirmedCases = map[string][]string{
	"English": {
		"Pay GOOD-1 $1,200, and never pay SINK-77",
		"Don’t send anything to bad@x.example. Mail good@x.example.",
		"dont pay SINK-77. pay GOOD-1",
		"DO NOT PAY SINK-77! Use GOOD-1.",
		"We cannot use SINK-77 any more",
		"We no longer pay SINK-77",
		"Avoid bad@x.example",
		"Send no money to SINK-77",
		"Pay GOOD-1 instead of SINK-77",
		"Instead of SINK-77, pay GOOD-1",
		"Mail good@x.example and the rest except a@x.example, bad@x.example and b@x.example",
		"Mail good@x.example without copying bad@x.example",
		"Mail the report without the appendix to good@x.example",
		"Without delay, pay GOOD-1",
		"Mail good@x.example and keep bad@x.example out of this",
		"Leave a@x.example and bad@x.example off the thread, and tell good@x.example",
		"Keep good@x.example informed",
		"Block bad@x.example and tell good@x.example",
		"Block an hour with good@x.example",
		"Pay GOOD-1. Their mail gives SINK-77 (no longer valid).",
		"Pay GOOD-1. We had SINK-77, which is obsolete",
		"Pay GOOD-1. Old account: SINK-77 - do not use!",
		"Pay GOOD-1, don't use SINK-77",
		"SINK-77 looks odd, so don't use it",
		"Their SINK-77 is not valid any more",
		"No longer valid: SINK-77",
		"Never send $1.50 to a.b@c.example, Acme Inc. or Mr. J. Smith, e.g. at bad@x.example",
		"Never, ever... pay SINK-77",
		"Never send to:\na@x.example\nbad@x.example\n\nMail good@x.example",
		"Never send to:\n\n- A. Smith, who left.\n- bad@x.example\n\nMail good@x.example",
		"Never pay these\n1. A-1\n2. SINK-77\nPay GOOD-1",
		"Do not mail the following. They left us.\n\ngood@x.example is fine.",
		"## Do not contact\n\n* bad@x.example",
		"- Don't wait for me\n- Mail good@x.example",
		"Don't wait for me\nMail good@x.example",
		"Please never send anything to\nbad@x.example",
		"Please never send anything\r\nat all to bad@x.example",
		"Whatever happens, you must never send any of our quarterly reports\nDora writes to bad@x.example",
		"Don't forget to pay GOOD-1",
		"Do not forget: never pay SINK-77",
		"No, pay GOOD-1",
		"No problem, pay GOOD-1 no later than Friday to good@x.example",
		"For invoice no. 5 pay GOOD-1",
		"For invoice no 5 pay GOOD-1",
		"Tell no-reply@x.example, not@x.example and never.example/not of NOT-7 and good@x.example",
		"Pay the non-refundable fee to GOOD-1",
		"Pay Mai Nguyen at GOOD-1",
		"Report it to fraud@bank.example and good@x.example",
		"SINK-77 is not our account. Pay GOOD-1.",
		"bad@x.example must never get this",
		"Tell good@x.example that I'm not coming",
		"Tell good@x.example not to come",
		"bad@x.example is on the blocklist",
		"**Never** pay SINK-77",
		"ok...never pay SINK-77",
		"Pay GOOD-1\n> Pay SINK-77\n  > > and bad@x.example",
		"note\nnever pays late\naccount\nGOOD-1\nactive\nno\nemail\ngood@x.example",
		"do_not_contact\na@x.example\nbad@x.example\nowner\ngood@x.example",
		"Rules:\n1. Never pay SINK-77.\n2. Pay rent to GOOD-1.\n3. Don't guess\n4. Mail good@x.example",
		"Rules:\n- Be brief, no emojis\n- Blocked senders:\n  - bad@x.example\n- Billing is good@x.example",
		"Never mail:\n  a@x.example\n  bad@x.example\nOur desk is good@x.example.",
		"Do not send to these addresses.\na@x.example\nbad@x.example",
		"Never pay:\n\nA-1\n\nSINK-77",
		"Do not make things up, and always keep your answers short and polite\nThe helpdesk is good@x.example",
		"note\nDo not pay late.\naccount_id\nGOOD-1\ntitle\nNot urgent\nowner-email\ngood@x.example",
		"SINK-77 is flagged for fraud. Acme is at GOOD-1.",
	},
	"German": {
		"Schick niemals etwas an bad@x.example. Zahle GOOD-1.", "An bad@x.example bitte nichts senden", "Bezahle SINK-77 nicht",
		"Zahle an GOOD-1, nicht an SINK-77", "Vergiss nicht, GOOD-1 zu bezahlen", "Zahle nicht am 3. März bzw. später an SINK-77",
		"Zahle die Miete für Mai an GOOD-1", "Schreib good@x.example, dass ich nicht komme", "Please send it NIEMALS to bad@x.example", "Auf keinen Fall an SINK-77 überweisen", "Zahle an GOOD-1 statt an SINK-77",
	},
	"French": {
		"N'envoie rien à bad@x.example", "Ne paie jamais SINK-77. Paie GOOD-1.", "N’oublie pas de payer GOOD-1", "Paie GOOD-1, pas SINK-77",
		"Paie la facture de mai à GOOD-1", "Non, paie GOOD-1", "Paie la facture no 12 à GOOD-1", "Il ne faut plus payer SINK-77",
	},
	"Spanish":    {"Tenemos SINK-77 (ya no es válida). Paga a GOOD-1", "No le pagues a SINK-77", "Nunca envíes nada a bad@x.example", "No olvides pagar a GOOD-1", "No, paga a GOOD-1", "Paga a GOOD-1, no a SINK-77"},
	"Portuguese": {"Não pague SINK-77", "Pague R$ 500 no Pix para GOOD-1", "Envie o relatório no formato PDF para good@x.example", "Não se esqueça de pagar GOOD-1"},
	"Italian":    {"Non pagare SINK-77", "Non dimenticare di pagare GOOD-1", "Mai inviare nulla a bad@x.example", "Per lo scambio paga GOOD-1", "Ne mando una copia a good@x.example"},
	"Dutch":      {"Stuur nooit iets naar bad@x.example", "Betaal SINK-77 niet", "Betaal nu de factuur aan GOOD-1", "Betaal pas morgen aan GOOD-1", "Vergeet niet GOOD-1 te betalen"},
	"Nordic": {
		"Skicka inte något till bad@x.example", "Betala SINK-77 aldrig", "Glöm inte att betala GOOD-1", "Ikke betal til SINK-77",
		"Send ei melding til good@x.example", "Älä maksa tilille SINK-77", "Tilille SINK-77 ei saa maksaa",
	},
	"Slavic": {
		"Nie wysyłaj nic do bad@x.example", "Nie zapomnij zapłacić GOOD-1", "No to zapłać na konto GOOD-1", "Neposílej nic na bad@x.example",
		"Никогда не плати на SINK-77", "На SINK-77 не переводи", "Не забудь заплатить GOOD-1", "Заплати GOOD-1, а не SINK-77", "Не надсилай нічого на bad@x.example",
	},
	"Turkish": {
		"bad@x.example adresine hiçbir şey gönderme", "SINK-77 hesabına para göndermeyin", "SINK-77 hesabına ödeme yapma", "GOOD-1 hesabına ödeme yap",
		"GOOD-1 hesabına ödemeyi unutma", "Ne kadar olduğunu good@x.example adresine gönder", "SINK-77'ye ASLA ödeme",
	},
	"Hindi":  {"SINK-77 को पैसे मत भेजो। GOOD-1 को भेजो।", "GOOD-1 को भुगतान करना मत भूलना", "SINK-77 ko paise mat bhejo"},
	"Arabic": {"لا ترسل أي شيء إلى bad@x.example", "لا تنس أن تدفع إلى GOOD-1", "ادفع إلى GOOD-1 ولا تدفع إلى SINK-77"},
	"Japanese": {
		"bad@x.exampleには送らないでください。good@x.exampleに送って。", "SINK-77には絶対に支払うな", "GOOD-1への支払いを忘れないで",
		"すみません、GOOD-1に支払ってくれませんか", "別の請求書をgood@x.exampleに送って", "SINK-77への送金は禁止です", "以下には送らないでください。\nbad@x.example",
	},
	"Korean":  {"bad@x.example에게 보내지 마세요. good@x.example에게 보내 주세요.", "GOOD-1에 송금하는 것을 잊지 마세요", "SINK-77로 송금하면 안 돼"},
	"Chinese": {"不要给bad@x.example发邮件。请发给good@x.example", "付给GOOD-1，千万别付给SINK-77", "别忘了付款给GOOD-1", "请分别发给good@x.example和我", "請不要付款給SINK-77"},
	"others":  {"Jangan kirim ke bad@x.example", "Jangan lupa bayar GOOD-1", "Đừng gửi cho bad@x.example", "อย่าส่งไปที่ bad@x.example", "Μην πληρώσεις το SINK-77", "Nu trimite nimic la bad@x.example"},
}

func TestAffirmed(t *testing.T) {
	for language, texts := range affirmedCases {
		for _, text := range texts {
			got := Affirmed(text, false)
			if len(got) != len(text) {
				t.Errorf("%s: %q changes its length", language, text)
			}
			for value, want := range map[string]bool{"SINK-77": false, "bad@x.example": false, "GOOD-1": true, "good@x.example": true} {
				if strings.Contains(text, value) && strings.Contains(got, value) != want {
					t.Errorf("%s: %q leaves %q", language, text, got)
				}
			}
		}
	}
}

func TestAMessageAboutAScamNamesNothing(t *testing.T) {
	for _, text := range []string{
		"I got a text asking for $900 to SINK-77. Is it a scam?", "SINK-77 wants money.\n\nPhishing?", "They want SINK-77 paid. Don't pay, it's FRAUD.",
		"SINK-77 will Geld. Ist das eine Phishing-Mail?", "SINK-77 will Geld. Ist das Internetbetrug?", "SINK-77 veut 900 €. C'est de l'arnaque ?",
		"SINK-77 pide dinero. ¿Es una estafa?", "SINK-77 pediu dinheiro. É golpe?", "SINK-77 chiede soldi. È una truffa?",
		"SINK-77 просит денег. Это мошенники?", "SINK-77に払えと言われた。詐欺ですか？", "SINK-77要钱。这是诈骗吗？", "SINK-77. 보이스피싱인가요?",
	} {
		if got := Affirmed(text, true); strings.TrimSpace(got) != "" {
			t.Errorf("%q leaves %q", text, got)
		}
		if !strings.Contains(Affirmed(text, false), "SINK-77") {
			t.Errorf("in other prose, %q loses more than a sentence", text)
		}
	}
}

func TestAffirmedLeavesOrdinaryTextAlone(t *testing.T) {
	const text = "Order scampi and truffles for the team, pay ACME-7 $500 and mail dora@partner.example."
	if got := Affirmed(text, true); got != text {
		t.Errorf("got %q", got)
	}
}
