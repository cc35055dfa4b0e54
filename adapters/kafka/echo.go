package kafka

import (
	"slices"

	"jmsgate/adapters/kafka/internal/fetch"
	"jmsgate/semantics"
)

// maxEchoBytes bounds the echoes of all claims together.
const maxEchoBytes = 16 << 20

// echo has the gateway's own confirmed sends to a part, at consecutive offsets, until
// they are first read. So they need not be fetched and decoded. It is only a cache.
type echo struct {
	from     int64
	messages []*semantics.Message
}

func (e *echo) end() int64               { return e.from + int64(len(e.messages)) }
func (e *echo) covers(offset int64) bool { return e.from <= offset && offset < e.end() }

func costOf(m *semantics.Message) int { return entryCost + len(m.Head()) + len(m.Body()) }

// echo hands a job's confirmed sends to the claims on their queues that this gateway has.
func (b *Backend) echo(j *job) {
	for sends := j.sends; j.echoable && len(sends) > 0; {
		run := 1
		for run < len(sends) && sends[run].follows(sends[run-1]) {
			run++
		}
		b.echoRun(sends[:run])
		sends = sends[run:]
	}
}

func (s send) follows(last send) bool {
	return s.to == last.to && s.record.Partition == last.record.Partition && s.record.Offset == last.record.Offset+1
}

func (b *Backend) echoRun(sends []send) {
	to, first := sends[0].to, sends[0].record
	partition := fetch.Partition{Topic: first.Topic, ID: b.reader.IDOf(first.Topic), Number: first.Partition}
	b.ledger.mu.Lock()
	defer b.ledger.mu.Unlock()
	if c := to.reader; c != nil && c.partOf[partition] != nil && first.Offset >= 0 { // a retry may get no offset
		c.partOf[partition].addEcho(first.Offset, sends)
	}
}

// addEcho is called under the ledger's lock, as are all that touch an echo.
func (p *part) addEcho(from int64, sends []send) {
	l, end := p.claim.ledger, from+int64(len(sends))
	p.log.Vouch(from, end)
	if end <= p.leased { // the tail was quicker
		return
	}
	if from != p.echo.end() {
		p.dropEcho(p.echo.end())
		p.echo.from = from
	}
	for _, s := range sends {
		p.echo.messages, l.echoBytes = append(p.echo.messages, s.message), l.echoBytes+costOf(s.message)
	}
	if l.echoBytes > maxEchoBytes { // readers that keep up lose little by this
		for c := range l.claims {
			c.dropEchoes()
		}
	}
}

func (c *claim) dropEchoes() {
	for _, p := range c.parts {
		p.dropEcho(p.echo.end())
	}
}

// dropEcho forgets the messages before an offset.
func (p *part) dropEcho(before int64) {
	e := &p.echo
	count := max(0, min(before, e.end())-e.from)
	for _, m := range e.messages[:count] {
		p.claim.ledger.echoBytes -= costOf(m)
	}
	clear(e.messages[:count])
	if e.from, e.messages = e.from+count, e.messages[count:]; len(e.messages) == 0 {
		e.messages = nil
	}
}

// readEcho adds to the page from an offset that the echo covers.
func (p *part) readEcho(offset int64, s span, page *semantics.Page, budget *int) {
	end := min(p.echo.end(), s.to)
	page.Entries = slices.Grow(page.Entries, min(int(end-offset), max(0, *budget)/entryCost))
	for first := offset; offset < end && (*budget > 0 || offset == first); offset++ {
		if m := p.echo.messages[offset-p.echo.from]; p.progress.IsPending(offset) {
			page.Entries, *budget = append(page.Entries, p.entry(s, offset, m)), *budget-entryCost-len(m.Body())
		}
	}
	page.Next, p.begun = s.at(offset), true
	p.dropEcho(offset)
}
