package mcp

// AccessToken lets a test's own processes do as the plugin does.
var AccessToken = accessToken
