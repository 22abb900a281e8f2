package games

import (
	"bytes"
	"cmp"
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// A shape is the JSON that one Go type accepts. It decodes moves and options,
// and marshals as their JSON Schema.
type shape struct {
	Type        string          `json:"type,omitempty"` // "" for a type left to encoding/json
	Title       string          `json:"title,omitempty"`
	Description string          `json:"description,omitempty"`
	Default     json.RawMessage `json:"default,omitempty"`
	Minimum     *float64        `json:"minimum,omitempty"`
	Maximum     *float64        `json:"maximum,omitempty"`
	Enum        []string        `json:"enum,omitempty"`
	Items       *shape          `json:"items,omitempty"`
	Properties  fields          `json:"properties,omitzero"`
	Additional  *bool           `json:"additionalProperties,omitempty"`

	noun string // what an object's members are called in messages
}

type field struct {
	name     string
	index    []int
	required bool
	shape    *shape
}

// fields marshal in the order declared, which is the order of a form.
type fields []field

func (fs fields) index(name []byte) int {
	for i := range fs {
		if fs[i].name == string(name) {
			return i
		}
	}
	return -1
}

func (fs fields) MarshalJSON() ([]byte, error) {
	members := make([][]byte, len(fs))
	for i, f := range fs {
		member, err := json.Marshal(map[string]*shape{f.name: f.shape})
		if err != nil {
			return nil, err
		}
		members[i] = member[1 : len(member)-1]
	}
	return fmt.Appendf(nil, "{%s}", bytes.Join(members, []byte(","))), nil
}

// maxFields lets the decoder note the fields it has seen in one word.
const maxFields = 64

// objectShape compiles a struct of options or of a move's fields, as noun says.
func objectShape(t reflect.Type, noun string) (*shape, error) {
	if t.Kind() != reflect.Struct {
		return nil, fmt.Errorf("%s is not a struct", t)
	}
	return shapeOf(t, noun, nil)
}

func shapeOf(t reflect.Type, noun string, outer []reflect.Type) (*shape, error) {
	p := reflect.PointerTo(t)
	if p.Implements(reflect.TypeFor[json.Unmarshaler]()) || p.Implements(reflect.TypeFor[encoding.TextUnmarshaler]()) {
		return &shape{}, nil
	}
	if slices.Contains(outer, t) {
		return nil, fmt.Errorf("%s contains itself", t)
	}
	outer = append(outer, t)
	switch kind, zero := t.Kind(), reflect.Zero(t); {
	case kind == reflect.Pointer:
		return shapeOf(t.Elem(), noun, outer)
	case kind == reflect.Bool:
		return &shape{Type: "boolean"}, nil
	case kind == reflect.String:
		return &shape{Type: "string"}, nil
	case zero.CanInt() || zero.CanUint():
		return &shape{Type: "integer"}, nil
	case zero.CanFloat():
		return &shape{Type: "number"}, nil
	case kind == reflect.Array || kind == reflect.Slice && t.Elem().Kind() != reflect.Uint8:
		items, err := shapeOf(t.Elem(), noun, outer)
		return &shape{Type: "array", Items: items}, err
	case kind == reflect.Struct:
		return structShape(t, noun, outer)
	default:
		return &shape{}, nil
	}
}

func structShape(t reflect.Type, noun string, outer []reflect.Type) (*shape, error) {
	s := &shape{Type: "object", Properties: fields{}, Additional: new(false), noun: noun}
	for _, f := range reflect.VisibleFields(t) {
		tag := f.Tag.Get("json")
		name, flags, _ := strings.Cut(tag, ",")
		if f.Anonymous && (f.Type.Kind() != reflect.Struct || tag != "") {
			return nil, fmt.Errorf("embedded field %s must be a struct without a json tag", f.Name)
		}
		if f.Anonymous || !f.IsExported() || tag == "-" {
			continue
		}
		inner, err := shapeOf(f.Type, noun, outer)
		if err == nil {
			err = inner.annotate(f)
		}
		if err != nil {
			return nil, fmt.Errorf("field %s: %w", f.Name, err)
		}
		optional := noun == "option" || f.Type.Kind() == reflect.Pointer || strings.Contains(flags, "omit")
		s.Properties = append(s.Properties, field{cmp.Or(name, f.Name), f.Index, !optional, inner})
	}
	if len(s.Properties) > maxFields {
		return nil, fmt.Errorf("%s has more than %d fields", t, maxFields)
	}
	return s, nil
}

// annotate adds what the tags of a field say.
func (s *shape) annotate(f reflect.StructField) error {
	s.Title, s.Description = f.Tag.Get("title"), f.Tag.Get("description")
	for key, bound := range map[string]**float64{"min": &s.Minimum, "max": &s.Maximum} {
		if text, ok := f.Tag.Lookup(key); ok {
			n, err := strconv.ParseFloat(text, 64)
			if err != nil || s.Type != "integer" && s.Type != "number" {
				return fmt.Errorf("the tag %s needs a number, on a numeric field", key)
			}
			*bound = &n
		}
	}
	if text, ok := f.Tag.Lookup("enum"); ok {
		if s.Type != "string" {
			return fmt.Errorf("the tag enum needs a string, not %s", f.Type)
		}
		s.Enum = strings.Split(text, ",")
	}
	text, ok := f.Tag.Lookup("default")
	if !ok {
		return nil
	}
	if s.Default = []byte(text); s.Type == "string" {
		s.Default, _ = json.Marshal(text) // a string always marshals
	}
	return s.decode(s.Default, reflect.New(f.Type).Elem(), "the default")
}
