package main

import (
	"cmp"
	"fmt"
	"io"

	"github.com/regionwise/regionwise/elasticache"
	"github.com/regionwise/regionwise/elasticache/cluster"
	"github.com/regionwise/regionwise/elasticache/globaldatastore"
	"github.com/regionwise/regionwise/elasticache/serverless"
	"github.com/regionwise/regionwise/stack"
	"github.com/regionwise/regionwise/statestore"
	"github.com/regionwise/regionwise/statestore/bucket"
	"github.com/regionwise/regionwise/statestore/locktable"
)

// printEndpoints says where clients reach the caches that changed.
func printEndpoints(w io.Writer, report *stack.Report) {
	heading := "\nEndpoints\n"
	show := func(title fmt.Stringer, at elasticache.Endpoints) {
		if at == (elasticache.Endpoints{}) {
			return
		}
		fmt.Fprintf(w, "%s  %s\n", heading, title)
		heading = ""
		roles := []string{"primary", "reader", "configuration"}
		for i, endpoint := range []elasticache.Endpoint{at.Primary, at.Reader, at.Configuration} {
			if endpoint.Address != "" {
				fmt.Fprintf(w, "    %s: %s\n", roles[i], printable(endpoint.String()))
			}
		}
	}
	for _, e := range report.Entries {
		if e.Outcome != stack.Changed {
			continue
		}
		switch s := e.State.(type) {
		case *elasticache.State:
			show(e.Ref, s.Endpoints)
		case *serverless.State:
			show(e.Ref, s.Endpoints)
		case *cluster.State:
			show(e.Ref, s.Endpoints)
		case *globaldatastore.State:
			for _, m := range s.Members {
				if m.Group != nil {
					show(m.Group.Ref(), m.Group.Endpoints)
				}
			}
		}
	}
}

// printBackends prints the block for each backend that is ready for use.
func printBackends(w io.Writer, report *stack.Report, backends []statestore.Spec) {
	ready := func(e *stack.Entry) bool {
		return e != nil && e.State != nil && (e.Outcome == stack.Changed || e.Outcome == stack.Unchanged)
	}
	for _, b := range backends {
		e := report.Find(bucket.Spec{Scope: b.Scope, Name: b.Bucket}.Ref())
		if !ready(e) || b.LockTable != "" && !ready(report.Find(locktable.Spec{Scope: b.Scope, Name: b.LockTable}.Ref())) {
			continue
		}
		live, _ := e.State.(*bucket.State)
		fmt.Fprintf(w, "\n%s", b.Backend(live).HCL(""))
	}
}

// printInFlight says what AWS carries on with after the program has stopped.
func printInFlight(w io.Writer, report *stack.Report) {
	for i, f := range report.InFlight() {
		if i == 0 {
			fmt.Fprintln(w, "fleet: still running in AWS:")
		}
		what := cmp.Or(f.Step, "an earlier change")
		if f.Unconfirmed {
			what += ", if the call arrived"
		}
		fmt.Fprintf(w, "  %s: %s\n", f.Ref, what)
	}
}
