package plugins

import (
	"os"
	"path/filepath"
	"strings"
)

// nearMisses are endings that authors, and Notepad, give to rules in place of ".js".
var nearMisses = []string{".mjs", ".cjs", ".ts", ".js.txt", ".JS"}

// misnamed returns the files in dir that look like the rules of a game that
// was not found, each with the path that would make it one.
func misnamed(dir string, found map[string]finding) map[string]string {
	entries, _ := os.ReadDir(dir) // scan reports the error
	files := make(map[string]string)
	for _, entry := range entries {
		name, _, _ := strings.Cut(entry.Name(), ".")
		if _, ok := found[name]; ok || CheckName(name) != nil {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		inside := []string{"index.js", "rules.js", name + ".js"}
		for _, ending := range nearMisses {
			if entry.Name() == name+ending {
				files[path] = filepath.Join(dir, name+".js")
			}
			inside = append(inside, "game"+ending)
		}
		for _, file := range inside {
			if _, err := os.Stat(filepath.Join(path, file)); err == nil {
				files[filepath.Join(path, file)] = filepath.Join(path, RulesFile)
			}
		}
	}
	return files
}

// warnOfMisnamed says once for each such file why its game does not appear.
func (f *Folder) warnOfMisnamed(found map[string]finding) {
	files := misnamed(f.dir, found)
	for file, better := range files {
		if f.warned[file] == "" {
			f.log.Warn("file ignored; if it holds a game's rules, rename it", "file", file, "rename_to", better)
		}
	}
	f.warned = files
}
