package workbench

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-sourcemap/sourcemap"
)

var frame = regexp.MustCompile(`/ui\.js\?[^:\s]*:(\d+):(\d+)`)

// locate returns the place of a browser's stack's innermost frame in the author's
// own files, or else just file. ui is the module that was served for file.
func locate(stack, file string, ui []byte) string {
	_, encoded, bundled := bytes.Cut(ui, []byte("\n//# sourceMappingURL=data:application/json;base64,"))
	decoded, _ := base64.StdEncoding.AppendDecode(nil, encoded) // Parse fails if this does
	sourceMap, err := sourcemap.Parse("", decoded)
	for _, position := range frame.FindAllStringSubmatch(stack, -1) {
		if !bundled || err != nil {
			return file + ":" + position[1]
		}
		line, _ := strconv.Atoi(position[1]) // a number too large is found nowhere
		column, _ := strconv.Atoi(position[2])
		source, _, line, _, ok := sourceMap.Source(line, column-1)
		if ok && !strings.HasPrefix(source, "node_modules/") && source != "<stdin>" {
			return fmt.Sprintf("%s:%d", filepath.Join(filepath.Dir(file), source), line)
		}
	}
	return file
}
