package classic

import (
	"bytes"
	"encoding/json"
	"reflect"
	"testing"
)

// reference reads a board with encoding/json.
func reference(text []byte) (b board, ok bool) {
	var cells []*string
	if json.Unmarshal(text, &cells) != nil {
		var rows [][]*string
		if json.Unmarshal(text, &rows) != nil {
			return nil, false
		}
		cells = nil
		for _, row := range rows {
			if cells = append(cells, row...); len(row) != len(rows) {
				return nil, false
			}
		}
	}
	b = board{}
	for _, cell := range cells {
		switch {
		case cell == nil || *cell == "":
			b = append(b, 0)
		case *cell == "X" || *cell == "O":
			b = append(b, (*cell)[0])
		default:
			return nil, false
		}
	}
	return b, text[0] == '['
}

func FuzzParseBoard(f *testing.F) {
	for _, seed := range []string{
		`["X",null,"","O"]`, `[ ["X", null], ["", "O"] ]`, `[["X"],null]`, `[null,["X"]]`, `[null,["X"],["O","X"]]`,
		`[["X","O"],["X"],"O"]`, `[[["X"]]]`, `["XX"]`, `["\""]`, `[]`, `[[]]`, `null`, `[["X","O"]]`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		if text = bytes.TrimSpace(text); !json.Valid(text) || len(text) > maxBoardBytes {
			return
		}
		got, ok := parseBoard(text)
		want, wantOK := reference(text)
		if escaped := bytes.Contains(text, []byte(`\`)); ok != wantOK && (ok || !escaped) || ok && !bytes.Equal(got, want) {
			t.Errorf("%s: got %q, %v; want %q, %v", text, got, ok, want, wantOK)
		}
	})
}

func TestMemoFormat(t *testing.T) {
	m := memo{size: 4, sizeText: []byte(`"4"`), match: 300, moves: 2, boardText: []byte("[]")}
	const stored = "\x04\x03\"4\"\xac\x02\x02[]"
	if got := m.encode(); string(got) != stored || !reflect.DeepEqual(decodeMemo(got), m) {
		t.Errorf("stored as %q, read as %+v", got, decodeMemo(got))
	}
}

func BenchmarkParseBoard(b *testing.B) {
	text := []byte(`["X",null,"O",null,"X",null,null,"O",null]`)
	for b.Loop() {
		parseBoard(text)
	}
}
