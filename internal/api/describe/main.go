// Describe prints the OpenAPI document of the HTTP API. It needs no daemon.
package main

import (
	"log"
	"os"

	"github.com/elowend/elowen/internal/api"
)

func main() {
	document, err := api.Document()
	if err == nil {
		_, err = os.Stdout.Write(document)
	}
	if err != nil {
		log.Fatal(err)
	}
}
