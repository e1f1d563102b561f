package command

import (
	"context"

	"github.com/elowend/elowen/internal/transfer"
)

func (builtins) export(_ context.Context, r Request) (Result, error) {
	format, err := transfer.ParseFormat(r.Argument)
	if err != nil {
		return Result{}, badArgument("%v", err)
	}
	result := say("Exporting %s.", transfer.FileName(r.Conversation, format))
	result.Download = "/conversations/" + r.Conversation.ID + "/export?format=" + string(format)
	return result, nil
}
