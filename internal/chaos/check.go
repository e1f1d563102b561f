package chaos

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"
)

// Rule is the number of one of the six rules.
type Rule int

// What must hold after any faults.
const (
	MessagesOnce Rule = iota + 1
	ResultsOnce
	CallsAnswered
	EffectsOnce
	NothingLeft
	LedgersAgree
)

// Violation is one breach of a rule.
type Violation struct {
	Rule Rule
	What string
}

func (v Violation) String() string { return fmt.Sprintf("rule %d: %s", v.Rule, v.What) }

// Evidence is what was seen from outside the database.
type Evidence struct {
	Account
	// Marks is the text of [MarksFile].
	Marks string
	// Requests counts those that the provider accepted.
	Requests int64
	// Refusals has the provider's reason for each of the others.
	Refusals []string
	// Strays describes each process that should have ended.
	Strays []string
}

// Verdict is the outcome of a check.
type Verdict struct {
	// Work counts what was done, and what was legitimately cut short, by name.
	Work       map[string]int
	Violations []Violation
}

// Database is a connection or a transaction.
type Database interface {
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
}

type checker struct {
	Evidence
	Verdict
	records
}

// Check holds a run that has come to rest against the six rules.
func Check(ctx context.Context, db Database, evidence Evidence) (Verdict, error) {
	c := &checker{Evidence: evidence, Verdict: Verdict{Work: map[string]int{"model requests": int(evidence.Requests)}}}
	if err := c.read(ctx, db); err != nil {
		return Verdict{}, err
	}
	c.checkMessages()
	c.checkTurns()
	c.checkResults()
	c.checkCalls()
	c.checkEffects()
	for _, refusal := range c.Refusals {
		c.violate(CallsAnswered, "the provider refused a request: %s", refusal)
	}
	for _, stray := range c.Strays {
		c.violate(NothingLeft, "a process is left: %s", stray)
	}
	err := errors.Join(c.checkSchedules(ctx, db), c.checkTables(ctx, db))
	slices.SortStableFunc(c.Violations, func(a, b Violation) int { return cmp.Compare(a.Rule, b.Rule) })
	return c.Verdict, err
}

func (c *checker) violate(rule Rule, format string, args ...any) {
	c.Violations = append(c.Violations, Violation{rule, fmt.Sprintf(format, args...)})
}
