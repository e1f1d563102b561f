package runtimecontext

import (
	"context"
	"os"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // for servers without a zone database; it costs nothing until it is needed

	"github.com/elowend/elowen/plugins/sdk"
)

// clock tells the time in the instance's timezone.
type clock struct {
	host       sdk.Host
	now        func() time.Time
	serverZone func() *time.Location

	warnUnreadable sync.Once

	mu      sync.Mutex
	setting string
	zone    *time.Location // of setting; nil if that is empty or invalid
}

func newClock(host sdk.Host, now func() time.Time) *clock {
	return &clock{host: host, now: now, serverZone: sync.OnceValue(findServerZone)}
}

func (c *clock) describe(ctx context.Context, _ sdk.Turn) string {
	zone := c.configuredZone(ctx)
	if zone == nil {
		zone = c.serverZone()
	}
	now := c.now().In(zone)
	return "Current date & time: " + now.Format("Monday, 2 January 2006, 15:04") +
		" (" + zone.String() + ", " + partOfDay(now.Hour()) + ")."
}

// configuredZone reads the setting each time, but loads a zone, or warns about
// it, only when the setting has changed.
func (c *clock) configuredZone(ctx context.Context) *time.Location {
	setting, err := c.host.Timezone(ctx)
	if err != nil {
		c.warnUnreadable.Do(func() {
			c.host.Logger().Warn("cannot read the timezone setting; using the server's zone", "error", err)
		})
		return nil
	}
	setting = strings.TrimSpace(setting)
	c.mu.Lock()
	defer c.mu.Unlock()
	if setting != c.setting {
		c.setting, c.zone = setting, loadZone(setting)
		if c.zone == nil && setting != "" {
			c.host.Logger().Warn("the timezone setting is not an IANA name; using the server's zone", "timezone", setting)
		}
	}
	return c.zone
}

// loadZone returns nil unless name is that of a real zone.
func loadZone(name string) *time.Location {
	zone, err := time.LoadLocation(name)
	if err != nil || name == "" || name == "Local" {
		return nil
	}
	return zone
}

// findServerZone finds the zone by its name, which [time.Local] does not tell.
func findServerZone() *time.Location {
	name, isSet := os.LookupEnv("TZ")
	name = strings.TrimPrefix(name, ":")
	if !isSet {
		name = "/etc/localtime"
	}
	if target, err := os.Readlink(name); err == nil && !strings.Contains(name, "zoneinfo/") {
		name = target
	} else if name == "/etc/localtime" {
		text, _ := os.ReadFile("/etc/timezone")
		name = strings.TrimSpace(string(text))
	}
	if _, after, found := strings.Cut(name, "zoneinfo/"); found {
		name = after
	}
	if zone := loadZone(name); zone != nil {
		return zone
	}
	return time.UTC
}

func partOfDay(hour int) string {
	switch {
	case hour < 5:
		return "early morning"
	case hour < 9:
		return "morning"
	case hour < 12:
		return "midday"
	case hour < 17:
		return "afternoon"
	default:
		return "night"
	}
}
