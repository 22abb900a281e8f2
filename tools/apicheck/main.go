// Apicheck fails if a program written against the released Go API could stop
// compiling, or get another constant. From the top of the repository:
//
//	go run ./tools/apicheck          # compare with released.txt
//	go run ./tools/apicheck -write   # at a release: add what is new to released.txt
//
// The listing has one fact to a line, and every released line must still be
// true. Unlike apidiff, it follows a type that moves behind an alias to an
// internal package, since it calls each type by its released name.
package main

import (
	"flag"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
)

const listingFile = "tools/apicheck/released.txt"

func main() {
	write := flag.Bool("write", false, "add today's API to "+listingFile)
	flag.Parse()
	if err := run(*write); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(write bool) error {
	listing, err := os.ReadFile(listingFile)
	if err != nil {
		return err
	}
	packages, err := load("./server/...", "./games/...", "./rooms/...", "./web/...")
	if err != nil {
		return err
	}
	released := strings.FieldsFunc(string(listing), func(r rune) bool { return r == '\n' || r == '\r' })
	facts := describe(packages, released)
	if broken := missing(released, facts); len(broken) > 0 {
		return fmt.Errorf("released, and no longer true:\n%s", explain(broken, missing(facts, released)))
	}
	if write {
		return os.WriteFile(listingFile, []byte(strings.Join(facts, "\n")+"\n"), 0o600)
	}
	fmt.Printf("All %d facts of the released API hold.\n", len(released))
	return nil
}

// load returns the packages that other modules may import, from the compiler's export data.
func load(patterns ...string) ([]*types.Package, error) {
	list := exec.Command("go", append([]string{"list", "-export", "-f", "{{.ImportPath}} {{.Export}}"}, patterns...)...)
	list.Stderr = os.Stderr
	out, err := list.Output()
	if err != nil {
		return nil, fmt.Errorf("go list: %w", err)
	}
	files := map[string]string{}
	imports := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(files[path])
	})
	var packages []*types.Package
	for line := range strings.Lines(string(out)) {
		path, file, _ := strings.Cut(strings.TrimSpace(line), " ")
		if strings.Contains(path+"/", "/internal/") || file == "" {
			continue
		}
		files[path] = file
		pkg, err := imports.Import(path)
		if err != nil {
			return nil, err
		}
		packages = append(packages, pkg)
	}
	return packages, nil
}

// missing returns the facts that are not among others.
func missing(facts, others []string) []string {
	return slices.DeleteFunc(slices.Clone(facts), func(fact string) bool { return slices.Contains(others, fact) })
}

// explain puts under each broken fact what is new about the same name.
func explain(broken, added []string) string {
	var out strings.Builder
	for _, was := range broken {
		fmt.Fprintln(&out, "-", was)
		name, _, _ := strings.Cut(was, " ")
		for _, now := range added {
			if strings.HasPrefix(now, name+" ") {
				fmt.Fprintln(&out, "+", now)
			}
		}
	}
	return out.String()
}
