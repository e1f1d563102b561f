package capability

import (
	"context"
	"errors"
	"strings"

	"github.com/elowend/elowen/internal/provider/door"
	"github.com/elowend/elowen/internal/store/usage"
	"github.com/elowend/elowen/plugins/sdk"
)

type inference struct{ plugin }

func (h holder) Inference() (sdk.Inference, error) {
	return give[sdk.Inference](h, sdk.CanInfer, inference{h.plugin})
}

func (i inference) Ask(ctx context.Context, accountID string, prompt sdk.Prompt) (string, error) {
	question, err := i.question(ctx, accountID, prompt)
	if err != nil {
		return "", err
	}
	return i.Door.Infer(ctx, question)
}

func (i inference) AskAt(ctx context.Context, accountID string, endpoint sdk.Endpoint, prompt sdk.Prompt) (string, error) {
	question, err := i.question(ctx, accountID, prompt)
	if err != nil {
		return "", err
	}
	return i.Door.InferAt(ctx, "plugin:"+i.name, endpoint, question)
}

func (i inference) question(ctx context.Context, accountID string, prompt sdk.Prompt) (door.Inference, error) {
	if strings.TrimSpace(prompt.Text) == "" {
		return door.Inference{}, errors.New("the prompt has no text")
	}
	account, err := i.granted(ctx, accountID)
	return door.Inference{Payer: account, Origin: usage.Origin{AccountID: account.ID, Surface: pluginSurface}, Prompt: prompt}, err
}
