package main

import (
	"os"
	"slices"

	"github.com/alecthomas/kong"
	"github.com/spf13/cobra"
)

type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish. Bash needs its bash-completion package."`
}

func (c *completionCommand) Run(parsed *kong.Context) error {
	switch root := completer(parsed.Model.Node); c.Shell {
	case "bash":
		return root.GenBashCompletionV2(os.Stdout, true)
	case "zsh":
		return root.GenZshCompletion(os.Stdout)
	default:
		return root.GenFishCompletion(os.Stdout, true)
	}
}

// completeCommand is what the scripts call on each Tab, with the words typed so far.
type completeCommand struct {
	Words []string `arg:"" optional:""`
}

func (c *completeCommand) Run(parsed *kong.Context) error {
	root := completer(parsed.Model.Node)
	root.SetArgs(append([]string{cobra.ShellCompRequestCmd}, c.Words...))
	return root.Execute()
}

// completer describes a command to Cobra, since Kong has no completion of its own.
func completer(node *kong.Node) *cobra.Command {
	command := &cobra.Command{Use: node.Name, Short: node.Help, Run: func(*cobra.Command, []string) {}}
	command.SetHelpCommand(&cobra.Command{Hidden: true})
	command.ValidArgsFunction = func(_ *cobra.Command, given []string, _ string) ([]string, cobra.ShellCompDirective) {
		if last := len(node.Positional) - 1; len(given) <= last || last >= 0 && node.Positional[last].IsCumulative() {
			return choices(node.Positional[min(len(given), last)])
		}
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	for _, flag := range node.Flags {
		switch {
		case flag.IsBool():
			command.Flags().Bool(flag.Name, false, flag.Help)
			continue
		case flag.IsCumulative():
			command.Flags().StringArray(flag.Name, nil, flag.Help)
		default:
			command.Flags().String(flag.Name, "", flag.Help)
		}
		// It fails only for a flag that is unknown or has been registered.
		_ = command.RegisterFlagCompletionFunc(flag.Name, cobra.FixedCompletions(choices(flag.Value)))
	}
	for _, child := range node.Children {
		if !child.Hidden {
			command.AddCommand(completer(child))
		}
	}
	return command
}

// choices returns the words that a value may be, or else leaves the shell to offer files.
func choices(value *kong.Value) ([]string, cobra.ShellCompDirective) {
	if value.Enum == "" {
		return nil, cobra.ShellCompDirectiveDefault
	}
	return slices.DeleteFunc(value.EnumSlice(), func(word string) bool { return word == "" }), cobra.ShellCompDirectiveNoFileComp
}
