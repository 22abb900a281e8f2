package gamecmd

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/parlor/parlor/games/gametest"
	"github.com/parlor/parlor/games/script"
	"github.com/parlor/parlor/internal/plugins"
)

const (
	defaultMatches = 20
	// maxSteps is how many inputs a match may take before it counts as endless.
	maxSteps = 2000
)

func runCheck(ctx context.Context, args []string, gamesDir string, out io.Writer) error {
	config := gametest.Config{MaxSteps: maxSteps}
	flags := flag.NewFlagSet("check", flag.ContinueOnError)
	flags.Uint64Var(&config.Seed, "seed", rand.Uint64N(1e6), "")
	flags.IntVar(&config.Matches, "matches", defaultMatches, "")
	options := flags.String("options", "", "")
	path, err := parse(flags, args)
	if err != nil {
		return err
	}
	given := make(map[string]bool)
	flags.Visit(func(f *flag.Flag) { given[f.Name] = true })
	if given["seed"] && !given["matches"] {
		config.Matches = 1
	}
	if config.Matches < 1 {
		return errors.New("--matches must be 1 or more")
	}
	again := "parlor game check " + quote(path)
	if given["options"] {
		config.Options = []json.RawMessage{json.RawMessage(*options)}
		again += " --options " + quote(*options)
	}

	src, err := find(path, gamesDir)
	if err != nil {
		return err
	}
	src.Verbose = true
	game, err := script.Compile(src)
	if err != nil {
		return err
	}
	report, err := gametest.Check(ctx, game, config)
	if failure, ok := errors.AsType[*gametest.Failure](err); ok {
		return fmt.Errorf("%s failed: %w\n\nTo repeat this match:\n  %s --seed %d", src.Name, err, again, failure.Seed)
	} else if err != nil {
		return err
	}

	summary := fmt.Sprintf("%s passed: matches %d, moves %d, first seed %d.\n", src.Name, report.Matches, report.Moves, config.Seed)
	if report.Moves == 0 {
		summary += "No move was played, so little was checked: give the rules a moves(view, seat).\n"
	}
	if report.Scrambles == 0 {
		summary += "Secrets were not checked. If the game has any, give it a scramble(state, viewer, ctx).\n"
	} else {
		summary += fmt.Sprintf("Its secrets were changed %d times, and no view gave them away.\n", report.Scrambles)
	}
	_, err = io.WriteString(out, summary)
	return err
}

// find reads the game at path, or else the one of that name in gamesDir.
func find(path, gamesDir string) (script.Source, error) {
	named := filepath.Join(gamesDir, path)
	for _, place := range []string{path, named, named + ".js"} {
		if files, ok := plugins.Locate(place); ok {
			build := files.Build(false)
			return build.Source, build.Err
		}
	}
	return script.Source{}, fmt.Errorf("there is no game at %s: give NAME.js, a folder that holds game.js or game.ts, or a name in %s", path, gamesDir)
}

var plainWord = regexp.MustCompile(`^[\w./\\:-]+$`)

// quote makes text one word of a command that is to be pasted.
func quote(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
