package cron

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	crontab "github.com/robfig/cron/v3"
)

const (
	day          = 24 * time.Hour
	longestSpan  = 366 * day
	allHours     = 1<<24 - 1
	scheduleHelp = `write "every 15m", "daily 07:30", "weekly sun 20:00" or five cron fields such as "0 9 * * mon-fri"`
)

// schedule is an interval, or times on the wall clock.
type schedule struct {
	every time.Duration
	times *crontab.SpecSchedule
}

func parseSchedule(text string) (s schedule, err error) {
	switch words := strings.Fields(strings.ToLower(text)); {
	case len(words) == 2 && words[0] == "every":
		s.every, err = parseSpan(words[1])
	case len(words) == 2 && words[0] == "daily":
		s.times, err = parseTimeOfDay(words[1], "*")
	case len(words) == 3 && words[0] == "weekly":
		s.times, err = parseTimeOfDay(words[2], abbreviateDays(words[1]))
	case len(words) == 5:
		s.times, err = parseFields(words)
	default:
		err = errors.New(scheduleHelp)
	}
	if err != nil {
		return s, invalid("%.100q is no schedule: %v", text, err)
	}
	return s, nil
}

// parseSpan reads whole seconds, as in 90s, 1h30m or 2d.
func parseSpan(text string) (time.Duration, error) {
	text = strings.ToLower(strings.TrimSpace(text))
	span, err := time.ParseDuration(text)
	if days, isDays := strings.CutSuffix(text, "d"); isDays {
		var count uint64
		count, err = strconv.ParseUint(days, 10, 16)
		span = time.Duration(count) * day
	}
	if err != nil || span < time.Second || span > longestSpan || span%time.Second != 0 {
		return 0, fmt.Errorf("%.30q is not a time from 1s to 366d, such as 15m, 1h30m or 2d", text)
	}
	return span, nil
}

func parseTimeOfDay(text, weekdays string) (*crontab.SpecSchedule, error) {
	at, err := time.Parse("15:04", text)
	if err != nil {
		return nil, fmt.Errorf("%.30q is not a time of day from 00:00 to 23:59", text)
	}
	return parseFields([]string{strconv.Itoa(at.Minute()), strconv.Itoa(at.Hour()), "*", "*", weekdays})
}

func abbreviateDays(text string) string {
	for weekday := time.Sunday; weekday <= time.Saturday; weekday++ {
		full := strings.ToLower(weekday.String())
		text = strings.ReplaceAll(text, full, full[:3])
	}
	return text
}

func parseFields(fields []string) (*crontab.SpecSchedule, error) {
	weekdays := strings.Split(fields[4], ",")
	for i, part := range weekdays { // crontabs also call Sunday 7, which the library does not
		if part == "7" || part == "7-7" {
			weekdays[i] = "0"
		} else if from, toSunday := strings.CutSuffix(part, "-7"); toSunday {
			weekdays[i] = from + "-6,0"
		}
	}
	parser := crontab.NewParser(crontab.Minute | crontab.Hour | crontab.Dom | crontab.Month | crontab.Dow)
	parsed, err := parser.Parse(strings.Join(fields[:4], " ") + " " + strings.Join(weekdays, ","))
	if err != nil {
		return nil, err
	}
	times, _ := parsed.(*crontab.SpecSchedule) // only a descriptor gives anything else
	if times.Next(time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)).IsZero() {
		return nil, errors.New("that day never comes")
	}
	return times, nil
}

// next returns the first due time after a given one. When the clocks change, a
// time of day that is skipped is due as they jump, and one that is repeated is
// due the first time. What is due in every hour goes on in real time.
func (s schedule) next(after time.Time, zone *time.Location) time.Time {
	switch {
	case s.every > 0:
		return after.Truncate(time.Second).Add(s.every)
	case s.times.Hour&allHours == allHours:
		return s.times.Next(after.In(zone))
	}
	// UTC stands in for the clock's face, which has no gaps.
	for face := after.UTC().Add(offsetAt(after, zone)); ; {
		if face = s.times.Next(face); face.IsZero() {
			return face
		}
		if due := firstShowing(face, zone); due.After(after) {
			return due
		}
	}
}

// firstShowing returns when a zone's clocks first show a time, or jump past it.
func firstShowing(face time.Time, zone *time.Location) time.Time {
	before, after := offsetAt(face.Add(-day), zone), offsetAt(face.Add(day), zone)
	for _, offset := range []time.Duration{before, after} {
		if at := face.Add(-offset); offsetAt(at, zone) == offset {
			return at
		}
	}
	jump, _ := face.Add(-before).In(zone).ZoneBounds()
	return jump
}

func offsetAt(at time.Time, zone *time.Location) time.Duration {
	_, seconds := at.In(zone).Zone()
	return time.Duration(seconds) * time.Second
}

// catchUp goes from a due time to the last one up to now, and counts those that it passes.
func (s schedule) catchUp(due, now time.Time, zone *time.Location) (latest time.Time, passed int) {
	for {
		next := s.next(due, zone)
		if next.IsZero() || next.After(now) {
			return due, passed
		}
		due, passed = next, passed+1
	}
}
