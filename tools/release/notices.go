package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var noticeName = regexp.MustCompile(`(?i)^([\w-]+[-_.])?(licen[cs]e|copying|copyright|notice|patents)([-_][\w-]+)?(\.(txt|md|rst))?$`)

// notices gathers the licences of all that is linked in. It looks in every
// package's folder and those above it, which finds the code that a module has
// copied in and the data that Parlor embeds, such as the word list.
func (t target) notices() ([]byte, error) {
	const format = "{{with .Module}}{{.Main}}\t{{.Path}} {{.Version}}\t{{.Dir}}\t{{$.Dir}}{{end}}"
	packages, err := t.goTool("list", "-deps", "-f", format, ".")
	if err != nil {
		return nil, err
	}
	goLicence, err := t.goLicence()
	if err != nil {
		return nil, err
	}
	paths := map[string]string{"Go: LICENSE": goLicence} // by heading
	for line := range strings.SplitSeq(packages, "\n") {
		fields := strings.Split(line, "\t")
		ours, module, top, dir := fields[0] == "true", strings.TrimSpace(fields[1]), fields[2], fields[3]
		found, err := noticesUpTo(top, dir)
		if err != nil {
			return nil, err
		}
		if len(found) == 0 {
			return nil, fmt.Errorf("%s has no licence file", module)
		}
		for _, path := range found {
			if !ours || filepath.Dir(path) != top {
				paths[module+": "+filepath.ToSlash(path[len(top)+1:])] = path
			}
		}
	}

	out := []byte("Parlor includes the work of others, under these terms.\n")
	rule := strings.Repeat("=", 78)
	for _, heading := range slices.Sorted(maps.Keys(paths)) {
		text, err := os.ReadFile(paths[heading])
		if err != nil {
			return nil, err
		}
		out = fmt.Appendf(out, "\n%s\n%s\n%s\n\n%s", rule, heading, rule, text)
	}
	return out, nil
}

func (t target) goLicence() (string, error) {
	root, err := t.goTool("env", "GOROOT")
	// Homebrew keeps it one folder up.
	for _, path := range []string{filepath.Join(root, "LICENSE"), filepath.Join(root, "..", "LICENSE")} {
		if _, missing := os.Stat(path); missing == nil && err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("the Go in %q came without its LICENSE: release with the one from go.dev", root)
}

// noticesUpTo lists the notices in dir and in each folder above it, as far as top.
func noticesUpTo(top, dir string) ([]string, error) {
	var found []string
	for ; len(dir) >= len(top); dir = filepath.Dir(dir) {
		entries, err := os.ReadDir(dir)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if !entry.IsDir() && noticeName.MatchString(entry.Name()) {
				found = append(found, filepath.Join(dir, entry.Name()))
			}
		}
	}
	return found, nil
}
