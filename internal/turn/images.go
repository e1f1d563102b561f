package turn

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/internal/provider"
	"github.com/elowend/elowen/internal/provider/door"
)

const imagesRefusedNote = "\n[The images were left out, because the provider refused them.]"

// replyWithoutRefusedImages gets a reply. A picture that the provider refuses,
// being damaged or meant for a model without sight, would otherwise stay in the
// history and fail every later turn.
func (r *run) replyWithoutRefusedImages(ctx context.Context) (*journal.Reply, error) {
	reply, err := r.reply(ctx)
	failure, ok := errors.AsType[*door.Error](err)
	if !ok || !blamesImages(failure.Cause) || !slices.ContainsFunc(r.items, hasImages) {
		return reply, err
	}
	if err := r.stage(&journal.Compaction{ImagesRefused: failure.Error()}); err != nil {
		return nil, err
	}
	return r.reply(ctx)
}

func blamesImages(failure *provider.Error) bool {
	if failure.Kind != provider.KindInvalid && failure.Kind != provider.KindModel {
		return false
	}
	message := strings.ToLower(failure.Message)
	return slices.ContainsFunc([]string{"image", "vision", "multimodal"}, func(word string) bool { return strings.Contains(message, word) })
}

func hasImages(it item) bool { return withoutImages(it.payload) != it.payload }

// withoutImages returns a copy without its images, or the payload if it has none.
func withoutImages(payload journal.Payload) journal.Payload {
	if input, ok := payload.(*journal.Input); ok && len(input.Images) > 0 {
		bare := *input
		bare.Text, bare.Images = bare.Text+imagesRefusedNote, nil
		return &bare
	}
	if result, ok := payload.(*journal.Result); ok && len(result.Images) > 0 {
		bare := *result
		bare.Text, bare.Images = bare.Text+imagesRefusedNote, nil
		return &bare
	}
	return payload
}
