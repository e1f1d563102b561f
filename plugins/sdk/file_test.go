package sdk_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/elowend/elowen/plugins/sdk"
)

func TestAnUndoHoldsOnlyWhatWasReplaced(t *testing.T) {
	for _, c := range []struct{ before, after, old string }{
		{"one two three", "one 2 three", "two"}, {"same", "same", ""}, {"", "new", ""}, {"gone", "", "gone"},
		{"aa", "aaa", ""}, {"aaa", "aa", "a"}, {"abab", "ab", "ab"},
	} {
		undo := sdk.UndoChange("/f", []byte(c.before), []byte(c.after))
		assert.Equal(t, c.old, string(undo.Old))
		assert.Equal(t, c.before, c.after[:undo.Head]+string(undo.Old)+c.after[len(c.after)-undo.Tail:])
	}
}
