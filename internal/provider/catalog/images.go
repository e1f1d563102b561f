package catalog

import "github.com/elowend/elowen/internal/provider"

// The image models that are used unless another is named.
const (
	OpenAIImageModel     = "gpt-image-2"
	OpenRouterImageModel = "google/gemini-3.1-flash-image"
)

// ImageModel is one of OpenAI's.
type ImageModel struct {
	// Price is nil when unknown. Its Input is for text, and PictureInput for images.
	Price        *provider.Price
	PictureInput int64
}

// OpenAIImageModels follows the list in OpenAI's Go SDK.
func OpenAIImageModels() map[string]ImageModel {
	priced := func(text, picture, output float64) ImageModel {
		return ImageModel{&provider.Price{Input: provider.MicroDollars(text), Output: provider.MicroDollars(output)}, provider.MicroDollars(picture)}
	}
	return map[string]ImageModel{
		"gpt-image-1": priced(5, 10, 40), "gpt-image-1-mini": priced(2, 2.5, 8), "gpt-image-1.5": priced(5, 8, 32), "gpt-image-2": priced(5, 8, 30),
		"gpt-image-2.5-flare": {}, "gpt-image-2.5-sunburst": {}, "gpt-image-2.6-flare": {}, "gpt-image-2.6-sunburst": {}, "chatgpt-image-latest": {},
	}
}
