package scripted

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"io"
	"net/http"
	"slices"
	"strings"
)

const (
	// RouterImageModel is the one in the server's list of OpenRouter's image models.
	RouterImageModel = "google/gemini-3.1-flash-image"
	// NoImage is a prompt that is charged for, and answered without a picture.
	NoImage = "nothing at all"
)

// Drawing is an accepted request for a picture.
type Drawing struct {
	Path, Key, Model, Prompt string
	Inputs                   [][]byte
}

// Drawn returns those, in order of arrival.
func (s *Server) Drawn() []Drawing {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.drawn)
}

// images serves OpenAI's routes and OpenRouter's. Each picture is a JPEG that claims to be a PNG.
func (s *Server) images(w http.ResponseWriter, r *http.Request, route string) {
	request := Request{API: chat{}.api(), Key: chat{}.key(r.Header), Header: r.Header}
	drawing, err := Drawing{Path: r.URL.Path, Key: request.Key}, s.checkKey(request)
	switch {
	case err != nil:
	case route == "GET /v1/images/models":
		writeJSON(w, http.StatusOK, object{"data": []object{{
			"id": RouterImageModel, "architecture": object{"output_modalities": []string{"image"}},
			"supported_parameters": object{"input_references": object{"type": "range", "min": 0, "max": 14}},
		}}})
		return
	case route == "POST /v1/images/edits":
		err = drawing.readForm(r)
	case route == "POST /v1/images/generations", route == "POST /v1/images":
		err = drawing.readJSON(r)
	default:
		err = &Refusal{Reason: ReasonRoute, Status: http.StatusNotFound, Message: "Invalid URL (" + route + ")"}
	}
	if err == nil {
		err = drawing.check()
	}
	if err != nil {
		s.refuse(w, chat{}, request, err)
		return
	}
	s.mu.Lock()
	s.drawn = append(s.drawn, drawing)
	s.mu.Unlock()
	writeJSON(w, http.StatusOK, drawing.answer())
}

func (d *Drawing) routed() bool { return d.Path == "/v1/images" }

func (d *Drawing) check() error {
	if d.routed() && d.Model != RouterImageModel || !d.routed() && !strings.HasPrefix(d.Model, "gpt-image-") {
		return &Refusal{Reason: ReasonModel, Status: http.StatusNotFound, Message: "model: " + d.Model}
	} else if d.Prompt == "" || len(d.Inputs) > 16 {
		return errors.New("a prompt and at most 16 images are required")
	}
	return nil
}

func (d *Drawing) readJSON(r *http.Request) error {
	var body struct {
		Model      string `json:"model"`
		Prompt     string `json:"prompt"`
		References []struct {
			Type  string `json:"type"`
			Image struct {
				URL string `json:"url"`
			} `json:"image_url"`
		} `json:"input_references"`
	}
	data, err := io.ReadAll(r.Body)
	if err = errors.Join(err, decodeStrictly(data, &body)); err != nil {
		return err
	} else if r.Header.Get("Content-Type") != "application/json" || body.References != nil && !d.routed() {
		return errors.New("the body is not JSON, or has an unknown parameter")
	}
	d.Model, d.Prompt = body.Model, body.Prompt
	for _, reference := range body.References {
		mediaType, encoded, _ := strings.Cut(strings.TrimPrefix(reference.Image.URL, "data:"), ";base64,")
		data, err := base64.StdEncoding.DecodeString(encoded)
		if err = errors.Join(err, d.addInput(mediaType, data)); err != nil || reference.Type != "image_url" {
			return errors.Join(errors.New("a reference is an image_url"), err)
		}
	}
	return nil
}

func (d *Drawing) readForm(r *http.Request) error {
	if err := r.ParseMultipartForm(64 << 20); err != nil {
		return err
	}
	form := r.MultipartForm
	if len(form.Value) != 2 || len(form.File) != 1 || form.File["image[]"] == nil {
		return errors.New("an edit has model, prompt and image[]")
	}
	d.Model, d.Prompt = r.FormValue("model"), r.FormValue("prompt")
	for _, header := range form.File["image[]"] {
		file, err := header.Open()
		if err != nil {
			return err
		}
		data, err := io.ReadAll(file)
		if err = errors.Join(err, file.Close(), d.addInput(header.Header.Get("Content-Type"), data)); err != nil {
			return err
		}
	}
	return nil
}

func (d *Drawing) addInput(mediaType string, data []byte) error {
	if !slices.Contains([]string{"image/png", "image/jpeg", "image/webp"}, mediaType) || mediaType != http.DetectContentType(data) {
		return fmt.Errorf("unsupported mimetype (%q)", mediaType)
	}
	d.Inputs = append(d.Inputs, data)
	return nil
}

// answer charges four cents as OpenRouter. As OpenAI it counts 10 tokens of text,
// 100 for each input image and 1,000 of output.
func (d *Drawing) answer() object {
	data := []object{}
	if d.Prompt != NoImage {
		var picture bytes.Buffer
		_ = jpeg.Encode(&picture, image.NewGray(image.Rect(0, 0, 8, 8)), nil) // a buffer cannot fail
		data = append(data, object{"b64_json": picture.Bytes(), "media_type": "image/png"})
	}
	pictures := 100 * len(d.Inputs)
	usage := object{"input_tokens": 10 + pictures, "output_tokens": 1000, "input_tokens_details": object{"text_tokens": 10, "image_tokens": pictures}}
	if d.routed() {
		usage = object{"prompt_tokens": 10, "completion_tokens": 1000, "cost": 0.04}
	}
	return object{"created": 1, "data": data, "usage": usage}
}
