package cli

import (
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/intentd/intentd/spec"
)

var (
	//go:embed starter/intent.yaml
	starterIntent string
	//go:embed starter/config.yaml
	starterConfig string
)

func (a *app) initCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init [FOLDER]",
		Short: "Start a folder with an intent, its tests, a config and editor help",
		Long:  "Start a folder with an intent, its tests, a config and editor help. Files of yours are never overwritten.",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			folder, enter := ".", ""
			if len(args) == 1 {
				folder, enter = args[0], "  cd "+args[0]+"\n"
			}
			for _, file := range []struct {
				path, text string
				ours       bool // so renewed each time
			}{
				{"intents/sort-feedback.yaml", starterIntent, false},
				{defaultConfigPath, starterConfig, false},
				{".intentd/intent.schema.json", spec.IntentSchema, true},
				{".intentd/config.schema.json", spec.ConfigSchema, true},
			} {
				path := filepath.Join(folder, file.path)
				switch err := create(path, file.text, file.ours); {
				case errors.Is(err, fs.ErrExist):
					fmt.Fprintln(a.stdout, "kept ", path)
				case err != nil:
					return err
				default:
					fmt.Fprintln(a.stdout, "wrote", path)
				}
			}
			fmt.Fprint(a.stdout, "\nNext, with no key needed:\n", enter,
				"  intentd test\n  intentd run sort-feedback --test \"an invented quote is repaired\"\n  intentd dev\n")
			return nil
		},
	}
}

func create(path, text string, replace bool) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	mode := os.O_EXCL
	if replace {
		mode = os.O_TRUNC
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|mode, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}
