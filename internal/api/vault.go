package api

import (
	"context"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/store/audit"
)

func (s *Server) vaultRoutes() {
	handle(s, adminRoute("rotateVaultKey", "POST /vault/rotate", "Encrypt every secret under a new key", 0), s.rotateVaultKey)
}

func (s *Server) rotateVaultKey(ctx context.Context, _ *none) (*body[contract.Rotation], error) {
	ctx = context.WithoutCancel(ctx) // half a rotation is safe, but leaves secrets under the old key
	done, err := s.Vault.Rotate(ctx)
	if err != nil {
		return nil, err
	}
	return reply(contract.Rotation(done), s.Store.Audit.Record(ctx, "vault.rotate", "instance", audit.Detail{"resealed": done.Resealed, "damaged": done.Damaged}))
}
