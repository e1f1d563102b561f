package remote

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/elowend/elowen/internal/executor"
	"github.com/elowend/elowen/plugins/sdk"
)

// The operations, each named after its method of [sdk.Executor].
const (
	opResolve     = "resolve"
	opReadFile    = "readFile"
	opReadChunk   = "readChunk"
	opReadPDF     = "readPDF"
	opWriteFile   = "writeFile"
	opAppendFile  = "appendFile"
	opRemoveFile  = "removeFile"
	opStoreOutput = "storeOutput"
	opListDir     = "listDir"
	opGlob        = "glob"
	opGrep        = "grep"
)

// Operation is one piece of file work.
type Operation struct {
	Name   string        `json:"name"`
	Path   string        `json:"path,omitempty"`
	Offset int64         `json:"offset,omitempty"`
	Limit  int64         `json:"limit,omitempty"`
	Data   []byte        `json:"data,omitempty"`
	Expect string        `json:"expect,omitempty"`
	Glob   sdk.GlobQuery `json:"glob,omitzero"`
	Grep   sdk.GrepQuery `json:"grep,omitzero"`
}

// Mutates reports whether it changes the person's files. Storing an output does
// not, and is safe to repeat.
func (o Operation) Mutates() bool {
	return o.Name == opWriteFile || o.Name == opAppendFile || o.Name == opRemoveFile
}

// Answer is what came of an [Operation].
type Answer struct {
	Chunk   sdk.Chunk      `json:"chunk,omitzero"`
	Listing sdk.Listing    `json:"listing,omitzero"`
	Glob    sdk.GlobResult `json:"glob,omitzero"`
	Grep    sdk.GrepResult `json:"grep,omitzero"`
	Refusal *Refusal       `json:"refusal,omitempty"`
}

// Perform carries out an operation.
func Perform(ctx context.Context, executor sdk.Executor, o Operation) (a Answer) {
	var err error
	switch o.Name {
	case opResolve:
		a.Chunk.Path, err = executor.Resolve(ctx, o.Path)
	case opReadFile:
		a.Chunk.Data, err = executor.ReadFile(ctx, o.Path, min(o.Limit, MaxFileBytes))
	case opReadChunk:
		a.Chunk, err = executor.ReadChunk(ctx, o.Path, o.Offset, min(o.Limit, MaxFileBytes))
	case opReadPDF:
		a.Chunk.Data, err = executor.ReadPDF(ctx, o.Path)
	case opWriteFile:
		err = executor.WriteFile(ctx, o.Path, o.Data, o.Expect)
	case opAppendFile:
		err = executor.AppendFile(ctx, o.Path, o.Data, o.Offset)
	case opRemoveFile:
		err = executor.RemoveFile(ctx, o.Path, o.Expect)
	case opStoreOutput:
		a.Chunk.Path, err = executor.StoreOutput(ctx, o.Path, o.Data)
	case opListDir:
		a.Listing, err = executor.ListDir(ctx, o.Path, int(o.Limit))
	case opGlob:
		a.Glob, err = executor.Glob(ctx, o.Glob)
	case opGrep:
		a.Grep, err = executor.Grep(ctx, o.Grep)
	default:
		err = fmt.Errorf("the execution target does not know the operation %q: update Elowen there", o.Name)
	}
	a.Refusal = refusalOf(err)
	return a
}

// Refusal is an executor's error as it travels.
type Refusal struct {
	Message string `json:"message"`
	Cause   string `json:"cause,omitempty"`
}

// causes are the errors that callers tell apart.
var causes = map[string]error{
	"notExist":     fs.ErrNotExist,
	"permission":   fs.ErrPermission,
	"outsideRoots": sdk.ErrOutsideRoots,
	"protected":    sdk.ErrProtected,
	"notRegular":   sdk.ErrNotRegular,
	"tooLarge":     sdk.ErrTooLarge,
	"changed":      sdk.ErrChanged,
	"readOnly":     sdk.ErrReadOnly,
	"elsewhere":    executor.ErrElsewhere,
	"cancelled":    context.Canceled,
	"noSandbox":    ErrNoSandbox,
}

func refusalOf(err error) *Refusal {
	if err == nil {
		return nil
	}
	r := &Refusal{Message: err.Error()}
	for name, cause := range causes {
		if errors.Is(err, cause) {
			r.Cause = name
		}
	}
	return r
}

func (r *Refusal) Error() string { return r.Message }
func (r *Refusal) Unwrap() error { return causes[r.Cause] }
