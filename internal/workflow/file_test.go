package workflow_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/elowend/elowen/internal/workflow"
)

func TestAPastedFileIsRefusedWithItsLineAndCause(t *testing.T) {
	t.Parallel()
	for file, want := range map[string]string{
		"```yaml\n- {id: a, task: A}\n```\n":                    "line 1 has a Markdown fence",
		"title:\u00a0T\nnodes:\n- {id: a, task: A}\n":           "line 1 has a no-break space",
		"nodes:\n\t- {id: a, task: A}\n":                        "line 2 has a tab",
		"{\n\t\"title\": \"T\",\n\t// none\n\t\"nodes\": []\n}": "line 3 has a comment",
	} {
		_, err := workflow.Parse([]byte(file))
		assert.ErrorContains(t, err, want, file)
	}
}
