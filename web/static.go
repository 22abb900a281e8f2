package web

import (
	"fmt"
	"io/fs"
	"mime"
	"net/http"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzhttp"
	"github.com/klauspost/compress/gzip"
)

// apiRoots begin the paths that are never a page, even where the server has no such route.
var apiRoots = []string{"api", "socket.io", "healthz", "readyz"}

// Static serves the files in dir, compressed and with validators. A request for
// a page that is no file gets dir's index.html, so an app may have routes of its own.
//
// It lists no folder, serves nothing whose name begins with a dot, and follows
// no link out of dir. It fails if dir cannot be opened as a folder.
func Static(dir string) (http.Handler, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, fmt.Errorf("cannot serve the folder: %w", err)
	}
	_ = root.Close() // only opened as a check

	// Files are compressed for each request, so cheaply.
	compressed, err := gzhttp.NewWrapper(gzhttp.CompressionLevel(gzip.BestSpeed), gzhttp.EnableZstd(false))
	if err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	mux.Handle("GET /", compressed(site(dir)))
	return mux, nil
}

// A site is the public part of a folder. It is opened anew for each file,
// because a front-end build deletes its output folder and makes another.
type site string

func (s site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h := w.Header()
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("Cache-Control", "no-cache")
	file, err := s.find(path.Clean("." + r.URL.Path))
	if err != nil {
		h.Add("Vary", "Accept, Sec-Fetch-Dest")
		if wantsPage(r) {
			r = r.Clone(r.Context())
			r.URL.Path = "/"
			file, err = s.find(".")
		}
	}
	if err != nil {
		http.NotFound(w, r)
		return
	}
	if mediaType, ok := mediaTypes[path.Ext(file.Name())]; ok {
		h.Set("Content-Type", mediaType)
	}
	// Last-Modified alone would miss a rebuild within the second. The tag is weak, to fit either encoding.
	h.Set("ETag", fmt.Sprintf(`W/"%x-%x"`, file.ModTime().UnixNano(), file.Size()))
	http.FileServerFS(s).ServeHTTP(w, r)
}

// wantsPage tells a visit to an app's route from a request for a missing file or API.
func wantsPage(r *http.Request) bool {
	name := strings.TrimPrefix(r.URL.Path, "/")
	if first, _, _ := strings.Cut(name, "/"); hidden(name) || slices.Contains(apiRoots, strings.ToLower(first)) {
		return false
	}
	accept, ext := r.Header.Get("Accept"), path.Ext(name)
	if strings.Contains(accept, "text/html") {
		return mime.TypeByExtension(ext) == "" // a route may have a dot: /player/j.doe
	}
	// curl and link previews accept anything. So does a script tag, but its browser says what it is.
	return accept == "*/*" && ext == "" && r.Header.Get("Sec-Fetch-Dest") == ""
}

func hidden(name string) bool { return name != "." && strings.Contains("/"+name, "/.") }

// find describes the file that answers for name: itself, or a folder's index.html.
func (s site) find(name string) (fs.FileInfo, error) {
	root, err := os.OpenRoot(string(s))
	if err != nil {
		return nil, err
	}
	defer root.Close()

	info, err := root.Stat(name)
	if err == nil && info.IsDir() {
		info, err = root.Stat(path.Join(name, "index.html"))
	}
	if err != nil || hidden(name) || !info.Mode().IsRegular() {
		return nil, fs.ErrNotExist
	}
	return info, nil
}

func (s site) Open(name string) (fs.File, error) {
	if _, err := s.find(name); err != nil {
		return nil, err
	}
	return os.OpenInRoot(string(s), name)
}
