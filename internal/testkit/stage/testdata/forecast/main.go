// Command forecast is Elowen with one plugin, which declares a setting of each
// type and shows a card, a view and a page, for the browser tests.
package main

import (
	"context"
	"embed"
	"io"
	"io/fs"
	"net/http"

	"github.com/elowend/elowen/plugins/app"
	"github.com/elowend/elowen/plugins/sdk"
)

//go:embed page
var files embed.FS

type forecast struct{}

func (forecast) Manifest() sdk.Manifest {
	return sdk.Manifest{
		Name: "forecast", Version: "1.0.0", Description: "Tells the weather.",
		Icon: `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24"><circle cx="12" cy="12" r="7"/></svg>`,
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

func (forecast) Register(host sdk.Host) error {
	host.AddTool(sdk.NewTool(sdk.Spec{Name: "Forecast", Description: "Tells the weather.", Repeatable: true}, tell))
	host.AddRoute("GET /today", func(w http.ResponseWriter, r sdk.Request) { _, _ = io.WriteString(w, "Sunny for "+r.Caller.Name) })
	page, err := fs.Sub(files, "page")
	host.AddPage(sdk.Page{Title: "Weather", Files: page})
	return err
}

func tell(ctx context.Context, call sdk.Call, _ struct{}) (sdk.Result, error) {
	err := call.Conversation().ShowCard(ctx, "stations", &sdk.Card{
		Title: "Stations", Items: []sdk.CardItem{{Text: "Harbour", State: sdk.ItemDone}, {Text: "Hilltop", State: sdk.ItemActive}},
	})
	if err != nil {
		return sdk.Result{}, err
	}
	town, err := call.Conversation().ShowView(ctx, sdk.View{
		Card:    sdk.Card{Title: "Which town?", Text: "Two are **near** you.", Fields: []sdk.CardField{{Label: "Region", Value: "Europe"}}},
		Actions: []sdk.Action{{Label: "Brno", Value: "brno"}, {Label: "Linz", Value: "linz"}}, Input: "Another town",
	})
	return sdk.Result{Text: "Sunny in " + town}, err
}

func main() { app.Main("dev", forecast{}) }
