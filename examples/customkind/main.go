// Customkind adds a kind of its own to a stack, with the public API alone. A site
// in eu-west-1 has a cache there, and a certificate that CloudFront takes only
// from us-east-1.
//
//	customkind -domain shop.example.com            print the plan
//	customkind -domain shop.example.com -apply     carry it out
//	customkind -domain shop.example.com -destroy   plan the way back; add -apply to go
//
// The kind is in certificate.go.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"

	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/acm"

	"github.com/regionwise/regionwise/elasticache"
	"github.com/regionwise/regionwise/elasticache/parametergroup"
	"github.com/regionwise/regionwise/plan"
	"github.com/regionwise/regionwise/regional"
	"github.com/regionwise/regionwise/stack"
)

const siteRegion = "eu-west-1"

// acmClients gives the pool a service that the library does not import.
var acmClients = regional.NewService(acm.NewFromConfig)

func pooled(pool *regional.Pool) connect {
	return func(ctx context.Context, s regional.Scope) (acmAPI, error) { return acmClients.Client(ctx, pool, s) }
}

type request struct {
	domain         string
	apply, destroy bool
}

func main() {
	var r request
	flag.StringVar(&r.domain, "domain", "", "the site's domain name")
	flag.BoolVar(&r.apply, "apply", false, "carry out the plan")
	flag.BoolVar(&r.destroy, "destroy", false, "delete the certificate and the cache, data and all")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	cfg, err := config.LoadDefaultConfig(ctx, config.WithDefaultRegion(siteRegion))
	if err == nil {
		pool := regional.New(cfg, nil)
		err = run(ctx, os.Stdout, pool, pooled(pool), r)
	}
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, "customkind:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, w io.Writer, pool *regional.Pool, toACM connect, r request) error {
	site, err := pool.Home(ctx, siteRegion)
	if err != nil {
		return err
	}
	cert := certificate{connect: toACM, site: site, domain: r.domain}

	s := &stack.Stack{}
	s.Add(cert)
	s.Add(parametergroup.New(pool).Resource(parametergroup.Spec{
		Scope: site, Name: "pages", Family: "valkey8", Parameters: map[string]string{"maxmemory-policy": "allkeys-lru"},
	}))
	// Naming the certificate orders the two: no cache is paid for if it is refused.
	s.Add(elasticache.New(pool).Resource(elasticache.Spec{
		Scope: site, Name: "pages", Engine: elasticache.Valkey, EngineVersion: "8.0", NodeType: "cache.t4g.small", ParameterGroup: "pages",
	}), cert.Ref())

	o := plan.Options{Owner: "site"}
	if r.destroy {
		s, o.Allow = s.Absent(), plan.Allow(plan.DataLoss)
	}
	if !r.apply {
		set, err := s.Plan(ctx, o)
		if set != nil {
			fmt.Fprint(w, set)
		}
		return err
	}
	report, err := s.Apply(ctx, o)
	fmt.Fprint(w, report)
	if entry := report.Find(cert.Ref()); entry != nil {
		if live, ok := entry.State.(*certificateState); ok && live.RecordName != "" {
			fmt.Fprintf(w, "\n%s is %s. Keep this record in DNS:\n  %s CNAME %s\n", live.ARN, live.Status, live.RecordName, live.RecordValue)
		}
	}
	return err
}
