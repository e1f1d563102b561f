package google

import (
	"encoding/json"
	"strings"

	"github.com/elowend/elowen/internal/journal"
)

// Embeddings implements [provider.Embedder].
type Embeddings struct{}

// EmbeddingRequest implements [provider.Embedder]. It names no task type, which newer models refuse.
func (Embeddings) EmbeddingRequest(model string, texts []string) (path string, body any) {
	type object = map[string]any
	name := "models/" + strings.TrimPrefix(model, "models/")
	requests := make([]object, len(texts))
	for i, text := range texts {
		requests[i] = object{"model": name, "content": object{"parts": []object{{"text": text}}}}
	}
	return "/" + name + ":batchEmbedContents", object{"requests": requests}
}

// ParseEmbeddings implements [provider.Embedder].
func (Embeddings) ParseEmbeddings(answer []byte) (vectors [][]float32, usage journal.Usage, err error) {
	var list struct {
		Embeddings []struct {
			Values []float32 `json:"values"`
		} `json:"embeddings"`
		Usage struct {
			Prompt int64 `json:"promptTokenCount"`
		} `json:"usageMetadata"`
	}
	err = json.Unmarshal(answer, &list)
	for _, embedding := range list.Embeddings {
		vectors = append(vectors, embedding.Values)
	}
	return vectors, journal.Usage{Input: max(0, list.Usage.Prompt)}, err
}
