package web

import (
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path"
	"strings"
)

// Static serves the files in dir. It lists no folder, serves nothing whose name
// begins with a dot, and follows no link out of dir. It fails if dir cannot be
// opened as a folder.
func Static(dir string) (http.Handler, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, fmt.Errorf("cannot serve the folder: %w", err)
	}
	_ = root.Close() // only opened as a check

	files := http.FileServerFS(site(dir))
	mux := http.NewServeMux()
	mux.HandleFunc("GET /", func(w http.ResponseWriter, r *http.Request) {
		if mediaType, ok := mediaTypes[path.Ext(r.URL.Path)]; ok {
			w.Header().Set("Content-Type", mediaType)
		}
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-cache")
		files.ServeHTTP(w, r)
	})
	return mux, nil
}

// A site is the public part of a folder. It is opened anew for each file,
// because a front-end build deletes its output folder and makes another.
type site string

func (s site) Open(name string) (fs.File, error) {
	if name != "." && strings.Contains("/"+name, "/.") {
		return nil, fs.ErrNotExist
	}
	root, err := os.OpenRoot(string(s))
	if err != nil {
		return nil, err
	}
	defer root.Close()

	info, err := root.Stat(name)
	if err == nil && info.IsDir() {
		info, err = root.Stat(path.Join(name, "index.html"))
	}
	if err != nil || !info.Mode().IsRegular() {
		return nil, fs.ErrNotExist
	}
	return root.FS().Open(name)
}
