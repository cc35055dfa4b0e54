package bridge

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"regexp"

	"jmsgate/gateway/bridge/amqpclient"
	"jmsgate/gateway/dialect"
	"jmsgate/semantics"
	"jmsgate/semantics/selector"
)

// refusedError is a remote's answer to some message, as against a failure to reach it.
type refusedError struct {
	error
	// proof is how many such refusals in a row show that the message itself is at fault; 0 is never.
	proof int
	// doubtful says that they show it only once the target has taken a later message.
	doubtful bool
}

func (r refusedError) convicts(t *taken) bool {
	return r.proof > 0 && t.refusals >= r.proof && (t.overtaken || !r.doubtful)
}

// faultOfMessage matches the brokers' words for a message that is too large or malformed.
var faultOfMessage = regexp.MustCompile(`(?i)message-size-exceeded|decode-error|invalid-field` +
	`|(frame size|data length|header length|number of headers)[^.]* exceed|NumberFormatException` + // Classic
	`|larger than (the )?(configured )?max|frame_too_big|message[ _]too[ _]large` + // RabbitMQ and others
	`|over the limit of \d+ (bytes|headers)|(body|message|headers) (has|takes?) \d+ bytes`) // jmsgate

// faultOfTarget matches words for a target that is full or out of service, where it proves nothing that a later message gets in.
var faultOfTarget = regexp.MustCompile(`(?i)\bfull\b|(?-i:Full)|resource.?(limit|alloc)|backlog|quota|capacity|overflow|\b(space|room)\b` +
	`|memory|disk|usage|alarm|busy|throttl|rate.?limit|overload|try again|later|temporar` +
	`|unavailable|backend|time.?out|timed out|shut.?down|shutting|stopp|maintenance|not.?found|authori[sz]|permission|access.?refused`)

func refusedBy(answer error) refusedError {
	switch words := answer.Error(); {
	case faultOfMessage.MatchString(words):
		return refusedError{error: answer, proof: 1}
	case faultOfTarget.MatchString(words), errors.Is(answer, amqpclient.ErrReleased):
		return refusedError{error: answer}
	}
	return refusedError{error: answer, proof: doubtfulProof, doubtful: true}
}

const artemisDedupeID = "_AMQ_DUPL_ID"

// adapt gives a message the property by which a broker removes repeats, if it has one.
func (f flavour) adapt(d *semantics.Draft) {
	if f == rabbitMQ { // which refuses any user's name but the bridge's
		d.DropProperty("JMSXUserID")
		d.DropProperty("user-id")
	}
	name := map[flavour]string{jmsgate: dialect.BridgedDedupeID, artemis: artemisDedupeID}[f]
	if name != "" && len(d.DedupeID) > 0 {
		sum := sha256.Sum256(d.DedupeID)
		d.SetProperty(name, selector.StringValue(hex.AppendEncode(nil, sum[:16])))
	}
}
