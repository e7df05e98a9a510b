package lifecycle_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lookbackdb/lookback/tests/harness"
	"github.com/lookbackdb/lookback/tests/installed"
)

// pressTab is a zsh script. It starts the shell $1 on a terminal, runs $2 there, and then types each further
// argument, a Tab and Enter. With "echo typed:" put before the line, the shell prints what it had made of it.
const pressTab = `
zmodload zsh/zpty
zpty shell $1
zpty -w shell "$2; echo rea''dy"
zpty -r shell seen '*ready*'
for line in $@[3,-1]; do
	zpty -w shell "$line"$'\t\Ca'"echo ty''ped: "
	zpty -r shell seen $'*typed: *\n'
	print -r -- ${${seen##*typed: }%%$'\r'*}
done
zpty -d shell`

func TestTabCompletesInEachShell(t *testing.T) {
	const bashCompletion = "/usr/share/bash-completion/bash_completion"
	_, err := os.Stat(bashCompletion)
	installed.Require(t, err)
	zsh := installed.Program(t, "zsh")
	typed := []string{"lookback expo", "lookback load --on-e", "lookback load --format par", "lookback load --format=ts", "lookback load events his"}
	const want = "lookback export\nlookback load --on-error\nlookback load --format parquet\nlookback load --format=tsv\nlookback load events history.csv\n"
	for shell, setup := range map[string]string{
		"bash --norc":      ". " + bashCompletion + "; . <(lookback completion bash)",
		"zsh -f":           "bindkey -e; autoload compinit; compinit -D -u; . <(lookback completion zsh)",
		"fish --no-config": "set -g fish_autosuggestion_enabled 0; lookback completion fish | source",
	} {
		name := strings.Fields(shell)[0]
		t.Run(name, func(t *testing.T) {
			installed.Program(t, name)
			dir := t.TempDir()
			harness.Check(t, os.WriteFile(filepath.Join(dir, "history.csv"), nil, 0o600))
			command := exec.CommandContext(harness.Context(t), zsh, append([]string{"-fc", pressTab, "zsh", shell, setup}, typed...)...)
			command.Dir = dir
			command.Env = []string{"HOME=" + t.TempDir(), "TERM=dumb", "PATH=" + filepath.Dir(program.Path(t)) + ":" + os.Getenv("PATH")}
			if got, err := command.CombinedOutput(); err != nil || string(got) != want {
				t.Errorf("Tab gave (%v)\n%swant\n%s", err, got, want)
			}
		})
	}
}
