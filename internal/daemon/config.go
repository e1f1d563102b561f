package daemon

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"
	"syscall"
)

// DefaultListen is where a daemon serves unless it is told otherwise.
const DefaultListen = "127.0.0.1:4400"

// configure reads the home's configuration, and lets the environment and the
// command line override it.
func (d *daemon) configure(context.Context) (err error) {
	if d.config, err = d.Home.ReadConfig(); err != nil {
		return err
	}
	env := func(name string) string { return strings.TrimSpace(d.Getenv(name)) }
	c := &d.config
	c.Listen = cmp.Or(d.Listen, env("ELOWEN_LISTEN"), c.Listen, DefaultListen)
	c.DatabaseURL = cmp.Or(env("ELOWEN_DATABASE_URL"), c.DatabaseURL)
	c.PublicURL = strings.TrimRight(cmp.Or(env("ELOWEN_PUBLIC_URL"), c.PublicURL), "/")
	if proxies := env("ELOWEN_TRUSTED_PROXIES"); proxies != "" {
		c.TrustedProxies = []string{proxies}
	}
	if d.proxies, err = parseProxies(c.TrustedProxies); err != nil {
		return err
	}
	if size := env("ELOWEN_POOL_SIZE"); size != "" {
		if c.PoolSize, err = strconv.Atoi(size); err != nil {
			return fmt.Errorf("ELOWEN_POOL_SIZE must be a number of connections, not %q", size)
		}
	}
	if c.PoolSize < 0 || c.PoolSize > 1000 {
		return fmt.Errorf("the pool size must be from 1 to 1000, not %d", c.PoolSize)
	}
	if public, err := url.Parse(c.PublicURL); c.PublicURL != "" && (err != nil || !isOrigin(public)) {
		return errors.New("the public URL must be a scheme and a host alone, such as https://elowen.example.org")
	}
	return nil
}

func isOrigin(u *url.URL) bool {
	return (u.Scheme == "http" || u.Scheme == "https") && u.Host != "" && u.String() == u.Scheme+"://"+u.Host
}

// listen takes the port before anything slow, so that a taken one fails at once.
func (d *daemon) listen(ctx context.Context) (err error) {
	d.listener, err = new(net.ListenConfig).Listen(ctx, "tcp", d.config.Listen)
	if errors.Is(err, syscall.EADDRINUSE) {
		return fmt.Errorf("cannot listen on %s: the address is already in use; stop what uses it, or choose another with --listen", d.config.Listen)
	} else if err != nil {
		return fmt.Errorf("cannot listen on %q, which should be HOST:PORT: %w", d.config.Listen, err)
	}
	d.stops = append(d.stops, func() { _ = d.listener.Close() }) // the server may have closed it
	return nil
}

// publicURL is where browsers reach it.
func (d *daemon) publicURL() string { return cmp.Or(d.config.PublicURL, d.localURL()) }

// localURL is where this machine's clients reach the daemon.
func (d *daemon) localURL() string {
	address, _ := d.listener.Addr().(*net.TCPAddr)
	host := address.IP.String()
	if address.IP.IsUnspecified() {
		host = "127.0.0.1"
	}
	return "http://" + net.JoinHostPort(host, strconv.Itoa(address.Port))
}

// hosts lists the names that the operator has given the daemon.
func (d *daemon) hosts() []string {
	var hosts []string
	for _, address := range []string{"http://" + d.config.Listen, d.config.PublicURL} {
		if u, err := url.Parse(address); err == nil && u.Hostname() != "" {
			hosts = append(hosts, strings.ToLower(u.Hostname()))
		}
	}
	return hosts
}
