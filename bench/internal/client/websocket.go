package client

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"

	"github.com/gobwas/ws"
)

// UpgradeHeaders ask for a WebSocket.
const UpgradeHeaders = "Connection: Upgrade\r\nUpgrade: websocket\r\n" +
	"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: cGFybG9yIGJlbmNobWFyaw==\r\n"

const upgrade = "GET /socket.io/?EIO=4&transport=websocket" + hostLine + UpgradeHeaders + "\r\n"

type webSocket struct {
	socket
	frame  bytes.Buffer
	packet []byte
}

func openWebSocket(o Options) (transport, error) {
	s, err := dial(o)
	if err != nil {
		return nil, err
	}
	w := &webSocket{socket: s}
	if err := w.handshake(); err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

func (w *webSocket) handshake() error {
	if err := w.write([]byte(upgrade)); err != nil {
		return err
	}
	if _, err := w.response(http.StatusSwitchingProtocols, nil); err != nil {
		return err
	}
	return (&Conn{w}).Expect([]byte("0{"))
}

func (w *webSocket) Send(packet []byte) error {
	header := ws.Header{Fin: true, OpCode: ws.OpText, Masked: true, Length: int64(len(packet))}
	binary.NativeEndian.PutUint32(header.Mask[:], rand.Uint32())
	w.frame.Reset()
	if err := ws.WriteHeader(&w.frame, header); err != nil {
		return err
	}
	w.frame.Write(packet)
	frame := w.frame.Bytes()
	ws.Cipher(frame[len(frame)-len(packet):], header.Mask, 0)
	return w.write(frame)
}

// receive takes whole text frames alone, which is all that either server sends.
func (w *webSocket) receive() ([]byte, error) {
	header, err := ws.ReadHeader(w.in)
	if err != nil {
		return nil, err
	}
	if !header.Fin || header.OpCode != ws.OpText || header.Length > maxPacket {
		return nil, fmt.Errorf("unexpected WebSocket frame %+v", header)
	}
	w.packet = slices.Grow(w.packet[:0], int(header.Length))[:header.Length]
	_, err = io.ReadFull(w.in, w.packet)
	return w.packet, err
}
