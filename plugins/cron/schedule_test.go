package cron

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestDueTimes(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		zone, schedule, after string
		want                  []string
	}{
		{"Europe/Berlin", "daily 02:30", "2027-03-27T00:00:00+01:00", []string{"03-27 02:30 +01", "03-28 03:00 +02", "03-29 02:30 +02"}},
		{"Europe/Berlin", "daily 02:30", "2027-10-30T00:00:00+02:00", []string{"10-30 02:30 +02", "10-31 02:30 +02", "11-01 02:30 +01"}},
		{"Europe/Berlin", "30 2 * * *", "2027-10-31T02:10:00+01:00", []string{"11-01 02:30 +01"}},
		{"Europe/Berlin", "0,30 2,3 * * *", "2027-03-28T00:00:00+01:00", []string{"03-28 03:00 +02", "03-28 03:30 +02", "03-29 02:00 +02"}},
		{"Europe/Berlin", "30 * * * *", "2027-10-31T02:00:00+02:00", []string{"10-31 02:30 +02", "10-31 02:30 +01", "10-31 03:30 +01"}},
		{"Europe/Berlin", "every 1h30m", "2027-03-28T01:00:00+01:00", []string{"03-28 03:30 +02", "03-28 05:00 +02"}},
		{"America/Santiago", "daily 0:00", "2027-09-04T12:00:00-04:00", []string{"09-05 01:00 -03", "09-06 00:00 -03"}},
		{"UTC", " Weekly  SUNDAY 20:00", "2027-01-01T00:00:00Z", []string{"01-03 20:00 +00", "01-10 20:00 +00"}},
		{"UTC", "0 9 * * 6-7", "2027-01-01T00:00:00Z", []string{"01-02 09:00 +00", "01-03 09:00 +00", "01-09 09:00 +00"}},
		{"UTC", "0 0 29 feb *", "2027-01-01T00:00:00Z", []string{"02-29 00:00 +00"}},
	} {
		zone, err := time.LoadLocation(c.zone)
		require.NoError(t, err)
		at, err := time.Parse(time.RFC3339, c.after)
		require.NoError(t, err)
		times, err := parseSchedule(c.schedule)
		require.NoError(t, err)
		for _, want := range c.want {
			at = times.next(at, zone)
			assert.Equal(t, want, at.In(zone).Format("01-02 15:04 -07"), "%s after %s", c.schedule, c.after)
		}
	}
}

func TestABadScheduleNamesItsFault(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"": "every 15m", "hourly": "every 15m", "every 0s": "from 1s", "every 1.5s": "from 1s", "every 400d": "366d", "every -1m": "from 1s",
		"daily 24:00": "time of day", "weekly noday 10:00": "noday", "61 * * * *": "above maximum", "0 0 30 2 *": "never comes",
		"tz=utc 0 0 * *": "expected exactly 5|failed to parse", "@every 1s 1 1 1": "descriptors",
	} {
		_, err := parseSchedule(text)
		require.Error(t, err, text)
		assert.Regexp(t, want, err.Error())
	}
}
