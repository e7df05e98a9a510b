package main

import (
	"os"
	"strings"

	"github.com/alecthomas/kong"
)

// nameVariables gives every flag an environment variable. The server's settings, and the flags that say which
// server or store is meant, are LOOKBACK_FLAG. The rest are LOOKBACK_COMMAND_FLAG, so that a --format or a
// --where set for one command cannot change what another does.
func nameVariables(k *kong.Kong) error {
	for _, command := range k.Model.Children {
		for _, flag := range command.Flags {
			name := flag.Name
			if command.Name != "serve" && name != "url" && name != "data" {
				name = command.Name + "_" + name
			}
			variable := "LOOKBACK_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
			flag.Envs, flag.Tag.Envs = []string{variable}, []string{variable}
			// Kong would take an empty one, as a template leaves it, in place of the default.
			if os.Getenv(variable) == "" {
				if err := os.Unsetenv(variable); err != nil {
					return err
				}
			}
		}
	}
	return nil
}
