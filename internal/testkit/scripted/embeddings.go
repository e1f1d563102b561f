package scripted

import (
	"encoding/json"
	"errors"
	"fmt"
	"hash/fnv"
	"net/http"
	"slices"
	"strings"
	"unicode"
)

// Embedder gives a text its vector. For nil, the request fails as the service's own fault.
type Embedder func(text string) []float32

// WithEmbedder makes embeddings so. Without it they are [Topics] of no synonyms.
func WithEmbedder(embed Embedder) Option { return func(c *config) { c.embed = embed } }

// Topics embeds a text as the count of each of its longer words. The words of one
// group, such as "dog puppy", mean the same.
func Topics(groups ...string) Embedder {
	const width, shortest = 1024, 4
	return func(text string) []float32 {
		vector := make([]float32, width)
		for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) }) {
			if i := slices.IndexFunc(groups, func(group string) bool { return slices.Contains(strings.Fields(group), word) }); i >= 0 {
				word = groups[i]
			}
			if hash := fnv.New32a(); len(word) >= shortest {
				hash.Write([]byte(word))
				vector[hash.Sum32()%width]++
			}
		}
		return vector
	}
}

// Embedded returns the texts of each accepted request for embeddings.
func (s *Server) Embedded() [][]string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.embedded)
}

// embeddings serves OpenAI's route or, given a model, Google's.
func (s *Server) embeddings(w http.ResponseWriter, r *http.Request, v vendor, model string) {
	request := Request{API: v.api(), Key: v.key(r.Header), Header: r.Header, Model: model}
	read, answer := openAITexts, openAIEmbeddings
	if model != "" {
		read, answer = geminiTexts, geminiEmbeddings
	}
	body := json.NewDecoder(r.Body)
	body.DisallowUnknownFields()
	texts, err := read(body, model)
	if err == nil {
		err = checkEmbedded(texts)
	}
	if err = errors.Join(s.checkKey(request), err); err != nil {
		s.refuse(w, v, request, err)
		return
	}
	s.mu.Lock()
	if !s.unrecorded && !s.rawOnly {
		s.embedded = append(s.embedded, texts)
	}
	s.mu.Unlock()
	embed := s.embed
	if embed == nil {
		embed = Topics()
	}
	vectors := make([][]float32, len(texts))
	for i, text := range texts {
		if vectors[i] = embed(text); vectors[i] == nil {
			status, body := v.failure(Refusal{Status: http.StatusInternalServerError, Message: "The server had an error."})
			writeJSON(w, status, body)
			return
		}
	}
	writeJSON(w, http.StatusOK, answer(vectors, len(strings.Fields(strings.Join(texts, " ")))))
}

func checkEmbedded(texts []string) error {
	const maxBytes = 8192 * 4
	if len(texts) == 0 || slices.Contains(texts, "") {
		return errors.New("the input cannot be empty")
	} else if slices.ContainsFunc(texts, func(text string) bool { return len(text) > maxBytes }) {
		return errors.New("this model's maximum context length is 8192 tokens")
	}
	return nil
}

func openAITexts(body *json.Decoder, _ string) ([]string, error) {
	var request struct {
		Model  string   `json:"model"`
		Input  []string `json:"input"`
		Format string   `json:"encoding_format"`
	}
	err := body.Decode(&request)
	if err == nil && (request.Model == "" || len(request.Input) > 2048) {
		err = errors.New("a model and at most 2048 inputs are required")
	}
	return request.Input, err
}

// openAIEmbeddings lists them backwards, since only their index promises an order.
func openAIEmbeddings(vectors [][]float32, tokens int) object {
	var data []object
	for i, vector := range slices.Backward(vectors) {
		data = append(data, object{"object": "embedding", "index": i, "embedding": vector})
	}
	return object{"object": "list", "data": data, "usage": object{"prompt_tokens": tokens, "total_tokens": tokens}}
}

func geminiTexts(body *json.Decoder, model string) (texts []string, err error) {
	var batch struct {
		Requests []struct {
			Model   string `json:"model"`
			Content struct {
				Parts []struct {
					Text string `json:"text"`
				} `json:"parts"`
			} `json:"content"`
		} `json:"requests"`
	}
	if err := body.Decode(&batch); err != nil {
		return nil, err
	} else if len(batch.Requests) > 100 {
		return nil, errors.New("at most 100 requests can be in one batch")
	}
	for i, request := range batch.Requests {
		if request.Model != "models/"+model || len(request.Content.Parts) != 1 {
			return nil, fmt.Errorf("requests[%d] needs the batch's model and one part", i)
		}
		texts = append(texts, request.Content.Parts[0].Text)
	}
	return texts, nil
}

// geminiEmbeddings leaves out the usage, which is optional.
func geminiEmbeddings(vectors [][]float32, _ int) object {
	var embeddings []object
	for _, vector := range vectors {
		embeddings = append(embeddings, object{"values": vector})
	}
	return object{"embeddings": embeddings}
}
