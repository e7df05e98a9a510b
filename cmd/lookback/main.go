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
	Serve  serveCommand  `cmd:"" help:"Run the server."`
	Load   loadCommand   `cmd:"" help:"Load files into a stream, in one transaction."`
	Export exportCommand `cmd:"" help:"Write the result of a query to a file."`
	Demo   demoCommand   `cmd:"" help:"Take a tour on generated card transactions, in a temporary store."`
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second signal then ends the process at once, which loses nothing that was acknowledged.
	context.AfterFunc(ctx, stop)
	command := kong.Parse(&commands{},
		kong.Name("lookback"),
		kong.Description("A streaming feature database. Connect with psql or any Postgres driver."),
		kong.ShortUsageOnError(),
		kong.PostBuild(nameVariables),
		kong.BindTo(ctx, (*context.Context)(nil)),
	)
	command.FatalIfErrorf(command.Run())
}
