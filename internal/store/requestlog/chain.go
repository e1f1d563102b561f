package requestlog

import (
	"crypto/sha256"
	"slices"

	"github.com/elowend/elowen/internal/store/requestlog/internal/query"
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

// Facts is what the log is told of a request, beside its segments.
type Facts struct {
	// Inserts is whatever was spliced into the segments at send time.
	Inserts string
	// Size is its length on the wire.
	Size           int
	Purpose, Model string
	Failed         bool
	ReceiptID      string
	// Seq is the newest entry of the conversation whose turn it is part of.
	Seq int64
}

// Record is one request, ready to be written.
type Record struct {
	Facts

	number   int64
	shared   int
	diverges bool
	added    []link
	bodies   [][]byte
	digest   hash
}

// Extend makes body the latest request. The caller vouches that its first
// unchanged segments are those of the request before, which saves hashing them.
func (c *Chain) Extend(body Body, unchanged int) Record {
	count := body.NumSegments()
	shared := min(unchanged, len(c.links), count)
	for shared < min(len(c.links), count) && c.links[shared].segment == sha256.Sum256(body.Segment(shared)) {
		shared++
	}
	c.number++
	record := Record{number: c.number, shared: shared, diverges: shared < len(c.links)}
	c.links = c.links[:shared]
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

// replay rebuilds the chain that ends with the last of the rows, and checks that each fits.
func replay(rows []query.ChainRow) (*Chain, error) {
	c := new(Chain)
	for _, row := range rows {
		shared := int(row.Shared)
		if row.Whole {
			shared = 0
		}
		if shared < 0 || shared > len(c.links) || len(row.Added)%sha256.Size != 0 {
			return nil, broken("request %d does not fit the one before it", row.Number)
		}
		c.number, c.links = row.Number, c.links[:shared]
		for segment := range slices.Chunk(row.Added, sha256.Size) {
			c.add(hash(segment))
		}
		if want := c.digest(); !slices.Equal(want[:], row.Digest) {
			return nil, broken("request %d does not match its digest", row.Number)
		}
	}
	return c, nil
}

// joined returns the links' hashes, end to end.
func joined(links []link) []byte {
	hashes := make([]byte, 0, len(links)*sha256.Size)
	for _, link := range links {
		hashes = append(hashes, link.segment[:]...)
	}
	return hashes
}
