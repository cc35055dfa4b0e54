package codec

import "math"

// Descriptor says what a described value is.
type Descriptor uint64

// The descriptors that the gateway knows.
const (
	OpenFrame        Descriptor = 0x10
	BeginFrame       Descriptor = 0x11
	AttachFrame      Descriptor = 0x12
	FlowFrame        Descriptor = 0x13
	TransferFrame    Descriptor = 0x14
	DispositionFrame Descriptor = 0x15
	DetachFrame      Descriptor = 0x16
	EndFrame         Descriptor = 0x17
	CloseFrame       Descriptor = 0x18
	ErrorInfo        Descriptor = 0x1d

	Received Descriptor = 0x23
	Accepted Descriptor = 0x24
	Rejected Descriptor = 0x25
	Released Descriptor = 0x26
	Modified Descriptor = 0x27
	Source   Descriptor = 0x28
	Target   Descriptor = 0x29

	Coordinator        Descriptor = 0x30
	Declare            Descriptor = 0x31
	Discharge          Descriptor = 0x32
	Declared           Descriptor = 0x33
	TransactionalState Descriptor = 0x34

	SASLMechanisms Descriptor = 0x40
	SASLInit       Descriptor = 0x41
	SASLChallenge  Descriptor = 0x42
	SASLResponse   Descriptor = 0x43
	SASLOutcome    Descriptor = 0x44

	Header                Descriptor = 0x70
	DeliveryAnnotations   Descriptor = 0x71
	MessageAnnotations    Descriptor = 0x72
	Properties            Descriptor = 0x73
	ApplicationProperties Descriptor = 0x74
	Data                  Descriptor = 0x75
	Sequence              Descriptor = 0x76
	AMQPValue             Descriptor = 0x77
	Footer                Descriptor = 0x78

	NoLocalFilter  Descriptor = 0x0000468C_00000003
	SelectorFilter Descriptor = 0x0000468C_00000004

	Unknown Descriptor = math.MaxUint64
)

var descriptorsByName = map[string]Descriptor{
	"amqp:open:list": OpenFrame, "amqp:begin:list": BeginFrame, "amqp:attach:list": AttachFrame,
	"amqp:flow:list": FlowFrame, "amqp:transfer:list": TransferFrame, "amqp:disposition:list": DispositionFrame,
	"amqp:detach:list": DetachFrame, "amqp:end:list": EndFrame, "amqp:close:list": CloseFrame, "amqp:error:list": ErrorInfo,

	"amqp:received:list": Received, "amqp:accepted:list": Accepted, "amqp:rejected:list": Rejected,
	"amqp:released:list": Released, "amqp:modified:list": Modified, "amqp:source:list": Source, "amqp:target:list": Target,

	"amqp:coordinator:list": Coordinator, "amqp:declare:list": Declare, "amqp:discharge:list": Discharge,
	"amqp:declared:list": Declared, "amqp:transactional-state:list": TransactionalState,

	"amqp:sasl-init:list": SASLInit, "amqp:sasl-response:list": SASLResponse,

	"amqp:header:list": Header, "amqp:delivery-annotations:map": DeliveryAnnotations,
	"amqp:message-annotations:map": MessageAnnotations, "amqp:properties:list": Properties,
	"amqp:application-properties:map": ApplicationProperties, "amqp:data:binary": Data,
	"amqp:amqp-sequence:list": Sequence, "amqp:amqp-value:*": AMQPValue, "amqp:footer:map": Footer,

	"apache.org:no-local-filter:list": NoLocalFilter, "apache.org:selector-filter:string": SelectorFilter,
}
