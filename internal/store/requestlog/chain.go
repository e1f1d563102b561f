package requestlog

import (
	"crypto/sha256"
	"fmt"
	"slices"
)

type hash = [sha256.Size]byte

// link is one segment of a request, with a digest of it and all before it.
type link struct{ segment, digest hash }

// Body is a request as a list of segments.
type Body interface {
	NumSegments() int
	Segment(i int) []byte
}

// Chain is what the log must remember of a conversation's latest request to
// store the next one as a difference.
type Chain struct {
	number int64
	links  []link
}

// Record is one request, ready to be written.
type Record struct {
	// Inserts is whatever was spliced into the segments at send time.
	Inserts   string
	ReceiptID string

	number int64
	shared int
	added  []link
	bodies [][]byte
	digest hash
}

// Len is the number of segments in the latest request.
func (c *Chain) Len() int { return len(c.links) }

// Extend makes body the latest request. The caller vouches that its first
// unchanged segments are those of the request before, which saves hashing them.
func (c *Chain) Extend(body Body, unchanged int) Record {
	count := body.NumSegments()
	shared := min(unchanged, len(c.links), count)
	for shared < min(len(c.links), count) && c.links[shared].segment == sha256.Sum256(body.Segment(shared)) {
		shared++
	}
	c.number++
	c.links = c.links[:shared]
	record := Record{number: c.number, shared: shared}
	for i := shared; i < count; i++ {
		segment := body.Segment(i)
		c.add(sha256.Sum256(segment))
		// A nil slice would be stored as NULL.
		record.bodies = append(record.bodies, append([]byte{}, segment...))
	}
	record.added = slices.Clone(c.links[shared:])
	record.digest = c.digest()
	return record
}

func (c *Chain) add(segment hash) {
	before := c.digest()
	c.links = append(c.links, link{segment, sha256.Sum256(append(before[:], segment[:]...))})
}

func (c *Chain) digest() hash {
	if len(c.links) == 0 {
		return hash{}
	}
	return c.links[len(c.links)-1].digest
}

// replay applies one stored request, and checks that it fits.
func (c *Chain) replay(number int64, shared int, added, digest []byte) error {
	if shared > len(c.links) || len(added)%sha256.Size != 0 {
		return fmt.Errorf("%w: request %d does not fit the one before it", ErrBroken, number)
	}
	c.number, c.links = number, c.links[:shared]
	for segment := range slices.Chunk(added, sha256.Size) {
		c.add(hash(segment))
	}
	if want := c.digest(); !slices.Equal(want[:], digest) {
		return fmt.Errorf("%w: request %d does not match its digest", ErrBroken, number)
	}
	return nil
}
