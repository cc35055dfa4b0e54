package stomp

import (
	"fmt"
	"slices"
	"unicode/utf8"

	"jmsgate/gateway/dialect"
	"jmsgate/gateway/jmsbody"
	"jmsgate/semantics"
	"jmsgate/semantics/selector"
)

const (
	mapTransformation = "jms-map-json"
	javaObjectType    = "application/x-java-serialized-object"
)

// checkTransformation refuses those of ActiveMQ's that would give another body than we do.
func checkTransformation(h dialect.Header) error {
	if slices.ContainsFunc([]string{"jms-map-xml", "jms-xml", "jms-object-xml", "jms-object-json"}, h.Is) {
		return fmt.Errorf("the header transformation:%s is not supported: a map is JSON, under %s, and an object is bytes", h.Value, mapTransformation)
	}
	return nil
}

// readBodyKind goes by the content type if there is one. Otherwise ActiveMQ's rule
// holds: a content-length means bytes.
func readBodyKind(d *semantics.Draft, hs *dialect.Headers, spoken *dialect.Dialect) error {
	text := !hs[dialect.ContentLength].Present()
	switch contentType := hs[dialect.ContentType]; {
	case hs[dialect.BodyType].Present():
		text = hs[dialect.BodyType].Is("text")
	case contentType.Is(javaObjectType):
		d.BodyKind = semantics.ObjectBody
		return nil
	case contentType.Present() && !spoken.LengthMeansBytes:
		text = semantics.IsTextual(contentType.Value)
	}
	if d.BodyKind = semantics.BytesBody; text && utf8.Valid(d.Body) {
		d.BodyKind = semantics.TextBody
	}
	transformation := hs[dialect.Transformation]
	if !transformation.Present() {
		return nil
	}
	if transformation.Is(mapTransformation) && (text || !spoken.LengthMeansBytes) {
		err := jmsbody.CheckMap(d.Body)
		if err == nil {
			d.BodyKind = semantics.MapBody
			return nil
		}
		d.Properties = append(d.Properties, textProperty([]byte("transformation-error"), []byte(err.Error())))
	}
	d.Properties = append(d.Properties, textProperty(transformation.Name, transformation.Value))
	return checkTransformation(transformation)
}

func textProperty(name, value []byte) semantics.Property {
	return semantics.Property{Name: name, Value: selector.UntypedValue(value)}
}
