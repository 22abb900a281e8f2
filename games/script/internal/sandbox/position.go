package sandbox

import (
	"encoding/base64"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-sourcemap/sourcemap"
)

const sourceMapPrefix = "\n//# sourceMappingURL=data:application/json;base64,"

// cutSourceMap parts a bundle from the source map that is its last line, if any.
func cutSourceMap(source string) (code, sourceMap string) {
	trimmed := strings.TrimRight(source, "\r\n")
	last := max(0, strings.LastIndexByte(trimmed, '\n'))
	if sourceMap, found := strings.CutPrefix(trimmed[last:], sourceMapPrefix); found {
		return source[:last], sourceMap
	}
	return source, ""
}

// A frame is a place in the code that the engine ran. Both numbers count from 1.
type frame struct{ line, column int }

var framePattern = regexp.MustCompile(`(?m)` + scriptName + `:(\d+)(?::(\d+))?\)?$`)

// frames returns the script's own frames in a stack trace, innermost first.
func frames(stack string) []frame {
	var found []frame
	for _, match := range framePattern.FindAllStringSubmatch(stack, -1) {
		line, _ := strconv.Atoi(match[1])
		column, _ := strconv.Atoi(match[2])
		found = append(found, frame{line, max(column, 1)})
	}
	return found
}

// failingLine returns the text of the innermost frame's line.
func (p *Program) failingLine(stack []frame) string {
	if len(stack) == 0 {
		return ""
	}
	n := 0
	for line := range strings.Lines(p.source) {
		if n++; n == stack[0].line {
			return line
		}
	}
	return ""
}

// locate returns the file and line to blame: the innermost that the author
// wrote or, failing that, the innermost in a package.
func (p *Program) locate(stack []frame) (file string, line int) {
	if len(stack) == 0 {
		return p.config.File, 0
	}
	// The library trusts a map's indexes, and a damaged one must cost no more than its names.
	defer func() {
		if recover() != nil {
			file, line = p.config.File, stack[0].line
		}
	}()
	mapped := p.readSourceMap()
	if mapped == nil {
		return p.config.File, stack[0].line
	}
	file = p.config.File
	for _, f := range stack {
		source, _, at, _, ok := mapped.Source(f.line, f.column-1)
		if !ok {
			continue
		}
		inPackage := slices.Contains(strings.Split(source, "/"), "node_modules")
		if line == 0 || !inPackage {
			file, line = filepath.Join(p.config.Folder, source), at
		}
		if !inPackage {
			break
		}
	}
	return file, line
}

// parseSourceMap returns nil for a map that is absent or damaged.
func parseSourceMap(encoded string) *sourcemap.Consumer {
	text, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return nil
	}
	mapped, _ := sourcemap.Parse("", text)
	return mapped
}
