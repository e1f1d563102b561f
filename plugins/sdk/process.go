package sdk

// Processes is a conversation's list of running commands.
type Processes interface{}
