package termtext

import (
	"strings"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/plugins/sdk"
)

// CardLines is a card below its title, without control sequences.
func CardLines(card sdk.Card) (lines []string) {
	if text := strings.TrimSpace(Strip(card.Text)); text != "" {
		lines = strings.Split(text, "\n")
	}
	for _, field := range card.Fields {
		lines = append(lines, journal.OneLine(Strip(field.Label+": "+field.Value)))
	}
	marks := map[sdk.ItemState]string{sdk.ItemPending: "[ ] ", sdk.ItemActive: "[>] ", sdk.ItemDone: "[x] "}
	for _, item := range card.Items {
		lines = append(lines, marks[item.State]+journal.OneLine(Strip(item.Text)))
	}
	return lines
}

// GoalCard shows a goal as a card.
func GoalCard(goal contract.Goal) sdk.Card {
	card := sdk.Card{Title: "Goal (" + goal.Status + "): " + goal.Text, Text: goal.Note}
	for _, subgoal := range goal.Subgoals {
		item := sdk.CardItem{Text: subgoal.Text, State: sdk.ItemPending}
		if subgoal.Done {
			item.State = sdk.ItemDone
		}
		card.Items = append(card.Items, item)
	}
	return card
}
