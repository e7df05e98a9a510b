// Command lookback is a streaming feature database that speaks PostgreSQL's protocol.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"
)

type commands struct {
	Serve   serveCommand   `cmd:"" help:"Run the server."`
	Apply   applyCommand   `cmd:"" help:"Bring the server's definitions level with files of SQL, in one transaction."`
	Load    loadCommand    `cmd:"" help:"Load files into a stream, in one transaction."`
	Export  exportCommand  `cmd:"" help:"Write the result of a query to a file."`
	Backup  backupCommand  `cmd:"" help:"Write a consistent backup of a running server to a file."`
	Restore restoreCommand `cmd:"" help:"Make a store from a backup, and verify it."`
	Check   checkCommand   `cmd:"" help:"Verify a stopped server's store, or a backup. Changes nothing."`
	Demo    demoCommand    `cmd:"" help:"Take a tour on generated card transactions, in a temporary store."`

	Version    versionCommand    `cmd:"" help:"Print the version."`
	Completion completionCommand `cmd:"" help:"Print the script that completes commands in a shell."`
	Complete   completeCommand   `cmd:"" name:"__complete" hidden:"" passthrough:""`

	VersionFlag kong.VersionFlag `name:"version" hidden:""`
}

func newParser() *kong.Kong {
	return kong.Must(&commands{},
		kong.Name("lookback"),
		kong.Description("A streaming feature database. Connect with psql or any Postgres driver."),
		kong.ShortUsageOnError(),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.Vars{"version": version()},
		kong.PostBuild(nameVariables),
	)
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second signal then ends the process at once, which loses nothing that was acknowledged.
	context.AfterFunc(ctx, stop)
	parser, args := newParser(), os.Args[1:]
	if len(args) == 0 {
		args = []string{"--help"}
	}
	command, err := parser.Parse(args)
	parser.FatalIfErrorf(err)
	command.BindTo(ctx, (*context.Context)(nil))
	parser.FatalIfErrorf(command.Run())
}
