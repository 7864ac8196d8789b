package cli

import (
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// progressDelay keeps the bar from flashing up in a quick run.
const progressDelay = 700 * time.Millisecond

// progress draws a bar on a terminal, and nothing elsewhere.
type progress struct {
	updates chan [2]int
	done    chan struct{}
}

func newProgress(w io.Writer, wanted bool) *progress {
	if !wanted || !isTerminal(w) {
		return &progress{}
	}
	p := &progress{updates: make(chan [2]int), done: make(chan struct{})}
	go p.draw(w, p.updates)
	return p
}

func (p *progress) draw(w io.Writer, updates <-chan [2]int) {
	defer close(p.done)
	var bar *progressbar.ProgressBar
	var done, total int
	for tick := time.After(progressDelay); ; {
		select {
		case update, open := <-updates:
			if !open {
				if bar != nil {
					_ = bar.Clear()
				}
				return
			}
			done, total = update[0], update[1]
		case <-tick:
			tick = time.After(progressDelay / 4)
			if done == total {
				continue
			}
			if bar == nil {
				bar = progressbar.NewOptions(total, progressbar.OptionSetWriter(w), progressbar.OptionSetDescription("analysing"),
					progressbar.OptionShowCount(), progressbar.OptionSetPredictTime(false), progressbar.OptionSetWidth(30))
			}
			bar.ChangeMax(total)
			_ = bar.Set(done) // a terminal that went away costs only the bar
		}
	}
}

func (p *progress) set(done, total int) {
	if p.updates != nil {
		p.updates <- [2]int{done, total}
	}
}

func (p *progress) clear() {
	if p.updates != nil {
		close(p.updates)
		<-p.done
		p.updates = nil
	}
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}
