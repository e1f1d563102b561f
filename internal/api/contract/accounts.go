package contract

// Login asks for a login cookie.
type Login struct {
	Username string `json:"username" maxLength:"200"`
	Password string `json:"password" maxLength:"1024" writeOnly:"true"`
	Code     string `json:"code,omitempty" maxLength:"64" writeOnly:"true" doc:"A one-time code or a recovery code, if two-factor login is on."`
}

// Setup chooses a password with the token of a one-time link.
type Setup struct {
	Token    string `json:"token" writeOnly:"true"`
	Password string `json:"password" writeOnly:"true"`
}

// Me is the caller's account.
type Me struct {
	User
	Instructions string `json:"instructions"`
}

// MeChange changes the caller's account.
type MeChange struct {
	Instructions string `json:"instructions" maxLength:"65536" doc:"What the agent is told in each of your conversations."`
}
