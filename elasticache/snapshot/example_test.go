package snapshot_test

import (
	"context"
	"fmt"
	"log"

	"github.com/regionwise/regionwise/awssim"
	"github.com/regionwise/regionwise/elasticache"
	"github.com/regionwise/regionwise/elasticache/snapshot"
	"github.com/regionwise/regionwise/plan"
	"github.com/regionwise/regionwise/regional"
)

func Example() {
	ctx := context.Background()
	pool := regional.New(awssim.New(&awssim.Options{NoDelays: true}).Config(), nil)
	scope, opts := regional.Scope{Account: "123456789012", Region: "eu-west-1"}, plan.Options{Owner: "payments"}
	if _, err := elasticache.New(pool).Apply(ctx, elasticache.Spec{Scope: scope, Name: "carts", NodeType: "cache.t4g.micro"}, opts); err != nil {
		log.Fatal(err)
	}
	res, err := snapshot.New(pool).Apply(ctx, snapshot.Spec{Scope: scope, Name: "before-upgrade", ReplicationGroup: "carts"}, opts)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(res.State.Status)
	// Output: available
}
