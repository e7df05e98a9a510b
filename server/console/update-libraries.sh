#!/usr/bin/env bash
# Copies the console's libraries, unmodified, from npm into web/third_party. To update one, change its version here and run this.
set -euo pipefail
cd "$(dirname "$0")/web/third_party"

copy() {
	local folder=$1 package=$2 download
	download=$(mktemp -d)
	tar -xzf "$download/$(npm pack --silent --pack-destination "$download" "$package")" -C "$download"
	rm -rf "$folder"
	mkdir "$folder"
	for file in "${@:3}"; do cp "$download/package/$file" "$folder"; done
	echo "$package" >"$folder/VERSION"
	rm -r "$download"
}

copy uplot uplot@1.6.32 LICENSE dist/uPlot.iife.min.js dist/uPlot.min.css dist/uPlot.d.ts
copy dagre @dagrejs/dagre@3.1.5 LICENSE dist/dagre.min.js dist/dagre.min.js.LEGAL.txt
