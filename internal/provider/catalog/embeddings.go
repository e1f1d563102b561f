package catalog

import "github.com/elowend/elowen/internal/provider"

// EmbeddingPrice returns a well-known embedding model's list price, or nil.
func EmbeddingPrice(id string) *provider.Price {
	dollars, known := map[string]float64{
		"text-embedding-3-small": 0.02, "text-embedding-3-large": 0.13, "text-embedding-ada-002": 0.10, "gemini-embedding-001": 0.15,
	}[canonical(id)]
	if !known {
		return nil
	}
	return &provider.Price{Input: provider.MicroDollars(dollars)}
}
