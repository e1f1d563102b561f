package usage

import "context"

// Payer is what decides whether an account may make a paid request.
type Payer struct {
	// Disabled is also set for an account that does not exist.
	Disabled bool
	Models   []string
	// MonthlyCap is nil for none. Spend is only added up for an account with one.
	MonthlyCap *int64
	Spend      int64
}

// Payer reads an account's model grants, cap and settled spend in one query.
func (s *Store) Payer(ctx context.Context, accountID int64) (Payer, error) {
	rows, err := s.q.Payer(ctx, accountID)
	if len(rows) == 0 {
		return Payer{Disabled: true}, err
	}
	return Payer(rows[0]), err
}

// AccountSpend returns what each account has spent this month, since any reset.
func (s *Store) AccountSpend(ctx context.Context, accountIDs []int64) (map[int64]int64, error) {
	rows, err := s.q.AccountSpend(ctx, accountIDs)
	spend := make(map[int64]int64, len(rows))
	for _, row := range rows {
		spend[row.ID] = row.Spend
	}
	return spend, err
}

// ProviderAccountSpend returns what was spent with one key this month.
func (s *Store) ProviderAccountSpend(ctx context.Context, id string) (int64, error) {
	return s.q.ProviderAccountSpend(ctx, id)
}

// ResetSpend starts an account's month again from zero. It changes no ledger's totals.
func (s *Store) ResetSpend(ctx context.Context, accountID int64) error {
	return s.q.ResetSpend(ctx, accountID)
}
