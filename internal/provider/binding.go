package provider

import (
	"bytes"
	"fmt"
	"hash/crc32"

	"github.com/elowend/elowen/internal/journal"
)

// binding ties reasoning to the tools, system prompt and messages that it was an
// answer to, for models that refuse it after anything else. Reasoning is stamped
// with a checksum of its request, and replayed only where the checksum is the
// same, so compaction or a change of tools drops it and the conversation goes on.
type binding struct {
	enabled  bool
	checksum uint32
}

func (b *binding) cover(segment []byte) {
	if b.enabled {
		b.checksum = crc32.Update(b.checksum, crc32.IEEETable, segment)
	}
}

// stamp adds the checksum to the state object of a reasoning block.
func (b binding) stamp(block *journal.Block) {
	fields, isObject := bytes.CutPrefix(block.State, []byte(`{`))
	if b.enabled && isObject && block.Type == journal.BlockReasoning && len(fields) > 1 {
		block.State = fmt.Appendf(nil, `{"boundTo":%d,%s`, b.checksum, fields)
	}
}

// isBroken reports whether a block was stamped for another request.
func (b binding) isBroken(block journal.Block) bool {
	if !b.enabled {
		return false
	}
	stamp := ReadState[struct {
		BoundTo *uint32 `json:"boundTo"`
	}](block)
	return stamp.BoundTo != nil && *stamp.BoundTo != b.checksum
}
