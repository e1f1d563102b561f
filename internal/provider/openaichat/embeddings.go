package openaichat

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/provider"
)

// Embeddings implements [provider.Embedder], for both of OpenAI's formats.
type Embeddings struct{}

// EmbeddingRequest implements [provider.Embedder].
func (Embeddings) EmbeddingRequest(model string, texts []string) (path string, body any) {
	return "/embeddings", map[string]any{"model": model, "input": texts}
}

// ParseEmbeddings implements [provider.Embedder].
func (Embeddings) ParseEmbeddings(answer []byte) (vectors [][]float32, usage journal.Usage, err error) {
	type item struct {
		Index     int       `json:"index"`
		Embedding []float32 `json:"embedding"`
	}
	var list struct {
		Data  []item `json:"data"`
		Usage struct {
			Prompt int64 `json:"prompt_tokens"`
			Total  int64 `json:"total_tokens"`
			provider.ReportedCost
		} `json:"usage"`
	}
	err = json.Unmarshal(answer, &list)
	slices.SortStableFunc(list.Data, func(a, b item) int { return cmp.Compare(a.Index, b.Index) })
	for _, item := range list.Data {
		vectors = append(vectors, item.Embedding)
	}
	return vectors, journal.Usage{Input: max(0, cmp.Or(list.Usage.Prompt, list.Usage.Total)), Cost: list.Usage.MicroDollars()}, err
}
