package contract

import "time"

// Memory is one thing that is remembered.
type Memory struct {
	ID         string     `json:"id"`
	Revision   int64      `json:"revision"`
	Body       string     `json:"body"`
	Kind       string     `json:"kind" enum:"fact,preference,decision,feedback"`
	Importance int        `json:"importance"`
	CategoryID string     `json:"categoryId,omitempty"`
	Category   string     `json:"category,omitempty" doc:"That category's name."`
	ProjectID  string     `json:"projectId,omitempty" doc:"The project that shares it. Absent for a personal one."`
	Author     string     `json:"author,omitempty"`
	Uses       int64      `json:"uses" doc:"How often it was recalled."`
	Vitality   float64    `json:"vitality" doc:"From 0 to 100. Under 10 it is deleted."`
	Status     string     `json:"status" enum:"active,deleted"`
	Faded      bool       `json:"faded,omitempty" doc:"It was deleted for its low vitality."`
	Similarity *float64   `json:"similarity,omitempty" doc:"In a search."`
	CreatedAt  time.Time  `json:"createdAt"`
	UpdatedAt  time.Time  `json:"updatedAt"`
	DeletedAt  *time.Time `json:"deletedAt,omitempty"`
}

// MemoryDraft writes a memory. What is absent stays, or takes its default.
type MemoryDraft struct {
	Body       string `json:"body,omitempty" minLength:"1" doc:"At most 4,000 characters."`
	Kind       string `json:"kind,omitempty" enum:"fact,preference,decision,feedback"`
	Importance int    `json:"importance,omitempty" minimum:"1" maximum:"5"`
	Category   string `json:"category,omitempty" doc:"An id, a name or none. A shared category shares the memory."`
}

// MemoryChange alters a memory.
type MemoryChange struct {
	MemoryDraft
	Revision int64 `json:"revision,omitempty" doc:"If given, the one that it must have."`
}

// MemoryVersion names a memory.
type MemoryVersion struct {
	ID       string `json:"id"`
	Revision int64  `json:"revision,omitempty" doc:"If given, the one that it must have."`
}

// MemoryMerge replaces memories with one.
type MemoryMerge struct {
	MemoryDraft
	Memories []MemoryVersion `json:"memories" nullable:"false"`
}

// MemoryMatches is the one page of a search.
type MemoryMatches struct {
	List[Memory]
	ByMeaning bool `json:"byMeaning" doc:"False when keywords were used."`
}

// CategoryChange alters a category. What is absent stays.
type CategoryChange struct {
	Name        string  `json:"name,omitempty"`
	Icon        string  `json:"icon,omitempty" enum:"folder,user,briefcase,code,book,heart,house,star,lightbulb,wrench,globe,calendar"`
	Description *string `json:"description,omitempty" doc:"What belongs in it."`
}

// NewCategory creates a category.
type NewCategory struct {
	CategoryChange
	ProjectID string `json:"projectId,omitempty" doc:"Its memories are recalled only in this project."`
	Shared    bool   `json:"shared,omitempty" doc:"They belong to that project, and all its members have them."`
}

// Category groups memories.
type Category struct {
	ID          string `json:"id"`
	Name        string `json:"name"`
	Icon        string `json:"icon" enum:"folder,user,briefcase,code,book,heart,house,star,lightbulb,wrench,globe,calendar"`
	Description string `json:"description"`
	ProjectID   string `json:"projectId,omitempty"`
	Shared      bool   `json:"shared"`
	Memories    int64  `json:"memories"`
}

// NewMemoryJob starts a job.
type NewMemoryJob struct {
	Kind string `json:"kind" enum:"reindex,recategorize"`
}

// MemoryJob is an account's latest job of a kind.
type MemoryJob struct {
	NewMemoryJob
	Status    string    `json:"status" enum:"running,done,failed"`
	Done      int       `json:"done"`
	Total     int       `json:"total"`
	Problem   string    `json:"problem,omitempty"`
	StartedAt time.Time `json:"startedAt"`
}

// Digest is the recap of yesterday.
type Digest struct {
	Day     string `json:"day" format:"date" doc:"A UTC day."`
	Status  string `json:"status" enum:"none,available,pending,ready,failed" doc:"An available one is made when it is asked for."`
	Text    string `json:"text,omitempty" doc:"Markdown."`
	Problem string `json:"problem,omitempty"`
}

// HelpArticle is a passage of the product's own help.
type HelpArticle struct {
	Corpus string `json:"corpus" enum:"docs,api,commands"`
	Title  string `json:"title"`
	Text   string `json:"text" doc:"Markdown."`
}

// HelpMatches is the one page of a search.
type HelpMatches struct {
	List[HelpArticle]
	ByMeaning bool `json:"byMeaning" doc:"False when keywords alone were used."`
}
