package jsonappend

import (
	"encoding/json"
	"testing"
)

func TestLists(t *testing.T) {
	for want, got := range map[string][]byte{
		`[]`:        List(nil, nil, Int),
		`null`:      ListOrNull(nil, nil, Int),
		`[1,-2]`:    ListOrNull(nil, []int{1, -2}, Int),
		`[null,{}]`: List(nil, []json.RawMessage{nil, []byte("{}")}, Raw),
	} {
		if string(got) != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func FuzzText(f *testing.F) {
	for _, seed := range []string{"", "plain", `"\`, "\n\x00\x7f", "é\u2028", "\xff"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var got string
		if err := json.Unmarshal(Text(nil, text), &got); err != nil || got != string([]rune(text)) {
			t.Errorf("%q came back as %q, %v", text, got, err)
		}
	})
}
