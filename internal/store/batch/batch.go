// Package batch bounds what one transaction of a sweep or a copy takes on, so
// that it holds no lock and no connection for long.
package batch

// The most of one batch.
const (
	Rows  = 128
	Bytes = 256 << 10
)

// First returns the first batch of some rows. A row that is too large for any is one by itself.
func First[Row any](rows []Row, size func(Row) int64) []Row {
	var bytes int64
	for i, row := range rows {
		if bytes += size(row); i == Rows || bytes > Bytes {
			return rows[:max(i, 1)]
		}
	}
	return rows
}
