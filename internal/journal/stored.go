package journal

import "time"

// Stored is an entry whose payload has not been read. Exports and archives are
// made of these, and so hold whatever a payload does.
type Stored struct {
	Seq, Parent int64
	At          time.Time
	Version     int
	Kind        Kind
	JSON        []byte
}

// Decode reads the payload.
func (s Stored) Decode() (Entry, error) {
	payload, err := Decode(s.Kind, s.Version, s.JSON)
	return Entry{Seq: s.Seq, Parent: s.Parent, At: s.At, Payload: payload, JSON: s.JSON}, err
}

// IsImportNote reports whether an entry ends what an import has brought.
func IsImportNote(entry Entry) bool {
	input, ok := entry.Payload.(*Input)
	return ok && input.Source == SourceImport
}
