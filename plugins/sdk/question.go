package sdk

import "errors"

// ErrWaiting means that a call cannot finish until someone answers.
var ErrWaiting = errors.New("waiting for an answer")

// ErrUnattended means that nobody is there to answer a question.
var ErrUnattended = errors.New("nobody attends this turn, so there is no one to ask")

// Question is one thing that a person is asked. They can always answer in
// their own words.
type Question struct {
	Question    string   `json:"question" jsonschema:"The whole question"`
	Header      string   `json:"header,omitempty" jsonschema:"A label of one or two words"`
	Options     []Option `json:"options,omitempty"`
	MultiSelect bool     `json:"multiSelect,omitempty" jsonschema:"Allow several options"`
}

// Option is one offered answer.
type Option struct {
	Label       string `json:"label"`
	Description string `json:"description,omitempty"`
}

// Answer is a person's reply to one [Question], exactly as they gave it.
type Answer struct {
	// Selected holds the labels of the chosen options.
	Selected []string `json:"selected,omitempty"`
	Text     string   `json:"text,omitempty"`
}
