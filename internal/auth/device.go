package auth

import (
	"context"
	"crypto/rand"
	"maps"
	"strings"
	"sync"
	"time"

	"github.com/elowend/elowen/internal/fault"
	"github.com/elowend/elowen/internal/store/tokens"
)

// DeviceCodeLifetime is how long a command line waits to be approved.
const DeviceCodeLifetime = 10 * time.Minute

const (
	maxDeviceLogins           = 1000
	maxDeviceLoginsPerAddress = 20
	// userCodeLength makes 60 bits, which nobody guesses in a code's lifetime.
	userCodeLength = 12
)

var (
	errNoDeviceLogin  = fault.New(fault.NotFound, "device_code_not_found", "the code is wrong, used or expired: run `elowen login` again")
	errDevicePending  = fault.New(fault.Conflict, "authorization_pending", "the login has not been approved yet")
	errDeviceDenied   = fault.New(fault.Forbidden, "access_denied", "the login was denied in the browser")
	errTooManyDevices = fault.New(fault.Limited, "too_many_device_logins", "too many logins wait for approval: try again in a few minutes")
)

// DeviceLogin is a command line that asks for a token, as in RFC 8628.
type DeviceLogin struct {
	// UserCode is what a person compares in the browser.
	UserCode      string
	Name, Address string

	expires  time.Time
	decided  bool
	approver *Identity
}

// deviceBook holds logins by the hash of their secret, in memory alone.
type deviceBook struct {
	mu   sync.Mutex
	open map[string]*DeviceLogin
}

// openDevices locks the book, without what has expired.
func (s *Service) openDevices() (open map[string]*DeviceLogin, unlock func()) {
	s.devices.mu.Lock()
	if s.devices.open == nil {
		s.devices.open = map[string]*DeviceLogin{}
	}
	now := s.Now()
	maps.DeleteFunc(s.devices.open, func(_ string, login *DeviceLogin) bool { return !now.Before(login.expires) })
	return s.devices.open, s.devices.mu.Unlock
}

// BeginDeviceLogin returns the secret with which to poll, and the code to show.
func (s *Service) BeginDeviceLogin(name, address string) (secret, userCode string, err error) {
	open, unlock := s.openDevices()
	defer unlock()
	fromAddress := 0
	for _, login := range open {
		if login.Address == address {
			fromAddress++
		}
	}
	if len(open) >= maxDeviceLogins || fromAddress >= maxDeviceLoginsPerAddress {
		return "", "", errTooManyDevices
	}
	secret, code := rand.Text(), rand.Text()
	userCode = code[:4] + "-" + code[4:8] + "-" + code[8:userCodeLength]
	open[string(hash(secret))] = &DeviceLogin{UserCode: userCode, Name: name, Address: address, expires: s.Now().Add(DeviceCodeLifetime)}
	return secret, userCode, nil
}

// undecided takes a code in any letter case, with or without its dashes.
func undecided(open map[string]*DeviceLogin, userCode string) (*DeviceLogin, error) {
	bare := strings.NewReplacer("-", "", " ", "").Replace
	for _, login := range open {
		if !login.decided && strings.EqualFold(bare(login.UserCode), bare(userCode)) {
			return login, nil
		}
	}
	return nil, errNoDeviceLogin
}

// FindDeviceLogin returns what a person is asked to approve.
func (s *Service) FindDeviceLogin(userCode string) (DeviceLogin, error) {
	open, unlock := s.openDevices()
	defer unlock()
	login, err := undecided(open, userCode)
	if err != nil {
		return DeviceLogin{}, err
	}
	return *login, nil
}

// DecideDeviceLogin approves a login for the caller's account, or denies it.
func (s *Service) DecideDeviceLogin(who Identity, userCode string, approve bool) error {
	open, unlock := s.openDevices()
	defer unlock()
	login, err := undecided(open, userCode)
	if err != nil {
		return err
	}
	if login.decided = true; approve {
		login.approver = &who
	}
	return nil
}

// FinishDeviceLogin gives an approved login its API token, once, and only if
// the credential that approved it is still good.
func (s *Service) FinishDeviceLogin(ctx context.Context, secret string) (Issued, error) {
	login, err := s.takeDecided(secret)
	if err != nil {
		return Issued{}, err
	}
	who, err := s.Recheck(ctx, *login.approver)
	if err != nil {
		return Issued{}, err
	}
	return s.CreateToken(ctx, who.AccountID, tokens.API, login.Name)
}

func (s *Service) takeDecided(secret string) (*DeviceLogin, error) {
	open, unlock := s.openDevices()
	defer unlock()
	key := string(hash(secret))
	login := open[key]
	if login == nil {
		return nil, errNoDeviceLogin
	} else if !login.decided {
		return nil, errDevicePending
	}
	if delete(open, key); login.approver == nil {
		return nil, errDeviceDenied
	}
	return login, nil
}
