package sandbox

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"modernc.org/quickjs"
)

// maxCause is the most bytes of a script's own words that an error repeats.
const maxCause = 300

// errorConsole is how many of a call's last console lines a verbose error repeats.
const errorConsole = 20

// An Error is a script's failure.
type Error struct {
	File    string
	Line    int // 0 if no one line is to blame
	Cause   string
	Console []string // what the failed call printed; kept only when verbose
}

// Error returns "file:line: cause", and then the console's lines if any.
func (f *Error) Error() string {
	where := f.File
	if f.Line > 0 {
		where += ":" + strconv.Itoa(f.Line)
	}
	return strings.Join(append([]string{where + ": " + f.Cause}, f.Console...), "\n    console: ")
}

var (
	quotedPattern = regexp.MustCompile(`'.*'`)
	namePattern   = regexp.MustCompile(`[\pL_$][\pL\d_$]*`)
	throwPattern  = regexp.MustCompile(`\b(throw|super)\b|Error\b`) // the script made the error, not the engine
	commonJS      = regexp.MustCompile(`^'(module|exports|require)' is not defined$`)
	anyQuote      = strings.NewReplacer("'", `"`, "`", `"`)
	engineErrors  = []string{"TypeError", "RangeError", "ReferenceError", "SyntaxError", "InternalError", "URIError"}
)

func (p *Program) overrun(err error) *Error {
	f := &Error{File: p.config.File, Cause: fmt.Sprintf("still running after %v, and stopped", p.config.TimeLimit)}
	if thrown, ok := errors.AsType[*quickjs.Error](err); ok {
		f.File, f.Line = p.locate(frames(thrown.Stack))
	}
	return f
}

// fault describes what an engine returned, in full or fit for a log.
func (p *Program) fault(err error, full bool, console []string) *Error {
	f := &Error{File: p.config.File}
	if p.config.Verbose {
		f.Console = console[max(0, len(console)-errorConsole):]
	}
	thrown, ok := errors.AsType[*quickjs.Error](err)
	if !ok {
		f.Cause = err.Error()
		return f
	}
	stack := frames(thrown.Stack)
	f.File, f.Line = p.locate(stack)
	_, why, noImport := strings.Cut(thrown.Message, "module load failed: ")
	switch {
	case thrown.Name == "RulesError":
		// The driver puts what may be secret on a second line.
		f.Cause, _, _ = strings.Cut(thrown.Message, "\n")
		if full {
			f.Cause = thrown.Message
		}
	case noImport:
		f.Cause = why
	case thrown.Name == "ReferenceError" && commonJS.MatchString(thrown.Message):
		f.Cause = thrown.Error() + ": the rules are one ES module, with `export default`"
	case thrown.Error() == "null" || thrown.Error() == "":
		// What the engine throws when it has no room left for an error.
		f.Cause = "out of memory, or null was thrown"
	case full:
		f.Cause = thrown.Error()
	default:
		f.Cause = discreet(thrown, p.failingLine(stack))
	}
	f.Cause = shorten(f.Cause)
	return f
}

// discreet describes an exception without repeating any value from the match:
// it keeps the engine's fixed words, and text that stands in the failing line.
func discreet(thrown *quickjs.Error, line string) string {
	name := "Error"
	builtIn := slices.Contains(engineErrors, thrown.Name)
	if builtIn {
		name = thrown.Name
	}
	switch {
	case strings.Contains(anyQuote.Replace(line), anyQuote.Replace(`("`+thrown.Message+`")`)):
		return name + ": " + thrown.Message
	case builtIn && !throwPattern.MatchString(line):
		return name + ": " + quotedPattern.ReplaceAllStringFunc(thrown.Message, func(quoted string) string {
			if slices.Contains(namePattern.FindAllString(line, -1), strings.Trim(quoted, "'")) {
				return quoted
			}
			return "'…'"
		})
	}
	return name + " (its message may hold game state, so only `parlor game check` shows it)"
}

// shorten makes one line of bounded length.
func shorten(text string) string {
	if len(text) > maxCause {
		text = strings.ToValidUTF8(text[:maxCause], "") + "…"
	}
	return strings.Join(strings.Fields(text), " ")
}
