package main

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"testing"
)

// The tar form is installed and played in test/release.test.js.
func TestZipHoldsItsFilesInOneFolder(t *testing.T) {
	data, err := packZip("parlor_v1", []file{{"parlor.exe", 0o755, []byte("MZ")}, {"docs/games.md", 0o644, []byte("rules")}})
	if err != nil {
		t.Fatal(err)
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{"parlor_v1/parlor.exe": "MZ", "parlor_v1/docs/games.md": "rules"} {
		if got, err := fs.ReadFile(archive, name); err != nil || string(got) != want {
			t.Errorf("%s holds %q, %v", name, got, err)
		}
	}
}
