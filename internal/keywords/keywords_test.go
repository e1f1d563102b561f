package keywords_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/elowend/elowen/internal/keywords"
)

func TestOf(t *testing.T) {
	for text, want := range map[string]string{
		"What is it?":                      "",
		"The user's DOGS, a dog":           "dog",
		"use uses used using":              "us",
		"library libraries class classes":  "library class",
		"Žluťoučký kůň, ПРИВЕТ":            "zlutoucky kun привет",
		"port 8080\x00and v2 of 3":         "port 8080 v2 3",
		"東京都のGo":                           "東京 京都 都の go",
		strings.Repeat("x", 65) + " short": "short",
	} {
		assert.Equal(t, want, strings.Join(keywords.Of(text), " "), text)
	}
}
