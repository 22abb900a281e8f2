package web

import (
	"fmt"
	"net/http"
	"net/netip"
	"time"

	qr "github.com/piglig/go-qr"

	"github.com/parlor/parlor/internal/edge"
	"github.com/parlor/parlor/internal/throttle"
)

// maxQRText fits an invite link whose room id is 64 escaped emoji.
const maxQRText = 1024

// minQRCost is how many bytes even the shortest text counts for.
const minQRCost = 64

var (
	// qrRate is in bytes of text, since a code's cost grows with them. The burst
	// holds 40 of the longest invites.
	qrRate = throttle.Rate{Burst: 48 << 10, Every: 2 * time.Millisecond}
	// drawing has addresses take turns at the process's CPU.
	drawing = throttle.Slots[netip.Addr]{Total: 2, PerKey: 1, Queue: 64}
)

// LimitQR goes in front of the page's /qr.svg, and limits how much each address may have drawn.
func LimitQR(page http.Handler) http.Handler {
	drawn := &throttle.Table{Rate: qrRate}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		cost := min(max(len(r.URL.Query().Get("text")), minQRCost), maxQRText)
		if !drawn.Take(edge.Addr(r), cost) {
			refuseQR(w)
			return
		}
		page.ServeHTTP(w, r)
	})
}

func refuseQR(w http.ResponseWriter) {
	http.Error(w, "too many QR codes; wait a moment", http.StatusTooManyRequests)
}

// serveQR draws the query's text as a QR code. The page supplies the text
// because only the browser knows the address by which it reached the server.
func serveQR(w http.ResponseWriter, r *http.Request) {
	text := r.URL.Query().Get("text")
	if text == "" || len(text) > maxQRText {
		http.Error(w, fmt.Sprintf("text must be 1 to %d bytes", maxQRText), http.StatusBadRequest)
		return
	}
	var svg []byte
	var err error
	if drawing.Do(r.Context(), throttle.Network(edge.Addr(r)), func() { svg, err = drawQR(text) }) != nil {
		refuseQR(w)
		return
	}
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
