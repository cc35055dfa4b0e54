package semantics

// fleet is a broker's part in a fleet.
type fleet struct{}

// Questions has a value of each type of Question.
var Questions []Question

// Attachment asks the owner of a queue or subscription for a consumer.
type Attachment struct {
	ID string
}
