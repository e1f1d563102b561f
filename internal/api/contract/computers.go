package contract

import "time"

// ConnectPath is where a computer opens its WebSocket, under [Prefix].
const ConnectPath = "/computers/connect"

// NewComputer pairs a computer.
type NewComputer struct {
	Name string   `json:"name" maxLength:"120" doc:"Also its project's."`
	Dirs []string `json:"dirs" nullable:"false" doc:"The absolute directories on offer. The first is its project's."`
}

// Computer is a paired computer. Its id is its project's.
type Computer struct {
	ID         string     `json:"id"`
	Name       string     `json:"name"`
	Dirs       []string   `json:"dirs" nullable:"false"`
	System     string     `json:"system" doc:"Such as linux/amd64. Empty until it has connected."`
	Version    string     `json:"version"`
	Online     bool       `json:"online"`
	Revoked    bool       `json:"revoked"`
	CreatedAt  time.Time  `json:"createdAt"`
	LastSeenAt *time.Time `json:"lastSeenAt,omitempty"`
}

// PairedComputer is a new computer with its token, which is shown this once.
type PairedComputer struct {
	Computer
	Token string `json:"token"`
}

// ComputerDay is what was done and spent on a computer on one day, in UTC.
type ComputerDay struct {
	Day      string `json:"day" format:"date"`
	Commands int64  `json:"commands"`
	Edits    int64  `json:"edits"`
	Requests int64  `json:"requests"`
	Cost     int64  `json:"cost" doc:"In micro-dollars, of the requests whose price is known."`
}

// Connection says that a computer has come or gone.
type Connection struct {
	ID     string `json:"id"`
	Online bool   `json:"online"`
}
