// Command relay gives a test in another language a terminal. It runs its
// arguments there, types its stdin, and prints the terminal's text as a line of
// JSON after each change. It ends with its stdin or with the program.
package main

import (
	"encoding/json"
	"io"
	"log"
	"os"
	"os/exec"

	"github.com/elowend/elowen/internal/testkit/onscreen"
)

func main() {
	if len(os.Args) < 2 {
		log.Fatal("usage: relay PROGRAM [ARGUMENT...]")
	}
	terminal, err := onscreen.Start(exec.Command(os.Args[1], os.Args[2:]...))
	if err != nil {
		log.Fatal(err)
	}
	defer terminal.Close()
	typed := make(chan struct{})
	go func() {
		defer close(typed)
		_, _ = io.Copy(terminal, os.Stdin) // however it ends, the test is over
	}()
	for ended := false; ; {
		text, changed := terminal.Text()
		if json.NewEncoder(os.Stdout).Encode(text) != nil || ended {
			return
		}
		select {
		case <-changed:
		case <-terminal.Ended:
			ended = true
		case <-typed:
			return
		}
	}
}
