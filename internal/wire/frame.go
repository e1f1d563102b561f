package wire

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/elowend/elowen/internal/fault"
)

type kind byte

const (
	kindHello kind = iota + 1
	kindCall
	kindPartial
	kindResult
	kindError
	kindCancel
	kindNote
)

const (
	lengthBytes = 4
	// headerBytes counts the kind, the id and the method's length.
	headerBytes = 1 + 8 + 1
)

// ErrTooLarge refuses a frame over the limit. Nothing of one is sent, so the
// connection goes on. One that arrives ends it.
var ErrTooLarge = fault.New(fault.TooLarge, "frame_too_large", "the message is over the frame limit")

type frame struct {
	kind    kind
	id      uint64
	method  string
	payload json.RawMessage
}

func tooLarge(size uint64, limit int) error {
	return fault.New(fault.TooLarge, ErrTooLarge.Code, "a frame of %d bytes is over the limit of %d", size, limit)
}

func (f frame) encode(limit int) ([]byte, error) {
	size := headerBytes + len(f.method) + len(f.payload)
	if size > limit {
		return nil, tooLarge(uint64(size), limit)
	}
	if len(f.method) > math.MaxUint8 {
		return nil, fmt.Errorf("a method's name has at most %d bytes, not %d", math.MaxUint8, len(f.method))
	}
	data := binary.BigEndian.AppendUint32(make([]byte, 0, lengthBytes+size), uint32(size))
	data = binary.BigEndian.AppendUint64(append(data, byte(f.kind)), f.id)
	data = append(append(data, byte(len(f.method))), f.method...)
	return append(data, f.payload...), nil
}

// readFrame fails with [io.EOF] only between frames.
func readFrame(r io.Reader, limit int) (frame, error) {
	var length [lengthBytes]byte
	if _, err := io.ReadFull(r, length[:]); err != nil {
		return frame{}, err
	}
	size := uint64(binary.BigEndian.Uint32(length[:]))
	if size > uint64(limit) {
		return frame{}, tooLarge(size, limit)
	} else if size < headerBytes {
		return frame{}, fmt.Errorf("a frame of %d bytes has no room for its header", size)
	}
	data := make([]byte, size)
	if _, err := io.ReadFull(r, data); errors.Is(err, io.EOF) {
		return frame{}, io.ErrUnexpectedEOF
	} else if err != nil {
		return frame{}, err
	}
	f := frame{kind: kind(data[0]), id: binary.BigEndian.Uint64(data[1:])}
	methodEnd := headerBytes + int(data[headerBytes-1])
	if f.kind < kindHello || f.kind > kindNote {
		return frame{}, fmt.Errorf("there is no frame of kind %d", f.kind)
	} else if methodEnd > len(data) {
		return frame{}, errors.New("a frame ends inside its method's name")
	}
	f.method, f.payload = string(data[headerBytes:methodEnd]), data[methodEnd:]
	return f, nil
}
