package audit

import "context"

// KeptRefusals is how many refused logins the log holds.
const KeptRefusals = 10_000

// RecordRefusal notes a refused login. Anyone can cause one, so the oldest
// make way. No other record is ever removed.
func (s *Store) RecordRefusal(ctx context.Context, subject string, detail Detail) error {
	if err := s.Record(ctx, "login.refuse", subject, detail); err != nil {
		return err
	}
	return s.q.TrimRefusals(ctx, KeptRefusals)
}
