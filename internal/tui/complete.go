package tui

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/elowend/elowen/internal/api/contract"
	"github.com/elowend/elowen/internal/client"
	"github.com/elowend/elowen/internal/tui/prompt"
)

// completion offers ends for the word at the cursor.
type completion struct {
	prompt.Menu
	word string
	// loading is set while the files are those of an earlier word.
	loading bool
}

// catalog is what the instance offers, for completion and the status line.
type catalog struct {
	commands     []contract.Command
	projects     []contract.Project
	defaultModel string
}

// loadCatalog leaves out what it cannot read, since the chat works without it.
func (m *model) loadCatalog() tea.Cmd {
	commands := "/commands?conversationId=" + url.QueryEscape(m.state.Conversation.ID)
	return request(m, func(ctx context.Context) (c catalog, err error) {
		err = m.link.Persist(ctx, func() (err error) {
			c.projects, err = client.Fetch[contract.Project](ctx, m.link, "/projects")
			return err
		})
		c.commands, _ = client.Fetch[contract.Command](ctx, m.link, commands)
		models, _ := client.Fetch[contract.Model](ctx, m.link, "/models")
		if i := slices.IndexFunc(models, func(model contract.Model) bool { return model.Default }); i >= 0 {
			c.defaultModel = models[i].Name
		}
		return c, err
	}, func(c catalog, _ error) tea.Cmd {
		m.catalog, m.completion.word = c, ""
		return m.complete()
	})
}

// complete brings the offers up to date with what is typed.
func (m *model) complete() tea.Cmd {
	word, c := m.composer.Word(), &m.completion
	switch {
	case word == c.word:
	case m.composer.Recalled(): // a menu would take the keys that browse the history
		*c = completion{word: word}
	case strings.HasPrefix(word, "@"):
		c.word, c.loading = word, true
		return m.findFiles(word)
	case strings.HasPrefix(word, "/") && word == m.composer.Text():
		*c = completion{word: word, Menu: prompt.Menu{Items: commandsFrom(m.catalog.commands, word[1:])}}
	default:
		*c = completion{word: word}
	}
	return nil
}

func commandsFrom(commands []contract.Command, prefix string) (items []prompt.Item) {
	for _, c := range append(slices.Clip(commands), contract.Command{Name: "exit", Description: "Leave the chat."}) {
		item := prompt.Item{Label: "/" + c.Name + " " + c.Usage, Detail: c.Description, Value: "/" + c.Name + " "}
		if c.Name == prefix {
			items = slices.Insert(items, 0, item)
		} else if strings.HasPrefix(c.Name, prefix) {
			items = append(items, item)
		}
	}
	return items
}

func (m *model) findFiles(word string) tea.Cmd {
	path := m.path("files") + "?limit=30&q=" + url.QueryEscape(strings.TrimPrefix(word[1:], `"`))
	return request(m, func(ctx context.Context) (files contract.List[contract.File], err error) {
		return files, m.link.Call(ctx, http.MethodGet, path, nil, &files)
	}, func(files contract.List[contract.File], err error) tea.Cmd {
		if m.completion.word != word || !m.completion.loading {
			return nil
		}
		if m.completion = (completion{word: word}); err != nil {
			m.hint = "Files cannot be listed: " + err.Error()
		}
		for _, file := range files.Items {
			m.completion.Items = append(m.completion.Items, mention(file))
		}
		return nil
	})
}

// mention ends a file's name, and leaves a directory's open to go on from.
func mention(file contract.File) prompt.Item {
	name, quote := file.Path, ""
	if strings.Contains(name, " ") {
		quote = `"`
	}
	if file.IsDir {
		name = strings.TrimSuffix(name, "/") + "/"
		return prompt.Item{Label: name, Value: "@" + quote + name}
	}
	return prompt.Item{Label: name, Value: "@" + quote + name + quote + " "}
}

func (m *model) completionKey(key string) (cmd tea.Cmd, taken bool) {
	c := &m.completion
	switch {
	case len(c.Items) == 0:
		return nil, false
	case key == "esc":
		*c = completion{word: c.word}
		return nil, true
	case key != "tab" && key != "enter":
		return nil, c.Move(key)
	case c.loading:
		return nil, key == "tab"
	}
	value := c.Items[c.Cursor].Value
	if key == "enter" && strings.TrimSpace(value) == c.word {
		return nil, false // it is whole already
	}
	if m.composer.Complete(value); key == "enter" && value[0] == '/' {
		return m.submit(), true
	}
	return m.complete(), true
}
