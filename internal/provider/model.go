package provider

import (
	"encoding/json"
	"math"
	"strconv"
	"strings"

	"github.com/elowend/elowen/internal/journal"
)

// ReasoningOff is the reasoning level that turns reasoning off.
const ReasoningOff = "none"

// Cost is what the usage costs at this price, to the nearest micro-dollar.
func (p Price) Cost(u journal.Usage) int64 {
	const perMillion = 1_000_000
	total := u.Input*p.Input + u.Output*p.Output + u.CacheRead*p.CacheRead + u.CacheWrite*p.CacheWrite
	return (total + perMillion/2) / perMillion
}

// MicroDollars converts an amount in dollars.
func MicroDollars(dollars float64) int64 { return int64(math.Round(dollars * 1e6)) }

// OutputLimit is the limit to send where a format makes it optional, or zero to
// send none. Many services take the limit out of the window before they start,
// so a large one would get a conversation refused that fits.
func (m Model) OutputLimit() int {
	if m.ContextWindow > 0 && m.MaxOutput > m.ContextWindow/4 {
		return 0
	}
	return m.MaxOutput
}

// ShortCacheKey is CacheKey within the 64 characters that OpenAI allows.
func (p Prompt) ShortCacheKey() string {
	const limit = 64
	if len(p.CacheKey) > limit {
		return portable(p.CacheKey, limit)
	}
	return p.CacheKey
}

// ThinkingBudget is the number of tokens that a reasoning level stands for, for
// models that take a budget and not a level.
func (p Prompt) ThinkingBudget() int {
	switch p.ReasoningLevel {
	case "", ReasoningOff:
		return 0
	case "minimal":
		return 1024
	case "low":
		return 2048
	case "medium":
		return 8192
	case "high":
		return 16384
	}
	return 24576 // the most that Gemini 2.5 Flash takes
}

// ReportedCost is the part of a usage object in which a service names its charge.
type ReportedCost struct {
	// Dollars is a number from gateways; other services put an object there.
	Dollars json.RawMessage `json:"cost"`
	// Ticks is xAI's, in ten-billionths of a dollar.
	Ticks *int64 `json:"cost_in_usd_ticks"`
	// With OwnKey, OpenRouter's cost is only its fee on top of the vendor's.
	OwnKey  bool `json:"is_byok"`
	Details struct {
		Upstream float64 `json:"upstream_inference_cost"`
	} `json:"cost_details"`
}

// MicroDollars is the charge, or nil when none was reported.
func (c ReportedCost) MicroDollars() *int64 {
	if c.Ticks != nil {
		return new(MicroDollars(float64(*c.Ticks) / 1e10))
	}
	dollars, err := strconv.ParseFloat(strings.Trim(string(c.Dollars), `"`), 64)
	if err != nil || dollars < 0 || math.IsNaN(dollars) || math.IsInf(dollars, 0) {
		return nil
	}
	if c.OwnKey {
		dollars += c.Details.Upstream
	}
	return new(MicroDollars(dollars))
}
