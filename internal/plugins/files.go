package plugins

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/parlor/parlor/games/script"
)

const (
	// RulesFile holds the rules of a game that has a folder.
	RulesFile = "game.js"
	// PageFile draws the game, and may be absent.
	PageFile = "ui.js"

	// maxFile is the most bytes read from a game's file.
	maxFile = 2 << 20
)

var namePattern = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$`)

// CheckName says why a game cannot have a name, which goes into URLs and keys.
func CheckName(name string) error {
	if !namePattern.MatchString(name) {
		return fmt.Errorf("%q cannot be a game's name: use up to 64 letters, digits, - and _, starting with a letter or digit", name)
	}
	return nil
}

// Read reads the game at path: NAME.js, NAME/game.js, or the folder NAME.
func Read(path string) (script.Source, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, RulesFile)
	}
	abs, err := filepath.Abs(path)
	if err != nil {
		return script.Source{}, err
	}
	if filepath.Base(abs) == RulesFile {
		return read(filepath.Base(filepath.Dir(abs)), path, true)
	}
	return read(strings.TrimSuffix(filepath.Base(abs), ".js"), path, false)
}

// read always returns the name and the file, and the rest unless it fails.
func read(name, file string, inFolder bool) (src script.Source, err error) {
	src = script.Source{Name: name, File: file}
	if src.Rules, err = readText(file); err != nil {
		return src, err
	}
	if err := CheckName(name); err != nil {
		return src, fmt.Errorf("%s: %w", file, err)
	}
	if inFolder {
		src.UI, err = readText(filepath.Join(filepath.Dir(file), PageFile))
		if errors.Is(err, fs.ErrNotExist) {
			err = nil
		}
	}
	return src, err
}

// readText returns a file as UTF-8 with Unix line ends, so that the same rules
// have the same version however an editor saved them.
func readText(file string) ([]byte, error) {
	info, err := os.Stat(file)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() { // opening a pipe would wait for ever
		return nil, fmt.Errorf("%s: not an ordinary file", file)
	}
	f, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	raw, err := io.ReadAll(io.LimitReader(f, maxFile+1))
	if err != nil {
		return nil, err
	}
	if len(raw) > maxFile {
		return nil, fmt.Errorf("%s: the file is larger than %d bytes", file, maxFile)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), raw)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	n := 0
	for line := range bytes.Lines(text) {
		if n++; !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			return nil, fmt.Errorf("%s:%d: the text is not UTF-8; save the file as UTF-8", file, n)
		}
	}
	return text, nil
}

// A finding is one game's files as they were at one look.
type finding struct {
	script.Source
	err error
}

func (f finding) same(other finding) bool {
	return f.File == other.File && bytes.Equal(f.Rules, other.Rules) && bytes.Equal(f.UI, other.UI) &&
		fmt.Sprint(f.err) == fmt.Sprint(other.err)
}

// scan reads every game in dir, by name. A folder that is absent has none.
func scan(dir string) (map[string]finding, error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	found := make(map[string]finding)
	for _, entry := range entries {
		// Editors, macOS and Kubernetes keep files of their own under such names.
		if strings.ContainsAny(entry.Name()[:1], ".#~_") {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		name, isScript := strings.CutSuffix(entry.Name(), ".js")
		var f finding
		if info, err := os.Stat(path); err == nil && info.IsDir() { // Stat follows links
			name = entry.Name()
			f.Source, f.err = read(name, filepath.Join(path, RulesFile), true)
		} else if isScript {
			f.Source, f.err = read(name, path, false)
		}
		if f.File == "" || errors.Is(f.err, fs.ErrNotExist) {
			continue
		}
		if twin, ok := found[name]; ok {
			f.err = fmt.Errorf("%s: %s has the same name; keep one of them", f.File, twin.File)
		}
		found[name] = f
	}
	return found, nil
}
