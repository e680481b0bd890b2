// Package cli is the intentd command. An app imports it to build an intentd
// that has the app's own validators:
//
//	func main() {
//		validators := registry.New()
//		registry.Add(validators, "sku-in-stock", skuInStock)
//		cli.Main(loader.WithRegistry(validators))
//	}
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/intentd/intentd/loader"
)

// Main runs the command that the program's arguments name, and exits. The
// options apply to every catalog that it opens.
func Main(options ...loader.Option) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	os.Exit(Run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr, options...))
}

// Run is [Main] with its surroundings passed in. It returns the exit code.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer, options ...loader.Option) int {
	a := &app{options: options, stdin: stdin, stdout: stdout, stderr: stderr}
	root := a.rootCommand()
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)

	code := a.exitCode(root.ExecuteContext(ctx))
	if err := a.close(); err != nil { // such as calls that never reached the log
		fmt.Fprintln(stderr, "intentd:", err)
		return max(code, int(exitNotPassed))
	}
	return code
}

func (a *app) exitCode(err error) int {
	if err == nil {
		return 0
	}
	if code, reported := errors.AsType[exit](err); reported {
		return int(code)
	}
	if problems, ok := errors.AsType[loader.Diagnostics](err); ok {
		styleFor(a.stderr).diagnostics(a.stderr, problems)
	} else {
		fmt.Fprintln(a.stderr, "intentd:", printable(err.Error()))
	}
	return int(exitNotStarted)
}

// exit is the error of a command that has already said what went wrong. Any
// other error is printed, and means that the command could not start.
type exit int

const (
	exitNotPassed  exit = 1
	exitNotStarted exit = 2
)

func (e exit) Error() string { return fmt.Sprint("exit status ", int(e)) }

// The help lists each group in the order in which its commands are needed.
func init() { cobra.EnableCommandSorting = false }

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "intentd",
		Short: "Checked model calls, each described in one YAML file",
		Long: "intentd makes the model call that an intent file describes, checks the answer,\n" +
			"sends what is wrong back for repair, and says exactly what was checked.",
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(explainFlagError)
	flags := root.PersistentFlags()
	flags.StringVar(&a.dir, "dir", "", "the `folder` of intent files (default: the config's, or ./intents)")
	flags.StringVar(&a.configPath, "config", "", "the operator's `file` (default: ./intentd.yaml, if there is one)")
	flags.StringSliceVar(&a.models, "model", nil, "an alias or `provider/model` to use in place of every file's")
	flags.BoolVar(&a.json, "json", false, "print JSON")

	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, command := range commands {
			command.GroupID = title
		}
		root.AddCommand(commands...)
	}
	group("Write an intent:", a.initCommand(), a.devCommand(), a.checkCommand(), a.testCommand(), a.listCommand())
	group("Make calls:", a.runCommand(), a.verifyCommand(), a.batchCommand())
	group("Measure an edit:", a.evalCommand(), a.replayCommand())
	group("Connect an app:", a.serveCommand(), a.mcpCommand(), a.genCommand())
	group("Look after a service:", a.statsCommand(), a.callsCommand(), a.reviewCommand(), a.revisionsCommand(), a.rollbackCommand(), a.promoteCommand())
	root.AddCommand(a.versionCommand())
	return root
}
