package api

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"path"
	"reflect"
	"strings"
	"testing"

	"github.com/invopop/jsonschema"
)

var update = flag.Bool("update", false, "write openapi.json anew")

type object = map[string]any

// describer gathers the schemas that routes refer to.
type describer struct {
	reflector jsonschema.Reflector
	schemas   jsonschema.Definitions
}

func schemaName(t reflect.Type) string {
	name, item, generic := strings.Cut(t.Name(), "[")
	if generic {
		return strings.Trim(path.Ext(item), ".]") + name
	}
	if name == "Explanation" && strings.HasSuffix(t.PkgPath(), "selector") {
		return "SelectorExplanation"
	}
	return name
}

func textSchema(t reflect.Type) *jsonschema.Schema {
	if t != reflect.TypeFor[Text]() {
		return nil
	}
	encoded := (&jsonschema.Reflector{DoNotReference: true, Anonymous: true}).Reflect(encodedText{})
	encoded.Version = ""
	return &jsonschema.Schema{OneOf: []*jsonschema.Schema{{Type: "string"}, encoded}}
}

func (d *describer) content(value any) object {
	mediaType := "application/json"
	if lines, ok := value.(Lines); ok {
		mediaType, value = "application/jsonl", lines.Each
	}
	schema := d.reflector.Reflect(value)
	for name, definition := range schema.Definitions {
		d.schemas[name] = definition
	}
	return object{mediaType: object{"schema": &jsonschema.Schema{Ref: schema.Ref, Type: schema.Type}}}
}

func (d *describer) operation(r Route) object {
	responses := object{"default": object{"description": "Refused or failed", "content": d.content(Error{})}}
	if r.Answer == nil {
		responses["204"] = object{"description": "Done"}
	} else {
		responses["200"] = object{"description": "The answer", "content": d.content(r.Answer)}
	}
	parameters := []object{}
	for _, name := range r.Parameters {
		parameters = append(parameters, object{"$ref": "#/components/parameters/" + name})
	}
	id := strings.ToLower(r.Method) + strings.NewReplacer("/api", "", "/", "_", ".", "_").Replace(r.Path)
	operation := object{"operationId": id, "summary": r.Summary, "parameters": parameters, "responses": responses}
	if r.Body != nil {
		operation["requestBody"] = object{"required": true, "content": d.content(r.Body)}
	}
	return operation
}

func (d *describer) document() object {
	paths := map[string]object{}
	for _, r := range Routes {
		if paths[r.Path] == nil {
			paths[r.Path] = object{}
		}
		paths[r.Path][strings.ToLower(r.Method)] = d.operation(r)
	}
	parameters := object{}
	for field := d.reflector.Reflect(Query{}).Definitions["Query"].Properties.Oldest(); field != nil; field = field.Next() {
		parameters[field.Key] = object{"name": field.Key, "in": "query", "description": field.Value.Description, "schema": object{"type": field.Value.Type}}
	}
	return object{
		"openapi":  "3.1.0",
		"info":     object{"title": "jmsgate", "version": "1", "description": "Times are epoch milliseconds. A gateway without users needs no login."},
		"security": []object{{"password": []string{}}, {"certificate": []string{}}, {}},
		"paths":    paths,
		"components": object{
			"parameters": parameters, "schemas": d.schemas,
			"securitySchemes": object{"password": object{"type": "http", "scheme": "basic"}, "certificate": object{"type": "mutualTLS"}},
		},
	}
}

func TestOpenAPIIsTrueToTheRoutesAndTypes(t *testing.T) {
	d := describer{jsonschema.Reflector{Namer: schemaName, Mapper: textSchema, AllowAdditionalProperties: true}, jsonschema.Definitions{}}
	if err := d.reflector.AddGoComments("jmsgate/gateway/admin/api", "."); err != nil {
		t.Fatal(err)
	}
	want, err := json.MarshalIndent(d.document(), "", " ")
	if err != nil {
		t.Fatal(err)
	}
	want = append(bytes.ReplaceAll(want, []byte("#/$defs/"), []byte("#/components/schemas/")), '\n')
	if *update {
		if err := os.WriteFile("openapi.json", want, 0o644); err != nil {
			t.Fatal(err)
		}
	} else if !bytes.Equal(OpenAPI, want) {
		t.Error("openapi.json is out of date; run go test ./gateway/admin/api -update")
	}
}
