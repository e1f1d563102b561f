package sdk

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

const (
	maxCardBytes   = 64 << 10
	maxViewActions = 10
)

// Card is structured content that every client can draw. All of it is text.
type Card struct {
	Title string `json:"title"`
	// Text is Markdown.
	Text   string      `json:"text,omitempty"`
	Fields []CardField `json:"fields,omitempty"`
	Items  []CardItem  `json:"items,omitempty"`
}

// CardField is a labelled value.
type CardField struct {
	Label string `json:"label"`
	Value string `json:"value"`
}

// CardItem is a line of a checklist.
type CardItem struct {
	Text  string    `json:"text"`
	State ItemState `json:"state" enum:"pending,active,done"`
}

// ItemState says how far a [CardItem] has come.
type ItemState string

// The states of an item.
const (
	ItemPending ItemState = "pending"
	ItemActive  ItemState = "active"
	ItemDone    ItemState = "done"
)

// View is a card that waits for an answer.
type View struct {
	Card
	Actions []Action `json:"actions,omitempty"`
	// Input labels a field for free text. Without it only an action answers.
	Input string `json:"input,omitempty"`
}

// Action is a button of a [View].
type Action struct {
	Label string `json:"label"`
	Value string `json:"value"`
}

// Validate says why a card cannot be shown.
func (c Card) Validate() error {
	if strings.TrimSpace(c.Title) == "" {
		return errors.New("a card needs a title")
	}
	for i, item := range c.Items {
		if !slices.Contains([]ItemState{ItemPending, ItemActive, ItemDone}, item.State) {
			return fmt.Errorf("item %d has the state %q, and not pending, active or done", i+1, item.State)
		}
	}
	return fitsCard(c)
}

// Validate says why a view cannot be shown.
func (v View) Validate() error {
	switch {
	case len(v.Actions) == 0 && v.Input == "":
		return errors.New("a view needs an action or an input")
	case len(v.Actions) > maxViewActions:
		return fmt.Errorf("a view has at most %d actions, not %d", maxViewActions, len(v.Actions))
	case slices.ContainsFunc(v.Actions, func(a Action) bool { return strings.TrimSpace(a.Label) == "" }):
		return errors.New("each action needs a label")
	}
	if err := v.Card.Validate(); err != nil {
		return err
	}
	return fitsCard(v)
}

// Accepts reports whether a value answers the view.
func (v View) Accepts(value string) bool {
	return v.Input != "" || slices.ContainsFunc(v.Actions, func(a Action) bool { return a.Value == value })
}

func fitsCard(content any) error {
	encoded, err := json.Marshal(content)
	if len(encoded) > maxCardBytes {
		return fmt.Errorf("it has %d bytes, and the limit of a card is 64 KiB", len(encoded))
	}
	return err
}
