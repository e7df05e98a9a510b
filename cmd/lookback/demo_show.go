package main

import (
	"context"
	"fmt"
	"os"
	"text/tabwriter"

	"github.com/jackc/pgx/v5"
)

// showStatement prints a statement, runs it, and prints its rows or its tag.
func showStatement(ctx context.Context, conn *pgx.Conn, comment, statement string) error {
	fmt.Printf("\n-- %s\n%s;\n", comment, statement)
	result := conn.PgConn().ExecParams(ctx, statement, nil, nil, nil, nil).Read()
	if result.Err != nil {
		return result.Err
	}
	if len(result.FieldDescriptions) == 0 {
		fmt.Println(result.CommandTag)
		return nil
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(table)
	for _, field := range result.FieldDescriptions {
		fmt.Fprint(table, field.Name, "\t")
	}
	for _, row := range result.Rows {
		fmt.Fprintln(table)
		for _, value := range row {
			fmt.Fprintf(table, "%s\t", value)
		}
	}
	fmt.Fprintln(table)
	return table.Flush()
}
