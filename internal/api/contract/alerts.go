package contract

import "time"

// Alert is a condition or an event that the caller should know of.
type Alert struct {
	ID       string    `json:"id"`
	Source   string    `json:"source" doc:"What has raised it, such as plugin:cron."`
	Scope    string    `json:"scope" enum:"account,project,administrators"`
	Severity string    `json:"severity" enum:"info,warning,critical"`
	Message  string    `json:"message"`
	Link     string    `json:"link,omitempty" doc:"A path in the web app."`
	ShownAt  time.Time `json:"shownAt" doc:"When it first showed, or last got worse."`
}

// ProblemCount says how often one kind of problem has shown, got worse or come back.
type ProblemCount struct {
	Source   string `json:"source"`
	Category string `json:"category"`
	Count    int64  `json:"count"`
}
