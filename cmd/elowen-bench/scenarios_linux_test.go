package main

import (
	"io"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/testkit/instance"
)

func TestMain(m *testing.M) {
	if os.Getenv(floorVariable) != "" {
		main()
		return
	}
	instance.Main(m)
}

func tiny(t *testing.T) options {
	t.Helper()
	const sizes = "-steps 20 -rounds 1 -sends 2 -conversations 8 -settle 0s -restarts 1 -streams 4 -nodes 3 -turns 4 -kept 2 -stored 2 -memories 20"
	o, err := parseOptions(append(strings.Fields(sizes), "-binary", instance.Binary(t)), io.Discard)
	require.NoError(t, err)
	return o
}

func TestEveryScenarioMeasuresSomething(t *testing.T) {
	t.Parallel()
	o := tiny(t)
	for _, s := range allScenarios() {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			var got report
			require.NoError(t, s.addTo(t.Context(), &got, o, io.Discard))
			assert.Contains(t, got.server, "fsync on and synchronous_commit on")
			require.NotEmpty(t, got.figures)
			for _, f := range got.figures {
				assert.NotZero(t, f.value, f.name)
			}
		})
	}
}

func TestAFailedReadIsAnErrorAndNothingIsLeft(t *testing.T) {
	t.Parallel()
	r, err := newRig(instance.Binary(t))
	require.NoError(t, err)
	defer func() {
		assert.NoError(t, r.destroy())
		assert.NoDirExists(t, string(r.home))
		assert.Error(t, r.exec(t.Context(), "SELECT 1"))
	}()
	require.NoError(t, r.setUp(t.Context()))
	require.NoError(t, os.Remove(r.notesPath()))
	_, _, err = r.timeSteps(t.Context(), 3, true)
	assert.ErrorContains(t, err, "a step did not return the file")
}
