// Quickstart creates one cache in three regions of two accounts, changes it, and
// deletes it again. By default it runs on the embedded simulator, and needs no
// credentials and no network.
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/config"

	"github.com/regionwise/regionwise/awssim"
	"github.com/regionwise/regionwise/elasticache"
	"github.com/regionwise/regionwise/plan"
	"github.com/regionwise/regionwise/regional"
	"github.com/regionwise/regionwise/stack"
	"github.com/regionwise/regionwise/waiter"
)

func main() {
	onAWS := flag.Bool("aws", false, "use real AWS with your default credentials; six cache.t4g.micro nodes then run for about an hour, and are billed")
	role := flag.String("role", "", "with -aws, the `ARN` of a role in a second account; without it, all three caches go in your own")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := start(ctx, os.Stdout, *onAWS, *role)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "quickstart:", err)
		os.Exit(1)
	}
}

func start(ctx context.Context, out io.Writer, onAWS bool, role string) error {
	if !onAWS {
		fmt.Fprintln(out, "Running on the simulator, at 600 times the speed of AWS.")
		quick := waiter.Backoff{Min: 50 * time.Millisecond, Max: 50 * time.Millisecond}
		return run(ctx, out, awssim.New(&awssim.Options{Speed: 600}).Config(), "arn:aws:iam::222222222222:role/deploy", quick)
	}
	fmt.Fprintln(out, "Running on AWS, which costs money. If this is interrupted, run it again to have the caches deleted.")
	cfg, err := config.LoadDefaultConfig(ctx)
	if err != nil {
		return err
	}
	return run(ctx, out, cfg, role, waiter.Backoff{})
}

// connect returns a pool, and the three places for the cache.
func connect(ctx context.Context, cfg aws.Config, role string) (*regional.Pool, []regional.Scope, error) {
	accounts := map[string]regional.Account{}
	second, err := arn.Parse(role)
	if err == nil {
		accounts[second.AccountID] = regional.Account{RoleARN: role}
	} else if role != "" {
		return nil, nil, fmt.Errorf("-role: %w", err)
	}
	pool := regional.New(cfg, &regional.Options{Accounts: accounts})
	home, err := pool.Home(ctx, "us-east-1")
	return pool, []regional.Scope{
		home,
		{Account: home.Account, Region: "eu-west-1"},
		{Account: cmp.Or(second.AccountID, home.Account), Region: "ap-southeast-2"},
	}, err
}

func run(ctx context.Context, out io.Writer, cfg aws.Config, role string, wait waiter.Waiter) error {
	pool, scopes, err := connect(ctx, cfg, role)
	if err != nil {
		return err
	}
	caches := elasticache.New(pool)
	everywhere := func(spec elasticache.Spec) *stack.Stack {
		var s stack.Stack
		for _, spec.Scope = range scopes {
			s.Add(caches.Resource(spec))
		}
		return &s
	}
	opts := plan.Options{Owner: "quickstart", Waiter: wait, OnEvent: progress(out)}

	// Say what should exist. What the spec leaves out is left to AWS.
	spec := elasticache.Spec{Name: "quickstart", Engine: elasticache.Valkey, NodeType: "cache.t4g.micro"}
	if _, err := apply(ctx, out, "Create", everywhere(spec), opts); err != nil {
		return err
	}

	// State the end. The plan works out that the replica must come first.
	spec.Replicas, spec.MultiAZ = new(1), new(true)
	if _, err := apply(ctx, out, "Change", everywhere(spec), opts); err != nil {
		return err
	}
	report, err := apply(ctx, out, "Plan again", everywhere(spec), opts)
	if err != nil {
		return err
	}

	fmt.Fprint(out, "\n== Endpoints\n")
	for _, entry := range report.Entries {
		if cache, ok := entry.State.(*elasticache.State); ok {
			fmt.Fprintf(out, "%s\n  primary %s\n  reader  %s\n", cache.Scope, cache.Endpoints.Primary, cache.Endpoints.Reader)
		}
	}

	// Nothing is deleted without consent.
	opts.Allow = plan.Allow(plan.DataLoss)
	_, err = apply(ctx, out, "Delete", everywhere(spec).Absent(), opts)
	return err
}

// apply shows the plan, and applies no more than it has shown.
func apply(ctx context.Context, out io.Writer, title string, s *stack.Stack, opts plan.Options) (*stack.Report, error) {
	set, err := s.Plan(ctx, opts)
	if err != nil {
		return nil, err
	}
	fmt.Fprintf(out, "\n== %s\n%s", title, set)
	opts.Approved = set
	return s.Apply(ctx, opts)
}

// progress prints a line whenever there is news of a resource.
func progress(out io.Writer) func(plan.Event) {
	last := map[plan.Ref]string{}
	return func(e plan.Event) {
		if news := e.Step + " " + e.Status; last[e.Ref] != news && e.Type != plan.EventStarted {
			last[e.Ref] = news
			fmt.Fprintf(out, "  %-28s %-13s %s\n", e.Ref.Scope, e.Step, cmp.Or(e.Status, string(e.Type)))
		}
	}
}
