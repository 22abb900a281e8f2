package pebble

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"

	"github.com/parlor/parlor/internal/store/storetest"
)

// A tree is a folder's files by their paths, without the locks.
type tree map[string][]byte

func readTree(t *testing.T, files vfs.FS, dir string) tree {
	t.Helper()
	found := tree{}
	for _, sub := range []string{"", tablesName + "/"} {
		names, _ := files.List(files.PathJoin(dir, sub))
		for _, name := range names {
			if name != lockName && name != tablesName {
				data, err := (&folder{fs: files, dir: dir}).read(sub + name)
				check(t, err)
				found[sub+name] = data
			}
		}
	}
	return found
}

func (tr tree) write(t *testing.T) (dir string) {
	t.Helper()
	dir = t.TempDir()
	tr.writeTo(t, vfs.Default, dir)
	return dir
}

func (tr tree) writeTo(t *testing.T, files vfs.FS, dir string) {
	t.Helper()
	for name, data := range tr {
		path := files.PathJoin(dir, name)
		check(t, files.MkdirAll(files.PathDir(path), 0o700))
		file, err := files.Create(path, vfs.WriteCategoryUnspecified)
		check(t, err)
		_, err = file.Write(slices.Clone(data)) // Under the race detector, Pebble garbles what it is given.
		check(t, errors.Join(err, file.Close()))
	}
}

// each replaces the files with part in their name, or removes them if change is nil.
func each(part string, change func([]byte) []byte) func(tree) {
	return func(tr tree) {
		for name, data := range tr {
			switch {
			case !strings.Contains(name, part):
			case change == nil:
				delete(tr, name)
			default:
				tr[name] = change(slices.Clone(data))
			}
		}
	}
}

func become(text string) func([]byte) []byte { return func([]byte) []byte { return []byte(text) } }

func halve(b []byte) []byte { return b[:len(b)/2] }

func flipAt(offset int) func([]byte) []byte {
	return func(b []byte) []byte {
		if offset < len(b) {
			b[offset] ^= 0x55
		}
		return b
	}
}

// crashedFolder has data both in its tables and in its journal.
func crashedFolder(t *testing.T) (tree, *storetest.Model) {
	files, m := vfs.NewCrashableMem(), storetest.NewModel(1)
	s := open(t, "data", Options{FS: files})
	for range 3 {
		between(s, func() { _ = s.foldAll() })
		m.Play(t, s, 100)
	}
	return readTree(t, files.CrashClone(vfs.CrashCloneCfg{}), "data"), m
}

func TestRefusedFolderIsLeftAlone(t *testing.T) {
	const damaged = "is damaged, and nothing in it was deleted"
	sound, _ := crashedFolder(t)
	sound[formatName] = []byte(format1) // which must not be raised
	for name, test := range map[string]struct {
		harm func(tree)
		want string
	}{
		"newer format":          {each(formatName, become("parlor data format 3\n")), "has format 3, and this version of Parlor reads format 2"},
		"no format file":        {each(formatName, nil), damaged},
		"empty format file":     {each(formatName, become("")), damaged},
		"no tables folder":      {each(tablesName, nil), damaged},
		"no manifest":           {each("MANIFEST", nil), damaged},
		"empty manifest":        {each("MANIFEST", become("")), damaged},
		"manifest cut short":    {each("MANIFEST", halve), damaged},
		"manifest garbled":      {each("MANIFEST", flipAt(100)), damaged},
		"no manifest marker":    {each("marker.manifest", nil), damaged},
		"no markers":            {each("marker", nil), damaged},
		"no table":              {each(".sst", nil), damaged},
		"table cut short":       {each(".sst", halve), damaged},
		"table garbled":         {each(".sst", flipAt(1000)), damaged},
		"no journal":            {each("journal.1", nil), damaged},
		"journal start garbled": {each("journal", flipAt(3)), damaged},
		"journal garbled":       {each("journal", flipAt(5000)), damaged},
	} {
		t.Run(name, func(t *testing.T) {
			before := maps.Clone(sound)
			test.harm(before)
			dir := before.write(t)
			for range 2 { // The first refusal must also release the lock.
				_, err := Open(dir, Options{})
				wantMessage(t, err, dir+" "+test.want)
			}
			if after := readTree(t, vfs.Default, dir); !maps.EqualFunc(before, after, bytes.Equal) {
				t.Errorf("the folder went from %v to %v", slices.Sorted(maps.Keys(before)), slices.Sorted(maps.Keys(after)))
			}
		})
	}
}

func TestCopiedFolderOpens(t *testing.T) {
	copied, m := crashedFolder(t)
	copied[formatName] = []byte("\ufeffparlor data format 1\r\n")
	copied["lost+found/x"], copied[backupName+"/000001.sst"] = nil, nil
	dir := copied.write(t)
	m.Verify(t, open(t, dir, Options{}))
	_, err := os.Stat(filepath.Join(dir, "lost+found/x"))
	check(t, err)
	if _, err := os.Stat(filepath.Join(dir, backupName)); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("an interrupted backup was left behind: %v", err)
	}
}

func TestDamageFoundLaterFailsOnlyItsReads(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir, Options{foldEvery: maxFoldEvery}) // one table, whatever the disk's size
	counters := make([]counter, 200)
	for i := range counters {
		counters[i].key = fmt.Sprint("room/", i)
		check(t, counters[i].step(t, s))
	}
	between(s, func() { _ = s.foldAll() })
	for name, data := range readTree(t, vfs.Default, dir) {
		if strings.HasSuffix(name, ".sst") && len(data) > 8000 {
			file, err := os.OpenFile(filepath.Join(dir, name), os.O_WRONLY, 0)
			check(t, err)
			_, err = file.WriteAt([]byte("damage"), int64(len(data)*2/3))
			check(t, errors.Join(err, file.Close()))
		}
	}
	failed := 0
	for i := range counters {
		_, loadErr := s.Load(t.Context(), counters[i].key)
		_, logErr := s.Log(t.Context(), counters[i].key, 0, 10)
		if loadErr != nil || logErr != nil {
			failed++
		} else {
			counters[i].verify(t, s, 1)
		}
	}
	if failed == 0 || failed > len(counters)/2 {
		t.Errorf("%d of %d records are unreadable", failed, len(counters))
	}
}

func TestFolderInUse(t *testing.T) {
	dir, m := t.TempDir(), storetest.NewModel(1)
	s := open(t, dir, Options{})
	_, err := Open(dir, Options{})
	wantMessage(t, err, dir+" is in use by another process")
	m.Play(t, s, 10)
	m.Verify(t, s)
}

// Root may write anywhere, so permissions are refused by a stand-in.
func TestUnwritableFolder(t *testing.T) {
	readOnly := errorfs.Wrap(vfs.Default, errorfs.InjectorFunc(func(op errorfs.Op) error {
		if op.Kind.ReadOrWrite() == errorfs.OpIsWrite {
			return syscall.EACCES
		}
		return nil
	}))
	dir := tree{"file": nil}.write(t)
	for path, files := range map[string]vfs.FS{
		dir: readOnly, dir + "/new": readOnly, dir + "/file": vfs.Default, dir + "/file/new": vfs.Default,
	} {
		_, err := Open(path, Options{FS: files})
		wantMessage(t, err, "cannot write to the data folder "+path)
	}
}
