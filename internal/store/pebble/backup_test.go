package pebble

import (
	"archive/tar"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"

	"github.com/parlor/parlor/internal/store/storetest"
)

// untar returns the files that an archive holds whole.
func untar(archive []byte) tree {
	files := tree{}
	for r := tar.NewReader(bytes.NewReader(archive)); ; {
		h, err := r.Next()
		if err != nil {
			return files
		}
		if data, err := io.ReadAll(r); err == nil && h.Typeflag == tar.TypeReg {
			files[h.Name] = data
		}
	}
}

// meanwhile does something before each write.
type meanwhile struct {
	bytes.Buffer
	do func()
}

func (m *meanwhile) Write(p []byte) (int, error) {
	m.do()
	return m.Buffer.Write(p)
}

func TestBackup(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir, Options{foldEvery: often})
	live, atBackup := storetest.NewModel(1), storetest.NewModel(1)
	live.Play(t, s, 200)
	for range 200 {
		atBackup.Apply(atBackup.Next())
	}
	clock := s.Now()
	archive := &meanwhile{do: func() {
		live.Play(t, s, 5)
		wantMessage(t, s.Backup(io.Discard), "another backup")
	}}
	check(t, s.Backup(archive))
	live.Verify(t, s)
	if _, err := os.Stat(filepath.Join(dir, backupName)); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the checkpoint was left behind: %v", err)
	}

	restored := open(t, untar(archive.Bytes()).write(t), Options{})
	atBackup.Verify(t, restored)
	if restored.Now() < clock {
		t.Errorf("the clock went back from %d to %d", clock, restored.Now())
	}
	atBackup.Play(t, restored, 10)

	_, err := Open(untar(halve(archive.Bytes())).write(t), Options{})
	wantMessage(t, err, "is damaged")
}

// Windows deletes no link to a file that is open.
func TestBackupWhereLinksCannotBeDeleted(t *testing.T) {
	files := errorfs.Wrap(vfs.NewMem(), errorfs.InjectorFunc(func(op errorfs.Op) error {
		if (op.Kind == errorfs.OpRemove || op.Kind == errorfs.OpRemoveAll) && strings.Contains(op.Path, backupName) {
			return fs.ErrPermission
		}
		return nil
	}))
	s, m := open(t, "data", Options{FS: files}), storetest.NewModel(1)
	for range 2 {
		m.Play(t, s, 50)
		var archive bytes.Buffer
		check(t, s.Backup(&archive))
		m.Verify(t, open(t, untar(archive.Bytes()).write(t), Options{}))
	}
	check(t, s.Close())
	m.Verify(t, open(t, "data", Options{FS: files}))
}
