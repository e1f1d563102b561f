package plugindata

import (
	"context"

	"github.com/elowend/elowen/internal/store/plugindata/internal/query"
)

// ConversationKey is a plugin's name for a conversation.
type ConversationKey struct {
	Plugin    string
	AccountID int64
	Key       string
}

// Conversation returns the id that a key names, or "".
func (s *Store) Conversation(ctx context.Context, key ConversationKey) (string, error) {
	found, err := s.q.Conversation(ctx, query.ConversationParams(key))
	if len(found) == 0 {
		return "", err
	}
	return found[0], err
}

// KeyConversation gives a key to a conversation unless another has it, and returns which has.
func (s *Store) KeyConversation(ctx context.Context, key ConversationKey, id string) (string, error) {
	return s.q.KeyConversation(ctx, query.KeyConversationParams{Plugin: key.Plugin, AccountID: key.AccountID, Key: key.Key, ConversationID: id})
}

// ReleaseConversation forgets a key.
func (s *Store) ReleaseConversation(ctx context.Context, key ConversationKey) error {
	return s.q.ReleaseConversation(ctx, query.ReleaseConversationParams(key))
}
