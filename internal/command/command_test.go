package command_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/command"
)

func TestAnAddedCommandRunsAndIsListed(t *testing.T) {
	registry := command.NewRegistry(nil)
	echo := command.Command{Name: "diary:echo", Usage: "text", Description: "Repeats", Anywhere: true}
	echo.Run = func(_ context.Context, r command.Request) (command.Result, error) {
		return command.Result{Text: r.Argument}, nil
	}
	require.NoError(t, registry.Add(echo))

	result, err := registry.Run(t.Context(), "/diary:echo  two\nlines ", command.Request{})
	require.NoError(t, err)
	assert.Equal(t, "two\nlines", result.Text)
	result, err = registry.Run(t.Context(), "/help", command.Request{})
	require.NoError(t, err)
	assert.Contains(t, result.Text, "\n/diary:echo text: Repeats")

	for _, name := range []string{"diary:echo", "clear", "", "/slashed", "Upper", "two words"} {
		assert.Error(t, registry.Add(command.Command{Name: name}), name)
	}
}
