package stack

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/regionwise/regionwise/internal/text"
	"github.com/regionwise/regionwise/plan"
)

// Outcome is how the apply of one resource ended.
type Outcome string

// The outcomes.
const (
	Unchanged Outcome = "unchanged"
	Changed   Outcome = "changed"   // every step is done or scheduled
	InFlight  Outcome = "in-flight" // AWS is still at work; apply again
	Failed    Outcome = "failed"
	Blocked   Outcome = "blocked" // something that it depends on did not succeed
	NotRun    Outcome = "not-run" // the run was refused or stopped, or did not get to pruning
)

func (o Outcome) succeeded() bool { return o == Unchanged || o == Changed }

// Report is what an apply did to every resource.
type Report struct {
	Owner   string  `json:"owner"`
	Entries []Entry `json:"entries"` // in the order of Add, and then the pruned
}

// Entry is one resource of a Report.
type Entry struct {
	Ref       plan.Ref          `json:"ref"`
	Outcome   Outcome           `json:"outcome"`
	Action    plan.Action       `json:"action,omitzero"` // empty if it could not be planned
	Pruned    bool              `json:"pruned,omitzero"` // it is not in the stack
	BlockedBy plan.Ref          `json:"blockedBy,omitzero"`
	Steps     []plan.StepResult `json:"steps,omitempty"`
	Warnings  []string          `json:"warnings,omitempty"`
	InFlight  []plan.InFlight   `json:"inFlight,omitempty"`
	// State can be asserted to the kind's own type, such as *elasticache.State.
	State plan.State `json:"state,omitzero"`
	Err   error      `json:"-"`
}

// MarshalJSON adds Err's text as "error".
func (e Entry) MarshalJSON() ([]byte, error) {
	type fields Entry
	out := struct {
		fields
		Error string `json:"error,omitzero"`
	}{fields: fields(e)}
	if e.Err != nil {
		out.Error = e.Err.Error()
	}
	return json.Marshal(out)
}

// Find returns a resource's entry, or nil.
func (r *Report) Find(ref plan.Ref) *Entry {
	if i := slices.IndexFunc(r.Entries, func(e Entry) bool { return e.Ref == ref }); i >= 0 {
		return &r.Entries[i]
	}
	return nil
}

// InFlight returns all that AWS was still working on, for [plan.Options.Resume].
func (r *Report) InFlight() []plan.InFlight {
	var all []plan.InFlight
	for _, e := range r.Entries {
		all = append(all, e.InFlight...)
	}
	return all
}

// err joins the errors of the entries. It is nil only if all succeeded.
func (r *Report) err(ctx context.Context) error {
	var all []error
	for _, e := range r.Entries {
		if e.Err != nil {
			all = append(all, e.Err)
		}
	}
	joined := errors.Join(all...)
	if !errors.Is(joined, ctx.Err()) && slices.ContainsFunc(r.Entries, func(e Entry) bool { return !e.Outcome.succeeded() }) {
		return errors.Join(ctx.Err(), joined)
	}
	return joined
}

// String returns the report as plain text.
func (r *Report) String() string { return r.Text(plan.Style{}) }

// Text returns the report for a terminal: what went wrong first, then each
// account and region. Unchanged resources are counted, not listed.
func (r *Report) Text(s plan.Style) string {
	var b strings.Builder
	style, shown := text.Style(s.Color), r.shown()
	if problems := problems(shown); len(problems) > 0 {
		b.WriteString(style.Paint(text.Red, "Problems") + "\n")
		for _, p := range problems {
			fmt.Fprintf(&b, "  %s\n", text.Line(p))
		}
		b.WriteByte('\n')
	}
	for i, e := range shown {
		if i == 0 || shown[i-1].Ref.Scope != e.Ref.Scope {
			b.WriteString(style.Paint(text.Bold, text.Line(e.Ref.Scope.String())) + "\n")
		}
		colour := text.Yellow
		if e.Outcome == Failed {
			colour = text.Red
		} else if e.Outcome.succeeded() {
			colour = text.Green
		}
		fmt.Fprintf(&b, "  %s: %s\n", text.Line(string(e.Ref.Kind)+" "+e.Ref.Name), style.Paint(colour, text.Line(e.verdict())))
		for _, line := range e.details() {
			fmt.Fprintf(&b, "      %s\n", text.Line(line))
		}
		if i == len(shown)-1 || shown[i+1].Ref.Scope != e.Ref.Scope {
			b.WriteByte('\n')
		}
	}
	return b.String() + r.summary() + "\n"
}

// Markdown returns the report for a pull request, laid out as by [Report.Text].
func (r *Report) Markdown() string {
	var b strings.Builder
	shown := r.shown()
	fmt.Fprintf(&b, "## Apply for %s\n\n%s\n", text.Markdown(r.Owner), r.summary())
	for i, p := range problems(shown) {
		if i == 0 {
			b.WriteString("\n### Problems\n\n")
		}
		fmt.Fprintf(&b, "- %s\n", text.Markdown(p))
	}
	for i, e := range shown {
		if i == 0 || shown[i-1].Ref.Scope != e.Ref.Scope {
			fmt.Fprintf(&b, "\n### %s\n\n| Resource | Outcome | Details |\n|---|---|---|\n", text.Markdown(e.Ref.Scope.String()))
		}
		details := e.details()
		for j, line := range details {
			details[j] = text.Markdown(line)
		}
		fmt.Fprintf(&b, "| %s | %s | %s |\n", text.Markdown(string(e.Ref.Kind)+" "+e.Ref.Name), text.Markdown(e.verdict()), strings.Join(details, "<br>"))
	}
	return b.String()
}

func (r *Report) shown() []Entry {
	shown := slices.DeleteFunc(slices.Clone(r.Entries), func(e Entry) bool {
		return (e.Outcome == Unchanged || e.Outcome == NotRun && e.Action == plan.None) && len(e.Steps)+len(e.Warnings) == 0
	})
	slices.SortStableFunc(shown, func(a, b Entry) int { return plan.Ref{Scope: a.Ref.Scope}.Compare(plan.Ref{Scope: b.Ref.Scope}) })
	return shown
}

func problems(entries []Entry) []string {
	var out []string
	for _, e := range entries {
		if e.Outcome == Failed && e.Err != nil {
			out = append(out, named(e.Ref, e.Err).Error())
		}
	}
	return out
}

func (e Entry) verdict() string {
	switch e.Outcome {
	case Blocked:
		return "blocked by " + e.BlockedBy.String()
	case InFlight:
		return "still running in AWS"
	case Changed:
		return strings.TrimSuffix(string(e.Action), "e") + "ed"
	}
	return string(e.Outcome)
}

func (e Entry) details() []string {
	var lines []string
	for _, s := range e.Steps {
		// "created" needs no line to say that the create is done.
		if len(e.Steps) > 1 || s.Status != plan.StepDone || s.ID != string(e.Action) {
			lines = append(lines, s.ID+": "+string(s.Status))
		}
	}
	for _, w := range e.Warnings {
		lines = append(lines, "warning: "+w)
	}
	return lines
}

func (r *Report) summary() string {
	count := map[Outcome]int{}
	for _, e := range r.Entries {
		count[e.Outcome]++
	}
	var parts []string
	for _, o := range []Outcome{Changed, Unchanged, InFlight, Failed, Blocked, NotRun} {
		if count[o] > 0 || o == Changed {
			parts = append(parts, fmt.Sprintf("%d %s", count[o], strings.ReplaceAll(string(o), "-", " ")))
		}
	}
	return "Apply: " + strings.Join(parts, ", ") + "."
}
