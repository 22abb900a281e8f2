package script

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// schemaURL is what references in a schema are relative to.
const schemaURL = "parlor:///options"

// An optionSchema checks the options of a script game's rooms.
type optionSchema struct {
	published  json.RawMessage
	properties map[string]any
	compiled   *jsonschema.Schema
}

// compileOptions compiles a script's JSON Schema, which may be absent.
func compileOptions(text json.RawMessage) (*optionSchema, error) {
	var fields map[string]json.RawMessage // raw, to keep the author's order of options
	if len(text) > 0 && json.Unmarshal(text, &fields) != nil {
		return nil, errors.New("must be a JSON Schema")
	}
	if len(fields) > 0 && fields["properties"] == nil && fields["type"] == nil {
		return nil, errors.New(`must be a JSON Schema: { type: "object", properties: { … } }`)
	}
	if kind := fields["type"]; kind != nil && string(kind) != `"object"` {
		return nil, errors.New(`the schema's type must be "object"`)
	}
	whole := map[string]json.RawMessage{"type": []byte(`"object"`), "properties": []byte("{}")}
	maps.Copy(whole, fields)
	whole["additionalProperties"] = []byte("false")

	o := new(optionSchema)
	var doc map[string]any
	var err error
	if o.published, err = json.Marshal(whole); err != nil {
		return nil, err
	}
	if err := json.Unmarshal(o.published, &doc); err != nil {
		return nil, err
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(noLoader{})
	compiler.UseRegexpEngine(compilePattern)
	if err := compiler.AddResource(schemaURL, doc); err != nil {
		return nil, err
	}
	if o.compiled, err = compiler.Compile(schemaURL); err != nil {
		if invalid, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
			return nil, explain(invalid.Err)
		}
		return nil, err
	}
	o.properties, _ = doc["properties"].(map[string]any)
	if _, taken := o.properties["turnSeconds"]; taken {
		return nil, errors.New("turnSeconds is the server's own, and every script game has it")
	}
	return o, o.checkDefaults()
}

// compilePattern says why a pattern that JavaScript takes may be refused.
func compilePattern(pattern string) (jsonschema.Regexp, error) {
	compiled, err := regexp.Compile(pattern)
	if err != nil {
		return nil, fmt.Errorf(`a pattern is RE2, so that no client's text can make it slow: for a look-ahead, use "allOf" or "not" (%w)`, err)
	}
	return compiled, nil
}

// checkDefaults finds at load time a default that would refuse every room.
func (o *optionSchema) checkDefaults() error {
	for _, name := range slices.Sorted(maps.Keys(o.compiled.Properties)) {
		property := o.compiled.Properties[name]
		if value, ok := defaultOf(property); ok {
			if err := property.Validate(withDefaults(value, property, maxRefs)); err != nil {
				return fmt.Errorf("the default of %s: %w", name, explain(err))
			}
		}
	}
	return nil
}

// noLoader keeps a schema from reaching files or the network through $ref.
type noLoader struct{}

func (noLoader) Load(string) (any, error) {
	return nil, errors.New("a schema may refer only to itself")
}

// check returns options with their defaults, in one spelling: keys sorted, and
// numbers as JavaScript sees them.
func (o *optionSchema) check(text json.RawMessage) (json.RawMessage, error) {
	var given map[string]any
	if len(text) > 0 && json.Unmarshal(text, &given) != nil {
		return nil, errors.New("options must be an object, with numbers of ordinary size")
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if _, known := o.properties[name]; !known {
			return nil, fmt.Errorf("unknown option %.64q", name)
		}
	}
	// Typed clients send null for an option left out.
	maps.DeleteFunc(given, func(_ string, value any) bool { return value == nil })
	filled := withDefaults(given, o.compiled, maxRefs)
	if err := o.compiled.Validate(filled); err != nil {
		return nil, explain(err)
	}
	return json.Marshal(filled)
}

// maxRefs is how many references deep defaults are filled in. In a schema that
// refers to itself, that would otherwise never end.
const maxRefs = 4

// referred returns a schema, and those that it reaches by $ref alone.
func referred(schema *jsonschema.Schema) []*jsonschema.Schema {
	var chain []*jsonschema.Schema
	for ; schema != nil && !slices.Contains(chain, schema); schema = schema.Ref {
		chain = append(chain, schema)
	}
	return chain
}

func defaultOf(schema *jsonschema.Schema) (any, bool) {
	for _, s := range referred(schema) {
		if s.Default != nil {
			return *s.Default, true
		}
	}
	return nil, false
}

// withDefaults returns a value or, if it is an object, a copy that is completed
// at every depth. It follows up to refs references on any one path.
func withDefaults(value any, schema *jsonschema.Schema, refs int) any {
	given, ok := value.(map[string]any)
	if !ok {
		return value
	}
	filled := make(map[string]any, len(given))
	maps.Copy(filled, given)
	for followed, s := range referred(schema) {
		if followed > refs {
			break
		}
		for name, property := range s.Properties {
			member, set := filled[name]
			if !set {
				member, set = defaultOf(property)
			}
			if set {
				filled[name] = withDefaults(member, property, refs-followed)
			}
		}
	}
	return filled
}

// explain reduces the validator's tree of complaints to the first, on one line.
func explain(err error) error {
	leaf, ok := errors.AsType[*jsonschema.ValidationError](err)
	if !ok {
		return err
	}
	for len(leaf.Causes) > 0 {
		leaf = leaf.Causes[0]
	}
	text := leaf.ErrorKind.LocalizedString(message.NewPrinter(language.English))
	if len(leaf.InstanceLocation) > 0 {
		text = strings.Join(leaf.InstanceLocation, ".") + ": " + text
	}
	return fmt.Errorf("%.300s", text)
}
