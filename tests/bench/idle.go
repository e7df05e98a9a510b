package main

import (
	"context"
	"fmt"
	"net"
	"os"

	"github.com/jackc/pgx/v5/pgproto3"
)

// idleCommand is a server that answers every query with one fixed row, as wide
// as the view's. No database behind the same protocol and runtime can be faster.
type idleCommand struct{}

func (idleCommand) Run(ctx context.Context) error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "listen=%s\n", listener.Addr())
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	for {
		conn, err := listener.Accept()
		if err != nil {
			return nil //nolint:nilerr // the listener was closed to stop
		}
		go answerEverything(conn)
	}
}

func answerEverything(conn net.Conn) {
	defer conn.Close()
	backend := pgproto3.NewBackend(conn, conn)
	if _, err := backend.ReceiveStartupMessage(); err != nil {
		return
	}
	description, row := new(pgproto3.RowDescription), new(pgproto3.DataRow)
	for _, value := range []string{"u12345", "0", "61.07", "48.306", "7.19", "22", "1163.4", "240.91", "55.60823412873054"} {
		description.Fields = append(description.Fields, pgproto3.FieldDescription{Name: []byte("feature"), DataTypeOID: 25, DataTypeSize: -1})
		row.Values = append(row.Values, []byte(value))
	}
	done, ready := &pgproto3.CommandComplete{CommandTag: []byte("SELECT 1")}, &pgproto3.ReadyForQuery{TxStatus: 'I'}
	backend.Send(&pgproto3.AuthenticationOk{})
	backend.Send(&pgproto3.ParameterStatus{Name: "server_version", Value: "17.0"})
	for err := error(nil); err == nil; {
		backend.Send(ready)
		err = backend.Flush()
		for waiting := true; waiting && err == nil; {
			var message pgproto3.FrontendMessage
			switch message, err = backend.Receive(); message.(type) {
			case *pgproto3.Parse:
				backend.Send(&pgproto3.ParseComplete{})
			case *pgproto3.Bind:
				backend.Send(&pgproto3.BindComplete{})
			case *pgproto3.Describe:
				backend.Send(description)
			case *pgproto3.Execute:
				backend.Send(row)
				backend.Send(done)
			case *pgproto3.Query:
				backend.Send(description)
				backend.Send(row)
				backend.Send(done)
				waiting = false
			case *pgproto3.Sync:
				waiting = false
			}
		}
	}
}
