package provider

import (
	"context"
	"fmt"
	"io"

	"github.com/elowend/elowen/internal/journal"
)

const (
	// MaxEmbeddingWidth is the widest vector that can be stored.
	MaxEmbeddingWidth = 16_000

	maxEmbeddingsBytes = 64 << 20
)

// Embedder is a [Format] whose services make embeddings.
type Embedder interface {
	// EmbeddingRequest returns a path under the API's root, and the value to post there.
	EmbeddingRequest(model string, texts []string) (path string, body any)
	// ParseEmbeddings returns the vectors in the order of their texts.
	ParseEmbeddings(answer []byte) ([][]float32, journal.Usage, error)
}

// Embedding is a request for the vectors of some texts.
type Embedding struct {
	Body  Body
	path  string
	count int
	from  Embedder
}

// NewEmbedding encodes a request.
func NewEmbedding(from Embedder, model string, texts []string) Embedding {
	path, body := from.EmbeddingRequest(model, texts)
	return Embedding{Body: WholeBody(JSON(body)), path: path, count: len(texts), from: from}
}

// Embed sends a request. It returns one vector for each text, all of one width.
// Its errors are those of [Client.Stream].
func (c *Client) Embed(ctx context.Context, key string, e Embedding) (vectors [][]float32, usage journal.Usage, err error) {
	err = c.exchange(ctx, key, c.url(e.path, ""), &e.Body, func(body io.Reader) error {
		answer, err := readWhole(body, "the embeddings", maxEmbeddingsBytes)
		if err != nil {
			return err
		}
		if vectors, usage, err = e.from.ParseEmbeddings(answer); err == nil {
			err = checkVectors(vectors, e.count)
		}
		if err != nil {
			return &Error{Kind: KindInvalid, Message: "the provider's embeddings cannot be used: " + err.Error()}
		}
		return nil
	})
	return vectors, usage, err
}

func checkVectors(vectors [][]float32, count int) error {
	if len(vectors) != count {
		return fmt.Errorf("there are %d for %d texts", len(vectors), count)
	}
	for _, vector := range vectors {
		switch {
		case len(vector) == 0 || len(vector) > MaxEmbeddingWidth:
			return fmt.Errorf("one has %d dimensions, and 1 to %d can be stored", len(vector), MaxEmbeddingWidth)
		case len(vector) != len(vectors[0]):
			return fmt.Errorf("they have both %d and %d dimensions", len(vectors[0]), len(vector))
		}
	}
	return nil
}
