package cluster_test

import (
	"context"
	"fmt"
	"log"

	"github.com/regionwise/regionwise/awssim"
	"github.com/regionwise/regionwise/elasticache"
	"github.com/regionwise/regionwise/elasticache/cluster"
	"github.com/regionwise/regionwise/plan"
	"github.com/regionwise/regionwise/regional"
)

func Example() {
	ctx := context.Background()
	pool := regional.New(awssim.New(&awssim.Options{NoDelays: true}).Config(), nil)
	res, err := cluster.New(pool).Apply(ctx, cluster.Spec{
		Scope: regional.Scope{Account: "123456789012", Region: "eu-west-1"},
		Name:  "pages", Engine: elasticache.Memcached, NodeType: "cache.t4g.micro", Nodes: 3, AZMode: "cross-az",
	}, plan.Options{Owner: "payments"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(res.State.Nodes), res.State.Endpoints.Configuration.Port)
	// Output: 3 11211
}
