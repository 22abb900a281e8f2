package web

import (
	"fmt"
	"net/http"

	qr "github.com/piglig/go-qr"
)

// maxQRText fits an invite link whose room id is 64 escaped emoji.
const maxQRText = 1024

// serveQR draws the query's text as a QR code. The page supplies the text
// because only the browser knows the address by which it reached the server.
func serveQR(w http.ResponseWriter, r *http.Request) {
	text := r.URL.Query().Get("text")
	if text == "" || len(text) > maxQRText {
		http.Error(w, fmt.Sprintf("text must be 1 to %d bytes", maxQRText), http.StatusBadRequest)
		return
	}
	svg, err := drawQR(text)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", mediaTypes[".svg"])
	w.Header().Set("Cache-Control", "private, max-age=86400")
	_, _ = w.Write(svg) // the client has gone
}

func drawQR(text string) ([]byte, error) {
	const scale, quietZone = 1, 4
	code, err := qr.EncodeBinary([]byte(text), qr.Low)
	if err != nil {
		return nil, err
	}
	return code.ToSVGBytes(qr.NewQrCodeImgConfig(scale, quietZone, qr.WithOptimalSVG()))
}
