package gamecmd

import (
	"embed"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/parlor/parlor/internal/plugins"
)

//go:embed starter
var starter embed.FS

// builtIn names the games that no script can replace. A test holds it to the server's list.
var builtIn = []string{"tictactoe", "marbles", "wordgrid"}

func runNew(args []string, gamesDir string, declarations fs.FS, out io.Writer) error {
	flags := flag.NewFlagSet("new", flag.ContinueOnError)
	flags.StringVar(&gamesDir, "dir", gamesDir, "")
	name, err := parse(flags, args)
	if err != nil {
		return err
	}
	if err := plugins.CheckName(name); err != nil {
		return err
	}
	if slices.Contains(builtIn, name) {
		return fmt.Errorf("%s is a built-in game; choose another name", name)
	}
	dir := filepath.Join(gamesDir, name)
	if _, err := os.Lstat(dir + ".js"); err == nil {
		return fmt.Errorf("%s.js already exists; choose another name", dir)
	}
	if err := os.MkdirAll(gamesDir, 0o755); err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o755); errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s already exists; choose another name", dir)
	} else if err != nil {
		return err
	}
	if err := writeStarter(dir, name, declarations); err != nil {
		return errors.Join(err, os.RemoveAll(dir))
	}
	_, err = fmt.Fprintf(out, `Wrote %s
  game.js   the rules
  ui.js     the page
  types/    for your editor

Run parlor and the game is on its front page. Edit as it runs, and test with:
  parlor game check %s
`, dir, quote(dir))
	return err
}

func writeStarter(dir, name string, declarations fs.FS) error {
	types, err := fs.Sub(declarations, "types")
	if err != nil {
		return err
	}
	if err := os.CopyFS(filepath.Join(dir, "types"), types); err != nil {
		return err
	}
	title := strings.ToUpper(name[:1]) + strings.NewReplacer("-", " ", "_", " ").Replace(name[1:])
	adapt := strings.NewReplacer(`"../../../types/`, `"./types/`, `"Starter"`, `"`+title+`"`)
	// The rules come last, so that a running server never sees them without their page.
	for _, file := range []string{"ui.js", "game.js"} {
		text, err := starter.ReadFile("starter/" + file)
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(dir, file), []byte(adapt.Replace(string(text))), 0o644); err != nil {
			return err
		}
	}
	return nil
}
