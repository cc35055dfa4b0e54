package semantics

import "jmsgate/semantics/sized"

// GobEncode lets the views of messages pass between the members of a fleet.
func (m *Message) GobEncode() ([]byte, error) {
	return append(sized.Append(nil, m.head), m.body...), nil
}

// GobDecode undoes GobEncode.
func (m *Message) GobDecode(data []byte) error {
	head, body := sized.Cut(data)
	if len(body) == 0 {
		body = nil
	}
	decoded, err := DecodeMessage(head, body)
	if err == nil {
		own := decoded.detached()
		m.head, m.body = own.head, own.body
	}
	return err
}
