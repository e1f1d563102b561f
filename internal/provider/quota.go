package provider

import (
	"context"
	"encoding/json"
	"io"
	"net/url"
	"path"
)

// Quota is the credit that a service says a key has left.
type Quota struct {
	Currency string
	// Remaining and Limit are in millionths of the currency, and nil for none.
	Remaining, Limit *int64
}

// Quotas asks a well-known service, by its name, about a key. Most report
// nothing to an ordinary key; for those the result is nil without a request.
func (c *Client) Quotas(ctx context.Context, service, key string) ([]Quota, error) {
	switch service {
	case "openrouter":
		var answer struct {
			Data struct {
				Limit     json.Number `json:"limit"`
				Remaining json.Number `json:"limit_remaining"`
			} `json:"data"`
		}
		err := c.getJSON(ctx, key, c.url("/key", ""), &answer)
		return []Quota{{Currency: "USD", Remaining: millionths(answer.Data.Remaining), Limit: millionths(answer.Data.Limit)}}, err
	case "deepseek":
		var answer struct {
			Balances []struct {
				Currency string      `json:"currency"`
				Total    json.Number `json:"total_balance"`
			} `json:"balance_infos"`
		}
		target := c.url("", "")
		target.Path = path.Join(path.Dir(target.Path), "user/balance") // beside the versioned routes
		err := c.getJSON(ctx, key, target, &answer)
		var quotas []Quota
		for _, balance := range answer.Balances {
			quotas = append(quotas, Quota{Currency: balance.Currency, Remaining: millionths(balance.Total)})
		}
		return quotas, err
	}
	return nil, nil
}

func (c *Client) getJSON(ctx context.Context, key string, target *url.URL, into any) error {
	return c.exchange(ctx, key, target, nil, func(answer io.Reader) error {
		if err := json.NewDecoder(io.LimitReader(answer, maxErrorBody)).Decode(into); err != nil {
			return &Error{Kind: KindInvalid, Message: "the provider's answer cannot be read: " + err.Error()}
		}
		return nil
	})
}

func millionths(amount json.Number) *int64 {
	value, err := amount.Float64()
	if err != nil {
		return nil
	}
	return new(MicroDollars(value))
}
