package pebble

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// format numbers the folder's layout: its files, the journal's frames,
// everything in layout.go, and the records. Format 1 differs in its records
// alone, which their readers tell apart, so it is opened as it is.
const format = 2

func formatText() []byte { return fmt.Appendf(nil, "%s%d\n", formatPrefix, format) }

// readFormat returns the folder's format, which must be one that this program
// knows, or 0 if the folder has never held data.
func (f *folder) readFormat() (int, error) {
	names, err := f.fs.List(f.dir)
	if err != nil {
		return 0, f.unwritable(err)
	}
	has := func(name string) bool { return slices.Contains(names, name) }
	if !has(formatName) {
		if !has(newFormatName) && (has(tablesName) || slices.ContainsFunc(journalNames[:], has)) {
			return 0, f.damaged(fmt.Errorf("it holds data but no %s file", formatName))
		}
		return 0, nil
	}
	text, err := f.read(formatName)
	if err != nil {
		return 0, f.damaged(err)
	}
	number, ok := strings.CutPrefix(strings.Trim(string(text), "\ufeff \r\n"), formatPrefix)
	found, err := strconv.Atoi(number)
	switch {
	case !ok || err != nil || found < 1:
		return 0, f.damaged(fmt.Errorf("its %s file names no format", formatName))
	case found > format:
		return 0, fmt.Errorf("the data folder %s has format %d, and this version of Parlor reads format %d: run a newer version; nothing was changed", f.dir, found, format)
	}
	return found, nil
}

// raiseFormat makes older versions refuse the folder. A crash leaves the old
// format file or the new one.
func (f *folder) raiseFormat() error {
	if err := f.write(raisedName, formatText()); err != nil {
		return err
	}
	return f.nameFormat(raisedName)
}

// nameFormat makes a file the format file, durably.
func (f *folder) nameFormat(name string) error {
	if err := f.fs.Rename(f.path(name), f.path(formatName)); err != nil {
		return err
	}
	return syncDir(f.fs, f.dir)
}
