#!/bin/sh
# Installs the clients that the tests in this folder run, and prints the environment that finds them:
#
#	eval "$(tests/clients/install.sh DIR)"
#
# It needs micromamba and npm. Debian's packages are installed only where they are missing.
set -eu

mkdir -p "${1:?usage: install.sh DIR}"
dir=$(cd "$1" && pwd)
python='python psycopg psycopg2 asyncpg sqlalchemy>=2 pandas polars'
node='pg@8 pg-copy-streams@7 postgres@3'
debian='postgresql-client-15 libpostgresql-jdbc-java default-jdk-headless'

# once NAME LIST COMMAND... runs the command with the list, unless it has succeeded with that list before.
once() {
	stamp=$dir/.$1 list=$2
	shift 2
	[ "$(cat "$stamp" 2>/dev/null)" = "$list" ] && return
	# shellcheck disable=SC2086
	"$@" $list >&2
	echo "$list" >"$stamp"
}

# This makes the folder an environment: micromamba will not create one in a folder that exists.
mkdir -p "$dir/conda-meta"
touch "$dir/conda-meta/history"
once python "$python" micromamba install -q -y -p "$dir" -c conda-forge
# Apart from the rest, since the Python drivers may need an older libpq.
once postgresql postgresql=18 micromamba create -q -y -p "$dir/postgresql" -c conda-forge
once node "$node" npm install --silent --no-audit --no-fund --prefix "$dir/node"

psql15=/usr/lib/postgresql/15/bin/psql
jdbc=/usr/share/java/postgresql.jar
if ! { [ -x $psql15 ] && [ -f $jdbc ] && command -v javac >/dev/null; }; then
	# shellcheck disable=SC2086
	{ apt-get update -qq && apt-get install -qq -y --no-install-recommends $debian; } >&2
fi

cat <<END
export LOOKBACK_TEST_PSQL15='$psql15'
export LOOKBACK_TEST_PSQL18='$dir/postgresql/bin/psql'
export LOOKBACK_TEST_PGBENCH='$dir/postgresql/bin/pgbench'
export LOOKBACK_TEST_PYTHON='$dir/bin/python'
export LOOKBACK_TEST_NODE_MODULES='$dir/node/node_modules'
export LOOKBACK_TEST_JDBC='$jdbc'
END
