package main

import (
	"fmt"
	"html"
	"math"
	"os"
	"strings"
)

// writeChart draws each lead as a bar from 1×, on a logarithmic axis, with a tick at its target.
func writeChart(path string, leads []lead) error {
	const width, left, top, rowHeight, perDoubling = 900, 590, 34, 22, 66
	x := func(ratio float64) float64 { return left + perDoubling*math.Log2(max(ratio, 0.4)) }
	bottom := top + rowHeight*len(leads)
	svg := fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %[1]d %[2]d" font-family="sans-serif" font-size="12" fill="#222">
<title>Lookback's speed as a multiple of each peer's</title><rect width="%[1]d" height="%[2]d" fill="#fff"/>
<text x="8" y="18" font-weight="bold">Lookback's speed over the peer's. A tick marks the target.</text>
`, width, bottom+8)
	for ratio := 0.5; ratio <= 16; ratio *= 2 {
		svg = fmt.Appendf(svg, `<path d="M%.0f 24V%d" stroke="#ddd"/><text x="%.0[1]f" y="18" text-anchor="middle">%[3]g×</text>`+"\n", x(ratio), bottom, ratio)
	}
	for i, l := range leads {
		y, colour, end := top+rowHeight*i, "#2a6fdb", max(x(l.ratio), left)
		if l.ratio < 1 {
			colour = "#c9762b"
		}
		if i == 0 || leads[i-1].job != l.job {
			svg = fmt.Appendf(svg, `<text x="8" y="%d">%s</text>`, y+11, html.EscapeString(strings.ReplaceAll(l.job, "`", "")))
		}
		svg = fmt.Appendf(svg, `<text x="300" y="%d" fill="#555">%s</text><rect x="%.1f" y="%d" width="%.1f" height="14" fill="%s"/>`,
			y+11, html.EscapeString(l.against), min(x(l.ratio), left), y, math.Abs(x(l.ratio)-left), colour)
		if t, exists := targetOf(l.job, l.against); exists {
			svg, end = fmt.Appendf(svg, `<path d="M%.1f %dv20" stroke="#222" stroke-width="2"/>`, x(t.least), y-3), max(end, x(t.least))
		}
		svg = fmt.Appendf(svg, `<text x="%.0f" y="%d">%.2f</text>`+"\n", end+6, y+11, l.ratio)
	}
	return os.WriteFile(path, append(svg, "</svg>\n"...), 0o600)
}
