package config

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/joho/godotenv"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const envFile = ".env"

var (
	lineEnd  = regexp.MustCompile(`\r\n?|\n`)
	envName  = regexp.MustCompile(`^[\w.]+$`)
	comment  = regexp.MustCompile(`[\s\p{Zs}]#.*|^#(\s.*)?$`)
	variable = regexp.MustCompile(`\$\{\w+.*\}`)

	// godotenv would eat the $WORD of a password and the \n of C:\new. It is
	// shown two Unicode noncharacters in their place.
	hide   = strings.NewReplacer("$", "\uFDD0", `\`, "\uFDD1")
	reveal = strings.NewReplacer("\uFDD0", "$", "\uFDD1", `\`)
)

// readEnvFile returns the file's assignments by upper-case name. The file may be absent.
func readEnvFile(path string) (map[string]assignment, error) {
	// A folder of this name is a Python environment, or a bind mount of a missing file.
	if info, err := os.Stat(path); errors.Is(err, os.ErrNotExist) || err == nil && info.IsDir() {
		return nil, nil
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return parseEnvFile(data)
}

// parseEnvFile gives godotenv one line at a time, because its errors name no
// line and quote the rest of the file.
func parseEnvFile(data []byte) (map[string]assignment, error) {
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), string(data))
	if err != nil || strings.ContainsRune(text, 0) {
		return nil, errors.New(envFile + " is in a text encoding that cannot be told, or in two: save it as UTF-8")
	}
	found := map[string]assignment{}
	for i, line := range lineEnd.Split(text, -1) {
		// Joining two files leaves a byte order mark in the middle.
		line = strings.TrimSpace(strings.TrimLeft(line, "\uFEFF"))
		if line == "" || line[0] == '#' {
			continue
		}
		source := fmt.Sprintf("line %d of %s", i+1, envFile)
		name, a, ok := parseLine(line)
		if !ok {
			return nil, fmt.Errorf("%s is not NAME=value: look for a missing =, or a quote that does not close at the end of the line", source)
		}
		a.source = source
		found[strings.ToUpper(name)] = a
	}
	return found, nil
}

func parseLine(line string) (name string, a assignment, ok bool) {
	cut := strings.IndexAny(line, "=:") + 1
	if cut == 0 {
		return "", a, false
	}
	head, value := line[:cut], line[cut:]
	if trimmed := strings.TrimSpace(value); trimmed != "" && isQuote(trimmed[0]) {
		value = trimmed
	} else {
		value = withoutComment(value)
	}
	parsed, err := godotenv.Unmarshal(head + hide.Replace(value))
	if err != nil || len(parsed) != 1 {
		return "", a, false
	}
	for key, text := range parsed {
		name, a.text = key, reveal.Replace(text)
	}
	switch {
	case strings.ContainsRune(a.text, utf8.RuneError):
		a.flaw = errors.New("is not UTF-8 text: save the file as UTF-8")
	case variable.MatchString(a.text) && value[0] != '\'':
		a.flaw = errors.New("refers to a ${variable}, and those are not expanded: write the value out, or put it in 'single quotes' to keep it as typed")
	}
	return name, a, envName.MatchString(name)
}

// withoutComment trims an unquoted value. A # inside a word is part of it.
func withoutComment(value string) string {
	return strings.TrimSpace(comment.ReplaceAllString(value, ""))
}

func isQuote(c byte) bool { return c == '"' || c == '\'' }
