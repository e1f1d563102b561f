package home_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/home"
)

func TestTheConfigurationIsReadHoweverItWasSaved(t *testing.T) {
	t.Parallel()
	const text = "{\"poolSize\": 7}\r\n"
	wide := strings.Join(strings.Split(text, ""), "\x00")
	for name, saved := range map[string]string{
		"UTF-8 with a BOM": "\uFEFF" + text, "UTF-16LE": "\xff\xfe" + wide + "\x00", "UTF-16BE": "\xfe\xff\x00" + wide,
	} {
		dir := home.Dir(t.TempDir())
		require.NoError(t, os.WriteFile(dir.ConfigFile(), []byte(saved), 0o600))
		config, err := dir.ReadConfig()
		require.NoError(t, err, name)
		assert.Equal(t, home.Config{PoolSize: 7}, config, name)
	}
}

func TestAMistakeInTheConfigurationIsNamedWithItsLine(t *testing.T) {
	t.Parallel()
	for saved, want := range map[string]string{
		"\n{\n  \"poolSize\": 7,\n}":    "line 4: invalid character '}'",
		"{\n  // more\n}":               "line 2: invalid character '/'",
		"{\n  \"poolSize\": \"7\"\n}\n": "line 2: poolSize takes a value of type int, not this string",
	} {
		dir := home.Dir(t.TempDir())
		require.NoError(t, os.WriteFile(dir.ConfigFile(), []byte(saved), 0o600))
		_, err := dir.ReadConfig()
		assert.ErrorContains(t, err, want)
	}
}
