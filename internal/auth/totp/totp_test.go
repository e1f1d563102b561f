package totp_test

import (
	"encoding/base32"
	"strings"
	"testing"
	"time"

	"github.com/pquerna/otp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/elowend/elowen/internal/auth/totp"
)

// secret is "12345678901234567890", the key of the RFC's vectors.
const secret = "GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ"

func at(step int64) time.Time { return time.Unix(step*30, 0) }

func code(t *testing.T, step int64) string {
	t.Helper()
	code, err := totp.Code(secret, step)
	require.NoError(t, err)
	return code
}

func TestTheVectorsOfRFC6238(t *testing.T) {
	t.Parallel()
	for unix, eightDigits := range map[int64]string{
		59: "94287082", 1111111109: "07081804", 1111111111: "14050471", 1234567890: "89005924", 2000000000: "69279037", 20000000000: "65353130",
	} {
		step, found, err := totp.Match(secret, eightDigits[2:], time.Unix(unix, 0))
		require.NoError(t, err)
		assert.True(t, found, unix)
		assert.Equal(t, unix/30, step)
		assert.Equal(t, eightDigits[2:], code(t, unix/30))
	}
}

func TestASecretIsTwentyRandomBytes(t *testing.T) {
	t.Parallel()
	made := totp.NewSecret()
	key, err := base32.StdEncoding.DecodeString(made)
	require.NoError(t, err)
	assert.Len(t, made, 32)
	assert.Len(t, key, 20)
	assert.NotEqual(t, made, totp.NewSecret())
}

func TestOnlyTheNeighbouringStepsMatch(t *testing.T) {
	t.Parallel()
	for step, want := range map[int64]bool{998: false, 999: true, 1000: true, 1001: true, 1002: false} {
		got, found, err := totp.Match(secret, code(t, step), at(1000))
		require.NoError(t, err)
		assert.Equal(t, want, found && got == step, step)
	}
}

func TestTheHighestOfTwoMatchesWins(t *testing.T) {
	t.Parallel()
	const twin = 910737
	require.Equal(t, code(t, twin), code(t, twin+1))
	step, found, err := totp.Match(secret, code(t, twin), at(twin))
	require.NoError(t, err)
	assert.True(t, found)
	assert.EqualValues(t, twin+1, step)
}

func TestInputIsExactlySixASCIIDigits(t *testing.T) {
	t.Parallel()
	assert.True(t, totp.IsCode("287082"))
	for _, input := range []string{"", "28708", "2870820", " 287082", "287082\n", "287 082", "28 082", "+87082", "２８７０８２", "٢٨٧"} {
		_, found, err := totp.Match(secret, input, time.Unix(59, 0))
		require.NoError(t, err)
		assert.False(t, found || totp.IsCode(input), "%q", input)
	}
}

func TestAMalformedSecretIsAnError(t *testing.T) {
	t.Parallel()
	for _, stored := range []string{"", secret[:16], secret + "AAAAAAAA", strings.ToLower(secret), secret + "\n", secret[:31] + "1", secret[:31] + "="} {
		_, _, err := totp.Match(stored, "287082", time.Unix(59, 0))
		assert.ErrorIs(t, err, totp.ErrMalformedSecret, "%q", stored)
	}
}

func TestLabelsAreCleaned(t *testing.T) {
	t.Parallel()
	for brand, want := range map[string]string{
		"Elowen": "Elowen", " A:B\x00C\u202eD\u200b\n": "A B C D", "R&D / 100%+?#": "R&D / 100%+?#", strings.Repeat("ž", 130): strings.Repeat("ž", 120),
	} {
		uri, err := totp.URI(brand, brand, secret)
		require.NoError(t, err)
		key, err := otp.NewKeyFromURL(uri)
		require.NoError(t, err)
		assert.Equal(t, []string{"totp", want, want, secret}, []string{key.Type(), key.Issuer(), key.AccountName(), key.Secret()})
		assert.NotContains(t, uri, "+")
	}
	for _, labels := range [][2]string{{" :\u200b\t", "ada"}, {"Elowen", ""}} {
		_, err := totp.URI(labels[0], labels[1], secret)
		assert.ErrorIs(t, err, totp.ErrEmptyLabel)
	}
}
