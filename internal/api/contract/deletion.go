package contract

// DeletionOutlook is what deleting a project would do.
type DeletionOutlook struct {
	Conversations int       `json:"conversations" doc:"They stay, and move to their owners' other projects."`
	Paths         []string  `json:"paths" nullable:"false" doc:"Where its files are."`
	Obstacle      string    `json:"obstacle,omitempty" doc:"Why those cannot be deleted."`
	Stranded      []string  `json:"stranded" nullable:"false" doc:"The people who have no other project. Any of them stops the deletion."`
	Begun         *Deletion `json:"begun,omitempty"`
}

// DeletionChoice is ignored once a deletion has begun.
type DeletionChoice struct {
	DeleteFiles bool     `json:"deleteFiles,omitempty"`
	Paths       []string `json:"paths,omitempty" doc:"With deleteFiles: the outlook's paths, to confirm them."`
}

// Deletion is how far the deletion of a project has come. One that is blocked goes on by itself.
type Deletion struct {
	Done    bool   `json:"done"`
	AskedBy string `json:"askedBy"`
	DeletionChoice
	Remaining []string `json:"remaining" nullable:"false" doc:"The participants that have yet to take their step, in order."`
	BlockedBy string   `json:"blockedBy,omitempty"`
	Reason    string   `json:"reason,omitempty"`
	Kept      []string `json:"kept,omitempty" doc:"Confirmed paths that were left, because they were no longer what had been confirmed."`
}
