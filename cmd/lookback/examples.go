package main

import "strings"

// examples lays out command lines for a command's Help method. Every command has some, and a test parses them.
func examples(lines ...string) string {
	return "Examples:\n\n\t" + strings.Join(lines, "\n\t")
}

func (*serveCommand) Help() string {
	return examples(
		"lookback serve",
		"lookback serve --data /var/lib/lookback --memory 8GiB",
		"lookback serve --log-format json --slow-query 500ms",
		"lookback serve --listen 0.0.0.0:5477 --password-file password.txt --tls-cert cert.pem --tls-key key.pem",
	)
}

func (*loadCommand) Help() string {
	return examples(
		"lookback load transactions january.csv february.csv.gz",
		"lookback load transactions history.parquet --create --key card --time ts",
		"lookback load transactions bank.csv --rename Betrag=amount --decimal , --date-order dmy",
		"lookback load transactions events.jsonl --on-error reject",
	)
}

func (*exportCommand) Help() string {
	return examples(
		"lookback export 'SELECT * FROM card_stats'",
		"lookback export 'SELECT * FROM labels l LEFT JOIN card_stats AS OF TIMESTAMP l.ts USING (card)' training.parquet",
	)
}

func (*demoCommand) Help() string {
	return examples(
		"lookback demo",
		"lookback demo --events 10000000",
	)
}

func (*completionCommand) Help() string {
	return examples(
		"lookback completion bash > ~/.local/share/bash-completion/completions/lookback",
		`lookback completion zsh > "${fpath[1]}/_lookback"`,
		"lookback completion fish > ~/.config/fish/completions/lookback.fish",
	)
}

func (versionCommand) Help() string { return examples("lookback version") }

func (*commands) Help() string {
	return examples(
		"lookback demo",
		"lookback serve --data /var/lib/lookback",
		"lookback load transactions history.csv",
	)
}
