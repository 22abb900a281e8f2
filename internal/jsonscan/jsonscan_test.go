package jsonscan

import (
	"bytes"
	"encoding/json"
	"errors"
	"reflect"
	"testing"
)

func TestDepthIsLimited(t *testing.T) {
	for depth, want := range []error{ErrDepth, ErrDepth, nil} {
		s := New([]byte(`[{"a":1}]`))
		if _, err := s.Value(depth); !errors.Is(err, want) {
			t.Errorf("at depth %d: got %v, want %v", depth, err, want)
		}
	}
}

func TestWalkingAllocatesNothing(t *testing.T) {
	move, items := []byte(`{"path": [1, 2, 3], "word": "cat"}`), 0
	allocations := testing.AllocsPerRun(1, func() {
		items = 0
		for _, value := range Members(move) {
			for range Items(value) {
				items++
			}
		}
	})
	if allocations != 0 || items != 3 {
		t.Errorf("%v allocations for %d items", allocations, items)
	}
}

func FuzzAgainstEncodingJSON(f *testing.F) {
	for _, seed := range []string{
		` {"a":[1,-0.5E-2,true,false,null],"":"\u12aF\n", "\u0061" : {"}":"]"}} `, `[ 1 , [2], "é" ]`, `{}`, `[]`, "\"\xff\"", `"\ud800"`,
		`01`, `1.`, `[1,]`, `{"a"}`, `{1:2}`, `"\x"`, "\"\t\"", `nul`, "1\x00", `{"a":1,`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		members, items := map[string]json.RawMessage{}, []json.RawMessage{}
		for name, value := range Members(text) {
			members[string(name)] = value
		}
		for item := range Items(text) {
			items = append(items, item)
		}
		s := New(text)
		value, err := s.Value(maxDepth)
		if valid := err == nil && s.AtEnd(); valid != json.Valid(text) {
			t.Fatalf("%q: valid is %v, but not to encoding/json", text, valid)
		} else if !valid {
			return
		}
		unquoted, isText := Unquote(value)
		if !bytes.Equal(value, bytes.TrimSpace(text)) || isText != (value[0] == '"') {
			t.Fatalf("%q: the value is %q, and text is %v", text, value, isText)
		}
		switch value[0] {
		case '{':
			agree(t, text, members)
		case '[':
			agree(t, text, items)
		case '"':
			agree(t, text, string(unquoted))
		}
	})
}

func agree[T any](t *testing.T, text []byte, got T) {
	t.Helper()
	var want T
	if err := json.Unmarshal(text, &want); err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("%q: got %v, want %v, %v", text, got, want, err)
	}
}
