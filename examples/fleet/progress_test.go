package main

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/regionwise/regionwise/plan"
	"github.com/regionwise/regionwise/regional"
)

func waiting(name, status string, elapsed time.Duration) plan.Event {
	ref := plan.Ref{Scope: regional.Scope{Account: "123456789012", Region: "eu-west-1"}, Kind: "elasticache/user", Name: name}
	return plan.Event{Type: plan.EventWaiting, Ref: ref, Step: "create", Status: status, Elapsed: elapsed}
}

func TestLinesDoNotRepeatThemselves(t *testing.T) {
	var out strings.Builder
	p := (&app{stderr: &out}).newProgress()
	for minute := range 7 {
		p.event(waiting("a", "creating", time.Duration(minute)*time.Minute))
	}
	p.event(waiting("a", "modifying", 7*time.Minute))
	p.close()
	assert.Equal(t, []string{"creating (0s)", "creating (5m0s)", "modifying (7m0s)"}, regexp.MustCompile(`\w+ \(\w+\)`).FindAllString(out.String(), -1))
}

func TestBoardFitsTheWindow(t *testing.T) {
	frame := func(columns, rows int) (lines []string) {
		synctest.Test(t, func(t *testing.T) {
			var out strings.Builder
			b := newBoard(&out, func() (int, int) { return columns, rows })
			for i := range 9 {
				b.event(waiting(fmt.Sprint("g", i), "creating\x1b[2J", 65*time.Second))
			}
			b.event(plan.Event{Type: plan.EventFinished, Ref: waiting("g0", "", 0).Ref})
			time.Sleep(300 * time.Millisecond)
			b.close()
			drawn, rest, _ := strings.Cut(strings.TrimPrefix(out.String(), "\r"), "\x1b[J")
			lines = strings.Split(drawn, "\x1b[K\n")
			assert.Equal(t, "\r"+strings.Repeat("\x1b[A", len(lines)-1)+"\r\x1b[J", rest, "the cursor goes back, and the board is wiped")
		})
		return lines
	}
	assert.Equal(t, []string{
		"  0:00 8 at work, 1 steps done, 0 failed",
		"  1:05 g1 eu-west-1 create: creating [2J",
		"  1:05 g2 eu-west-1 create: creating [2J",
		"       and 6 more",
	}, frame(41, 5))
	assert.Len(t, frame(80, 24), 9)
	assert.Equal(t, []string{""}, frame(1, 1))
}
