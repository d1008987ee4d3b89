package wordindex

// An Overlap says what a text has in common with a query.
type Overlap struct {
	Share float32 // of the query's words, by weight, that the text has

	// The rest is for an answer.
	Answer   bool
	Question string  // the ID of the message before it
	Asked    float32 // the share that only that message has
	Likeness float32 // of that message's words and the query's, numbers aside; from 0 to 1
}

// Overlap compares a text with the query.
func (s Scores) Overlap(id string) (o Overlap) {
	x := s.index
	n, ok := x.numbers[id]
	if !ok {
		return o
	}
	question := x.question(n)
	common := 0
	for _, t := range s.terms {
		postings := x.postings[t.Term]
		asked := question >= 0 && lists(postings, question)
		if lists(postings, n) {
			o.Share += t.share
		} else if asked {
			o.Asked += t.share
		}
		if asked && !t.Numeric() {
			common++
		}
	}
	if o.Answer = x.docs[n].answer; question >= 0 {
		o.Question = x.names[question].id
		o.Likeness = float32(2*common) / float32(max(1, s.words+int(x.names[question].words)))
	}
	return o
}

// question returns the message that a text answers, or a negative number.
func (x *Index) question(n int32) int32 {
	if d := &x.docs[n]; d.answer && d.previous >= 0 && !x.docs[d.previous].answer {
		return d.previous
	}
	return -1
}

// Beyond returns those of some terms that a text lacks.
func (x *Index) Beyond(id string, terms []Term) (lacked []Term) {
	n, ok := x.numbers[id]
	for _, term := range terms {
		if !ok || !lists(x.postings[term], n) {
			lacked = append(lacked, term)
		}
	}
	return lacked
}
