package main

import (
	"context"
	"errors"
	"flag"
	"log"
	"os"
	"os/exec"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/intentd/intentd/cmd/intentd/cli"
	"github.com/intentd/intentd/internal/mockmodel"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/store"
)

var update = flag.Bool("update", false, "rewrite the expected output in scripts")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"intentd": main, "recorded": recorded})
}

// recorded is an intentd whose `run` keeps its call in the store, as a service would.
func recorded() {
	kept, err := store.Open(os.Getenv("INTENTD_STORE"))
	if err != nil {
		log.Fatal(err)
	}
	cli.Run(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr, loader.WithStore(kept))
	kept.Close()
}

func TestScripts(t *testing.T) { runScripts(t, "testdata/script") }

// TestChecks holds the binary to the right result for each kind of answer or file that could slip past a check.
func TestChecks(t *testing.T) { runScripts(t, "../../testdata/checks") }

func runScripts(t *testing.T, dir string) {
	library := os.DirFS("../../intents")
	testscript.Run(t, testscript.Params{
		Dir:           dir,
		UpdateScripts: *update,
		Setup: func(env *testscript.Env) error {
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			env.Setenv("XDG_STATE_HOME", env.WorkDir+"/.state")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// mock FILE starts a model that replies with FILE's lines.
			"mock": func(ts *testscript.TestScript, _ bool, args []string) {
				server := mockmodel.Start(ts.ReadFile(args[0]))
				ts.Defer(server.Close)
				for name, value := range mockmodel.Env(server) {
					ts.Setenv(name, value)
				}
			},
			// exits CODE COMMAND... runs a command that must end with that code.
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				code, err := 0, ts.Exec(args[1], args[2:]...)
				if exited, ok := errors.AsType[*exec.ExitError](err); ok {
					code, err = exited.ExitCode(), nil
				}
				ts.Check(err)
				if strconv.Itoa(code) != args[0] {
					ts.Fatalf("exit code %d, want %s", code, args[0])
				}
			},
			// add-test FILE gives an intent with no tests the one that the last command printed.
			"add-test": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(ts.ReadFile(args[0])+"tests:\n"+ts.ReadFile("stdout")), 0o666))
			},
			// id NAME sets a variable to the first call's id that the last command printed.
			"id": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Setenv(args[0], callID.FindString(ts.ReadFile("stdout")))
			},
			// library copies the project's own intents into ./intents.
			"library": func(ts *testscript.TestScript, _ bool, _ []string) {
				ts.Check(os.CopyFS(ts.MkAbs("intents"), library))
			},
		},
	})
}
