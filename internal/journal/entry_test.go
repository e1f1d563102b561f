package journal_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/elowend/elowen/internal/journal"
)

func TestAnEntryOfANewerBuildIsRefusedByName(t *testing.T) {
	_, err := journal.Decode(journal.KindInput, journal.Version+1, []byte("{}"))
	assert.ErrorContains(t, err, "format version 2")
	_, err = journal.Decode("novel", journal.Version, []byte("{}"))
	assert.ErrorContains(t, err, `"novel"`)
}

func TestOnlyAWholeObjectIsArguments(t *testing.T) {
	for arguments, wellFormed := range map[string]bool{"": true, " \n": true, `{"a":1}`: true, `{"a":`: false, "[]": false, "null": false, "{}{}": false} {
		object, ok := journal.Call{Arguments: arguments}.Object()
		assert.Equal(t, wellFormed, ok, arguments)
		if !ok {
			assert.JSONEq(t, "{}", string(object))
		}
	}
}
