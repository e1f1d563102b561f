package contract

import "time"

// NewToken asks for a token.
type NewToken struct {
	Name string `json:"name" minLength:"1" maxLength:"200"`
	Kind string `json:"kind,omitempty" enum:"api,advisor" doc:"The default is api. An advisor token can only read, and an account has at most one."`
}

// IssuedToken is a new token.
type IssuedToken struct {
	ID    string `json:"id"`
	Token string `json:"token" doc:"Shown only this once."`
}

// Token is a live token or login, without its secret.
type Token struct {
	ID        string     `json:"id"`
	Kind      string     `json:"kind" enum:"login,api,computer,advisor"`
	Name      string     `json:"name"`
	Current   bool       `json:"current" doc:"Whether this request was made with it."`
	CreatedAt time.Time  `json:"createdAt"`
	ExpiresAt *time.Time `json:"expiresAt"`
}

// PasswordChange replaces the caller's password.
type PasswordChange struct {
	Current  string `json:"current" maxLength:"1024" writeOnly:"true"`
	Password string `json:"password" writeOnly:"true"`
}

// NewPassword replaces an account's password.
type NewPassword struct {
	Password string `json:"password" writeOnly:"true"`
}

// Enrolment is a secret for an authenticator app.
type Enrolment struct {
	Secret string `json:"secret"`
	URI    string `json:"uri" doc:"The content of a QR code."`
}

// Code is a one-time code or, except to confirm an enrolment, a recovery code.
type Code struct {
	Code string `json:"code" maxLength:"64" writeOnly:"true"`
}

// RecoveryCodes each stand in for a one-time code once.
type RecoveryCodes struct {
	RecoveryCodes []string `json:"recoveryCodes" nullable:"false" doc:"Shown only this once."`
}

// LoginMethods is how the caller can log in.
type LoginMethods struct {
	Password          bool       `json:"password"`
	TOTP              bool       `json:"totp"`
	RecoveryCodesLeft int        `json:"recoveryCodesLeft"`
	Identities        []Identity `json:"identities" nullable:"false"`
}

// Identity is a person as an outside service knows them.
type Identity struct {
	Issuer  string `json:"issuer"`
	Subject string `json:"subject"`
}

// NewTicket asks to open a WebSocket.
type NewTicket struct {
	Path string `json:"path" maxLength:"2000" doc:"The socket's path, such as /api/v1/plugins/NAME/live."`
}

// Ticket opens one WebSocket, as its ticket parameter, within 30 seconds.
type Ticket struct {
	Ticket string `json:"ticket"`
}

// SSOChange sets the OpenID Connect provider.
type SSOChange struct {
	Issuer       string `json:"issuer" maxLength:"500"`
	ClientID     string `json:"clientId" minLength:"1" maxLength:"500"`
	ClientSecret string `json:"clientSecret,omitempty" maxLength:"4096" writeOnly:"true" doc:"Blank keeps the stored one, for the same issuer and client id."`
}

// SSO is the OpenID Connect provider.
type SSO struct {
	Issuer      string `json:"issuer"`
	ClientID    string `json:"clientId"`
	RedirectURI string `json:"redirectUri" doc:"To be registered with the provider."`
}

// SSOStatus says whether a login page should offer single sign-on.
type SSOStatus struct {
	Enabled bool `json:"enabled"`
}

// Redirect is where to send the browser.
type Redirect struct {
	URL string `json:"url"`
}

// NewDeviceLogin asks for an API token, which a person approves in a browser.
type NewDeviceLogin struct {
	Name string `json:"name" minLength:"1" maxLength:"100" doc:"Shown to the person, and the token's name."`
}

// DeviceCode is a login that waits for approval.
type DeviceCode struct {
	DeviceCode string `json:"deviceCode" doc:"The secret to poll with."`
	UserCode   string `json:"userCode" doc:"What the person compares."`
	URL        string `json:"url" doc:"Where they approve it."`
	ExpiresIn  int    `json:"expiresIn" doc:"In seconds."`
}

// DevicePoll asks whether a login has been approved.
type DevicePoll struct {
	DeviceCode string `json:"deviceCode"`
}

// DeviceLogin is what a person is asked to approve.
type DeviceLogin struct {
	UserCode string `json:"userCode"`
	Name     string `json:"name" doc:"As the command line gave it."`
	Address  string `json:"address" doc:"Where the request came from."`
}

// DeviceDecision approves or denies a login.
type DeviceDecision struct {
	Approve bool `json:"approve"`
}
