package bridge

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"

	"jmsgate/gateway/dialect"
	"jmsgate/semantics"
	"jmsgate/semantics/selector"
)

// refusedError is a remote's answer to some message, as against a failure to reach it.
type refusedError struct {
	error
	// proof is how many such refusals in a row show that the message itself is at fault; 0 is never.
	proof int
}

// faultOfMessage matches the brokers' words for a message that is too large or malformed. Anything
// else may be true of the whole backlog, such as a full queue or a missing right, and so is tried again.
var faultOfMessage = regexp.MustCompile(`(?i)message-size-exceeded|decode-error|invalid-field` +
	`|(frame size|data length|header length|number of headers)[^.]* exceed|NumberFormatException` + // Classic
	`|larger than (the )?(configured )?max|frame_too_big|message[ _]too[ _]large` + // RabbitMQ and others
	`|over the limit of \d+ (bytes|headers)|(body|message|headers) (has|takes?) \d+ bytes`) // jmsgate

func refusedBy(answer error) refusedError {
	if faultOfMessage.MatchString(answer.Error()) {
		return refusedError{answer, 1}
	}
	return refusedError{answer, 0}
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
