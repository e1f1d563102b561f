package main

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/api"
)

func TestTheCommittedDocumentIsCurrent(t *testing.T) {
	committed, err := os.ReadFile("../../../docs/openapi.json")
	require.NoError(t, err)
	current, err := api.Document()
	require.NoError(t, err)
	require.Equal(t, string(current), string(committed), "docs/openapi.json is stale: run make generate")
}
