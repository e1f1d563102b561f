// Package ids makes the opaque identifiers of stored things.
package ids

import (
	"crypto/rand"
	"encoding/base32"
	"encoding/binary"
	"strings"
	"time"
)

// New returns 26 characters that sort by time of creation, which keeps index
// inserts local, and that hold 80 random bits.
func New() string {
	var id [16]byte
	binary.BigEndian.PutUint64(id[:8], uint64(time.Now().UnixMilli())<<16)
	_, _ = rand.Read(id[6:]) // never fails
	return strings.ToLower(base32.HexEncoding.EncodeToString(id[:])[:26])
}
