// Command forecast is Elowen with one plugin, which declares a setting of each
// type for the browser tests of their forms.
package main

import (
	"github.com/elowend/elowen/plugins/app"
	"github.com/elowend/elowen/plugins/sdk"
)

type forecast struct{}

func (forecast) Manifest() sdk.Manifest {
	return sdk.Manifest{
		Name: "forecast", Version: "1.0.0", Description: "Tells the weather.",
		Settings: []sdk.Setting{
			{Name: "region", Type: sdk.SettingText, Label: "Region", Description: "Where the service is asked.", Default: "europe"},
			{Name: "days", Type: sdk.SettingNumber, Label: "Days ahead", Default: 3},
			{Name: "alerts", Type: sdk.SettingBoolean, Label: "Storm alerts", Default: true},
			{Name: "apiKey", Type: sdk.SettingSecret, Label: "Service key", Description: "From the service's dashboard."},
		},
		AccountSettings: []sdk.Setting{
			{Name: "town", Type: sdk.SettingText, Label: "Home town"},
			{Name: "stationKey", Type: sdk.SettingSecret, Label: "Station key"},
		},
	}
}

func (forecast) Register(sdk.Host) error { return nil }

func main() { app.Main("dev", forecast{}) }
