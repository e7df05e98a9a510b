package storage

import (
	"cmp"

	"github.com/lookbackdb/lookback/storage/pace"
)

// pageSource yields the pages of a new run in order, filling the empty page that it is given.
type pageSource interface {
	columnCount() int
	fill(p *Page) (more bool, err error)
}

// eachNewPage passes on pages that can be kept.
func eachNewPage(source pageSource, visit func(*Page) error) (err error) {
	for more := true; more && err == nil; {
		p := newPage(source.columnCount())
		if more, err = source.fill(p); err == nil && p.Len() > 0 {
			err = visit(p)
		}
	}
	return err
}

// eachPageAhead fills the next pages on another core while visit works, and then uses each page again.
func eachPageAhead(source pageSource, visit func(*Page) error) (err error) {
	// Pages change hands several at a time, since waking a goroutine costs as much as encoding one.
	const handfuls, handful = 3, 8
	empty, filled := make(chan []*Page, handfuls), make(chan []*Page, handfuls)
	for range handfuls {
		empty <- make([]*Page, 0, handful)
	}
	var fillErr error
	go func() {
		defer close(filled)
		defer recoverInto(&fillErr)
		var pacer pace.Pacer
		defer pacer.Close()
		more := true
		for pages := range empty {
			pages = pages[:0]
			for size := 0; more && fillErr == nil && len(pages) < handful && size < handful*pageBytes; {
				pages = pages[:len(pages)+1]
				last := &pages[len(pages)-1]
				if *last == nil {
					*last = newPage(source.columnCount())
				}
				(*last).reset()
				more, fillErr = source.fill(*last)
				size += (*last).size()
				pacer.GiveWay()
			}
			if fillErr != nil {
				return
			}
			if filled <- pages; !more {
				return
			}
		}
	}()
	// However visit ends, the source is not in use afterwards.
	defer func() {
		close(empty)
		for range filled {
		}
		err = cmp.Or(err, fillErr)
	}()
	for pages := range filled {
		for _, p := range pages {
			if p.Len() > 0 {
				if err := visit(p); err != nil {
					return err
				}
			}
		}
		empty <- pages
	}
	return nil
}
