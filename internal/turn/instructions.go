package turn

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/elowend/elowen/internal/journal"
	"github.com/elowend/elowen/plugins/sdk"
	"github.com/elowend/elowen/plugins/sdk/textfile"
)

const (
	maxInstructionBytes = 64 << 10
	// maxListed bounds the search of one directory for a name in any letter case.
	maxListed = 2000
)

// currentInstructions returns the person's own instructions, and those of each
// directory from the root down to the working directory.
func (r *run) currentInstructions() []journal.Instruction {
	var all []journal.Instruction
	if own := strings.TrimSpace(r.Instructions); own != "" {
		all = append(all, journal.Instruction{Text: own})
	}
	for _, dir := range dirsDownTo(r.instructionRoot(), r.WorkDir) {
		if instruction, ok := r.instructionIn(dir); ok {
			all = append(all, instruction)
		}
	}
	return all
}

// instructionRoot is the project's root, or the linked Git worktree in it that
// holds the working directory. That has its own copy of the files above it.
func (r *run) instructionRoot() string {
	for _, dir := range slices.Backward(dirsDownTo(r.place.Root, r.WorkDir)) {
		if dir == r.place.Root {
			break
		}
		if link, err := r.place.Executor.ReadFile(r.writing, path.Join(dir, ".git"), 4096); err == nil && strings.Contains(string(link), "/worktrees/") {
			return dir
		}
	}
	return r.place.Root
}

// changedInstructions returns what differs from what the model has been given.
// It goes with the next input, because the system prompt must not change.
func (r *run) changedInstructions() []journal.Instruction {
	current := map[string]string{}
	for _, instruction := range r.currentInstructions() {
		current[instruction.Path] = instruction.Text
	}
	for file := range r.instructed {
		if _, read := current[file]; !read {
			current[file], _ = r.readInstruction(file)
		}
	}
	var changed []journal.Instruction
	for _, file := range slices.Sorted(maps.Keys(current)) {
		if current[file] != r.instructed[file] {
			changed = append(changed, journal.Instruction{Path: file, Text: current[file]})
		}
	}
	return changed
}

// nestedInstructions returns the instructions of the directories above a file
// that the conversation has not entered before.
func (r *run) nestedInstructions(file string) []journal.Instruction {
	if !path.IsAbs(file) {
		file = path.Join(r.WorkDir, file)
	}
	var found []journal.Instruction
	for _, dir := range dirsDownTo(r.instructionRoot(), path.Dir(file)) {
		if r.entered[dir] {
			continue
		}
		if instruction, ok := r.instructionIn(dir); ok && r.instructed[instruction.Path] == "" {
			found = append(found, instruction)
		}
		r.entered[dir] = r.place.Trouble() == nil // a link that has dropped shows nothing
	}
	return found
}

// instructionIn reads a directory's AGENTS.md, or else its CLAUDE.md.
func (r *run) instructionIn(dir string) (journal.Instruction, bool) {
	listing, err := r.place.Executor.ListDir(r.writing, dir, maxListed)
	if err != nil {
		return journal.Instruction{}, false
	}
	for _, name := range []string{"AGENTS.md", "CLAUDE.md"} {
		i := slices.IndexFunc(listing.Entries, func(e sdk.DirEntry) bool { return strings.EqualFold(e.Name, name) })
		if i >= 0 {
			name = listing.Entries[i].Name
		} else if listing.Total <= len(listing.Entries) {
			continue
		}
		if text, ok := r.readInstruction(path.Join(dir, name)); ok {
			return journal.Instruction{Path: path.Join(dir, name), Text: text}, true
		}
	}
	return journal.Instruction{}, false
}

// readInstruction returns a file's text, however an editor has saved it.
func (r *run) readInstruction(file string) (string, bool) {
	if file == "" {
		return "", false
	}
	chunk, err := r.place.Executor.ReadChunk(r.writing, file, 0, maxInstructionBytes)
	if err != nil {
		if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, sdk.ErrOutsideRoots) { // left behind by a move
			r.Logger.Warn("an instruction file cannot be read", "conversation", r.ID, "error", err)
		}
		return "", false
	}
	text := strings.TrimSpace(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(textfile.Text(chunk.Data)))
	if chunk.Size > maxInstructionBytes {
		text += fmt.Sprintf("\n[Cut at %d of %d bytes. Read the file for the rest.]", maxInstructionBytes, chunk.Size)
	}
	return text, text != ""
}

// dirsDownTo lists the directories from root to dir, or none if dir is elsewhere.
func dirsDownTo(root, dir string) []string {
	var dirs []string
	for ; dir != root; dir = path.Dir(dir) {
		if dir == path.Dir(dir) {
			return nil
		}
		dirs = append(dirs, dir)
	}
	dirs = append(dirs, root)
	slices.Reverse(dirs)
	return dirs
}

func renderInstructions(instructions []journal.Instruction) []string {
	var texts []string
	for _, instruction := range instructions {
		from, text := instruction.Path, instruction.Text
		if from == "" {
			from = "the person"
		}
		if text == "" {
			text = "These instructions no longer apply."
		}
		texts = append(texts, fmt.Sprintf("<instructions from=%q>\n%s\n</instructions>", from, text))
	}
	return texts
}
